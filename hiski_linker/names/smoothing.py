"""Probabilities from counts, leaning on a coarser estimate where the counts are few."""

from dataclasses import dataclass

import numpy as np

from hiski_linker.solver.arrays import Bools, Floats, Ints, group_sum


def number(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, sorted, and each key's position among them."""
    if len(keys) and keys.min() >= 0 and keys.max() < 4 * len(keys) + 5000:  # a table is quickest
        present = np.zeros(keys.max() + 1, bool)
        present[keys] = True
        return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    if len(keys) < 5000:
        return np.unique(keys, return_inverse=True)
    # Sorting values and hashing them is several times quicker than sorting their positions.
    ordered = np.sort(keys)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    bits = len(distinct).bit_length() + 2
    table = np.zeros(1 << bits, np.int32)
    table[_slot(distinct, bits)] = np.arange(len(distinct))
    position = table[_slot(keys, bits)].astype(np.int64)
    clashes = np.flatnonzero(distinct[position] != keys)
    position[clashes] = np.searchsorted(distinct, keys[clashes])
    return distinct, position


def _slot(keys: Ints, bits: int) -> Ints:
    mixed = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(32)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(64 - bits)).view(np.int64)


def combine(*columns: Ints | Bools) -> Ints:
    """Number the distinct rows of columns of small whole numbers."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        keys = keys * (int(column.max(initial=0)) + 1) + column
    return number(keys)[1]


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
