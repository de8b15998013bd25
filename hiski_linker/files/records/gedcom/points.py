"""The points in a family tree: those under a place, and those in records of their own."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from hiski_linker.files.records.gedcom.document import Line

SIGNATURE = "hiski-linker:"  # starts each note of ours
MAX_DEPTH = 20  # of places within places: far more than any country has levels

_DEGREES = re.compile(r"([NSEW+-]?)\s*(\d+(?:[.,]\d*)?|[.,]\d+)\s*°?\s*([NSEW]?)")
_NOTED_POINT = re.compile(r"([NS][\d.]+) ([EW][\d.]+\d)\.$")
_ROUNDING_DEGREES = 5e-4  # some programs keep four decimals, or whole seconds

Point = tuple[float, float]


def point_of(owner: Line) -> Point | None:
    """The point in a line's MAP, if that can be read."""
    return read_point(owner.text("MAP", "LATI"), owner.text("MAP", "LONG"))


def read_point(lat_text: str, lon_text: str) -> Point | None:
    """Some programs write 0, 0 for none."""
    lat, lon = _degrees(lat_text, "NS", 90), _degrees(lon_text, "EW", 180)
    return None if lat is None or lon is None or lat == lon == 0 else (lat, lon)


def point_texts(point: Point) -> tuple[str, str]:
    lat, lon = point
    return f"{'NS'[lat < 0]}{abs(lat):.5f}", f"{'EW'[lon < 0]}{abs(lon):.5f}"


def is_same_point(one: Point, other: Point) -> bool:
    return all(abs(a - b) <= _ROUNDING_DEGREES for a, b in zip(one, other, strict=True))


def is_noted_as_rough(point: Point | None, notes: Iterable[str]) -> bool:
    """Whether a note of ours speaks of this point. One that names another was written before
    somebody corrected it."""
    if point is None:
        return False
    named = (_NOTED_POINT.search(note) for note in notes if note.startswith(SIGNATURE))
    points = (read_point(*found.groups()) if found else point for found in named)
    return any(is_same_point(point, other or point) for other in points)


def _degrees(text: str, hemispheres: str, limit: int) -> float | None:
    found = _DEGREES.fullmatch(text.upper())
    if not found:
        return None
    sign = {"": 1, "+": 1, "-": -1, hemispheres[0]: 1, hemispheres[1]: -1}.get(found[1] + found[3])
    size = float(found[2].replace(",", "."))
    return sign * size if sign and size <= limit else None


@dataclass
class PlaceRecords:
    """The `_PLAC`, `_PLAC_DEFN` and `_LOC` records, in which some programs keep each place once."""

    by_id: dict[str, Line] = field(default_factory=dict)
    by_name: dict[str, list[Line]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, records: list[Line]) -> "PlaceRecords":
        found = cls({record.id: record for record in records if record.id})
        for record in records:
            owner = record.find("PLAC") or record
            names = [owner.text(), *(line.text() for line in record.below("NAME"))]
            paths = [", ".join([name, *found.wider_names(record)]) for name in names if name]
            for key in {_key(name) for name in (*names, *paths)}:
                found.by_name[key].append(owner)
        return found

    def owner(self, place: Line) -> Line | None:
        """The line that holds a place's point: by its pointer, or else the only one of its name."""
        if record := self.by_id.get(place.text("_LOC")):
            return record
        named = self.by_name.get(_key(place.text()), [])
        is_one_place = len({point_of(owner) for owner in named}) == 1
        return named[0] if is_one_place else None

    def wider_names(self, line: Line) -> list[str]:
        """Those of the record that a line points to, and of the records that hold that one."""
        names: list[str] = []
        while (record := self.by_id.get(line.text("_LOC"))) and len(names) < MAX_DEPTH:
            names.append(record.text("NAME"))
            line = record
        return list(dict.fromkeys(filter(None, names)))


def _key(name: str) -> str:
    return ",".join(filter(None, (" ".join(part.split()) for part in name.casefold().split(","))))
