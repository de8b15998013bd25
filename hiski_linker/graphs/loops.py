"""Exact beliefs for small groups of items with loops, around which propagation hears itself.

A group is held together by edges between items that have a choice. Its assignments are numbered,
and an item's choice is one digit of that number.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from hiski_linker.solver import Problem, Solution
from hiski_linker.solver.arrays import (
    Floats,
    Ints,
    Rows,
    expand,
    group_softmax,
    group_sum,
    offsets_of,
)
from hiski_linker.solver.rules import safe_log

MOST_ASSIGNMENTS = 100_000  # of one group
MOST_TERMS = 100_000_000  # assignments times edges, in all groups: a few seconds of work
TERMS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class _Ties(Rows):
    one: Ints  # has a choice, if either end does
    other: Ints
    kind: Ints


def with_small_loops_exact(problem: Problem, solution: Solution) -> tuple[Solution, int]:
    """Also how many items are left in groups that have loops and are too large."""
    sizes = np.diff(problem.candidates.offsets)
    free = (sizes > 1) & (True if problem.fixed is None else ~problem.fixed)
    listed = (
        np.c_[e.source, e.target, 0 * e.source + kind] for kind, e in enumerate(problem.edges)
    )
    source, target, kind = np.vstack([np.zeros((0, 3), int), *listed]).T
    one, other = np.where(free[source], [source, target], [target, source])
    ties = _Ties(one, other, kind)
    inner = ties.take(free[ties.other])
    links = csr_array((np.ones(len(inner.one)), (inner.one, inner.other)), (len(free),) * 2)
    groups, group = connected_components(links, directed=False)
    members, edges = np.bincount(group), np.bincount(group[inner.one], minlength=groups)
    assignments = np.exp(
        group_sum(group, np.log(np.maximum(sizes, 1)), groups).clip(max=40)
    ).round()

    small = np.flatnonzero((edges >= members) & (assignments <= MOST_ASSIGNMENTS))
    small = small[np.argsort((assignments * edges)[small], kind="stable")]
    terms = np.cumsum((assignments * edges)[small])
    batch = np.full(groups, -1)
    batch[small] = np.where(terms <= MOST_TERMS, terms // TERMS_AT_ONCE, -1)
    belief, batch_of_tie = solution.belief.copy(), batch[group[ties.one]]
    for number in np.unique(batch[batch >= 0]):
        items = np.flatnonzero(batch[group] == number)
        items = items[np.argsort(group[items], kind="stable")]
        own_group = np.unique(group[items], return_inverse=True)[1]
        _sum_assignments(problem, items, own_group, ties.take(batch_of_tie == number), belief)
    return replace(solution, belief=belief), int(members[(edges >= members) & (batch < 0)].sum())


def _sum_assignments(problem: Problem, items: Ints, of: Ints, ties: _Ties, belief: Floats) -> None:
    """Write their marginals into `belief`. `items` are sorted by the group that they are `of`."""
    candidates = problem.candidates
    first, sizes = candidates.offsets, np.diff(candidates.offsets)
    group, unit = np.full((2, candidates.items), -1)
    logs, starts = np.append(0, np.cumsum(np.log(sizes[items]))), offsets_of(of, 0)
    group[items], unit[items] = of, np.exp(logs[:-1] - logs[starts[of]]).round()
    count = np.exp(np.diff(logs[starts])).round().astype(int)
    start = np.cumsum(count) - count

    def choice(item: Ints, assignment: Ints) -> Ints:
        return (assignment - start[group[item]]) // unit[item] % sizes[item]

    # An edge to a known or fixed item is part of the prior.
    outer = ties.take(group[ties.other] < 0)
    row, own, heard, potential = _potentials(problem, outer)
    sums = group_sum(row, potential * belief[heard], len(own))
    log_prior = candidates.log_prior + group_sum(own, safe_log(sums), len(belief))

    member, assignment = expand(start[of], count[of])
    chosen = first[items[member]] + choice(items[member], assignment)
    log_joint = group_sum(assignment, log_prior[chosen], count.sum())

    inner = ties.take(group[ties.other] >= 0)
    table, pairs = safe_log(_potentials(problem, inner)[3]), sizes[inner.one] * sizes[inner.other]
    tie, at = expand(start[group[inner.one]], count[group[inner.one]])
    one, other = inner.one[tie], inner.other[tie]
    pair = (np.cumsum(pairs) - pairs)[tie] + choice(one, at) * sizes[other] + choice(other, at)
    log_joint += group_sum(at, table[pair], count.sum())

    joint = group_softmax(np.repeat(np.arange(len(count)), count), log_joint, len(count))
    belief[chosen] = group_sum(chosen, joint[assignment], len(belief))[chosen]


def _potentials(problem: Problem, ties: _Ties) -> tuple[Ints, Ints, Ints, Floats]:
    """Each tie's table, row by row: each cell's row, each row's candidate, each cell's other
    candidate, and its potential."""
    first, points = problem.candidates.offsets, problem.candidates.points
    sizes = np.diff(first)
    tie, own = expand(first[ties.one], sizes[ties.one])
    row, other = expand(first[ties.other[tie]], sizes[ties.other[tie]])
    distance, kind = problem.metric(points[own[row]], points[other]), ties.kind[tie[row]]
    potential = np.empty(len(row))
    for number, edges in enumerate(problem.edges):
        potential[kind == number] = edges.kernel(np.nan_to_num(distance[kind == number]))
        if edges.none_weight is not None:
            none = (kind == number) & np.isnan(distance)
            potential[none] = edges.none_weight[own[row[none]]] * edges.none_weight[other[none]]
    return row, own, other, potential
