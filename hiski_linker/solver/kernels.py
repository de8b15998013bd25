"""Kernels: the likelihood of an edge, given the distance between its ends."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hiski_linker.solver.arrays import Floats, Ints

Kernel = Callable[[Floats], Floats]


@dataclass(frozen=True)
class PowerLaw:
    """The paper's kernel: min(1, factor · distance ** exponent)."""

    factor: float
    exponent: float

    def __str__(self) -> str:
        return f"{self.factor:.3g} * distance ^ {self.exponent:.2f}"

    def __call__(self, distance: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            return np.minimum(self.factor * distance**self.exponent, 1)


@dataclass(frozen=True)
class Bins:
    """`count` logarithmic bins from `first` to `last`, after a bin 0 for all that is nearer."""

    first: float
    last: float
    count: int

    @property
    def limits(self) -> Floats:
        return np.geomspace(self.first, self.last, self.count + 1)

    @property
    def centres(self) -> Floats:
        return (np.append(0, self.limits[:-1]) + self.limits) / 2

    def index(self, distance: Floats) -> Ints:
        per_step = self.count / math.log(self.last / self.first)
        with np.errstate(divide="ignore"):
            steps = np.log(distance * (1 / self.first)) * per_step
        return np.clip(steps + 1, 0, self.count).astype(int)


@dataclass(frozen=True)
class Binned:
    """One value for each bin of distance. It need not fall with distance."""

    bins: Bins
    values: Floats

    def __call__(self, distance: Floats) -> Floats:
        return self.values[self.bins.index(distance)]
