"""The graph of friendships, and what its shape says about each tie."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from hiski_linker.solver.arrays import Bools, Floats, Ints, distinct_edges, expand

EDGES_AT_ONCE = 1 << 16  # bounds the memory that the search for common friends takes


@dataclass(frozen=True)
class Friends:
    """Each friendship once, in order, with `source` below `target`."""

    users: int
    source: Ints
    target: Ints

    @classmethod
    def of(cls, users: int, one: Ints, other: Ints) -> "Friends":
        """From pairs in either or both directions. Repeats and loops are dropped."""
        return cls(users, *distinct_edges(users, one, other))

    def among(self, kept: Bools) -> "Friends":
        number = np.cumsum(kept) - 1
        both = kept[self.source] & kept[self.target]
        return Friends(int(kept.sum()), number[self.source[both]], number[self.target[both]])

    def weighted(self, weights: Floats) -> csr_array:
        """The (users, users) matrix with each tie's weight in both directions."""
        ends = np.r_[self.source, self.target], np.r_[self.target, self.source]
        return csr_array((np.r_[weights, weights], ends), (self.users, self.users))

    @cached_property
    def matrix(self) -> csr_array:
        return self.weighted(np.ones(len(self.source)))

    @cached_property
    def degree(self) -> Ints:
        return np.diff(self.matrix.indptr).astype(int)

    @cached_property
    def common(self) -> Ints:
        """The friends that each tie's ends share. Searching from the smaller end spares hubs."""
        flipped = self.degree[self.source] > self.degree[self.target]
        small = np.where(flipped, self.target, self.source)
        large = np.where(flipped, self.source, self.target)
        counts = np.zeros(len(small), int)
        for start in range(0, len(small), EDGES_AT_ONCE):
            piece = slice(start, start + EDGES_AT_ONCE)
            edge, at = expand(self.matrix.indptr[small[piece]], self.degree[small[piece]])
            counts[piece] = np.bincount(
                edge, self.matrix[large[piece][edge], self.matrix.indices[at]]
            )
        return counts
