"""From findings to answers: a status, a point and a radius for each node, from the roots down.

A node's point is its own where it has one, and else that of the narrowest wider place that has.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.gazetteer import areas
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.gazetteer.sites import apart_km, on_surface
from hiski_linker.linking.choices import (
    ENTRY_RADIUS_KM,
    Choices,
    choose,
    covering_km,
    own_radius_km,
)
from hiski_linker.linking.decisions import Decided
from hiski_linker.linking.findings import Findings
from hiski_linker.linking.placements import POSITION
from hiski_linker.linking.tables import LEVELS
from hiski_linker.linking.tree import COUNTRY, FREE, PARISH, REGION, VILLAGE
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_argmax, group_sum
from hiski_linker.solver.geometry import from_space, great_circle_km, to_space

PLACED_MASS = 0.5  # a position is one where it has this much probability
NORMAL_90 = 2.15  # nine tenths of a round normal lie within this many deviations
WIDEST_PARISH_KM = 25.0  # a position of no stated level is called a region beyond this extent
CONTRADICTION_KM, CONTRADICTION_EXTENTS = 25.0, 1.5  # a recorded point beyond both is reported
WIDEST_KM = 20_000.0
FEWEST_FOR_FIELD = 5  # links that show how far the file's places spread
_LEVEL_OF_RANK = np.array([VILLAGE, PARISH, REGION, REGION, COUNTRY])
# Rings of equal chance under a bell, as shares of the radius that holds nine tenths of it.
_RINGS = np.sqrt(4.5 * ((1 - (np.arange(25) + 0.5) / 25) ** (-1 / 3) - 1)) / 2.279
SOURCES = DECIDED, ENTRY, PLACED, RECORDED, TIED, WIDER = range(6)


@dataclass(frozen=True)
class Above:
    """What the nodes outside the part being solved already have: see `again`."""

    node: Ints
    points: Floats
    extent_km: Floats
    level: Ints
    within: pl.Series


def answer(
    found: Findings,
    gazetteer: Prepared,
    decided: Decided,
    threshold: float,
    above: Above | None = None,
    linked_elsewhere: Floats | None = None,
) -> pl.DataFrame:
    """The result columns of NODES for each node of the tree, but for `state`."""
    tree, options, nodes = found.tree, found.options, len(found.tree)
    chosen = choose(options, found.belief, gazetteer, found.prefers, _wider_km(found))
    is_linked = (chosen.option >= 0) & (chosen.probability >= threshold)
    is_linked &= chosen.rival <= chosen.probability / 2
    entry = np.append(options.entry, -1)[chosen.option]
    settled = decided.settled
    manual = np.isin(np.arange(nodes), settled["node"].to_numpy())
    given = np.full((nodes, 2), np.nan)
    given[settled["node"].to_numpy()] = settled.select("lat", "lon").to_numpy()
    entry[settled["node"].to_numpy()] = settled["entry"].to_numpy()
    centre, mass, scale_km = _positions(found)
    is_placed = (mass >= PLACED_MASS) & ~manual
    is_placed &= ~is_linked | np.isin(tree.level, (PARISH, REGION)) & (entry >= 0) & (
        gazetteer.within.own_area[entry] < 0
    )
    has = [
        ~np.isnan(given[:, 0]),
        is_linked & ~is_placed & ~manual,
        is_placed,
        ~np.isnan(tree.recorded[:, 0]),
    ]
    source = np.select(has, range(len(has)), WIDER)
    entry = np.where(source <= ENTRY, entry, -1)
    points = np.select(
        [source[:, None] == each for each in (DECIDED, ENTRY, PLACED, RECORDED)],
        [given, gazetteer.points[entry], from_space(centre).round(5), tree.recorded],
        np.nan,
    )
    rank = np.where(entry >= 0, gazetteer.within.rank[entry], areas.ENTRY)
    level = _own_levels(found, source, rank, scale_km * 2.28)
    area = np.where(entry >= 0, gazetteer.within.area[entry], -1)
    unnamed = np.flatnonzero((source < WIDER) & (entry < 0))
    area[unnamed] = gazetteer.areas_at(to_space(points[unnamed]))
    # What lies in an area and has no point of its own is within that area too.
    inner = np.where(
        (entry >= 0) & (gazetteer.within.own_area[entry] >= 0),
        gazetteer.within.own_area[entry],
        area,
    )
    within, inside = gazetteer.labels(area), gazetteer.labels(inner)
    radius_km, centre_km, extent_km = np.full((3, nodes), np.nan)
    sure = points[(source == ENTRY) & tree.is_settlement]
    field = _field(
        sure if linked_elsewhere is None else np.vstack([sure, linked_elsewhere]), gazetteer
    )
    own_km = np.where(rank > areas.ENTRY, gazetteer.within.radius_km[entry], ENTRY_RADIUS_KM)
    for depth in range(int(tree.depth.max(initial=0)) + 1):
        rows = np.flatnonzero(tree.depth == depth)
        parent = tree.parent[rows]
        wider_point = np.vstack([points, [np.nan, np.nan]])[parent]
        wider_km, wider_level = np.append(extent_km, np.nan)[parent], np.append(level, -1)[parent]
        wider_name = inside.gather(pl.Series(parent).replace(-1, None))
        by_ties = found.tied[1][rows] < np.nan_to_num(wider_km, nan=field[1])
        wider_point[by_ties], wider_km[by_ties] = (
            from_space(found.tied[0][rows[by_ties]]).round(5),
            found.tied[1][rows[by_ties]],
        )
        wider_level[by_ties] = np.where(wider_km[by_ties] > WIDEST_PARISH_KM, REGION, PARISH)
        borrows = source[rows] == WIDER
        lent = rows[borrows]
        points[lent], level[lent] = wider_point[borrows], wider_level[borrows]
        within, inside = (
            names.scatter(lent, wider_name.filter(borrows)) for names in (within, inside)
        )
        beyond_km = np.full(nodes, np.nan)
        beyond_km[rows] = np.hypot(great_circle_km(points[rows], wider_point), wider_km)
        anywhere_km = np.hypot(great_circle_km(points, field[0]), field[1])
        own = _radii(
            found, chosen, gazetteer, to_space(points), tree.depth == depth, beyond_km, anywhere_km
        )
        of_entry, of_centre, of_children = (values[rows] for values in own[:3])
        usual_km = np.maximum(found.usual_extent_km, own_km[rows])
        is_a = [source[rows] == each for each in (DECIDED, ENTRY, PLACED, RECORDED)]
        of_children = np.where(np.isnan(of_children), usual_km, of_children)
        # What lies in a town lies in whatever holds the town.
        of_children = np.where(
            is_a[ENTRY] & (rank[rows] == areas.ENTRY),
            np.fmin(of_children, np.fmax(beyond_km[rows], of_entry)),
            of_children,
        )
        extent_km[rows] = np.select(
            is_a, [of_children, np.fmax(of_children, of_entry), of_children, usual_km], wider_km
        )
        centre_km[rows] = np.select(
            is_a, [ENTRY_RADIUS_KM, of_entry, of_centre, usual_km / 2], wider_km
        )
        is_wide = (level[rows] >= PARISH) & tree.holds[rows] & (rank[rows] == areas.ENTRY)
        by_hand = np.where(is_wide, of_children, own_km[rows])
        borrowed_km = np.where(manual[rows], wider_km, np.maximum(own[3][rows], wider_km))
        radius_km[rows] = np.select(is_a, [by_hand, of_entry, of_children, usual_km], borrowed_km)
        if above is not None:
            here = tree.depth[above.node] == depth
            node = above.node[here]
            points[node], extent_km[node], level[node] = (
                above.points[here],
                above.extent_km[here],
                above.level[here],
            )
            inside = inside.scatter(node, above.within.filter(here))
    located = group_sum(
        found.placements.node, found.placements.mass * (found.placements.kind == POSITION), nodes
    )
    status = np.select(
        [manual, source < TIED, (found.absent < 0.5) | (located > PLACED_MASS)],
        ["manual", "linked", "ambiguous"],
        "not_found",
    )
    probability = np.select(
        [
            source == DECIDED,
            manual | (source == RECORDED),
            source == ENTRY,
            is_placed | (mass > chosen.probability),
        ],
        [1, np.nan, chosen.probability, mass],
        chosen.probability,
    )
    named = (
        gazetteer.rows(entry[entry >= 0])
        .select(geo_id="id", geo_name="name")
        .with_columns(node=np.flatnonzero(entry >= 0))
    )
    table = pl.DataFrame(
        {
            "node": np.arange(nodes),
            "geo_status": status,
            "geo_level": pl.Series([*LEVELS, None]).gather(
                np.where(np.isnan(points[:, 0]), -1, level)
            ),
            "geo_lat": points[:, 0],
            "geo_lon": points[:, 1],
            "geo_radius_km": radius_km.round(1).clip(0.1),
            "geo_probability": probability.clip(0, 1).round(4),
            "geo_within": within,
            "absent_probability": found.absent,
            "witness": found.witness.round(3),
            "centre_radius_km": np.where(tree.holds, centre_km.round(1).clip(0.1), np.nan),
            "extent_km": np.where(tree.holds, extent_km.round(1), np.nan),
            "contradicted": (source == PLACED)
            & (
                great_circle_km(tree.recorded, points)
                > np.maximum(CONTRADICTION_KM, CONTRADICTION_EXTENTS * extent_km)
            ),
        }
    ).join(named, "node", "left", maintain_order="left")
    by_people = settled.select("node", geo_id="entry_id", geo_name="entry_name")
    return table.update(by_people, on="node").sort("node").drop("node").fill_nan(None)


def _wider_km(found: Findings) -> Floats:
    """Roughly, the extent of each node's parent."""
    placed, nodes = found.placements, len(found.tree)
    extent_km = np.append(found.reach * placed.scale_km, 0)[placed.best(nodes)]
    extent_km[-1] = np.inf
    return np.nan_to_num(extent_km[found.tree.parent], posinf=WIDEST_KM)


