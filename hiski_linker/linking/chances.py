"""Each option's chance under its parent's likeliest placement, taken apart for learning and for people."""

from dataclasses import dataclass

import numpy as np

from hiski_linker.gazetteer.density import closeness
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.options import Options
from hiski_linker.linking.placements import Placements, Spread, spread_of
from hiski_linker.linking.task import State
from hiski_linker.linking.weights import FAR, NEAR
from hiski_linker.solver.arrays import Floats

WAYS = NEARBY, MEMBER, OUTSIDE = range(3)


@dataclass(frozen=True)
class Chances:
    # For each node, and last for the file.
    best: Placements
    spread: Spread
    # For each option.
    ways: Floats  # (options, WAYS): the share of its chance that comes each way
    distance_km: Floats

    @classmethod
    def of(cls, state: State, options: Options, field: Floats) -> "Chances":
        """`field` is each option's chance in the file's field, for a weight of 1."""
        tree = state.tree
        best = likeliest(state)
        spread = spread_of(best, tree, state.weights, state.model)
        parent = tree.parent[options.node]
        above, distance_km = spread.take(parent), apart_km(options.space, best.space[parent])
        weight = np.where(above.channel == FAR, options.weight[:, FAR], options.weight[:, NEAR])
        area = np.where(options.entry >= 0, state.task.gazetteer.within.area[options.entry], -1)
        ways = np.column_stack(
            [
                weight * above.bell * closeness(distance_km / above.scale_km),
                weight * above.member * (area >= above.first_area) * (area < above.end_area),
                options.weight[:, FAR] * above.outside * field,
            ]
        )
        distance_km[~np.isfinite(best.scale_km[parent])] = np.nan
        return cls(best, spread, ways / (ways.sum(axis=1, keepdims=True) + 1e-300), distance_km)


def likeliest(state: State) -> Placements:
    """Each node's likeliest placement, and last the file's. A leaf's has no mass and no scale."""
    nothing = Placements.plain(np.array([-1]), -1)
    return state.placements.plus(nothing).take(state.placements.best(len(state.tree)))
