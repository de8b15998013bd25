"""What a store remembers of each file that its runs have read: its content, and its options.

An option stays with the files that it was given with. What the store keeps of a file is read again
when the file has changed, or when one of its options is corrected.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hiski_linker.errors import InputError
from hiski_linker.files.atomic import real_path
from hiski_linker.files.digests import file_digest
from hiski_linker.files.gazetteers.layers import files_of
from hiski_linker.files.sources import Source, is_path, read_bytes, split_part
from hiski_linker.files.tables.encoding import is_utf8
from hiski_linker.gazetteer.cache import key_of
from hiski_linker.wording import option_name, quoted

FILE_OPTIONS = ("crs", "gazetteer_columns", "encoding")
Values = dict[str, Any]


@dataclass
class KnownFiles:
    """Files are known by their `file_key`. Each has FILE_OPTIONS and a `digest`."""

    known: dict[str, Values] = field(default_factory=dict)  # as the last run left them
    last: Values = field(default_factory=dict)  # that run's options, which serve a new file too
    given: Values = field(default_factory=dict)
    named: Sequence[str | None] = ()  # the files that are given to this run
    corrections: Values = field(default_factory=dict)  # those of `given` that replace `last`
    is_stored: bool = False
    read: dict[str, Values] = field(default_factory=dict)  # in this run
    notes: list[str] = field(default_factory=list)

    def options(self, source: Source) -> Values:
        """The FILE_OPTIONS for a file whose content the store will keep."""
        options = self._options(source)
        self.remember(source)
        for name in FILE_OPTIONS:
            self._tell(source, name, options)
        return options

    def encoding(self, source: Source) -> str | None:
        """That of a file of records. Records are read anew in each run, and may be very large."""
        options = self._options(source)
        if options["encoding"]:
            self.remember(source)
            self._tell(source, "encoding", options)
        return options["encoding"]

    def remember(self, source: Source) -> None:
        """Note a file's content before it is read, so that no later change is missed."""
        path = file_key(source)
        if self.is_stored and path and (digest := _digest(path)):
            own, file = self._options(path), split_part(path)[0]
            if own["encoding"] and file.is_file() and is_utf8(read_bytes(file)):
                own["encoding"] = None  # it was meant for another file of the run
            self.read[path] = own | {"digest": digest}

    def change(self, path: str) -> str | None:
        """Why a file's stored content is out of date, or None if it is not or the file is gone."""
        digest, own = _digest(path), self.known[path]
        if digest is None:
            return None
        if digest != own["digest"]:
            return "has changed"
        options = self._options(path)
        if changed := [name for name in FILE_OPTIONS if options[name] != own[name]]:
            return f"has a new {option_name(changed[0])}"
        if "crs" in self.given:
            self._tell(path, "crs", options)
        return None

    def check_needs_no_correction(self, path: str | None, name: str, option: str) -> None:
        """For stored content that will not be read again. `option` gives its file."""
        for corrected in self._corrected(path):
            if option == "gazetteer" or corrected == "crs":
                raise InputError(
                    f"The store's {name} cannot be read again with the new "
                    f"{option_name(corrected)}, since the store cannot find its file. "
                    f"Give it again with {option_name(option)}."
                )

    def _corrected(self, path: str | None) -> list[str]:
        """The corrections that bear on a file, or on one that is not known."""
        own = self.known.get(path or "", self.last)
        return [
            name
            for name in self.corrections
            if own.get(name) == self.last.get(name)
            and (own.get(name) or name != "crs")  # what was read without one is not in metres
        ]

    def _options(self, source: Source) -> Values:
        path = file_key(source)
        own = self.known.get(path or "") or self.last | {"encoding": self._moved_encoding(path)}
        options = {name: own.get(name) for name in FILE_OPTIONS}
        if path is None or path in self.named:
            return options | self.given
        return options | {name: self.corrections[name] for name in self._corrected(path)}

    def _moved_encoding(self, path: str | None) -> str | None:
        """That of a known file with the same content."""
        found = {own["digest"]: own["encoding"] for own in self.known.values() if own["encoding"]}
        return found.get(_digest(path) or "") if found and path else None

    def _tell(self, source: Source, name: str, options: Values) -> None:
        if options[name] and options[name] != (self.last | self.given).get(name):
            self.notes.append(
                f"{Path(source).name} keeps {option_name(name)} {quoted(options[name])}. "
                "To change that, give the file and the option together."
            )


def known_files(stored: Mapping[str, Any]) -> dict[str, Values]:
    """Those of a store's remembered options. One of 0.2.0 has only its last run's encoding."""
    if "files" in stored or not stored.get("encoding"):
        return dict(stored.get("files", {}))
    own = {name: stored.get(name) for name in FILE_OPTIONS} | {"digest": None}
    return dict.fromkeys(filter(None, map(file_key, stored["records"])), own)


def file_key(source: Source) -> str | None:
    """A file's real path and any part of it, however they were written. None for a frame."""
    if not is_path(source):
        return None
    path, part = split_part(source)
    return str(real_path(path)) + ("" if part is None else f"#{part}")


def _digest(source: str) -> str | None:
    path = split_part(source)[0]
    try:
        return key_of([file_digest(file) for file in files_of(path)])
    except OSError:  # it is gone, or on a colleague's machine
        return None
