"""The gazetteers of a run: those in its store, then those given, or else the built-in one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from hiski_linker.errors import InputError
from hiski_linker.files.gazetteers import geonames
from hiski_linker.files.gazetteers.preparing import Merged, prepare_gazetteers
from hiski_linker.files.gazetteers.read import (
    ReadOptions,
    check_used,
    named_apart,
    origin_of,
    read_gazetteer,
    read_gazetteers,
)
from hiski_linker.files.sources import Source, as_list
from hiski_linker.gazetteer.named import BUILT_IN, NamedGazetteer
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.progress import Progress
from hiski_linker.runs.known_files import KnownFiles
from hiski_linker.runs.options import Request, headers_by_role

if TYPE_CHECKING:
    from hiski_linker.store import Store


class Gazetteer:
    """A gazetteer that is read and prepared once, for `link` to take any number of times.

    `sources` is what `link` takes as its gazetteer, and by default the built-in one. `columns` is
    its `gazetteer_columns`. Later changes to the files or frames are not seen.
    """

    def __init__(
        self,
        sources: Source = None,
        *,
        crs: str | None = None,
        encoding: str | None = None,
        columns: str | Mapping[str, str] | None = None,
    ) -> None:
        roles = headers_by_role(columns) if isinstance(columns, str) else columns
        sources = _opened(as_list(sources)) or [BUILT_IN]
        self._parts = read_gazetteers(sources, crs=crs, encoding=encoding, columns=roles)
        self._merged = prepare_gazetteers(self._parts)

    @property
    def name(self) -> str:
        return _names(self._parts)

    @property
    def prepared(self) -> Prepared:
        return self._merged.prepared

    def __len__(self) -> int:
        return sum(part.size for part in self._parts) - self._merged.duplicates

    def __repr__(self) -> str:
        return f"<Gazetteer: {len(self):,} places from {self.name}>"


def gather_gazetteers(
    request: Request, store: "Store | None", files: KnownFiles
) -> tuple[list[NamedGazetteer], list[str]]:
    """The stored gazetteers that no given one replaces, and then the given ones.

    Also what the summary should say of them.
    """
    # Columns that were only remembered need not suit this run's gazetteers.
    columns = request.gazetteer_columns if "gazetteer_columns" in files.given else {}
    read = [_read(source, files, request.progress) for source in _opened(request.gazetteers)]
    given = read_gazetteers(read, columns=columns)
    stored = store.gazetteers(given) if store else []
    stored, again = _brought_up_to_date(stored, files, request.progress)
    if again and "gazetteer_columns" in files.corrections:
        check_used(columns, again)
    used = named_apart([*stored, *given])
    notes = _notes(used[len(stored) :], again, stored, store.replaced if store else {})
    if (request.auto or not used) and not any(each.is_built_in for each in used):
        used = named_apart([*read_gazetteers(BUILT_IN, progress=request.progress), *used])
    if store and _has_other_built_in(store, used):
        notes.append(
            "The store's last run had another version of the built-in gazetteer. This run has "
            "today's, so some links may change. Decisions stand."
        )
    return used, notes


def prepared_already(request: Request) -> list[Merged]:
    return [each._merged for each in request.gazetteers if isinstance(each, Gazetteer)]


def merging_notes(used: Sequence[NamedGazetteer], merged: Merged) -> list[str]:
    """Between the built-in gazetteer and auto's downloads, the user has no order to choose."""
    if not merged.duplicates or all(each.is_built_in or geonames.is_auto(each) for each in used):
        return []
    return [
        f"Entries merged with the same place in another gazetteer: {merged.duplicates:,}. "
        f"Each place has its point from the last of these that holds it: {_names(used)}."
    ]


def _has_other_built_in(store: "Store", used: Sequence[NamedGazetteer]) -> bool:
    from hiski_linker.store.gazetteers import built_in_version

    if store.is_empty:
        return False
    with store.reading() as db:
        last = built_in_version(db)
    return any(each.is_built_in and last not in (None, each.sha256) for each in used)


def _read(source: Source, files: KnownFiles, progress: Progress) -> NamedGazetteer:
    own = files.options(source)
    columns = headers_by_role(own["gazetteer_columns"] or "")
    return read_gazetteer(source, ReadOptions(own["crs"], own["encoding"], columns), progress)


def _brought_up_to_date(
    stored: list[NamedGazetteer], files: KnownFiles, progress: Progress
) -> tuple[list[NamedGazetteer], list[NamedGazetteer]]:
    """The stored gazetteers in their order, and those of them that had to be read again."""
    paths: dict[str | None, str] = {origin_of(path): path for path in files.known}
    current, again = [], []
    for old in stored:
        path, new = paths.get(old.origin), old
        if old.is_built_in:
            new = read_gazetteer(BUILT_IN, ReadOptions(), progress)
        elif path and (change := files.change(path)):
            try:
                new = replace(_read(path, files, progress), name=old.name)
            except InputError as error:
                raise InputError(
                    f"{error} The store's {old.name} {change}, so it was read again. To do "
                    f"without it, run `hiski-linker gazetteers --forget {old.name}`."
                ) from error
            again.append(new)
            if new.sha256 != old.sha256:
                files.notes.append(f"{old.name} {change}, and was read again.")
        # The downloads are their own origin, and take no options.
        elif old.origin != old.name:
            files.check_needs_no_correction(path, old.name, "gazetteer")
            if old.origin and not path:
                files.notes.append(
                    f"The store cannot tell whether {old.name} has changed. "
                    "Give its file once more, and it can."
                )
        current.append(new)
    return current, again


def _opened(sources: list[Source]) -> list[Source]:
    return [
        part
        for each in sources
        for part in (each._parts if isinstance(each, Gazetteer) else [each])
    ]


def _names(gazetteers: Sequence[NamedGazetteer]) -> str:
    return ", ".join(gazetteer.name for gazetteer in gazetteers)


def _notes(
    given: Sequence[NamedGazetteer],
    again: Sequence[NamedGazetteer],
    stored: Sequence[NamedGazetteer],
    replaced: Mapping[str, str],
) -> list[str]:
    read = [*again, *given]
    notes = [note for gazetteer in read for note in gazetteer.notes]
    notes += [
        f"{gazetteer.name}: rows left out for want of a point or a name: {gazetteer.unlocated:,}."
        for gazetteer in read
        if gazetteer.unlocated
    ]
    notes += [
        f"{new} replaces {old} in the store: it has nearly all the same places."
        for old, new in replaced.items()
        if not old.startswith(new)
    ]
    if given and stored:
        notes.append(
            f"Also used from the store: {_names(stored)}. "
            "`hiski-linker gazetteers --forget NAME` drops one."
        )
    return notes
