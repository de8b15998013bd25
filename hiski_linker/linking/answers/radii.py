"""Points and radii, from the roots down.

A node with no point of its own takes that of the narrowest wider place that has one, or of the
places that it is tied to. Each radius holds nine tenths of the belief, rivals and absence included.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from hiski_linker.gazetteer import areas
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.gazetteer.sites import apart_km, on_surface
from hiski_linker.linking.answers.calibrate import Findings
from hiski_linker.linking.answers.choose import ENTRY_RADIUS_KM, Chosen, covering_km, own_radius_km
from hiski_linker.linking.geography.prominence import RADIUS_SCALES
from hiski_linker.linking.geography.within import Within
from hiski_linker.linking.tree.arrays import COUNTRY, PARISH, REGION, VILLAGE
from hiski_linker.solver.arrays import Bools, Floats, Ints, frozen
from hiski_linker.solver.geometry import from_space, great_circle_km, to_space

SOURCES = DECIDED, LINKED, PLACED, RECORDED, WIDER = range(5)
LEVEL_OF_RANK = np.array([VILLAGE, PARISH, REGION, REGION, COUNTRY])

NORMAL_90 = 2.15  # nine tenths of a round normal lie within this many deviations
WIDEST_PARISH_KM = 25.0  # a position of no stated level is called a region beyond this extent
FEWEST_FOR_FIELD = 5  # links that show how far the file's places spread
FAINTEST_PLACEMENT = 1e-3  # a rarer one cannot move a radius
# Rings of equal chance under a bell, as shares of the radius that holds nine tenths of it.
_RINGS = np.sqrt(4.5 * ((1 - (np.arange(25) + 0.5) / 25) ** (-1 / 3) - 1)) / RADIUS_SCALES


@frozen
class Points:
    """For each node."""

    source: Ints  # one of SOURCES
    entry: Ints  # or -1
    points: Floats
    level: Ints
    within: np.ndarray  # a text, or None
    inside: np.ndarray  # likewise: what a place that borrows its point is within
    area: Ints  # the narrowest of those, or -1
    radius_km: Floats
    centre_km: Floats  # the doubt in its point alone
    extent_km: Floats  # what holds its children


@frozen
class Around:
    """What the run gave the nodes outside the part that is being solved. See `again`."""

    node: Ints  # those that are in the tree
    points: Floats
    extent_km: Floats
    level: Ints
    inside: np.ndarray
    area: Ints
    links: Floats  # the points of the other linked places


def with_radii(
    own: Points,
    found: Findings,
    chosen: Chosen,
    gazetteer: Prepared,
    manual: Bools,
    around: Around | None,
) -> Points:
    tree = found.tree
    links = own.points[(own.source == LINKED) & tree.is_settlement]
    field = _field(np.vstack([links, around.links]) if around else links, gazetteer)
    sizes_km = own_radius_km(found.candidates, gazetteer)
    is_area = (own.entry >= 0) & (gazetteer.within.rank[own.entry] > areas.ENTRY)
    own_km = np.where(is_area, gazetteer.within.radius_km[own.entry], ENTRY_RADIUS_KM)
    usual_km = np.maximum(found.usual_extent_km, own_km)
    anywhere_km = np.hypot(great_circle_km(own.points, field[0]), field[1])
    for depth in range(int(tree.depth.max(initial=0)) + 1):
        here = tree.depth == depth
        own, wider_km, beyond_km = _borrowing(own, found, gazetteer, here, field[1])
        beyond_km = np.where(here, beyond_km, np.nan)
        of_entry, of_any = _of_entries(own, found, chosen, sizes_km, here, beyond_km, anywhere_km)
        of_centre, of_children = _of_placements(own, found, here, beyond_km)
        of_children = np.where(np.isnan(of_children), usual_km, of_children)
        # What lies in a town lies in whatever holds the town.
        in_town = np.where(is_area, of_children, np.fmin(of_children, beyond_km))
        by_hand = np.where((own.level >= PARISH) & tree.holds & ~is_area, of_children, own_km)
        borrowed_km = np.where(manual, wider_km, np.maximum(of_any, wider_km))
        by_source: dict[str, list[Any]] = {
            "radius_km": [by_hand, of_entry, of_children, usual_km, borrowed_km],
            "centre_km": [ENTRY_RADIUS_KM, of_entry, of_centre, usual_km / 2, wider_km],
            "extent_km": [of_children, np.fmax(in_town, of_entry), of_children, usual_km, wider_km],
        }
        radii = {
            name: np.where(here, np.choose(own.source, choices), getattr(own, name))
            for name, choices in by_source.items()
        }
        own = replace(own, **radii)
        own = _as_the_run_left_them(own, around) if around else own
    return own


def _borrowing(
    own: Points, found: Findings, gazetteer: Prepared, here: Bools, field_km: float
) -> tuple[Points, Floats, Floats]:
    """Also the radius of each node's wider place, and what that reaches from the node's point."""
    parent, area = found.tree.parent, np.append(own.area, -1)[found.tree.parent]
    point, wider_km, level, name = _lenders(own, found.within, parent)
    by_ties = here & (found.tied[1] < np.where(np.isnan(wider_km), field_km, wider_km))
    if by_ties.any():
        rows, tied = _moved_by_ties(found, gazetteer, by_ties, point, wider_km, area)
        point[rows], wider_km[rows] = from_space(tied).round(5), found.tied[1][rows]
        level[rows] = np.where(wider_km[rows] > WIDEST_PARISH_KM, REGION, PARISH)
    if (borrows := here & (own.source == WIDER)).any():
        own = replace(
            own,
            points=np.where(borrows[:, None], point, own.points),
            level=np.where(borrows, level, own.level),
            within=np.where(borrows, name, own.within),
            inside=np.where(borrows, name, own.inside),
            area=np.where(borrows, area, own.area),
        )
    return own, wider_km, np.hypot(great_circle_km(own.points, point), wider_km)


def _moved_by_ties(
    found: Findings, gazetteer: Prepared, asked: Bools, point: Floats, wider_km: Floats, area: Ints
) -> tuple[Ints, Floats]:
    """Which nodes, and where to. A named area binds: ties move a place only within it, and onto
    its land."""
    rows = np.flatnonzero(asked & ~(apart_km(found.tied[0], to_space(point)) > wider_km))
    tied, may_move, bound = found.tied[0][rows], np.ones(len(rows), bool), area[rows] >= 0
    nearest = gazetteer.entries_at(tied[bound])
    is_inside = gazetteer.areas.holds(area[rows[bound]], gazetteer.within.area[nearest])
    may_move[bound], tied[bound] = (nearest >= 0) & is_inside, gazetteer.space(nearest)
    if found.within:  # nor out of the file's areas
        is_inside = (found.tree.parent[rows] < 0) | found.within.holds(to_space(point[rows]))
        may_move &= found.within.holds(tied) | ~is_inside
    return rows[may_move], tied[may_move]


def _lenders(
    own: Points, within: Within | None, parent: Ints
) -> tuple[Floats, Floats, Ints, np.ndarray]:
    """Each `parent`'s point, extent, level and label. The file's are those of its areas."""
    point, extent_km, rank, label = (
        within.as_one() if within else (np.full(2, np.nan), np.nan, areas.ENTRY, None)
    )
    return (
        np.vstack([own.points, point])[parent],
        np.append(own.extent_km, extent_km)[parent],
        np.append(own.level, LEVEL_OF_RANK[rank])[parent],
        np.append(own.inside, np.array([label], object))[parent],
    )


def _of_entries(
    own: Points,
    found: Findings,
    chosen: Chosen,
    own_km: Floats,
    here: Bools,
    beyond_km: Floats,
    anywhere_km: Floats,
) -> tuple[Floats, Floats]:
    """What holds each node's place if its point is its chosen entry, and if it is any other."""
    rows = here[found.candidates.node]
    candidates, belief = found.candidates.take(rows), found.belief[rows]
    off_km = np.nan_to_num(apart_km(candidates.space, to_space(own.points)[candidates.node]))
    reach_km = off_km + own_km[rows]
    of_any = covering_km(candidates.node, reach_km, belief, beyond_km)
    chosen_km = np.append(own_km, ENTRY_RADIUS_KM)[chosen.candidate]
    pooled_km = np.maximum(chosen_km[candidates.node], off_km * (candidates.rank == areas.ENTRY))
    reach_km = np.where(chosen.is_pooled[rows], pooled_km, reach_km)
    beyond_km = np.where(np.isnan(beyond_km), anywhere_km, beyond_km)
    return np.fmax(covering_km(candidates.node, reach_km, belief, beyond_km), chosen_km), of_any


