"""Each kind of JSON's places as flat rows, under headers that any table might have."""

import json
import re
from typing import Any

import numpy as np
import polars as pl
import shapely

from hiski_linker.files.gazetteers.entry_names import DATED_NAMES
from hiski_linker.files.gazetteers.features import OUTLINE, X, Y
from hiski_linker.files.gazetteers.shapes import shape_columns

Row = dict[str, Any]


def flatten(item: Row) -> Row:
    """A feature as a row. Any other object stays as it is."""
    if not ("properties" in item and ("geometry" in item or item.get("type") == "Feature")):
        return item
    row = item.get("properties") or {}
    if "names" in item or ("@id" in item and "title" in row):
        row = _linked_place(item, row)
    elif "id" in item and "placeId" not in row and not any(key.lower() == "id" for key in row):
        row["id"] = item["id"]
    if isinstance(row.get("tags"), dict):  # as osmtogeojson nests them
        row = row.pop("tags") | row
    for key in ("name", "parallelName"):  # the National Land Survey's are objects
        if isinstance(row.get(key), list):
            row[key] = [*map(_spelling, sorted(row[key], key=_is_not_finnish))]
    row[X], row[Y], row[OUTLINE] = _position(item.get("geometry"))
    return row


def rows_of(document: Any) -> list[Row]:
    if isinstance(document, list):
        return document
    if X in document:
        return [document]
    if "elements" in document:
        return [_osm_element(element) for element in document["elements"] if "tags" in element]
    if "results" in document:  # SPARQL's
        names = document["head"]["vars"]
        found = document["results"]["bindings"]
        return [{name: row.get(name, {}).get("value") for name in names} for row in found]
    return list(document["features"])


def as_frame(rows: list[Row]) -> pl.DataFrame:
    names = dict.fromkeys(key for row in rows for key in row.keys())  # noqa: SIM118
    frame = pl.DataFrame(_column(key, [row.get(key) for row in rows]) for key in names)
    return frame.cast({X: pl.Float64, Y: pl.Float64, OUTLINE: pl.Binary}) if X in names else frame


def _spelling(name: Any) -> Any:
    return name["spelling"] if isinstance(name, dict) else name


def _is_not_finnish(name: Any) -> bool:
    return not isinstance(name, dict) or name.get("language") != "fin"


def _osm_element(element: Row) -> Row:
    point = element.get("center", element)
    own = {"id": f"{element['type']}/{element['id']}", "@lat": point.get("lat")}
    return {**element["tags"], **own, "@lon": point.get("lon")}


def _linked_place(item: Row, properties: Row) -> Row:
    named = [name for name in item.get("names") or () if name.get("toponym")]
    names = [properties.get("title"), *(name["toponym"] for name in named)]
    name, *others = [*dict.fromkeys(filter(None, names))] or [None]
    dated = [{"name": name["toponym"], **years} for name in named for years in _periods(name)]
    periods, codes = _periods(item) or [{"start": None, "end": None}], properties.get("ccodes")
    starts, ends = ([period[key] for period in periods] for key in ("start", "end"))
    relations = item.get("relations") or ()
    parent: Row = next(
        (r for r in relations if "broaderPartitive" in r.get("relationType", "")), {}
    )
    return {
        "id": item.get("@id"),
        "name": name,
        "alt names": "|".join(others) + "|",
        "type": next((kind.get("label") for kind in item.get("types") or ()), None),
        "fclasses": ";".join(properties.get("fclasses") or ()),
        "start": None if None in starts else min(starts),
        "end": None if None in ends else max(ends),
        DATED_NAMES: json.dumps(dated),
        "parent id": parent.get("relationTo"),
        "parent name": re.sub(r"(?i)^part of\s+|\s*\(.*\)$", "", parent.get("label") or ""),
        "ccodes": ";".join(codes) if isinstance(codes, list) else codes,
    }


def _periods(item: Row) -> list[Row]:
    """The widest reading of each: a start that is only `latest` may be any time before."""
    periods = (
        {"start": _year(span.get("start"), "earliest"), "end": _year(span.get("end"), "latest")}
        for span in (item.get("when") or {}).get("timespans") or ()
    )
    return [period for period in periods if period["start"] or period["end"]]


def _year(moment: Any, bound: str) -> int | None:
    date = moment.get("in") or moment.get(bound) if isinstance(moment, dict) else moment
    year = re.match(r"-?\d{1,4}", str(date))
    return int(year[0]) if year else None


def _position(geometry: Row | None) -> tuple[Any, Any, bytes | None]:
    """X, Y and OUTLINE. Linked Places collects one place's rival positions, of which one serves."""
    if not geometry:
        return None, None, None
    if "geometries" in geometry:
        found = map(_position, geometry["geometries"])
        return next((each for each in found if each[0] is not None), (None, None, None))
    if coordinates := geometry.get("coordinates"):
        if geometry.get("type") == "Point":
            x, y = (None if value in (None, "") else float(value) for value in coordinates[:2])
            return x, y, None
        plain = json.dumps({"type": geometry.get("type"), "coordinates": coordinates})
        shape = shapely.from_geojson(plain, on_invalid="ignore") or _closed(geometry)
    else:
        shape = shapely.from_wkt(geometry.get("geowkt") or None, on_invalid="fix")
    x, y, outline = shape_columns(np.array([shape])).row(0)
    return x, y, outline


def _closed(geometry: Row) -> Any:
    """Hand-made rings often lack their closing point, which this constructor adds."""
    try:
        return shapely.geometry.shape(geometry)
    except (TypeError, ValueError, shapely.errors.ShapelyError):
        return None


def _column(name: str, cells: list[Any]) -> pl.Series:
    """JSON does not hold a property to one type, so anything mixed becomes text."""
    kinds = set(map(type, cells)) - {type(None)}
    if list in kinds:
        # Polars builds a column of text far faster than one of lists.
        lists = (cell if isinstance(cell, list) else [cell or ""] for cell in cells)
        return pl.Series(name, ["\x1f".join(map(str, parts)) for parts in lists]).str.split("\x1f")
    if float in kinds and kinds <= {float, int}:
        return pl.Series(name, cells, pl.Float64)
    if kinds == {bytes}:
        return pl.Series(name, cells, pl.Binary)
    if kinds != {str}:
        cells = [None if cell is None else str(cell) for cell in cells]
    return pl.Series(name, cells, pl.String)
