"""Which candidates are worth solving with. Most that a search brings have no chance at all."""

from dataclasses import replace

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.geography.chances import chance_by_way, chance_outside
from hiski_linker.linking.geography.placements import AROUND_ENTRY, TOWN_SCALES_KM
from hiski_linker.linking.geography.prominence import FAR
from hiski_linker.linking.geography.within import candidate_factor
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import FREE
from hiski_linker.solver.arrays import Bools, Floats, group_rank

LEAST_ODDS = 1e-4  # against a lost place, under a parent that is surely placed
HELPED = 1e-3  # times that, for a node that its children or its ties may yet speak for
WIDENED = 1.5  # the parent's scale, which is not certain
FIELD_PEAK = 30.0  # the file's field is seldom more than this times thicker than the gazetteer
MOST_TOWNS, MOST_AREAS = 12, 60  # as placements of a node whose parent is not placed


def have_a_chance(state: State, candidates: Candidates, odds: Floats) -> Bools:
    """`odds` are from spelling alone."""
    tree, node, total = state.tree, candidates.node, state.prominence.total[FAR]
    is_placed, ties = state.is_placed[tree.parent[node]], state.task.ties
    chance = candidates.weight[:, FAR] / total * candidate_factor(state, candidates)
    if is_placed.any():
        best, spread, held = state.likeliest, state.spread, candidates.take(is_placed)
        is_town = (best.entry >= 0) & (spread.spread == AROUND_ENTRY)
        scale_km = np.maximum(spread.scale_km * WIDENED, TOWN_SCALES_KM[-1] * is_town)
        outside = chance_outside(state, held, FIELD_PEAK / total)
        ways, _ = chance_by_way(state, held, best, replace(spread, scale_km=scale_km), outside)
        chance[is_placed] = ways.sum(axis=1)
    odds = odds * chance
    is_helped = tree.holds.copy()
    is_helped[np.append(ties.one, ties.other)] = True
    kept = ~is_placed | (odds > LEAST_ODDS * np.where(is_helped, HELPED, 1)[node])
    # Each of a holder's candidates costs a bell of its own, and so only the likeliest get one.
    rows = np.flatnonzero((tree.holds & ~tree.is_settlement)[node] & kept)
    is_area = candidates.rank[rows] > ENTRY
    earlier = np.nan_to_num(state.links.belief_in(candidates.take(rows)))
    rank = group_rank(2 * node[rows] + is_area, odds[rows] + 1e30 * (earlier > 0.01))
    levelled = tree.may_have_position[node[rows]] & (tree.level[node[rows]] < FREE)
    kept[rows] = (rank < np.where(is_area, MOST_AREAS, MOST_TOWNS)) | levelled & ~is_area
    return kept
