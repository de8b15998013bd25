"""GeoJSON (RFC 7946), one feature to a line."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from hiski_linker.files.exports.export import Export, write_lines


def write_geojson(export: Export, path: Path) -> None:
    feature = pl.struct(type=pl.lit("Feature"), geometry=shape(export), properties=pl.struct("*"))
    write_collection(export.flat(), feature.struct.json_encode(), path)


def shape(export: Export, *members: pl.Expr) -> pl.Expr:
    """A Point or LineString geometry, or null for a row that has none."""
    numbers = export.coordinates
    kind, coordinates = "Point", pl.concat_arr(numbers)
    if export.has_lines:
        kind, coordinates = "LineString", coordinates.reshape((-1, 2, 2))
    geometry = pl.struct(pl.lit(kind).alias("type"), coordinates.alias("coordinates"), *members)
    return pl.when(*(number.is_not_null() for number in numbers)).then(geometry)


def write_collection(rows: pl.LazyFrame, feature: pl.Expr, path: Path, **members: Any) -> None:
    """Stream `feature`, the JSON text of each row, into a FeatureCollection."""
    opening = json.dumps({"type": "FeatureCollection", **members, "features": []})[:-2]
    lines = rows.select(feature.alias("feature")).with_row_index()
    comma = pl.when(pl.col("index") > 0).then(pl.lit(",")).otherwise(pl.lit(""))
    write_lines(lines.select(comma + pl.col("feature")), path, f"{opening}\n", "]}\n")
