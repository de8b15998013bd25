"""The file's habit: what kind of place stands at each level, or under each kind of parent.

In one family tree the part before a state is always a county, and in another a town.
"""

import numpy as np

from hiski_linker.gazetteer.areas import RANKS
from hiski_linker.linking.factor import Beliefs, Evidence, Factor
from hiski_linker.linking.model import Model, Parameters
from hiski_linker.linking.state import State
from hiski_linker.linking.tables import LEVELS
from hiski_linker.linking.tree.arrays import FREE
from hiski_linker.names.smoothing import DISCOUNT
from hiski_linker.solver.arrays import Floats, Ints, group_sum, group_sum_rows

# Each of RANKS; then a position, missing, and beyond the gazetteer. For a settlement the last three
# are not used: how often it is missing is its parent's miss rate.
_SETTLEMENTS = {
    "farm": (1, 0.002, 1e-4, 1e-5, 1e-5),
    "village": (0.97, 0.02, 0.002, 0.001, 0.002),
    "parish": (0.7, 0.25, 0.04, 0.005, 0.005),
    "region": (0.1, 0.15, 0.35, 0.3, 0.1),
}
# A part of a cell, by what it is in.
_PARTS = {
    "nothing": (0.75, 0.03, 0.04, 0.08, 0.1),
    "unknown": (0.85, 0.04, 0.07, 0.035, 0.005),
    "entry": (0.94, 0.04, 0.01, 0.005, 0.005),
    "district": (0.94, 0.04, 0.01, 0.005, 0.005),
    "county": (0.9, 0.06, 0.03, 0.005, 0.005),
    "state": (0.78, 0.05, 0.15, 0.015, 0.005),
    "country": (0.7, 0.04, 0.08, 0.17, 0.01),
}
_WIDER = {
    "parish": (0.002, 0.12, 0.03, 0.002, 0.001, 0.8, 0.002, 0.05),
    "region": (0.02, 0.03, 0.2, 0.15, 0.05, 0.5, 0.05, 0.02),
    "part": (0.15, 0.08, 0.17, 0.17, 0.17, 0.2, 0.04, 0.02),
}
PRIOR_NODES = 10.0  # as how many the prior counts
_UNDER = ("nothing", "unknown", *RANKS)
ROLES: Parameters = {
    **{f"{level}": _SETTLEMENTS.get(level, _SETTLEMENTS["region"]) + (1,) * 3 for level in LEVELS},
    **{f"part in {above}": _PARTS[above] + (1,) * 3 for above in _UNDER},
    **{f"wider {level}": _WIDER.get(level, _WIDER["region"]) for level in LEVELS},
    **{f"wider part in {above}": _WIDER["part"] for above in _UNDER},
}


def roles(state: State) -> Ints:
    """Each node's position in ROLES, and so by what its parent was in the last stage."""
    tree, links, nodes = state.tree, state.links, len(state.tree)
    by_rank = group_sum(links.node * len(RANKS) + links.rank, links.belief, nodes * len(RANKS))
    fixed, rank = state.task.fixed, state.task.gazetteer.within.rank
    named = fixed.take((fixed.entry >= 0) & (fixed.source >= 0))
    np.add.at(by_rank, named.node * len(RANKS) + rank[named.entry], named.mass)
    by_rank = by_rank.reshape(nodes, len(RANKS))
    above = tree.of_parent(np.where(by_rank.max(axis=1) > 0.5, by_rank.argmax(axis=1) + 2, 1), 0)
    role = np.where(tree.level == FREE, FREE + above, tree.level)
    return (role + len(ROLES) // 2 * ~tree.is_settlement).astype(np.int64)


def chances(model: Model) -> Floats:
    """(roles, 8)."""
    return np.array(list(model.of_factor(__name__, ROLES).values()))


def weigh(evidence: Evidence) -> Factor:
    candidates, role, tree = evidence.candidates, roles(evidence.state), evidence.state.tree

    def learn(beliefs: Beliefs) -> Parameters:
        # A position that is named after an entry is still a position.
        named = group_sum(candidates.node, beliefs.candidate, len(role)) + 1e-300
        belief = beliefs.candidate * (beliefs.kind[:, 0] / named)[candidates.node]
        cell = role[candidates.node] * len(RANKS) + candidates.rank
        seen = group_sum(cell, belief, len(ROLES) * len(RANKS)).reshape(-1, len(RANKS))
        others = beliefs.kind[:, 1:] * (~tree.is_settlement & ~tree.is_fixed)[:, None]
        seen = np.hstack([seen, group_sum_rows(role, others, len(ROLES))])
        seen, prior = (seen - DISCOUNT).clip(0), np.array(list(ROLES.values()))
        learnt = (seen + PRIOR_NODES * prior) / (seen.sum(axis=1, keepdims=True) + PRIOR_NODES)
        learnt[prior == 1] = 1
        used = zip(ROLES, learnt.tolist(), seen.sum(axis=1), strict=True)
        return {name: tuple(row) for name, row, count in used if count > 0}

    return Factor(chances(evidence.state.model)[role[candidates.node], candidates.rank], learn)


def in_words(log10: float) -> str:
    if log10 > -0.5:
        return "It is a kind of place that this file often names at this point of a path."
    return "It is a kind of place that this file seldom names at this point of a path."
