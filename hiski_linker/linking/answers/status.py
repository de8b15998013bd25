"""From findings to answers: what each node's point comes from, and its status."""

from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.gazetteer import areas
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.gazetteer.sites import apart_km, on_surface
from hiski_linker.linking.answers.calibrate import Findings
from hiski_linker.linking.answers.choose import Chosen, choose
from hiski_linker.linking.answers.radii import (
    DECIDED,
    LEVEL_OF_RANK,
    LINKED,
    NORMAL_90,
    PLACED,
    RECORDED,
    WIDER,
    WIDEST_PARISH_KM,
    Around,
    Points,
    with_radii,
)
from hiski_linker.linking.geography.placements import POSITION
from hiski_linker.linking.tables import LEVELS
from hiski_linker.linking.tree.arrays import FARM, FREE, PARISH, REGION
from hiski_linker.linking.tree.decisions import Decided, Verdicts
from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    frozen,
    group_argmax,
    group_sum,
    group_sum_rows,
    marked,
)
from hiski_linker.solver.geometry import from_space, great_circle_km, to_space

PLACED_MASS = 0.5  # a position is one where it has this much probability
FAINTEST_POSITION = 0.05  # a rarer one has too few samples to show a centre
CONTRADICTION_KM, CONTRADICTION_EXTENTS = 25.0, 1.5  # a recorded point beyond both is reported
LAND_KM = 15.0  # the entries this near a point show whether it is on settled land
_STATUSES = np.array(["manual", "linked", "ambiguous", "not_found"], object)


@frozen
class _Positions:
    """Each node's likeliest position."""

    centre: Floats
    mass: Floats  # the probability of being there, as a position or by name
    extent_km: Floats
    anywhere: Floats  # and that of being any position at all


def answer(
    found: Findings,
    gazetteer: Prepared,
    decided: Decided,
    threshold: float,
    around: Around | None = None,
) -> pl.DataFrame:
    """The result columns of NODES for each node of the tree, but for `state`."""
    tree, settled = found.tree, decided.settled
    chosen = choose(found.candidates, found.belief, found.by_name, gazetteer, found.prefers)
    positions = _on_land(_positions(found), found, gazetteer)
    manual = marked(settled.node, len(tree))
    own = _own_points(found, chosen, positions, gazetteer, settled, manual, threshold)
    points = with_radii(own, found, chosen, gazetteer, manual, around)
    is_doubtful = (found.absent < 0.5) | (positions.anywhere > PLACED_MASS)
    status = np.select([manual, own.source != WIDER, is_doubtful], range(3), 3)
    probability = np.select(
        [own.source == DECIDED, manual | (own.source == RECORDED), own.source == LINKED],
        [1, np.nan, chosen.probability],
        np.maximum(positions.mass, chosen.probability * (own.source != PLACED)),
    )
    reach_km = np.maximum(CONTRADICTION_KM, CONTRADICTION_EXTENTS * points.extent_km)
    is_far = great_circle_km(tree.recorded, points.points) > reach_km
    level = np.where(np.isnan(points.points[:, 0]), -1, points.level)
    ids, names = (texts.gather_some(own.entry) for texts in (gazetteer.id, gazetteer.name))
    for column, given in ((ids, settled.entry_id), (names, settled.entry_name)):
        if (is_given := np.not_equal(given, np.array(None))).any():
            column.scatter(settled.node[is_given], _texts(given[is_given]))
    return pl.DataFrame(
        {
            "geo_status": _texts(_STATUSES[status]),
            "geo_level": _texts(np.array([*LEVELS, None])[level]),
            "geo_lat": points.points[:, 0],
            "geo_lon": points.points[:, 1],
            "geo_radius_km": points.radius_km.round(1).clip(0.1),
            "geo_probability": probability.clip(0, 1).round(4),
            "geo_id": ids,
            "geo_name": names,
            "geo_within": _texts(points.within),
            "absent_probability": found.absent,
            "witness": found.witness.round(3),
            "centre_radius_km": np.where(tree.holds, points.centre_km.round(1).clip(0.1), np.nan),
            "extent_km": np.where(tree.holds, points.extent_km.round(1), np.nan),
            "contradicted": is_far & np.isin(own.source, (LINKED, PLACED)),
        },
        nan_to_null=True,
    )


def _texts(values: np.ndarray) -> pl.Series:
    return pl.Series(values.tolist(), dtype=pl.String)