def _of_placements(
    own: Points, found: Findings, here: Bools, beyond_km: Floats
) -> tuple[Floats, Floats]:
    """What holds each node's centre, and its children."""
    placed = found.placements
    rows = here[placed.node] & np.isfinite(placed.scale_km) & (placed.mass > FAINTEST_PLACEMENT)
    if not rows.any():
        return beyond_km, beyond_km * np.nan
    placed, count = placed.take(rows), len(_RINGS)
    off_km = np.nan_to_num(apart_km(placed.space, to_space(own.points)[placed.node]))
    spread_km = NORMAL_90 * placed.spread_km
    rings_km = np.hypot(found.reach[rows] * placed.scale_km, spread_km)[:, None] * _RINGS
    rings_km = np.hypot(rings_km, off_km[:, None]).ravel()
    node, mass = placed.node.repeat(count), placed.mass.repeat(count) / count
    has = np.bincount(placed.node, minlength=len(here)) > 0
    return (
        covering_km(placed.node, off_km + spread_km, placed.mass, beyond_km),
        np.where(has, covering_km(node, rings_km, mass, beyond_km), np.nan),
    )


def _as_the_run_left_them(own: Points, around: Around) -> Points:
    names = ("points", "extent_km", "level", "inside", "area")
    columns = {name: getattr(own, name).copy() for name in names}
    for name, column in columns.items():
        column[around.node] = getattr(around, name)
    return replace(own, **columns)


def _field(points: Floats, gazetteer: Prepared) -> tuple[Floats, float]:
    """The middle of the file's links, or of a short file's gazetteer; and its radius."""
    if len(points) >= FEWEST_FOR_FIELD:
        return _middle(to_space(points), np.ones(len(points)))
    return _middle(*gazetteer.density.coarse)


def _middle(space: Floats, mass: Floats) -> tuple[Floats, float]:
    if not len(space):
        return np.zeros(2), np.nan
    middle = from_space(on_surface(mass @ space + 1e-9))
    distance_km = great_circle_km(from_space(space), middle)
    radius_km = covering_km(np.zeros(len(mass), int), distance_km, mass, np.array([np.nan]))
    return middle, max(float(radius_km[0]), WIDEST_PARISH_KM)
