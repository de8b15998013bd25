"""The areas that the user says a file's places lie in.

They bind the file's field, which is the parent of every place with none. So no path changes, and a
place in an area that its own cell names is judged as it would be without them.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import ENTRY, REACH_RADII, STATE
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.geography.placements import NAMED
from hiski_linker.linking.geography.prominence import FAR, RADIUS_SCALES
from hiski_linker.linking.state import State
from hiski_linker.solver.arrays import Bools, Floats, Ints, frozen, group_sum
from hiski_linker.solver.geometry import great_circle_km

# How likely a place outside is, against one inside: borders move, and some people come from afar.
NEARBY, ELSEWHERE = 0.02, 0.005
NAMED_MASS = 0.5  # a node names an area where that has this much probability


@frozen
class Within:
    gazetteer: Prepared
    entry: Ints  # of each area, in the order given

    @classmethod
    def of(cls, gazetteer: Prepared, ids: Sequence[str]) -> Self:
        """A stored run may name an area that today's built-in gazetteer lacks."""
        entry = gazetteer.rows_of_ids(pl.Series(ids)) if ids else np.empty(0, np.int64)
        return cls(gazetteer, entry[entry >= 0])

    def nested_in(self, entry: int) -> Bools:
        """Which of the gazetteer's areas lie in the one that `entry` stands for."""
        areas = np.arange(self.gazetteer.areas.nested)
        return self.gazetteer.holds(np.full(len(areas), entry), areas)

    def shares(self, space: Floats, area: Ints) -> Floats:
        """1 for each point in any of the areas, and else NEARBY or ELSEWHERE.

        `area` is the narrowest that holds each point, or -1. Where that cannot tell, distance does.
        """
        gazetteer, found = self.gazetteer, np.full(len(area), ELSEWHERE)
        for entry in self.entry.tolist():
            nested = np.append(self.nested_in(entry), False)
            is_wider = gazetteer.areas.holds(area, np.full(len(area), gazetteer.within.area[entry]))
            cannot_tell = (area < 0) | is_wider | (not nested.any())
            reach_km = REACH_RADII * gazetteer.within.radius_km[entry]
            near = apart_km(space, gazetteer.space(np.array([entry]))) <= reach_km
            found = np.maximum(found, np.where(nested[area] | near & cannot_tell, 1, NEARBY * near))
        return found

    def holds(self, space: Floats) -> Bools:
        """Among areas that have members, a point far from any entry is taken to be at sea."""
        area = self.gazetteer.areas_at(space)
        has_members = all(self.nested_in(entry).any() for entry in self.entry.tolist())
        return np.asarray((self.shares(space, area) == 1) & ((area >= 0) | (not has_members)))

    def circles(self) -> tuple[Floats, Floats, Ints]:
        """As `nearby.search_circles` takes them."""
        scale_km = self.gazetteer.within.radius_km[self.entry] / RADIUS_SCALES
        return self.gazetteer.space(self.entry), scale_km.astype(float), np.full(len(scale_km), FAR)

    def as_one(self) -> tuple[Floats, float, int, str | None]:
        """The first one's point, a radius that holds them all, the widest's rank, and a label."""
        gazetteer, entry = self.gazetteer, self.entry
        points = gazetteer.points[entry]
        radius_km = great_circle_km(points, points[0]) + gazetteer.within.radius_km[entry]
        name, wider = gazetteer.rows(entry).select("name", "within").row(0)
        label = ", ".join(filter(None, (name, wider))) if len(entry) == 1 else None
        return points[0], float(radius_km.max()), int(gazetteer.within.rank[entry].max()), label


def field_factors(
    state: State, candidates: Candidates, node: Ints, centres: Floats
) -> tuple[Floats, Floats]:
    """For each candidate, and then each `node` at its centre: what the areas do to the field there.

    The first factor is for its share that lies anywhere, and the second for all of it.
    """
    gazetteer, tree = state.task.gazetteer, state.tree
    within, count = Within(gazetteer, state.task.within), len(candidates.node)
    if not len(within.entry):
        return np.ones(count + len(node)), np.ones(count + len(node))
    space = np.vstack([candidates.space, centres])
    area = np.append(gazetteer.lies_in(candidates.entry), np.full(len(node), -1))
    area[area < 0] = gazetteer.areas_at(space[area < 0])
    shares = within.shares(space, area)
    # A small area whose name stands alone may as well be a lost village's namesake.
    is_meant = (
        (candidates.rank >= STATE)
        | tree.holds[candidates.node]
        | (tree.says_area > 0)[candidates.node]
    )
    is_free = _in_named_area(state)[np.append(candidates.node, node)]
    is_free[:count] |= (candidates.rank > ENTRY) & is_meant & (shares[:count] < 1)
    prominence = state.prominence
    narrowing = max(prominence.total[FAR] / prominence.of_entries(within.entry)[:, FAR].sum(), 1)
    return np.where(is_free | (shares < NEARBY), 1, narrowing), np.where(is_free, 1, shares)


def candidate_factor(state: State, candidates: Candidates) -> Floats:
    """Both of `field_factors`, for where the field is taken to be even."""
    narrowing, share = field_factors(state, candidates, candidates.node[:0], candidates.space[:0])
    return narrowing * share


def _in_named_area(state: State) -> Bools:
    """Whether any of each node's wider places is an area."""
    placed, tree = state.placements, state.tree
    is_area = (placed.entry >= 0) & (state.task.gazetteer.within.rank[placed.entry] > ENTRY)
    placed = placed.take(is_area & (placed.kind == NAMED))
    named = group_sum(placed.node, np.nan_to_num(placed.mass), len(tree) + 1) > NAMED_MASS
    found = np.zeros(len(tree), bool)
    for above in tree.ancestors[1:]:
        found |= named[above]
    return found
