"""Kernels from located data: linked pairs over all pairs, by distance."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hiski_linker.solver.arrays import Floats, group_sum
from hiski_linker.solver.geometry import Metric
from hiski_linker.solver.kernels import Binned, Bins, Kernel, PowerLaw
from hiski_linker.solver.potentials import BLOCK_PAIRS

BINS, FIRST_BIN = 20, 0.1  # the paper's, in kilometres
# Beyond this, all pairs are estimated from evenly chosen points, each paired with all the others.
SAMPLED_PAIRS, LEAST_SAMPLE = 10_000_000, 64
LEAST_EDGES = 30  # a slope through fewer edges is mostly chance
PRIOR_EDGES = 3  # an empty bin is believed once about this many edges were expected in it


@dataclass(frozen=True)
class Tally:
    bins: Bins
    linked: Floats  # the edges in each bin
    pairs: Floats  # the pairs of items in each bin, linked or not

    @classmethod
    def of(
        cls, points: Floats, metric: Metric, first: float = FIRST_BIN, mass: Floats | None = None
    ) -> "Tally":
        """All the pairs of some points, with no edges yet. A point may stand for a `mass`."""
        outermost = points[metric(points, points[0]).argmax()]
        bins = Bins(first, max(float(metric(points, outermost).max()), 2 * first), BINS)
        weights = np.ones(len(points)) if mass is None else mass
        pairs = np.zeros(BINS + 1)
        for stands_for, distance in sampled_distances(points, metric, weights):
            products = np.outer(stands_for, weights).ravel()
            pairs += group_sum(bins.index(distance).ravel(), products, BINS + 1)
        if mass is None:
            pairs[0] = max(pairs[0] - len(points), 0)  # a point is no pair with itself
        return cls(bins, np.zeros(BINS + 1), pairs / 2)

    def with_edges(self, lengths: Floats, weights: Floats | None = None) -> "Tally":
        weights = np.ones(len(lengths)) if weights is None else weights
        return Tally(self.bins, group_sum(self.bins.index(lengths), weights, BINS + 1), self.pairs)

    @property
    def observed(self) -> tuple[Floats, Floats]:
        """The paper's Figure 3: distances, and the share of the pairs so far apart that link."""
        seen = np.flatnonzero((self.linked * self.pairs)[1:] > 0) + 1
        return self.bins.centres[seen], self.linked[seen] / self.pairs[seen]

    def power_law(self) -> PowerLaw | None:
        """A straight line in log-log space, if there are edges enough to draw one."""
        distance, share = self.observed
        if len(distance) < 2 or self.linked[1:].sum() < LEAST_EDGES:
            return None
        exponent, log_factor = np.polyfit(np.log(distance), np.log(share), 1)
        return PowerLaw(float(np.exp(log_factor)), float(exponent))

    def binned(self, prior: Kernel) -> Binned:
        """How much likelier an edge is in each bin than on average, smoothed toward `prior`."""
        shape, pairs = prior(self.bins.centres), self.pairs + 1e-12
        shape = shape / np.average(shape, weights=pairs)
        expected = self.linked.sum() * shape * pairs / pairs.sum()
        # Many edges in a bin overrule even a prior that expects none there.
        imagined = PRIOR_EDGES / (1 + self.linked)
        values = shape * (self.linked + imagined) / (expected + imagined)
        return Binned(self.bins, values.astype(np.float32))


def sampled_distances(
    points: Floats, metric: Metric, mass: Floats
) -> Iterator[tuple[Floats, Floats]]:
    """In pieces: the mass that each sampled point stands for, and its distances to all points."""
    wanted = max(SAMPLED_PAIRS // len(points), LEAST_SAMPLE)
    chosen, stands_for = np.arange(len(points)), mass
    if wanted < len(points):
        step = mass.sum() / wanted
        drawn = np.searchsorted(np.cumsum(mass), (np.arange(wanted) + 0.5) * step)
        chosen, times = np.unique(drawn, return_counts=True)
        stands_for = times * step
    axes = metric.embed(points).T.astype(np.float32, order="C")
    rows = max(BLOCK_PAIRS // len(points), 1)
    for start in range(0, len(chosen), rows):
        piece = slice(start, start + rows)
        yield stands_for[piece], metric.length([axis[chosen[piece], None] - axis for axis in axes])


def mean_potential(points: Floats, metric: Metric, mass: Floats, kernel: Kernel) -> Floats:
    """For each point, the kernel's mean toward another that is drawn by `mass`."""
    sums = np.zeros(len(points))
    for stands_for, distance in sampled_distances(points, metric, mass):
        sums += stands_for.astype(np.float32) @ kernel(distance)
    return sums / mass.sum()
