"""Probabilities from counts, leaning on a coarser estimate where the counts are few."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.solver.arrays import Floats, Ints, group_sum


def number(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, sorted, and each key's position among them."""
    if len(keys) < 200_000:  # sorting wins while the keys fit the cache, and hashing beyond
        return np.unique(keys, return_inverse=True)
    distinct = pl.Series(keys).unique().sort()
    positions = pl.Series(keys).replace_strict(distinct, pl.int_range(len(distinct), eager=True))
    return distinct.to_numpy(), positions.to_numpy()


@dataclass(frozen=True)
class Level:
    """Events grouped into cells that share a context and an outcome."""

    cell: Ints  # (events,)
    context: Ints  # (cells,)

    @classmethod
    def of(cls, contexts: Ints, outcomes: Ints) -> "Level":
        """Contexts and outcomes must use different bits."""
        cells, cell = np.unique(contexts | outcomes, return_inverse=True)
        context_of_cell = np.empty(len(cells), np.int64)
        context_of_cell[cell] = contexts
        return cls(cell, np.unique(context_of_cell, return_inverse=True)[1])

    def refine(
        self,
        coarse: Floats,
        counts: Floats,
        strength: float,
        discount: float,
        given: Floats | None = None,
        own: float = 0,
    ) -> Floats:
        """P(outcome | context) for each event, by absolute discounting towards `coarse`.

        `given` counts are not discounted. `own` is taken off first: the event's own count.
        """
        cells = len(self.context)
        seen = group_sum(self.cell, counts, cells)
        extra = np.zeros(cells) if given is None else group_sum(self.cell, given, cells)
        others = np.maximum(seen - own, 0)
        freed = group_sum(self.context, np.minimum(seen, discount), cells)[self.context]
        freed += np.minimum(others, discount) - np.minimum(seen, discount) + strength
        total = group_sum(self.context, seen + extra, cells)[self.context] + strength
        total -= seen - others
        kept = np.maximum(others - discount, 0) + extra
        return (kept / total)[self.cell] + (freed / total)[self.cell] * coarse
