"""Rows in order: those of one text are one place, unless their neighbours clearly part them.

Each visit, a run of rows with one text, is first linked as a place of its own. Visits that land far
apart then get keys, "2" and so on, which make them different nodes.
"""

import numpy as np
import polars as pl

from hiski_linker.columns import filled
from hiski_linker.names.normalise import identity
from hiski_linker.solver.geometry import great_circle_km

_NAMES = ("wider", "region", "parish", "village", "farm", "place", "key")
APART_KM = 5.0  # beyond both radii
LOST_RADII = 0.5  # of the radius of a visit that is not linked
MOST_VISITS = 200  # of one text: a place that is named more often than this is one place
MOST_APART = 40_000  # visits in all, since each costs as much as a place


def visits_to_part(places: pl.DataFrame) -> pl.Series:
    """How many visits each row's text has, or 0 if they are one place in any case."""
    if not places["visit"].count():
        return filled(0, len(places), "visits", pl.UInt32)
    visits = pl.col("visit").count().over(_text())
    is_apart = visits.is_between(2, MOST_VISITS) & pl.col("visit").is_not_null()
    return places.select(visits * is_apart).to_series()


def fewest_visited(visits: pl.Series) -> pl.Series:
    """The rows of those texts, as far as MOST_APART reaches."""
    counts = visits.filter(visits > 0).sort()
    return (visits > 0) & (visits < (counts[MOST_APART] if len(counts) > MOST_APART else np.inf))


def with_visits_apart(places: pl.DataFrame, is_apart: pl.Series) -> pl.DataFrame:
    return places.with_columns(key=_with_number(pl.when(is_apart).then("visit")))


def parted_visits(places: pl.DataFrame, is_apart: pl.Series, geo: pl.DataFrame) -> pl.DataFrame:
    """`geo` is what each visit was found to be on its own."""
    table = places.select("visit", text=_text().rank("dense"), row=pl.int_range(pl.len())).hstack(
        geo
    )
    table = table.filter(is_apart)
    reach = pl.col("geo_radius_km") * pl.when(geo_status="linked").then(1).otherwise(LOST_RADII)
    table = table.drop_nulls("geo_lat").with_columns(reach=reach).sort("text", "reach", "visit")
    part = np.ones(len(places), int)
    for _, visits in table.group_by("text"):
        points = visits.select("geo_lat", "geo_lon").to_numpy()
        reach_km = visits["reach"].to_numpy()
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
