"""The pairs of places that rows name together, such as a groom's and a bride's."""

import polars as pl

from hiski_linker.project.naming import written
from hiski_linker.project.points import apart_km

# A distance is given if the two radii together are at most this share of it,
MOST_ERROR = 0.5
# or if both ends are known this well: neighbouring villages are truly a few km apart.
PRECISE_KM = 5.0


def moves_table(moves: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """MOVES with both ends' names and present answers, the commonest first."""
    ends = nodes.select(
        written().alias("place"),
        "key",
        **{name: f"geo_{name}" for name in ("status", "id", "lat", "lon", "radius_km")},
    )
    moves = moves.sort(-pl.col("count"), "from_set", "to_set", "one", "other")
    rows = moves.select("from_set", "to_set", "count")
    for prefix, column in (("from_", "one"), ("to_", "other")):
        rows = rows.hstack(ends[moves[column]].select(pl.all().name.prefix(prefix)))
    km = pl.lit(apart_km(rows, ("from_lat", "from_lon"), ("to_lat", "to_lon")))
    radii = pl.col("from_radius_km"), pl.col("to_radius_km")
    precise = (radii[0] <= PRECISE_KM) & (radii[1] <= PRECISE_KM)
    meaningful = precise | (radii[0] + radii[1] <= MOST_ERROR * km)
    first = ("from_set", "from_place", "to_set", "to_place", "count")
    return rows.select(
        *first, pl.when(meaningful).then(km.round(1)).alias("distance_km"), pl.exclude(first)
    )
