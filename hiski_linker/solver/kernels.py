"""Kernels: the likelihood of an edge, given the distance between its ends."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hiski_linker.solver.arrays import Floats

Kernel = Callable[[Floats], Floats]


@dataclass(frozen=True)
class PowerLaw:
    """The paper's kernel: min(1, factor · distance ** exponent)."""

    factor: float
    exponent: float

    def __call__(self, distance: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            return np.minimum(self.factor * distance**self.exponent, 1)
