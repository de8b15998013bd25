"""The CSV that webtrees imports as geographic data. It cannot carry doubt, so points are sure.

webtrees counts the coordinates' columns from the end of a row, so no column can follow its own.
"""

import codecs
from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.exports.export import Export, is_sure_point
from hiski_linker.files.exports.tabular import defuse
from hiski_linker.files.records.webtrees import PLACE, is_webtrees
from hiski_linker.files.tables.coordinates import read_points
from hiski_linker.files.tables.table import Table

DECIMALS = 5  # as webtrees itself exports
SAME_PLACE_DEGREES = 0.01  # about a kilometre
_GEO = ("geo_status", "geo_probability", "geo_lat", "geo_lon")
_MARKER = ("Zoom", "Icon")


def are_webtrees(sources: Sequence[Table]) -> bool:
    return bool(sources) and all(map(is_webtrees, sources))


def check_places(path: object, columns: Collection[str], sources: Sequence[Table]) -> None:
    """Other tables may spread a place over several columns, and have ditto marks in them."""
    is_whole = {"place", *_GEO} <= set(columns) and all(source.tree for source in sources)
    if not is_whole and not are_webtrees(sources):
        raise InputError(
            f"{path}: webtrees' CSV is made from a family tree, from such a CSV, or from a store's "
            "places. Link with --store, and write it with `hiski-linker export places`."
        )


def is_earlier_output(path: Path, columns: Collection[str]) -> bool:
    """webtrees' own export has no byte-order mark. Its import skips ours with the header."""
    with path.open("rb") as file:
        return file.readline(2**10).startswith(codecs.BOM_UTF8 + b"Level;Place0;")


def write_webtrees(export: Export, path: Path) -> None:
    geo = export.rows.select(export.column(name).alias(name) for name in _GEO).collect()
    if are_webtrees(export.sources):
        rows = _filled(pl.concat(map(_as_given, export.sources)).hstack(geo))
    else:
        rows = _distinct(geo.with_columns(export.rows.select(names=_names("place")).collect()))
    names, lat, lon = pl.col("names"), pl.col("lat"), pl.col("lon")
    depth = rows.select(names.list.len().max()).item() or 1
    level = names.list.len().cast(pl.Int64) - 1
    rows.select(
        # webtrees would put a widest place without a point at 0, 0. It skips a row with no level.
        pl.when((level > 0) | ((level == 0) & lat.is_not_null())).then(level).alias("Level"),
        *(names.list.get(at, null_on_oob=True).alias(f"Place{at}") for at in range(depth)),
        _degrees(lon, "E", "W").alias("Longitude"),
        _degrees(lat, "N", "S").alias("Latitude"),
        *_MARKER,
    ).write_csv(path, include_bom=True, separator=";")


def _names(column: str) -> pl.Expr:
    """Widest first. webtrees parts a place at every comma, and ignores the empty parts."""
    parts = pl.col(column).str.split(",").list.eval(pl.element().str.strip_chars())
    return parts.list.filter(pl.element() != "").list.reverse()


def _as_given(table: Table) -> pl.DataFrame:
    points = read_points(table, table.roles["lat"], table.roles["lon"])
    markers = (table.text(table.find([name])).alias(name) for name in _MARKER)
    return table.frame.select(_names(PLACE).alias("names"), *markers).hstack(points)


def _filled(rows: pl.DataFrame) -> pl.DataFrame:
    """A point that was given stays, unless a person has decided on another."""
    is_new = is_sure_point() & (pl.col("lat").is_null() | (pl.col("geo_status") == "manual"))
    return rows.with_columns(
        pl.when(is_new).then(f"geo_{axis}").otherwise(axis).alias(axis) for axis in ("lat", "lon")
    )


def _distinct(rows: pl.DataFrame) -> pl.DataFrame:
    """A name has one point in webtrees: a person's before a link's, and none if those differ."""
    names = pl.col("names")
    by_hand = is_sure_point() & (pl.col("geo_status") == "manual")
    counts = is_sure_point() & (by_hand | ~by_hand.any())
    axes = {axis: pl.col(f"geo_{axis}").filter(counts) for axis in ("lat", "lon")}
    agree = pl.all_horizontal(
        each.max() - each.min() < SAME_PLACE_DEGREES for each in axes.values()
    )
    places = (
        rows.filter(names.list.len() > 0)
        .group_by(names, maintain_order=True)
        .agg(pl.when(agree).then(each.first()).alias(axis) for axis, each in axes.items())
    )
    as_text = names.list.eval(defuse(pl.element()))
    return places.select(
        as_text,
        # With its apostrophe, a name is no longer that of the tree's place.
        pl.when(as_text == names).then(pl.col(*axes)),
        *(pl.lit(None, pl.String).alias(name) for name in _MARKER),
    )


def _degrees(value: pl.Expr, positive: str, negative: str) -> pl.Expr:
    side = pl.when(value < 0).then(pl.lit(negative)).otherwise(pl.lit(positive))
    return side + value.abs().round(DECIMALS).cast(pl.String)
