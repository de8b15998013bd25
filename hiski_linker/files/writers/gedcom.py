"""The family tree that was read, with a MAP under each place that was located and had none."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from anyascii import anyascii

from hiski_linker.errors import InputError
from hiski_linker.files.gedcom.document import Line, open_document
from hiski_linker.files.gedcom.events import Tree, read_tree
from hiski_linker.files.gedcom.places import SIGNATURE, has_our_map, map_lines
from hiski_linker.files.sources import read_bytes
from hiski_linker.files.table import Table
from hiski_linker.files.writers.export import CERTAIN, Export
from hiski_linker.linking.tables import GEO

ROUGH_KM = 25  # wider than any town
_NAME_LETTERS = 120  # keeps a note within GEDCOM 5's 255 letters to a line


def only_tree(path: object, sources: Sequence[Table]) -> Tree:
    if len(sources) != 1 or sources[0].tree is None:
        raise InputError(
            f"{path}: a GEDCOM output is the one family tree that `link` was given, with its "
            "points. Link one tree at a time, or write a table such as .csv."
        )
    return sources[0].tree


def write_gedcom(export: Export, path: Path) -> None:
    tree = only_tree(path.name, export.sources)
    found = export.rows.select(export.column(name).alias(name) for name in GEO).collect()
    added: dict[int, list[str]] = {}
    for place, geo in zip(tree.places, found.iter_rows(named=True), strict=True):
        if geo["geo_lat"] is not None and not place.line.find("MAP"):
            added.setdefault(place.line.next_number, []).extend(_lines(place.line, geo))
    data = tree.document.with_lines(added)
    if path.suffix.lower() == ".gdz":
        tree.document.zip(data, path)
    else:
        path.write_bytes(data)


def _lines(place: Line, geo: dict[str, Any]) -> list[str]:
    below = place.level + 1
    lines = map_lines((geo["geo_lat"], geo["geo_lon"]), below)
    note = _doubt(geo)
    return [*lines, f"{below} NOTE {SIGNATURE} {note}"] if note else lines


def _doubt(geo: dict[str, Any]) -> str | None:
    """What a MAP cannot say: that its point is rough, or in doubt."""
    status, level, radius = geo["geo_status"], geo["geo_level"], geo["geo_radius_km"] or 0
    name, within = _plain(geo["geo_name"]), _plain(geo["geo_within"])
    named = ", ".join(dict.fromkeys(filter(None, [name, *within.split(", ")])))[:_NAME_LETTERS]
    reach = f"good to about {max(radius, 1):.0f} km"
    if status in ("not_found", "ambiguous") and not name:
        why = "Not found" if status == "not_found" else "No one place is likely enough"
        where = f", in {named}" if named else ""
        return f"Approximate. {why}, so this is the point of a wider place{where}; {reach}."
    chance = geo["geo_probability"] or 0
    if status != "manual" and (status != "linked" or chance < CERTAIN):
        return f"Uncertain. Taken to be {named or 'here'} ({chance:.0%} likely); {reach}."
    if level in ("region", "country") or radius > ROUGH_KM:
        area = named if name else f"an area in {named}" if named else "an area"
        return f"Approximate. This is the middle of {area}; {reach}."
    return None


def _plain(text: str | None) -> str:
    """ASCII is the same in each of GEDCOM's encodings. @ would start a pointer."""
    return " ".join(anyascii(text or "").replace("@", " ").split())


def is_earlier_tree(path: Path, sources: Sequence[Table] | None) -> bool:
    """Whether the tree at `path` has our points, or is the source itself: we had none to add."""
    document = open_document(read_bytes(path), path)
    if document is None or sources is None:
        return document is not None
    if document.data == only_tree(path, sources).document.data:
        return True
    # Numbers read the same in any code page.
    return any(has_our_map(place.line) for place in read_tree(document, "latin-1").places)
