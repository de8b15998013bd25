"""Which decisions a run heeds.

A decision follows its place to a longer or a shorter path. It waits if its place, or the place that
it is the same as, is not in the records, or if wider places that its maker never saw contradict it.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from hiski_linker.linking.tables import DECISIONS, PLACE, Linkage
from hiski_linker.linking.tree.paths import identity_key, node_of, plain_names
from hiski_linker.linking.tree.views import has_own_point
from hiski_linker.names.normalise import identity
from hiski_linker.solver.arrays import Bools, Floats
from hiski_linker.solver.geometry import great_circle_km, to_space

if TYPE_CHECKING:
    from hiski_linker.gazetteer.prepared import Prepared

# Nine in ten of a place's members lie within its radius, and all but outsiders within a few.
RADII = 3
# Beyond its radius: a day's ride for the smallest parish, and a neighbour's width for a country.
LEAST_MARGIN_KM, MOST_MARGIN_KM = 40.0, 400.0
# A link this near a decided point may be the same place, which the person put more exactly.
OTHER_PLACE_KM = 10.0

ENDS = {"node_id": "", "same_id": "same_"}
"""The two nodes that a decision may name, and the prefix of each one's columns."""

Solved = tuple[pl.DataFrame, Linkage]


def plausible_km(radius_km: Floats | float) -> Floats:
    """How far from a wider place's point a place in it may lie."""
    return np.add(radius_km, np.clip((RADII - 1) * radius_km, LEAST_MARGIN_KM, MOST_MARGIN_KM))


def waits() -> pl.Expr:
    """Of a decision with its ENDS."""
    lacks_other = (pl.col("verdict") == "same") & pl.col("same_id").is_null()
    return pl.col("node_id").is_null() | lacks_other


def solve_heeding(
    decisions: pl.DataFrame,
    nodes: pl.DataFrame,
    gazetteer: "Prepared",
    solve: Callable[[pl.DataFrame], Solved],
) -> Solved:
    """A decision would draw its new wider places to itself, so they are first found without it."""
    found = with_nodes(decisions, nodes)
    doubted = set(_new_wider(found, nodes)["node_id"])
    geo, linkage = solve(_heeded(set_aside(found, doubted, nodes), nodes))
    refused = contradicted(found, linkage.nodes, gazetteer)
    if refused != doubted:
        geo, linkage = solve(_heeded(set_aside(found, refused, nodes), nodes))
    found = set_aside(found, refused, nodes).with_columns(
        contradicted_at=pl.when(found["node_id"].is_in(refused)).then(found["node_id"])
    )
    return geo, replace(linkage, decisions=found)


def with_nodes(decisions: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """With their ENDS. They have `namesakes` and `same_namesakes`: see `paths.node_of`."""
    places = pl.concat(
        decisions.select(**{name: prefix + name for name in (*PLACE, "namesakes")})
        for prefix in ENDS.values()
    )
    ids = node_of(places, nodes)
    return decisions.with_columns(node_id=ids[: len(decisions)], same_id=ids[len(decisions) :])


def set_aside(found: pl.DataFrame, node_ids: Collection[int], nodes: pl.DataFrame) -> pl.DataFrame:
    """Let no decision follow its place, or the one that it is the same as, to these nodes."""
    if not node_ids:
        return found
    return found.with_columns(
        pl.when(~(pl.col(end).is_in(node_ids) & _is_followed(found, end, nodes))).then(end)
        for end in ENDS
    )


def contradicted(found: pl.DataFrame, nodes: pl.DataFrame, gazetteer: "Prepared") -> set[int]:
    """The nodes whose new wider places do not hold their decided point.

    It lies implausibly far off, or lies outside while the place has a namesake inside.
    `nodes` were solved without those decisions.
    """
    pairs = _new_wider(_with_points(found, nodes), nodes).drop_nulls("lat")
    place, wider = nodes[pairs["node_id"]], nodes[pairs["wider_id"]]
    decided = pairs.select("lat", "lon").to_numpy()
    linked, centre = (rows.select("geo_lat", "geo_lon").to_numpy() for rows in (place, wider))
    radius_km = wider["geo_radius_km"].fill_null(0).to_numpy()
    entry = gazetteer.rows_of_ids(wider["geo_id"])
    area = np.where(entry >= 0, gazetteer.within.own_area[entry], -1)

    def holds(points: Floats) -> Bools:
        at = gazetteer.areas_at(to_space(np.nan_to_num(points)))
        is_member = gazetteer.areas.held_once(area, at)
        is_near = great_circle_km(points, centre) <= radius_km
        return np.where((area >= 0) & (at >= 0), is_member, is_near)

    has_namesake = (place["geo_status"] == "linked").to_numpy() & holds(linked)
    has_namesake &= great_circle_km(decided, linked) > OTHER_PLACE_KM
    is_far = great_circle_km(decided, centre) > plausible_km(radius_km)
    # A wider place that only this one's name has placed is the model's guess at this one.
    is_named = pl.any_horizontal(pl.col("geo_id", "recorded_lat").is_not_null())
    is_apart = is_named | (pl.col("geo_status") == "manual") | (wider["records"] > place["records"])
    is_known = wider.select(has_own_point() & is_apart).to_series().to_numpy()
    return set(pairs["node_id"].filter(is_known & (is_far | has_namesake & ~holds(decided))))


def _is_followed(found: pl.DataFrame, end: str, nodes: pl.DataFrame) -> pl.Series:
    now = nodes.select(pl.col(*PLACE).gather(found[end])).select(identity_key())
    return now.to_series() != found.select(identity_key(ENDS[end])).to_series()


def _new_wider(found: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """Each decision that says where a place is, with each `wider_id` that its own path lacks."""
    has_moved = nodes["path"].gather(found["node_id"]) != found["path"]
    placing = found.filter(has_moved, pl.col("verdict").is_in(["accept", "place", "same"]))
    seen = plain_names(pl.col("path")).list.slice(1)
    steps = [placing.select("node_id", "lat", "lon", seen=seen, wider_id="node_id")]
    while len(steps) == 1 or steps[-1].height:
        wider_id = nodes["parent_id"].gather(steps[-1]["wider_id"])
        steps.append(steps[-1].with_columns(wider_id=wider_id).drop_nulls("wider_id"))
    pairs = pl.concat(steps[1:])
    name = identity(pl.lit(nodes["name"].gather(pairs["wider_id"])))
    return pairs.filter(~pl.col("seen").list.contains(name))


def _with_points(found: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """A place that is the same as another is where that one was decided or found to be."""
    points = nodes.select("node_id", pl.when(has_own_point()).then(pl.col("geo_lat", "geo_lon")))
    decided = found.filter(pl.col("verdict") != "reject").unique("node_id", keep="last")
    points = points.rename({"geo_lat": "lat", "geo_lon": "lon"}).update(
        decided.select("node_id", "lat", "lon"), on="node_id", maintain_order="left"
    )
    return found.with_columns(
        pl.col(axis).fill_null(points[axis].gather(found["same_id"])) for axis in ("lat", "lon")
    )


def _heeded(found: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """DECISIONS, which name their places as the nodes do."""
    heeded = found.filter(~waits())
    return heeded.with_columns(
        nodes[name].gather(heeded[end]).alias(prefix + name)
        for end, prefix in ENDS.items()
        for name in PLACE
    ).select(*DECISIONS)
