"""The rules over items that share their candidates: the matrix form of section 4.3."""

from collections.abc import Iterator

import numpy as np

from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.problem import Candidates, Edges, Grid, Round
from hiski_linker.solver.rules import Rule

# Smaller beliefs would make subnormal products, which processors handle a hundred times slower.
LEAST_LOG_BELIEF = -50

_Types = list[tuple[Edges, Floats]]  # each with its (cells, cells) potentials


def grid_rounds(grid: Grid, rule: Rule, start: Floats | None) -> Iterator[Round]:
    count = len(grid.points)
    cells = Candidates(1, np.zeros(count, int), grid.points, np.zeros(count))
    log_prior = grid.log_prior.astype(np.float32, copy=False)
    types = _with_potentials(grid, rule)
    belief = _normalise(log_prior) if start is None else start
    if rule.leaves_out:
        updates = _propagate(types, log_prior, rule)
    else:
        updates = _listen(types, rule.log_prior(log_prior), rule, cells, belief)
    for updated in updates:
        yield cells, updated, float(np.abs(updated - belief).max(initial=0))
        belief = updated


def _with_potentials(grid: Grid, rule: Rule) -> _Types:
    """Types that have the very same kernel and weights share one matrix."""
    points = grid.points.astype(np.float32)
    distance = grid.metric(points[:, None], points)
    matrices: dict[tuple[int, int], Floats] = {}
    types = []
    for edges in map(rule.view, grid.edges):
        key = id(edges.kernel), id(edges.weight)
        if key not in matrices:
            weight = np.ones(len(points)) if edges.weight is None else edges.weight
            matrices[key] = (edges.kernel(distance) * weight * weight[:, None]).astype(np.float32)
        types.append((edges, matrices[key]))
    return types


def _listen(
    types: _Types, log_prior: Floats, rule: Rule, cells: Candidates, belief: Floats
) -> Iterator[Floats]:
    belief = rule.cut(cells, belief)
    while True:
        log_belief = log_prior.copy()
        for edges, potential in types:
            log_belief[edges.target] += rule.evidence(belief[edges.source] @ potential)  # Eq. 1
            log_belief[edges.source] += rule.evidence(belief[edges.target] @ potential)
        belief = rule.cut(cells, _normalise(log_belief))
        yield belief


def _propagate(types: _Types, log_prior: Floats, rule: Rule) -> Iterator[Floats]:
    log_belief = log_prior.copy()
    sweep = [(index, True) for index in range(len(types))]
    sweep += [(index, False) for index in reversed(range(len(types)))]
    last: dict[tuple[int, bool], Floats] = {}
    while True:
        for index, forward in sweep:
            edges, potential = types[index]
            speaker, listener = (edges.source, edges.target)[:: 1 if forward else -1]
            cavity = log_belief[speaker] - last.get((index, not forward), 0)
            message = rule.evidence(_relative(cavity) @ potential)
            log_belief[listener] += message - last.get((index, forward), 0)
            last[index, forward] = message
        yield _normalise(log_belief)


def _relative(log_belief: Floats) -> Floats:
    """Each row's beliefs, with its greatest at 1."""
    shifted = log_belief - log_belief.max(axis=1, keepdims=True)
    return np.exp(np.maximum(shifted, LEAST_LOG_BELIEF, out=shifted), out=shifted)


def _normalise(log_belief: Floats) -> Floats:
    belief = _relative(log_belief)
    belief /= belief.sum(axis=1, keepdims=True)
    return belief
