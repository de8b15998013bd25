"""Each candidate's chance under its parent's likeliest placement, taken apart by how it comes."""

import numpy as np

from hiski_linker.gazetteer.density import closeness
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.geography.placements import Placements, Spread
from hiski_linker.linking.geography.prominence import FAR, NEAR
from hiski_linker.linking.state import State
from hiski_linker.solver.arrays import Floats, Ints, frozen

WAYS = NEARBY, MEMBER, OUTSIDE = range(3)
FURTHER_OUT = 0.02  # of outsiders, those that lie outside their parent's wider place too


@frozen
class Chances:
    # For each node, and last for the file.
    best: Placements
    spread: Spread
    # For each candidate.
    ways: Floats  # (candidates, WAYS): the share of its chance that comes each way
    distance_km: Floats

    @classmethod
    def of(cls, state: State, candidates: Candidates, outside: Floats) -> "Chances":
        """`outside` is from `chance_outside`."""
        best, spread = state.likeliest, state.spread
        ways, distance_km = chance_by_way(state, candidates, best, spread, outside)
        return cls(best, spread, ways / (ways.sum(axis=1, keepdims=True) + 1e-300), distance_km)


def chance_outside(state: State, candidates: Candidates, field: Floats | float) -> Floats:
    """Each candidate's chance as an outsider: in what holds its parent, or else in the field.

    `field` is the chance there of an entry of weight 1.
    """
    tree, outside = state.tree, candidates.weight[:, FAR] * field
    above = np.append(tree.parent, -1)[tree.parent[candidates.node]]
    rows = np.flatnonzero(state.is_placed[above])
    if len(rows):
        ways = chance_by_way(
            state, candidates.take(rows), state.likeliest, state.spread, outside[rows], above[rows]
        )[0]
        outside[rows] = (1 - FURTHER_OUT) * ways.sum(axis=1) + FURTHER_OUT * outside[rows]
    return outside


def chance_by_way(
    state: State,
    candidates: Candidates,
    best: Placements,
    spread: Spread,
    outside: Floats,
    parent: Ints | None = None,
) -> tuple[Floats, Floats]:
    """(candidates, WAYS) chances, and each one's distance from its `parent`, a row of `best`."""
    parent = state.tree.parent[candidates.node] if parent is None else parent
    distance_km = apart_km(candidates.space, best.space.take(parent, 0))
    is_far = spread.channel[parent] == FAR
    weight = np.where(is_far, candidates.weight[:, FAR], candidates.weight[:, NEAR])
    gazetteer = state.task.gazetteer
    membership = gazetteer.areas.membership(
        spread.area[parent], gazetteer.lies_in(candidates.entry)
    )
    bell = spread.bell[parent] * np.where(spread.binds[parent], candidates.renown, 1)
    ways = [
        weight * bell * closeness(distance_km / spread.scale_km[parent]),
        weight * spread.member[parent] * membership,
        spread.outside[parent] * outside * np.where(spread.area[parent] >= 0, candidates.renown, 1),
    ]
    return np.column_stack(ways), np.where(np.isfinite(best.scale_km[parent]), distance_km, np.nan)
