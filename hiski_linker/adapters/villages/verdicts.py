"""From beliefs to answers: a status, a point and a radius for each village and parish."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import SAME_PLACE_KM
from hiski_linker.adapters.villages.options import Options
from hiski_linker.solver.arrays import (
    Floats,
    Ints,
    Rows,
    expand,
    group_argmax,
    group_max,
    group_rank,
    group_sum,
    offsets_of,
    points_at,
)
from hiski_linker.solver.geometry import great_circle_km

COVERAGE = 0.9
ENTRY_RADIUS_KM = 1.0  # a village is not a point
PLACED_MASS = 0.5  # a hub is placed where it has this much probability
MOST_POOLED = 12  # candidates of a village that are compared with one another


@dataclass(frozen=True)
class Centres(Rows):
    """For each hub. The point is NaN where the hub is not placed."""

    points: Floats
    mass: Floats
    radius_km: Floats  # of the centre itself
    extent_km: Floats  # of its members


def covering_km(owner: Ints, reach_km: Floats, mass: Floats, beyond_km: Floats) -> Floats:
    """For each owner, the least reach that holds nine tenths of its mass.

    What `mass` leaves over lies at `beyond_km`, or is left out of account where that is NaN.
    """
    owners = len(beyond_km)
    known = np.flatnonzero(~np.isnan(beyond_km))
    rest = np.maximum(1 - group_sum(owner, mass, owners), 0)[known]
    owner, mass = np.append(owner, known), np.append(mass, rest)
    reach_km = np.append(reach_km, beyond_km[known])
    offsets = offsets_of(owner, owners)
    order = np.argsort(offsets[owner] + group_rank(owner, -reach_km))
    owner, reach_km, mass = owner[order], reach_km[order], mass[order]
    before = np.cumsum(mass) - mass
    needed = before - before[offsets[owner]] < COVERAGE * group_sum(owner, mass, owners)[owner]
    radius_km = group_max(owner[needed], reach_km[needed], owners)
    return np.where(np.isinf(radius_km), np.nan, radius_km)


def best_entries(options: Options, belief: Floats, owners: int) -> tuple[Ints, Floats]:
    """Each owner's option (or -1) and its probability, with entries close together pooled.

    Options are in order of id, so that of equals the lowest id wins.
    """
    live = np.flatnonzero((belief > 0) & (group_rank(options.owner, belief) < MOST_POOLED))
    owner, mass = options.owner[live], belief[live]
    offsets = offsets_of(owner, owners)
    one, other = expand(offsets[owner], np.diff(offsets)[owner])
    points = options.points[live]
    near = great_circle_km(points[one], points[other]) <= SAME_PLACE_KM
    pooled = group_sum(one, mass[other] * near, len(live))
    centre = group_argmax(owner, pooled, owners)
    in_pool = np.zeros(len(live), bool)
    in_pool[other[near & (one == centre[owner[one]])]] = True
    best = group_argmax(owner, np.where(in_pool, mass.astype(np.float32), -1), owners)
    return np.append(live, -1)[best], np.minimum(np.append(pooled, 0)[best], 1)


def choices(
    options: Options,
    belief: Floats,
    absent: Floats,
    fallback: pl.DataFrame,
    entries: pl.DataFrame,
    level: str,
    threshold: float,
) -> pl.DataFrame:
    """The GEO columns of each owner. `fallback` has the level, point and radius of its parent."""
    owners = len(absent)
    best, probability = best_entries(options, belief, owners)
    points = points_at(options.points, best)
    parent = fallback.select("geo_lat", "geo_lon").to_numpy().astype(float)
    beyond_km = np.hypot(great_circle_km(points, parent), fallback["geo_radius_km"].to_numpy())
    reach_km = np.maximum(great_circle_km(options.points, points[options.owner]), ENTRY_RADIUS_KM)
    radius_km = covering_km(options.owner, np.nan_to_num(reach_km), belief, beyond_km)
    row = pl.Series(np.append(options.entry, -1)[best]).replace(-1, None)
    entry = entries.select(pl.col("id", "name", "lat", "lon").gather(row))
    linked = pl.lit(pl.Series((best >= 0) & (probability >= threshold)))
    lost = pl.when(pl.Series(absent >= 0.5)).then(pl.lit("not_found"))

    def if_linked(value: object, otherwise: object = None) -> pl.Expr:
        return pl.when(linked).then(pl.lit(value)).otherwise(otherwise)  # type: ignore[arg-type]

    return fallback.select(
        geo_status=if_linked("linked", lost.otherwise(pl.lit("ambiguous"))),
        geo_level=if_linked(level, "geo_level"),
        geo_lat=if_linked(entry["lat"], "geo_lat"),
        geo_lon=if_linked(entry["lon"], "geo_lon"),
        geo_radius_km=if_linked(pl.Series(radius_km).round(1), "geo_radius_km"),
        geo_probability=pl.Series(probability).round(4),
        geo_id=if_linked(entry["id"]),
        geo_name=if_linked(entry["name"]),
    )
