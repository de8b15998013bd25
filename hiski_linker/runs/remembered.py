"""What a store remembers of a project's last run, so that the next one repeats it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.columns import Columns, as_texts
from hiski_linker.files.sources import Source, as_list, is_path, split_part
from hiski_linker.runs.options import Options, Request
from hiski_linker.wording import option_name

if TYPE_CHECKING:
    from hiski_linker.store import Remembered, Store

# These are kept by their content, and their options only name the file that it came from.
CONTENTS = ("parishes", "neighbours", "model")
_VALUES: dict[str, Any] = {
    **dict.fromkeys(Columns.__annotations__, as_texts),
    "place_levels": lambda levels: levels if isinstance(levels, str) else ",".join(levels),
    "gazetteer_columns": lambda roles: (
        roles if isinstance(roles, str) else ",".join(map("=".join, roles.items()))
    ),
    "in_order": bool,
    "rough_points": bool,
    "method": str,
    "threshold": float,
    "max_edits": int,
    "crs": str,
    "encoding": str,
    "source_title": str,
    "source_year": int,
}
KEPT = (*_VALUES, *CONTENTS)
# A new way of naming the places takes the place of the old one.
_RIVALS = {"place": ("village", "place_levels"), "village": ("place", "place_levels")}


@dataclass(frozen=True)
class Recalled:
    """What was remembered, and neither given anew nor forgotten."""

    options: dict[str, Any] = field(default_factory=dict)
    parishes: pl.DataFrame | None = None
    neighbours: pl.DataFrame | None = None
    model: dict[str, Any] | None = None

    def under(self, given: Options) -> Options:
        values = {name: value for name, value in self.options.items() if name in _VALUES}
        return cast(Options, values | given)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """The option at fault may be one that the user did not type."""
        try:
            yield
        except InputError as error:
            raise InputError(" ".join([str(error), *self.notes])) from error

    @property
    def notes(self) -> list[str]:
        shown = [
            option_name(name) if value is True else f"{option_name(name)} {_quoted(value)}"
            for name, values in self.options.items()
            for value in as_list(values)
        ]
        if not shown:
            return []
        return [
            f"Remembered from the store: {' '.join(shown)}. "
            f"Give one anew, or drop it as in --forget {option_name(next(iter(self.options)))[2:]}."
        ]


def recall(store: "Store | None", given: Options) -> Recalled:
    forgotten = {name.lstrip("-").replace("-", "_") for name in as_list(given.get("forget"))}
    if unknown := sorted(forgotten - {*KEPT, "all"}):
        names = ", ".join(option_name(name)[2:] for name in KEPT)
        raise InputError(f"--forget cannot take {unknown[0]!r}. Give all, or one of {names}.")
    if store is None or "all" in forgotten:
        return Recalled()
    last = store.remembered()
    forgotten |= {*given, *(rival for name in given for rival in _RIVALS.get(name, ()))}
    if given.get("method", "joint") != "joint":
        forgotten.add("model")
    elif "model" in given:
        forgotten.add("method")
    contents = {
        name: content
        for name in CONTENTS
        if name not in forgotten and (content := getattr(last, name)) is not None
    }
    options = {
        name: value
        for name, value in last.options.items()
        if name in _VALUES and name not in forgotten and value is not None
    }
    labels = {name: last.options.get(name) or "(as before)" for name in contents}
    return Recalled(options | labels, **contents)


def to_remember(
    store: "Store",
    request: Request,
    given: Mapping[str, Any],
    recalled: Recalled,
    contents: tuple[Any, Any, Any],
) -> "Remembered":
    """The options in force and their CONTENTS, and the paths that no export may replace."""
    from hiski_linker.store import Remembered

    options = recalled.options | {
        name: as_json(given[name]) for name, as_json in _VALUES.items() if name in given
    }
    options |= {name: _label(given[name]) for name in CONTENTS if name in given}
    options["records"] = [_absolute(source) for source in request.records]
    others = map(_absolute, (*request.gazetteers, *map(given.get, CONTENTS)))
    options["sources"] = sorted({*store.source_files(), *filter(None, others)})
    return Remembered(options, *contents)


def _label(source: Source) -> str | None:
    return Path(source).name if is_path(source) else None


def _absolute(source: Source) -> str | None:
    if not is_path(source):
        return None
    path, part = split_part(source)
    return str(path.absolute()) + ("" if part is None else f"#{part}")


def _quoted(value: object) -> str:
    text = str(value)
    return f'"{text}"' if not text or (" " in text and text != "(as before)") else text
