"""Probabilities from counts, leaning on a coarser estimate where the counts are few."""

from collections.abc import Sequence

import numpy as np

from hiski_linker.names.sounds import LETTER_BITS
from hiski_linker.solver.arrays import Floats, Ints, frozen, group_sum_rows
from hiski_linker.solver.numbering import number

DISCOUNT = 0.9  # what is seen once proves little, or every false link would vouch for itself


@frozen
class Table:
    """Rows of numbers by key. The last row is that of any other key."""

    keys: Ints  # sorted
    rows: Floats

    @classmethod
    def of(cls, keys: Ints, rows: Floats, otherwise: float = 0) -> "Table":
        last = np.full((1, rows.shape[1]), otherwise, rows.dtype)
        return cls(np.append(keys, np.iinfo(np.int64).max), np.vstack([rows, last]))

    @classmethod
    def of_sums(cls, keys: Ints, *values: Floats) -> "Table":
        distinct, position = number(keys)
        return cls.of(distinct, group_sum_rows(position, np.column_stack(values), len(distinct)))

    def at(self, keys: Ints) -> Floats:
        row = np.searchsorted(self.keys, keys)
        return self.rows.take(np.where(self.keys[row] == keys, row, -1), 0)


@frozen
class Events:
    """Letters, each in a series of ever richer contexts."""

    cells: Ints  # distinct: the level, the context and the letter
    cell: Ints  # (levels, letters)

    @classmethod
    def of(cls, contexts: Sequence[Ints], letters: Ints) -> "Events":
        level = np.arange(len(contexts))[:, None]
        keys = (np.array(contexts) * len(contexts) + level) << LETTER_BITS | letters
        cells, cell = number(keys.ravel())
        return cls(cells, cell.reshape(keys.shape))


@frozen
class LetterCounts:
    cells: Table  # how often each was seen, and how often given
    contexts: Table  # what the discount frees, and their total

    @classmethod
    def of(cls, events: Events, seen: Floats, given: Floats) -> "LetterCounts":
        """`given` counts are not discounted."""
        counts = np.tile(np.column_stack([seen, given]), (len(events.cell), 1))
        sums = group_sum_rows(events.cell.ravel(), counts, len(events.cells))
        freed = np.minimum(sums[:, 0], DISCOUNT)
        contexts = Table.of_sums(events.cells >> LETTER_BITS, freed, sums.sum(axis=1))
        return cls(Table.of(events.cells, sums), contexts)


def smoothed(
    events: Events, counts: Sequence[LetterCounts], coarsest: Floats, strength: float, own: int = 0
) -> Floats:
    """P(letter | its richest context), by absolute discounting.

    `own` is taken off first: the event's own count.
    """
    seen, given = np.sum([each.cells.at(events.cells) for each in counts], axis=0).T
    contexts = events.cells >> LETTER_BITS
    freed, total = np.sum([each.contexts.at(contexts) for each in counts], axis=0).T
    others = np.maximum(seen - own, 0)
    freed = freed + np.minimum(others, DISCOUNT) - np.minimum(seen, DISCOUNT) + strength
    total = total - (seen - others) + strength
    kept, freed = (np.maximum(others - DISCOUNT, 0) + given) / total, freed / total
    probability = coarsest
    for cell in events.cell:
        probability = kept[cell] + freed[cell] * probability
    return probability
