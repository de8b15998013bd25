"""The gazetteers of a run: those given, and those in its store."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hiski_linker.errors import InputError
from hiski_linker.files.gazetteers import Gazetteer, read_gazetteers
from hiski_linker.runs.options import Request

if TYPE_CHECKING:
    from hiski_linker.store import Store
    from hiski_linker.store.gazetteers import AnyGazetteer


def gather_gazetteers(
    request: Request, store: "Store | None"
) -> tuple[list["AnyGazetteer"], list[str]]:
    """The given gazetteers, and those in the store that they do not replace."""
    given = read_gazetteers(
        request.gazetteers, crs=request.crs, encoding=request.encoding, progress=request.progress
    )
    stored: Sequence[AnyGazetteer] = store.gazetteers(given) if store else []
    if not given and not stored:
        raise InputError(
            f"There is no gazetteer{f' in {store.location.label} yet' if store else ''}. "
            "Give a file with --gazetteer, or download one with --gazetteer geonames:FI."
        )
    notes = gazetteer_notes(given, stored, store.replaced if store else {})
    return sorted([*stored, *given], key=lambda gazetteer: gazetteer.name), notes


def gazetteer_notes(
    given: Sequence[Gazetteer], stored: Sequence["AnyGazetteer"], replaced: Mapping[str, str]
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
        if old != new
    ]
    if given and stored:
        notes.append(
            f"Also used from the store: {', '.join(gazetteer.name for gazetteer in stored)}. "
            "`hiski-linker gazetteers --forget NAME` drops one."
        )
    return notes
