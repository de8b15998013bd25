"""What the solver is given, and what it gives back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hiski_linker.solver.arrays import Bools, Floats, Ints, group_argmax, offsets_of
from hiski_linker.solver.geometry import Metric, great_circle_km
from hiski_linker.solver.kernels import Kernel


@dataclass(frozen=True)
class Candidates:
    """Where each item may be. Sorted by item; a point of NaN means "none of these"."""

    items: int
    item: Ints  # (candidates,)
    points: Floats  # (candidates, 2)
    log_prior: Floats  # (candidates,) need not be normalised

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of(self.item, self.items)


@dataclass(frozen=True)
class Edges:
    """Edges of one type. The potential between candidates j and i of an edge's ends is

        weight[j] · weight[i] · kernel(distance / (scale[edge] · reach[j] · reach[i]))

    or, when either is "none of these", none_weight[j] · none_weight[i]. What is not given is 1.
    An edge to an item without candidates says nothing.
    """

    source: Ints  # (edges,)
    target: Ints  # (edges,)
    kernel: Kernel
    scale: Floats | None = None  # (edges,)
    reach: Floats | None = None  # (candidates,)
    weight: Floats | None = None  # (candidates,)
    none_weight: Floats | None = None  # (candidates,)
    # (edges,) The power of the source's evidence on the target: n sources that repeat one
    # another get 1/n each. The reply leaves out the whole evidence, and so the repeats too.
    share: Floats | None = None


@dataclass(frozen=True)
class Problem:
    candidates: Candidates
    edges: tuple[Edges, ...]
    metric: Metric = great_circle_km
    fixed: Bools | None = None  # (items,) these keep their priors, and only inform others


@dataclass(frozen=True)
class Solution:
    candidates: Candidates
    belief: Floats  # (candidates,) sums to 1 over each item
    rounds: int
    change: float  # the most that any belief moved in the last round
    converged: bool

    @cached_property
    def best(self) -> Ints:
        """Each item's likeliest candidate, or -1 if it has none."""
        return group_argmax(self.candidates.item, self.belief, self.candidates.items)

    @property
    def points(self) -> Floats:
        """Each item's likeliest point, or NaN."""
        return np.vstack([self.candidates.points, [np.nan, np.nan]])[self.best]
