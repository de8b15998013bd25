"""Update rules. Each yields the beliefs after one round, then the next, for as long as asked.

Evidence is added up as logarithms, so an item with thousands of neighbours does not underflow.
Arrays over candidates have one more slot at the end, where padding reads and writes.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from hiski_linker.solver.arrays import Floats, group_argmax, group_softmax
from hiski_linker.solver.potentials import Block, blocks
from hiski_linker.solver.problem import Edges, Problem

Rule = Callable[[Problem, Floats], Iterator[Floats]]

LEAST_MESSAGE = 1e-35  # keeps logarithms finite, so that a message can be taken out again
KEPT_PAIRS = 50_000_000  # larger graphs have their potentials computed anew each round


def normalise(problem: Problem, log_belief: Floats) -> Floats:
    """Beliefs from their logarithms. Fixed items get their priors back."""
    candidates = problem.candidates
    log_belief = log_belief[: len(candidates.item)]
    if problem.fixed is not None:
        log_belief = np.where(problem.fixed[candidates.item], candidates.log_prior, log_belief)
    return group_softmax(candidates.item, log_belief, candidates.items)


def paper(problem: Problem, belief: Floats) -> Iterator[Floats]:
    """Eq. 1 of the paper: every item listens to its neighbours' last beliefs."""
    yield from _listen(problem, belief, lambda belief: belief, _log)


def backstrom(problem: Problem, belief: Floats) -> Iterator[Floats]:
    """Backstrom*: Eq. 1 with each belief cut down to its best candidate."""
    yield from _listen(problem, belief, lambda belief: _best_only(problem, belief), _log)


def jurgens(problem: Problem, belief: Floats) -> Iterator[Floats]:
    """The candidate with the least summed distance to the neighbours' current points."""
    flat = replace(problem.candidates, log_prior=np.zeros(len(belief)))
    distances = tuple(Edges(edges.source, edges.target, np.asarray) for edges in problem.edges)
    plain = replace(problem, candidates=flat, edges=distances)
    yield from _listen(plain, belief, lambda belief: _best_only(problem, belief), np.negative)


def propagate(problem: Problem, belief: Floats) -> Iterator[Floats]:
    """Belief propagation: a message leaves out what its receiver said.

    A round goes from sources to targets through the edge types in order, and then back. So one
    round is exact on a tree whose edges point to the root and are listed from the leaves up.
    """
    candidates = problem.candidates
    log_belief = np.append(candidates.log_prior, -np.inf)
    free = None if problem.fixed is None else np.append(~problem.fixed[candidates.item], False)
    types = [[_Messages(b, edges) for b in blocks(problem, edges)] for edges in problem.edges]
    while True:
        for forward, ordered in ((True, types), (False, types[::-1])):
            for messages in ordered:
                change = np.zeros(len(log_belief))
                for block in messages:
                    block.send(forward, log_belief, change)
                log_belief += change if free is None else change * free
        yield normalise(problem, log_belief)


class _Messages:
    """The logarithms of the last messages along one block's edges."""

    def __init__(self, block: Block, edges: Edges) -> None:
        self.block = block
        self.share = np.ones(len(block.edges)) if edges.share is None else edges.share[block.edges]
        self.to_wide: Floats | float = 0.0
        self.to_narrow: Floats | float = 0.0

    def send(self, forward: bool, log_belief: Floats, change: Floats) -> None:
        block = self.block
        power = self.share if forward else np.ones(len(block.edges))
        if forward == block.source_is_wide:
            wide = log_belief[block.wide]
            wide = (wide - wide.max(axis=1, keepdims=True)).astype(np.float32)
            cavity = wide[block.wide_of_edge] - self.to_wide
            cavity -= cavity.max(axis=1, keepdims=True)
            message = _log(block.to_narrow(np.exp(cavity)))
            np.add.at(change, block.narrow, (message - self.to_narrow) * power[block.edge_of_row])
            self.to_narrow = message
        else:
            cavity = log_belief[block.narrow] - self.to_narrow
            cavity -= np.maximum.reduceat(cavity, block.starts[:-1])[block.edge_of_row]
            message = _log(block.to_wide(np.exp(cavity.astype(np.float32))))
            change[block.wide] += block.sum_by_wide_item(message - self.to_wide, power)
            self.to_wide = message


def _listen(
    problem: Problem,
    belief: Floats,
    cut: Callable[[Floats], Floats],
    evidence: Callable[[Floats], Floats],
) -> Iterator[Floats]:
    def all_blocks() -> Iterator[Block]:
        return (block for edges in problem.edges for block in blocks(problem, edges))

    sizes = np.diff(problem.candidates.offsets)
    pairs = sum(int(sizes[edges.source] @ sizes[edges.target]) for edges in problem.edges)
    kept = list(all_blocks()) if pairs <= KEPT_PAIRS else None
    while True:
        said = np.append(cut(belief), 0).astype(np.float32)
        log_belief = np.append(problem.candidates.log_prior, 0)
        for block in all_blocks() if kept is None else kept:
            heard = evidence(block.to_wide(said[block.narrow]))
            log_belief[block.wide] += block.sum_by_wide_item(heard, np.ones(len(heard)))
            heard = evidence(block.to_narrow(said[block.wide][block.wide_of_edge]))
            np.add.at(log_belief, block.narrow, heard.astype(float))
        belief = cut(normalise(problem, log_belief))
        yield belief


def _best_only(problem: Problem, belief: Floats) -> Floats:
    best = group_argmax(problem.candidates.item, belief, problem.candidates.items)
    chosen = np.zeros(len(belief))
    chosen[best[best >= 0]] = 1
    return chosen


def _log(message: Floats) -> Floats:
    return np.log(np.maximum(message, LEAST_MESSAGE))


RULES: dict[str, Rule] = {
    "propagate": propagate,
    "paper": paper,
    "backstrom": backstrom,
    "jurgens": jurgens,
}
