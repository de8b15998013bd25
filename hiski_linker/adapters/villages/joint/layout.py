"""Lays several kinds of item out as the solver's one list of candidates."""

from dataclasses import dataclass

import numpy as np

from hiski_linker.solver import Candidates
from hiski_linker.solver.arrays import Floats, Ints, offsets_of


@dataclass(frozen=True)
class Part:
    """Where one kind of item lies in the problem's arrays."""

    items: Ints
    located: Ints
    none: Ints


class Layout:
    def __init__(self) -> None:
        self.items = self.size = 0
        self._columns: list[tuple[Ints, Floats, Floats]] = []

    def add(self, owner: Ints, points: Floats, log_prior: Floats, log_none: Floats) -> Part:
        """Add items with their located candidates, and "none of these" after each one's."""
        count = len(log_none)
        offsets = offsets_of(owner, count)
        located, none = np.arange(len(owner)) + owner, offsets[1:] + np.arange(count)
        item = np.repeat(np.arange(count), np.diff(offsets) + 1)
        all_points, log_priors = np.full((len(item), 2), np.nan), np.empty(len(item))
        all_points[located], log_priors[located], log_priors[none] = points, log_prior, log_none
        self._columns.append((item + self.items, all_points, log_priors))
        part = Part(np.arange(count) + self.items, located + self.size, none + self.size)
        self.items, self.size = self.items + count, self.size + len(item)
        return part

    def values(self, *given: tuple[Ints, Floats | float]) -> Floats:
        """An array over all candidates, which is 1 where not given."""
        values = np.ones(self.size)
        for where, value in given:
            values[where] = value
        return values

    def candidates(self) -> Candidates:
        item, points, log_prior = (np.concatenate(c) for c in zip(*self._columns, strict=True))
        return Candidates(self.items, item, points, log_prior)
