"""The gazetteers of a run: those in its store, then those given, or else the built-in one."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hiski_linker.files import builtin
from hiski_linker.files.gazetteers import named_apart, read_gazetteers
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.runs.options import Request

if TYPE_CHECKING:
    from hiski_linker.store import Store


def gather_gazetteers(
    request: Request, store: "Store | None"
) -> tuple[list[NamedGazetteer], list[str]]:
    """The stored gazetteers that no given one replaces, and then the given ones."""
    given = read_gazetteers(
        request.gazetteers,
        crs=request.crs,
        encoding=request.encoding,
        columns=request.gazetteer_columns,
        progress=request.progress,
    )
    stored = store.gazetteers(given) if store else []
    if not given and not stored:
        given = read_gazetteers(builtin.NAME, progress=request.progress)
    used = named_apart([*stored, *given])
    return used, gazetteer_notes(used[len(stored) :], stored, store.replaced if store else {})


def gazetteer_notes(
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
            f"Also used from the store: {', '.join(gazetteer.name for gazetteer in stored)}. "
            "`hiski-linker gazetteers --forget NAME` drops one."
        )
    return notes


def merge_notes(used: Sequence[NamedGazetteer], places: int) -> list[str]:
    """What to say when the gazetteers together hold only so many `places`."""
    merged = sum(gazetteer.size for gazetteer in used) - places
    if merged <= 0:
        return []
    order = ", ".join(gazetteer.name for gazetteer in used)
    return [
        f"Entries merged with the same place in another gazetteer: {merged:,}. "
        f"Each place has its point from the last of these that holds it: {order}."
    ]
