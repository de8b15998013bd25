"""The potentials of all edges, laid out in dense blocks.

Of an edge's two ends, the one with more candidates is wide and the other narrow. A block holds
edges of about one width: a row for each narrow candidate, and a column for each wide one.
"""

from collections.abc import Callable
from functools import cache, cached_property, partial

import numpy as np

from hiski_linker.solver.arrays import Floats, Ints, expand, frozen, weighted_sums
from hiski_linker.solver.numbering import number
from hiski_linker.solver.problem import Edges, Ends, Problem

BLOCK_PAIRS = 1 << 17  # a few arrays of this size fit the processor's cache
# SciPy sums far faster than NumPy, but takes as long to import as so many pairs take to sum.
MANY_PAIRS = 2_000_000
MOST_PADDING = 4000  # pairs: about what one more block would cost


@frozen
class Block:
    edges: Ints  # (edges,)
    source_is_wide: bool
    wide: Ints  # (wide items, width) candidates, padded with one past the last
    wide_of_edge: Ints  # (edges,) rows of `wide`, ascending
    narrow: Ints  # (rows,) candidates
    edge_of_row: Ints  # (rows,) positions in `edges`, ascending
    potential: Floats  # (rows, width)
    by_scipy: bool

    @cached_property
    def starts(self) -> Ints:
        return np.searchsorted(self.edge_of_row, np.arange(len(self.edges) + 1))

    def to_wide(self, narrow_belief: Floats) -> Floats:
        """(rows,) beliefs give (edges, width) sums: the Σ of Eq. 1."""
        return weighted_sums(
            self.edge_of_row, narrow_belief, self.potential, len(self.edges), self.by_scipy
        )

    def to_narrow(self, wide_belief: Floats) -> Floats:
        """(edges, width) beliefs give (rows,) sums."""
        return np.einsum("rw,rw->r", self.potential, wide_belief[self.edge_of_row])

    def sum_by_wide_item(self, values: Floats, power: Floats) -> Floats:
        """(edges, width) values, each times its edge's power, give (wide items, width) sums."""
        return weighted_sums(self.wide_of_edge, power, values, len(self.wide), self.by_scipy)


def blocks(problem: Problem, edges: Edges) -> list[Callable[[], Block]]:
    """What makes each block."""
    offsets = problem.candidates.offsets
    sizes = np.diff(offsets)
    source_is_wide = sizes[edges.source] > sizes[edges.target]
    wide = np.where(source_is_wide, edges.source, edges.target)
    narrow = np.where(source_is_wide, edges.target, edges.source)
    width = _padded_widths(sizes[wide], sizes[narrow])
    kind = 2 * width + source_is_wide
    live = np.flatnonzero(sizes[narrow] > 0)
    order = live[np.argsort(kind[live] * len(sizes) + wide[live], kind="stable")]
    chunk = np.cumsum((sizes[narrow] * width)[order]) // BLOCK_PAIRS
    cuts = np.flatnonzero(np.diff(kind[order]) | np.diff(chunk)) + 1
    potentials = cache(lambda: _Potentials(problem, edges))

    def block(chosen: Ints) -> Block:
        items, wide_of_edge = number(wide[chosen])
        columns = np.arange(width[chosen[0]])
        padded = np.where(columns < sizes[items, None], offsets[items, None] + columns, offsets[-1])
        edge_of_row, rows = expand(offsets[narrow[chosen]], sizes[narrow[chosen]])
        flipped, wide_of_row = bool(source_is_wide[chosen[0]]), wide_of_edge[edge_of_row]
        if edges.potential:
            potential = edges.potential(_ends(problem, rows, padded, wide_of_row, flipped))
        else:
            potential = potentials().between(rows, padded, wide_of_row, chosen[edge_of_row])
        by_scipy = problem.pairs > MANY_PAIRS
        return Block(chosen, flipped, padded, wide_of_edge, rows, edge_of_row, potential, by_scipy)

    return [partial(block, chosen) for chosen in np.split(order, cuts) if len(chosen)]


def _padded_widths(width: Ints, rows: Ints) -> Ints:
    """Each edge's width, or a greater one's where little is lost by sharing its block."""
    rows_of, padded = np.bincount(width, rows), np.zeros(width.max(initial=0) + 1, np.int64)
    widest = 0
    for each in rows_of.nonzero()[0][::-1].tolist():
        if not 0 < (widest - each) * rows_of[each] < MOST_PADDING:
            widest = each
        padded[each] = widest
    return padded[width]


def _ends(problem: Problem, rows: Ints, wide: Ints, wide_of_row: Ints, flipped: bool) -> Ends:
    def of_narrow(values: Floats) -> Floats:
        return values[rows, None]

    def of_wide(values: Floats) -> Floats:
        return values.take(wide, mode="clip").take(wide_of_row, 0)

    distance = problem.metric.length([of_wide(axis) - of_narrow(axis) for axis in problem.axes])
    unpadded = wide[wide < len(problem.candidates.item)]
    if flipped:
        return Ends(distance, of_wide, of_narrow, unpadded, rows)
    return Ends(distance, of_narrow, of_wide, rows, unpadded)


class _Potentials:
    """One edge type's per-candidate values, in single precision and with a slot for padding."""

    def __init__(self, problem: Problem, edges: Edges) -> None:
        points = problem.candidates.points
        self.edges, self.metric = edges, problem.metric
        self.is_none = np.append(np.isnan(points[:, 0]), False)
        self.axes = [_padded(axis) for axis in problem.axes]
        self.reach = None if edges.reach is None else _padded(1 / edges.reach)
        self.weight = None if edges.weight is None else _padded(edges.weight)
        ones = np.ones(len(points))
        self.none_weight = _padded(ones if edges.none_weight is None else edges.none_weight)

    def between(self, rows: Ints, wide: Ints, wide_of_row: Ints, edge_of_row: Ints) -> Floats:
        located = np.flatnonzero(~self.is_none[rows])
        if len(located) == len(rows):
            potential = self._located(rows, wide, wide_of_row, edge_of_row)
        else:
            potential = self.none_weight[wide][wide_of_row]
            potential *= self.none_weight[rows, None]
            potential[located] = self._located(
                rows[located], wide, wide_of_row[located], edge_of_row[located]
            )
        item, column = np.nonzero(self.is_none[wide])
        first = np.searchsorted(wide_of_row, item)
        which, row = expand(first, np.searchsorted(wide_of_row, item, "right") - first)
        none = wide[item, column][which]
        potential[row, column[which]] = self.none_weight[none] * self.none_weight[rows[row]]
        return potential

    def _located(self, rows: Ints, wide: Ints, wide_of_row: Ints, edge_of_row: Ints) -> Floats:
        distance = self.metric.length(
            [axis[wide][wide_of_row] - axis[rows, None] for axis in self.axes]
        )
        if self.edges.scale is not None:
            distance /= self.edges.scale[edge_of_row, None].astype(np.float32)
        if self.reach is not None:
            distance *= self.reach[wide][wide_of_row]
            distance *= self.reach[rows, None]
        potential = self.edges.kernel(distance).astype(np.float32, copy=False)
        if self.weight is not None:
            potential *= self.weight[wide][wide_of_row]
            potential *= self.weight[rows, None]
        return potential


def _padded(values: Floats) -> Floats:
    return np.append(values, 1).astype(np.float32)
