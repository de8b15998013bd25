"""GeoJSON (RFC 7946), one feature to a line."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from hiski_linker.files.writers.export import Export, write_lines


def write_geojson(export: Export, path: Path) -> None:
    feature = pl.struct(type=pl.lit("Feature"), geometry=point(export), properties=pl.struct("*"))
    write_collection(export.flat(), feature.struct.json_encode(), path)


def point(export: Export, *members: pl.Expr) -> pl.Expr:
    """A Point geometry, or null for a row that has none."""
    coordinates = pl.concat_list(export.lon, export.lat)
    geometry = pl.struct(pl.lit("Point").alias("type"), coordinates.alias("coordinates"), *members)
    return pl.when(export.lat.is_not_null() & export.lon.is_not_null()).then(geometry)


def write_collection(rows: pl.LazyFrame, feature: pl.Expr, path: Path, **members: Any) -> None:
    """Stream `feature`, the JSON text of each row, into a FeatureCollection."""
    opening = json.dumps({"type": "FeatureCollection", **members, "features": []})[:-2]
    lines = rows.select(feature.alias("feature")).with_row_index()
    comma = pl.when(pl.col("index") > 0).then(pl.lit(",")).otherwise(pl.lit(""))
    write_lines(lines.select(comma + pl.col("feature")), path, f"{opening}\n", "]}\n")
