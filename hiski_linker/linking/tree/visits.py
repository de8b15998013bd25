"""Rows in order: those of one text are one place, unless their neighbours clearly part them.

Each visit, a run of rows with one text, is first linked as a place of its own. Visits that land far
apart then get keys, "2" and so on, which make them different nodes.
"""

import numpy as np
import polars as pl

from hiski_linker.names.normalise import identity
from hiski_linker.solver.geometry import great_circle_km

_NAMES = ("wider", "region", "parish", "village", "farm", "place", "key")
APART_KM = 5.0  # beyond both radii
LOST_RADII = 0.5  # of the radius of a visit that is not linked
MOST_VISITS = 200  # of one text: a place that is named more often than this is one place


def with_visits_apart(places: pl.DataFrame) -> pl.DataFrame | None:
    """None if no text is visited twice."""
    visits = pl.col("visit").count().over(_text())
    is_apart = visits.is_between(2, MOST_VISITS) & pl.col("visit").is_not_null()
    if not places.select(is_apart.any()).item():
        return None
    return places.with_columns(key=_with_number(pl.when(is_apart).then("visit")))


def parted_visits(places: pl.DataFrame, geo: pl.DataFrame) -> pl.DataFrame:
    """`geo` is what each visit was found to be on its own."""
    table = places.select("visit", text=_text().rank("dense"), row=pl.int_range(pl.len())).hstack(
        geo
    )
    table = table.filter(pl.col("visit").count().over("text").is_between(2, MOST_VISITS))
    reach = pl.col("geo_radius_km") * pl.when(geo_status="linked").then(1).otherwise(LOST_RADII)
    table = table.drop_nulls("geo_lat").with_columns(reach=reach).sort("text", "reach", "visit")
    part = np.ones(len(places), int)
    for _, visits in table.group_by("text"):
        points, reach_km = (
            visits.select("geo_lat", "geo_lon").to_numpy(),
            visits["reach"].to_numpy(),
        )
        gap_km = great_circle_km(points[:, None], points) - reach_km - reach_km[:, None]
        founders: list[int] = []
        for visit in range(len(visits)):
            if not founders or gap_km[visit, founders].min() > APART_KM:
                founders.append(visit)
        nearest = great_circle_km(points[:, None], points[founders]).argmin(axis=1)
        first = np.full(len(founders), np.inf)
        np.minimum.at(first, nearest, visits["visit"].to_numpy())
        part[visits["row"].to_numpy()] = first.argsort().argsort()[nearest] + 1
    number = pl.lit(pl.Series(part))
    return places.with_columns(key=_with_number(pl.when(number > 1).then(number)))


def _text() -> pl.Expr:
    return pl.struct(identity(pl.col(*_NAMES)))


def _with_number(number: pl.Expr) -> pl.Expr:
    return pl.concat_str("key", number, separator=" ", ignore_nulls=True).replace("", None)
