"""The gazetteers of a run: those in its store, then those given, or else the built-in one."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hiski_linker.files import builtin
from hiski_linker.files.gazetteers import named_apart, read_gazetteers
from hiski_linker.files.preparing import prepare_gazetteers
from hiski_linker.files.sources import Source, as_list
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.gazetteer.prepared import Prepared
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
        sources = _opened(as_list(sources)) or [builtin.NAME]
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
    request: Request, store: "Store | None", *, columns_are_remembered: bool
) -> tuple[list[NamedGazetteer], Prepared, list[str]]:
    """The stored gazetteers that no given one replaces, and then the given ones.

    Also all of them as one, and what the summary should say of them.
    """
    given = read_gazetteers(
        _opened(request.gazetteers),
        crs=request.crs,
        encoding=request.encoding,
        columns=request.gazetteer_columns,
        columns_may_be_absent=columns_are_remembered,
        progress=request.progress,
    )
    stored = store.gazetteers(given) if store else []
    if not given and not stored:
        given = read_gazetteers(builtin.NAME, progress=request.progress)
    used = named_apart([*stored, *given])
    at_hand = [each._merged for each in request.gazetteers if isinstance(each, Gazetteer)]
    merged = prepare_gazetteers(used, request.progress, at_hand)
    notes = _notes(used[len(stored) :], stored, store.replaced if store else {})
    if merged.duplicates:
        notes.append(
            f"Entries merged with the same place in another gazetteer: {merged.duplicates:,}. "
            f"Each place has its point from the last of these that holds it: {_names(used)}."
        )
    return used, merged.prepared, notes


def _opened(sources: list[Source]) -> list[Source]:
    return [
        part
        for each in sources
        for part in (each._parts if isinstance(each, Gazetteer) else [each])
    ]


def _names(gazetteers: Sequence[NamedGazetteer]) -> str:
    return ", ".join(gazetteer.name for gazetteer in gazetteers)


def _notes(
    given: Sequence[NamedGazetteer], stored: Sequence[NamedGazetteer], replaced: Mapping[str, str]
) -> list[str]:
    notes = [note for gazetteer in given for note in gazetteer.notes]
    notes += [
        f"{gazetteer.name}: rows left out for want of a point or a name: {gazetteer.unlocated:,}."
        for gazetteer in given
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
