"""What the solver is given, and what it gives back.

Items list their own candidates (`Problem`), share them all (`Grid`), or take them from their
neighbours each round (`Network`). Each is a `Layout`, and imports its rounds on use: they load
SciPy, which a command that only measures distances can spare.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hiski_linker.solver.arrays import Bools, Floats, Ints, group_argmax, offsets_of, points_at
from hiski_linker.solver.geometry import Metric, great_circle_km
from hiski_linker.solver.kernels import Kernel

if TYPE_CHECKING:
    from hiski_linker.solver.rules import Rule


@dataclass(frozen=True)
class Candidates:
    """Where each item may be. Sorted by item; a point of NaN means "none of these"."""

    items: int
    item: Ints  # (candidates,)
    points: Floats  # (candidates, 2)
    log_prior: Floats  # (candidates,) need not be normalised
    location: Ints | None = None  # (candidates,) in a `Network`: which of its points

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
    # In a `Problem`, any other potential in place of the above, for "none of these" too.
    potential: Callable[["Ends"], Floats] | None = None


@dataclass(frozen=True)
class Ends:
    """Many pairs of candidates. `source` and `target` pick values so that all three broadcast."""

    distance: Floats
    source: Callable[[NDArray[Any]], NDArray[Any]]  # of (candidates,) values
    target: Callable[[NDArray[Any]], NDArray[Any]]
    # The candidates at each end, by which a potential can tell what it need not compute.
    sources: Ints
    targets: Ints


Round = tuple[Candidates, Floats, float]
"""The candidates and beliefs after a round, and the most that any belief moved in it."""


class Layout(Protocol):
    """Items and edges, with their candidates laid out in some way: all that `solve` needs."""

    def rounds(self, rule: "Rule", start: Floats | None) -> Iterator[Round]:
        """Round after round of `rule`, without end, from the beliefs `start` or the priors."""


@dataclass(frozen=True)
class Problem:
    """Items that each list their own candidates."""

    candidates: Candidates
    edges: tuple[Edges, ...]
    metric: Metric = great_circle_km
    fixed: Bools | None = None  # (items,) these keep their priors, and only inform others

    @cached_property
    def pairs(self) -> int:
        """How many potentials the edges have in all: the measure of a round's cost."""
        sizes = np.diff(self.candidates.offsets)
        return sum(int(sizes[edges.source] @ sizes[edges.target]) for edges in self.edges)

    @cached_property
    def axes(self) -> Floats:
        """(axes, candidates) the points as the metric embeds them, with 0 for "none"."""
        return np.nan_to_num(self.metric.embed(self.candidates.points)).T.astype("f", order="C")

    def rounds(self, rule: "Rule", start: Floats | None) -> Iterator[Round]:
        from hiski_linker.solver.listed import listed_rounds

        return listed_rounds(self, rule, start)


@dataclass(frozen=True)
class Grid:
    """Items that all have the same candidates, so that Eq. 1 is a matrix product (section 4.3).

    Edges have a kernel and perhaps a `weight` for each cell. Within one type, no item is twice a
    source or twice a target. An item is fixed by a prior that allows one cell only.
    """

    points: Floats  # (cells, 2)
    log_prior: Floats  # (items, cells)
    edges: tuple[Edges, ...]
    metric: Metric = great_circle_km

    def rounds(self, rule: "Rule", start: Floats | None) -> Iterator[Round]:
        from hiski_linker.solver.grid import grid_rounds

        return grid_rounds(self, rule, start)


@dataclass(frozen=True)
class Network:
    """Items whose candidates are renewed each round, from where their neighbours seem to be.

    Edges have a kernel, perhaps a `weight` for each location, and perhaps a `share`, which here
    holds in both directions. With a `prior`, the locations that are not among an item's candidates
    keep theirs, as one "elsewhere" whose potential is 1, so the beliefs sum to less than 1.
    """

    points: Floats  # (locations, 2)
    known: Ints  # (items,) the location of each fixed item, or -1
    edges: tuple[Edges, ...]
    metric: Metric = great_circle_km
    prior: Floats | None = None  # (locations,) sums to less than 1
    # Past this many candidates, those that most neighbours name are kept: a hub stays cheap.
    most_candidates: int = 200
    # An item does not mention a candidate that is less likely than this times its best.
    least_said: float = 1e-6
    # Damping, given a prior: the rest of a free item's belief is passed on as "elsewhere".
    trust: float = 1

    def rounds(self, rule: "Rule", start: Floats | None) -> Iterator[Round]:
        from hiski_linker.solver.network import network_rounds

        if start is not None:
            raise ValueError("A network has no candidates to believe in before its first round.")
        return network_rounds(self, rule)


@dataclass(frozen=True)
class Solution:
    candidates: Candidates  # of a grid: its cells, once
    belief: Floats  # (candidates,), or (items, cells) on a grid; sums to 1 over each item
    rounds: int
    change: float  # the most that any belief moved in the last round
    converged: bool

    @cached_property
    def best(self) -> Ints:
        """Each item's likeliest candidate, or -1 if it has none."""
        if self.belief.ndim == 2:
            return self.belief.argmax(axis=1)
        return group_argmax(self.candidates.item, self.belief, self.candidates.items)

    @property
    def points(self) -> Floats:
        """Each item's likeliest point, or NaN."""
        return points_at(self.candidates.points, self.best)
