"""Probabilities from counts, leaning on a coarser estimate where the counts are few."""

from dataclasses import dataclass

import numpy as np

from hiski_linker.solver.arrays import Floats, Ints, group_sum
from hiski_linker.solver.numbering import combine


@dataclass(frozen=True)
class Level:
    """Events grouped into cells that share a context and an outcome."""

    cell: Ints  # (events,)
    context: Ints  # (cells,)

    @classmethod
    def of(cls, contexts: Ints, outcomes: Ints) -> "Level":
        """Both are small whole numbers."""
        cell = combine(contexts, outcomes)
        context_of_cell = np.empty(cell.max(initial=-1) + 1, np.int64)
        context_of_cell[cell] = contexts
        return cls(cell, combine(context_of_cell))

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
