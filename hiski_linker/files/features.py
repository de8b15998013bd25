"""GeoJSON and its dialects, Linked Places and the National Land Survey's API, as a flat table."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.sources import as_list
from hiski_linker.files.table import Table

X, Y = "feature longitude", "feature latitude"
"""The columns that hold a feature's own point, in the file's coordinate system."""


def is_json(data: bytes) -> bool:
    return re.match(rb"""(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[{\]])""", data) is not None


def parse_json(data: bytes, name: str, **options: Any) -> Any:
    try:
        return json.loads(data, **options)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}. Save or fetch it again.") from error


def read_features(data: bytes, name: str) -> tuple[Table, str | None]:
    """One row for each feature, and the coordinate system if the file names one."""
    try:
        # Flattening each feature as it is parsed keeps a national register's memory small.
        document = parse_json(data, name, object_hook=_flatten)
        if isinstance(document, list) or X in document:
            document = {"features": as_list(document)}
        features, crs = document["features"], document.get("crs")
        names = dict.fromkeys(key for feature in features for key in feature.keys())  # noqa: SIM118
        frame = pl.DataFrame(_column(key, [row.get(key) for row in features]) for key in names)
        return Table.of(frame, name), crs["properties"]["name"] if crs else None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} is JSON, but not a GeoJSON or Linked Places feature collection. "
            "Save it as one, or as a table with name, lat and lon."
        ) from error


def _flatten(item: dict[str, Any]) -> dict[str, Any]:
    if not ("properties" in item and ("geometry" in item or item.get("type") == "Feature")):
        return item
    row = item.get("properties") or {}
    if "names" in item or ("@id" in item and "title" in row):
        row = _linked_place(item, row)
    elif "id" in item and "placeId" not in row and not any(key.lower() == "id" for key in row):
        row["id"] = item["id"]
    if isinstance(row.get("name"), list):  # the National Land Survey's are objects
        row["name"] = [name["spelling"] if isinstance(name, dict) else name for name in row["name"]]
    row[X], row[Y] = _point(item.get("geometry"))
    return row


def _linked_place(item: dict[str, Any], properties: dict[str, Any]) -> dict[str, Any]:
    names = [properties.get("title"), *(name.get("toponym") for name in item.get("names") or ())]
    name, *others = [*dict.fromkeys(filter(None, names))] or [None]
    kind = next((kind.get("label") for kind in item.get("types") or ()), None)
    return {"id": item.get("@id"), "name": name, "alt names": "|".join(others) + "|", "type": kind}


def _point(geometry: dict[str, Any] | None) -> tuple[Any, Any]:
    """A point as it is, the first located member of a collection, or a shape's middle."""
    if not geometry:
        return None, None
    if geometry.get("type") == "Point" and geometry.get("coordinates"):
        return geometry["coordinates"][0], geometry["coordinates"][1]
    if "geometries" in geometry:
        points = map(_point, geometry["geometries"])
        return next((point for point in points if point[0] is not None), (None, None))
    positions = list(_positions(geometry.get("coordinates") or []))
    if not positions:
        numbers = map(float, re.findall(r"-?[\d.]+", geometry.get("geowkt") or ""))
        positions = [[x, y] for x, y in zip(numbers, numbers, strict=False)]
    if not positions:
        return None, None
    xs, ys = [position[0] for position in positions], [position[1] for position in positions]
    # Far-flung points, and shapes across the 180th meridian, have no useful middle.
    if geometry.get("type") == "MultiPoint" or 180 < max(xs) - min(xs) <= 360:
        return xs[0], ys[0]
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def _positions(coordinates: list[Any]) -> Iterator[list[float]]:
    if coordinates and not isinstance(coordinates[0], list):
        yield coordinates
    else:
        for part in coordinates:
            yield from _positions(part)


def _column(name: str, cells: list[Any]) -> pl.Series:
    """JSON does not hold a property to one type, so anything mixed becomes text."""
    kinds = set(map(type, cells)) - {type(None)}
    if list in kinds:
        # Polars builds a column of text far faster than one of lists.
        lists = (cell if isinstance(cell, list) else [cell or ""] for cell in cells)
        return pl.Series(name, ["\0".join(map(str, parts)) for parts in lists]).str.split("\0")
    if float in kinds and kinds <= {float, int}:
        return pl.Series(name, cells, pl.Float64)
    if kinds != {str}:
        cells = [None if cell is None else str(cell) for cell in cells]
    return pl.Series(name, cells, pl.String)
