"""A point typed on one line, in any form that a table's coordinate columns may have."""

import re
from contextlib import suppress

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.tables.coordinates import find_points
from hiski_linker.files.tables.table import Table

# Two angles in degrees, minutes and seconds, or a WKT point with every digit, are shorter.
MAX_LETTERS = 80
_HAS_ONLY_ANGLES = re.compile(r"[\d\s.,;°ºo'′’\"″”NSEW+−–-]+")
# The halves part at a separator, or at a hemisphere's letter.
_BREAK = re.compile(r"\s*[;,]\s*|\s+|(?<=[NS])(?=\d)|(?<=\d)(?=[EW]\d)")


def typed_point(text: str) -> tuple[float, float] | None:
    """Latitude and longitude, or None for text that is no pair of numbers, such as a name or id.

    A pair that is not on the Earth, or can be read in two ways, is an error.
    """
    text = text.strip()
    if len(text) > MAX_LETTERS:
        return None
    if re.match(r"(?i)point\s*z?\s*\(", text):
        readings = [{"wkt": text}]
    else:
        angles = re.sub(r"[nsew]", lambda letter: letter[0].upper(), text.strip("()[] "))
        if not _HAS_ONLY_ANGLES.fullmatch(angles):
            return None
        halves = [(angles[: at.start()], angles[at.end() :]) for at in _BREAK.finditer(angles)]
        readings = [_in_order(*pair) for pair in halves if all(re.search(r"\d", h) for h in pair)]
    if not readings:
        return None
    points = {point for reading in readings if (point := _read(reading))}
    # 63,2 is one number to a reader who writes decimal commas.
    if len(points) != 1 or re.fullmatch(r"-?\d+,\d+", text):
        raise InputError(
            f"{text!r} is not a point. Give the latitude (-90 to 90) and then the longitude "
            "(-180 to 180) in degrees, such as 60.80, 25.73 or 60°48'N 25°44'E."
        )
    return points.pop()


def _in_order(first: str, second: str) -> dict[str, str]:
    lat, lon = (second, first) if re.search("[EW]", first) else (first, second)
    return {"lat": lat, "lon": lon}


def _read(cells: dict[str, str]) -> tuple[float, float] | None:
    with suppress(InputError):
        points = find_points(Table.of(pl.DataFrame(cells), "The point"))
        if points is not None and points["lat"].count():
            return points.row(0)
    return None
