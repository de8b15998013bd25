"""Users' homes, as given or as the median of their check-ins."""

import polars as pl

from hiski_linker.files.sources import Source
from hiski_linker.files.tables import headers
from hiski_linker.files.tables.coordinates import require_points, to_degrees
from hiski_linker.files.tables.headers import words
from hiski_linker.files.tables.read import read_table
from hiski_linker.files.tables.table import Table

USER = words("user, user id, username, uid, owner, id, node, name")
# Big logs have a few impossible positions. More than this share is a mistake in the file.
WILD_SHARE = 0.01
# Check-ins that all lie past this longitude, east or west, straddle the 180th meridian.
PACIFIC_DEGREES = 150


def read_homes(source: Source, crs: str | None, encoding: str | None) -> tuple[Table, pl.DataFrame]:
    """The table, and one `id`, `lat` and `lon` for each user."""
    table, column = _read(source, "the homes", ("user", "lat", "lon"), encoding)
    homes = require_points(table, crs).with_columns(id=table.ids(column, "Name the user"))
    located = pl.col("lat").is_not_null()
    moved = located & pl.struct(pl.all()).is_first_distinct() & (located.cum_sum().over("id") > 1)
    problem = "has another home above. Keep one, or give the file as --checkins."
    table.refuse(homes.select(moved).to_series(), column, problem)
    return table, homes.group_by("id").max()


def read_checkins(
    source: Source, crs: str | None, encoding: str | None
) -> tuple[Table, pl.DataFrame, int]:
    """As `read_homes`, and also how many check-ins had no usable position."""
    names = ("user", "time", "lat", "lon", "place")
    table, column = _read(source, "the check-ins", names, encoding)
    points = _tame_points(table) if crs is None else None
    points = require_points(table, crs) if points is None else points
    lon = pl.col("lon")
    pacific = ((lon % 360).median() + 180) % 360 - 180
    straddles = (lon.abs().min() > PACIFIC_DEGREES) & (lon.min() * lon.max() < 0)
    homes = (
        points.with_columns(id=table.ids(column, "Name the user"))
        .group_by("id")
        .agg(pl.col("lat").median(), lon=pl.when(straddles).then(pacific).otherwise(lon.median()))
    )
    return table, homes, points["lat"].null_count()


def _read(
    source: Source, what: str, names: tuple[str, ...], encoding: str | None
) -> tuple[Table, str]:
    expected = (*USER, *headers.LATITUDE, *headers.LONGITUDE)
    table = read_table(source, what, expect=expected, names=names, encoding=encoding)
    return table, table.require(USER)


def _tame_points(table: Table) -> pl.DataFrame | None:
    """The points less a few impossible ones, or None if that is not what is wrong with them."""
    lat, lon = table.find(headers.LATITUDE), table.find(headers.LONGITUDE)
    if not lat or not lon:
        return None
    y, x = (table.text(column).cast(pl.Float64, strict=False) for column in (lat, lon))
    wild = ((y.abs() > 90) | (x.abs() > 180)).fill_null(False)
    if not 0 < wild.sum() <= WILD_SHARE * table.height:
        return None
    return to_degrees(
        table, table.numbers(lat).set(wild, None), table.numbers(lon), (lat, lon), None
    )
