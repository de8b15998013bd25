"""The rules over items that each list their own candidates.

Evidence is added up as logarithms, so an item with thousands of neighbours does not underflow.
Arrays over candidates have one more slot at the end, where padding reads and writes.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from operator import call

import numpy as np

from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Floats, group_softmax
from hiski_linker.solver.potentials import MANY_PAIRS, Block, blocks
from hiski_linker.solver.problem import Edges, Problem, Round
from hiski_linker.solver.rules import Rule, safe_log

KEPT_PAIRS = 50_000_000  # larger graphs have their potentials computed anew for each pass


def listed_rounds(problem: Problem, rule: Rule, start: Floats | None) -> Iterator[Round]:
    belief = _normalise(problem, problem.candidates.log_prior) if start is None else start
    for updated in _propagate(problem) if rule.leaves_out else _listen(problem, rule, belief):
        yield problem.candidates, updated, float(np.abs(updated - belief).max(initial=0))
        belief = updated


def _normalise(problem: Problem, log_belief: Floats) -> Floats:
    """Beliefs from their logarithms. Fixed items get their priors back."""
    candidates = problem.candidates
    log_belief = log_belief[: len(candidates.item)]
    if problem.fixed is not None:
        log_belief = np.where(problem.fixed[candidates.item], candidates.log_prior, log_belief)
    return group_softmax(candidates.item, log_belief, candidates.items)


class _Blocks:
    """One edge type's blocks, for going through many times."""

    def __init__(self, problem: Problem, edges: Edges) -> None:
        self.edges, self._makers, self._kept = edges, blocks(problem, edges), None
        if problem.pairs <= KEPT_PAIRS:
            self._kept = run_all(call, self._makers, side_by_side=problem.pairs > MANY_PAIRS)

    def __iter__(self) -> Iterator[Block]:
        return map(call, self._makers) if self._kept is None else iter(self._kept)


def _listen(problem: Problem, rule: Rule, belief: Floats) -> Iterator[Floats]:
    """Eq. 1: every item listens to its neighbours' last beliefs."""
    candidates = problem.candidates
    types = [_Blocks(problem, rule.view(edges)) for edges in problem.edges]
    log_prior = rule.log_prior(candidates.log_prior, np.isnan(candidates.points[:, 0]))
    belief = rule.cut(candidates, belief)
    while True:
        said = np.append(belief, 0).astype(np.float32)
        log_belief = np.append(log_prior, 0)
        for block in chain(*types):
            heard = rule.evidence(block.to_wide(said[block.narrow]))
            log_belief[block.wide] += block.sum_by_wide_item(heard, np.ones(len(heard)))
            heard = rule.evidence(block.to_narrow(said[block.wide][block.wide_of_edge]))
            np.add.at(log_belief, block.narrow, heard.astype(float))
        belief = rule.cut(candidates, _normalise(problem, log_belief))
        yield belief


def _propagate(problem: Problem) -> Iterator[Floats]:
    candidates = problem.candidates
    log_belief = np.append(candidates.log_prior, -np.inf)
    free = None if problem.fixed is None else np.append(~problem.fixed[candidates.item], False)
    types = [_Blocks(problem, edges) for edges in problem.edges]
    messages: dict[tuple[_Blocks, int], _Messages] = defaultdict(_Messages)
    while True:
        for forward, ordered in ((True, types), (False, types[::-1])):
            for of_type in ordered:
                change, share = np.zeros(len(log_belief)), of_type.edges.share
                for number, block in enumerate(of_type):
                    messages[of_type, number].send(block, forward, share, log_belief, change)
                log_belief += change if free is None else change * free
        yield _normalise(problem, log_belief)


class _Messages:
    """The logarithms of the last messages along one block's edges."""

    def __init__(self) -> None:
        self.to_wide: Floats | float = 0.0
        self.to_narrow: Floats | float = 0.0

    def send(
        self, block: Block, forward: bool, share: Floats | None, log_belief: Floats, change: Floats
    ) -> None:
        power = share[block.edges] if forward and share is not None else np.ones(len(block.edges))
        if forward == block.source_is_wide:
            wide = log_belief[block.wide]
            wide = (wide - wide.max(axis=1, keepdims=True)).astype(np.float32)
            cavity = wide[block.wide_of_edge] - self.to_wide
            cavity -= cavity.max(axis=1, keepdims=True)
            message = safe_log(block.to_narrow(np.exp(cavity)))
            np.add.at(change, block.narrow, (message - self.to_narrow) * power[block.edge_of_row])
            self.to_narrow = message
        else:
            cavity = log_belief[block.narrow] - self.to_narrow
            cavity -= np.maximum.reduceat(cavity, block.starts[:-1])[block.edge_of_row]
            message = safe_log(block.to_wide(np.exp(cavity.astype(np.float32))))
            change[block.wide] += block.sum_by_wide_item(message - self.to_wide, power)
            self.to_wide = message
