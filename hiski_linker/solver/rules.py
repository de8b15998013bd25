"""The update rules, as the few choices in which they differ.

`paper` is Eq. 1: each item listens to its neighbours' last beliefs. `backstrom` first cuts each
belief down to its best candidate. `jurgens` does so too, and takes the least summed distance.

`propagate` is belief propagation: a message leaves out what its receiver said. Unless candidates
are renewed, its round goes from sources to targets through the edge types in order, and then back.
So one round is exact on a tree whose edges point to the root and are listed from the leaves up.
"""

from dataclasses import dataclass

import numpy as np

from hiski_linker.solver.arrays import Bools, Floats, group_argmax
from hiski_linker.solver.problem import Candidates, Edges

LEAST_MESSAGE = 1e-35  # keeps logarithms finite, so that a message can be taken out again
TIE_BREAK = 1e-4  # Jurgens has no use for priors, except to settle equal distances
LAST_RESORT = -1e15  # "none of these" is no distance from anything, and must not win by that


@dataclass(frozen=True)
class Rule:
    leaves_out: bool = False
    best_only: bool = False
    by_distance: bool = False

    def view(self, edges: Edges) -> Edges:
        """The edges with the potentials that this rule sums."""
        return Edges(edges.source, edges.target, np.asarray) if self.by_distance else edges

    def log_prior(self, log_prior: Floats, is_none: Bools | bool = False) -> Floats:
        if not self.by_distance:
            return log_prior
        return np.where(is_none, LAST_RESORT, log_prior * TIE_BREAK)

    def evidence(self, sums: Floats) -> Floats:
        """What one neighbour's Σ of Eq. 1 adds to a candidate's score."""
        return -sums if self.by_distance else safe_log(sums)

    def cut(self, candidates: Candidates, belief: Floats) -> Floats:
        """What items keep of their beliefs. Those on a grid have a row each."""
        if not self.best_only:
            return belief
        kept = np.zeros_like(belief)
        if belief.ndim == 2:
            kept[np.arange(len(belief)), belief.argmax(axis=1)] = 1
        else:
            best = group_argmax(candidates.item, belief, candidates.items)
            kept[best[best >= 0]] = 1
        return kept


def safe_log(message: Floats) -> Floats:
    return np.log(np.maximum(message, LEAST_MESSAGE))


RULES = {
    "propagate": Rule(leaves_out=True),
    "paper": Rule(),
    "backstrom": Rule(best_only=True),
    "jurgens": Rule(best_only=True, by_distance=True),
}