def _own_points(
    found: Findings,
    chosen: Chosen,
    positions: _Positions,
    gazetteer: Prepared,
    settled: Verdicts,
    manual: Bools,
    threshold: float,
) -> Points:
    tree, within = found.tree, gazetteer.within
    entry = np.append(found.candidates.entry, -1)[chosen.candidate]
    is_linked = chosen.is_linked(threshold) & (entry >= 0) & ~manual
    # A parish that is named after a village is its position, unless the gazetteer has its area.
    is_named_after = tree.is_parish_or_region & (within.own_area[entry] < 0)
    is_placed = (positions.mass >= PLACED_MASS) & ~manual & (~is_linked | is_named_after)
    # A part of a cell that would be wider than the area that it is in says less than that does.
    area_km = np.where(is_linked & (within.own_area[entry] >= 0), within.radius_km[entry], np.inf)
    is_placed &= (tree.level != FREE) | (positions.extent_km <= tree.of_parent(area_km, np.inf))
    given = np.full((len(tree), 2), np.nan)
    given[settled.node] = settled.points
    entry[settled.node] = settled.entry
    has = [~np.isnan(given[:, 0]), is_placed, is_linked, ~np.isnan(tree.recorded[:, 0])]
    source = np.select(has, [DECIDED, PLACED, LINKED, RECORDED], WIDER)
    choices = [given, from_space(positions.centre).round(5), gazetteer.points[entry], tree.recorded]
    points = np.select([each[:, None] for each in has], choices, np.nan)
    entry = np.where(np.isin(source, (DECIDED, LINKED)), entry, -1)
    rank = np.where(entry >= 0, within.rank[entry], areas.ENTRY)
    usual = np.where(np.isin(source, (PLACED, RECORDED)), PARISH, LEVEL_OF_RANK[rank])
    usual[(source == PLACED) & (positions.extent_km > WIDEST_PARISH_KM)] = REGION
    stated = np.where(rank > areas.ENTRY, np.maximum(tree.level, usual), tree.level)
    area = np.where(entry >= 0, within.area[entry], -1)
    unnamed = np.flatnonzero((source != WIDER) & (entry < 0))
    area[unnamed] = gazetteer.areas_at(to_space(points[unnamed]))
    labels = gazetteer.labels(area).to_numpy()
    inside, named = labels.copy(), np.flatnonzero(rank > areas.ENTRY)
    both = zip(gazetteer.name.at(entry[named]), labels[named], strict=True)
    inside[named] = [", ".join(filter(None, each)) for each in both]
    unknown = np.full(len(tree), np.nan)
    is_house = (rank == areas.ENTRY) & ((entry < 0) | gazetteer.is_house(entry))
    usual[tree.is_house & is_house] = FARM
    is_free = (tree.level == FREE) | tree.is_house
    level = np.where(is_free, usual, stated)
    bounds = np.where(rank > areas.ENTRY, within.own_area[entry], area)
    return Points(source, entry, points, level, labels, inside, bounds, unknown, unknown, unknown)


def _on_land(positions: _Positions, found: Findings, gazetteer: Prepared) -> _Positions:
    """The bell of a coastal parish fits best from the sea. Its point is then amid its places."""
    nodes, centre = np.flatnonzero(positions.mass >= PLACED_MASS), positions.centre.copy()
    if not len(nodes):
        return positions
    around_km = np.minimum(positions.extent_km[nodes], LAND_KM)
    which, entry = gazetteer.sites.around(centre[nodes], around_km)
    is_wet = areas.is_in_gap(centre[nodes], which, gazetteer.space(entry))
    nodes = nodes[is_wet | ~marked(which, len(nodes))]
    links = found.candidates.take(
        (found.belief > 0.5) & found.tree.is_settlement[found.candidates.node]
    )
    wider = np.concatenate([above[links.node] for above in found.tree.ancestors])
    space = np.tile(links.space, (len(found.tree.ancestors), 1))
    inside = np.isin(wider, nodes) & (apart_km(space, centre[wider]) < positions.extent_km[wider])
    nodes, owner = np.unique(wider[inside], return_inverse=True)
    middle = on_surface(group_sum_rows(owner, space[inside], len(nodes)))
    centre[nodes] = areas.on_own_land(middle, owner, space[inside])
    return replace(positions, centre=centre)


def _positions(found: Findings) -> _Positions:
    nodes, placed = len(found.tree), found.placements
    mass = placed.mass * (placed.kind == POSITION)
    best = group_argmax(placed.node, mass, nodes)
    has = np.append(mass, 0)[best] > FAINTEST_POSITION
    centre = np.where(has[:, None], np.vstack([placed.space, np.ones(3)])[best], 1)
    extent_km = np.hypot(found.reach * placed.scale_km, NORMAL_90 * placed.spread_km)
    extent_km = np.append(extent_km, 0)[best]
    near = apart_km(placed.space, centre[placed.node]) <= extent_km[placed.node]
    there = group_sum(placed.node, placed.mass * near * (placed.kind <= POSITION), nodes)
    return _Positions(centre, there * has, extent_km, group_sum(placed.node, mass, nodes))