def _positions(found: Findings) -> tuple[Floats, Floats, Floats]:
    """Each node's likeliest position: its centre, the probability of being there, and its scale."""
    nodes, placed = len(found.tree), found.placements
    best = group_argmax(placed.node, np.where(placed.kind == POSITION, placed.mass, -1), nodes)
    has = np.append((placed.kind == POSITION) & (placed.mass > 0.05), False)[best]
    centre, scale_km = (
        np.vstack([placed.space, np.ones(3)])[best],
        np.append(placed.scale_km, 1)[best],
    )
    reach_km = np.append(np.hypot(found.reach * placed.scale_km, NORMAL_90 * placed.spread_km), 0)[
        best
    ]
    near = apart_km(placed.space, centre[placed.node]) <= reach_km[placed.node]
    mass = group_sum(placed.node, placed.mass * near * (placed.kind <= POSITION), nodes)
    return centre + ~has[:, None], mass * has, scale_km


def _own_levels(found: Findings, source: Ints, rank: Ints, extent_km: Floats) -> Ints:
    level = found.tree.level
    usual = np.where((source == PLACED) | (source == RECORDED), PARISH, _LEVEL_OF_RANK[rank])
    usual[(source == PLACED) & (extent_km > WIDEST_PARISH_KM)] = REGION
    return np.where(
        level == FREE, usual, np.where(rank > areas.ENTRY, np.maximum(level, usual), level)
    )


def _radii(
    found: Findings,
    chosen: Choices,
    gazetteer: Prepared,
    space: Floats,
    wanted: Bools,
    beyond_km: Floats,
    anywhere_km: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """Around each wanted node's point: what holds its entry, its centre, and its children."""
    rows = wanted[found.options.node]
    options, own_km = found.options.take(rows), own_radius_km(found.options, gazetteer)
    reach_km = np.hypot(apart_km(options.space, space[options.node]), own_km[rows])
    chosen_km = np.append(own_km, ENTRY_RADIUS_KM)[chosen.option]
    of_either = covering_km(options.node, np.nan_to_num(reach_km), found.belief[rows], beyond_km)
    is_twin = chosen.is_pooled[rows] & (options.rank > areas.ENTRY)
    off_km = apart_km(options.space, space[options.node]) * ~is_twin
    reach_km = np.where(chosen.is_pooled[rows], np.maximum(chosen_km[options.node], off_km), reach_km)
    or_anywhere_km = np.where(np.isnan(beyond_km), anywhere_km, beyond_km)
    of_entry = covering_km(
        options.node, np.nan_to_num(reach_km), found.belief[rows], or_anywhere_km
    )
    rows = wanted[found.placements.node] & np.isfinite(found.placements.scale_km)
    rows &= found.placements.mass > 1e-3
    placed, node = found.placements.take(rows), found.placements.node[rows]
    off_km = np.nan_to_num(apart_km(placed.space, space[node]))
    spread_km = NORMAL_90 * placed.spread_km
    of_centre = covering_km(node, off_km + spread_km, placed.mass, beyond_km)
    rings_km = np.hypot(
        np.hypot(found.reach[rows] * placed.scale_km, spread_km)[:, None] * _RINGS, off_km[:, None]
    )
    count = len(_RINGS)
    of_children = covering_km(
        node.repeat(count), rings_km.ravel(), placed.mass.repeat(count) / count, beyond_km
    )
    has = np.bincount(node, minlength=len(wanted)) > 0
    return np.fmax(of_entry, chosen_km), of_centre, np.where(has, of_children, np.nan), of_either


def _field(points: Floats, gazetteer: Prepared) -> tuple[Floats, float]:
    """The middle of the file's links, or of a short file's gazetteer, and what holds nine in ten."""
    space, mass = to_space(points), np.ones(len(points))
    if len(points) < FEWEST_FOR_FIELD:
        cells = gazetteer.density.levels[6]
        mass = cells.counts.weigh(np.arange(len(cells.space)), np.ones(len(gazetteer.classes)))
        space = cells.space.astype(float)
    if not len(space):
        return np.zeros(2), np.nan
    middle = from_space(on_surface(mass @ space + 1e-9))
    distance_km = great_circle_km(from_space(space), middle)
    radius_km = covering_km(np.zeros(len(mass), int), distance_km, mass, np.array([np.nan]))
    return middle, max(float(radius_km[0]), WIDEST_PARISH_KM)
