"""Number the distinct values of large integer arrays, quickly."""

import numpy as np

from hiski_linker.solver.arrays import Floats, Ints, group_sum, marked

FEW_KEYS = 1000  # are sorted in less time than it takes to choose another way


def number(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, sorted, and each key's position among them."""
    # Where the keys lie close together, a table is quickest.
    if len(keys) > FEW_KEYS and keys.min() >= 0 and keys.max() < 4 * len(keys):
        present = marked(keys, int(keys.max()) + 1)
        return present.nonzero()[0], (present.cumsum() - 1)[keys]
    order, position = keys.argsort(), np.empty(len(keys), np.int64)
    ordered, is_first = keys[order], np.ones(len(keys), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    position[order] = is_first.cumsum() - 1
    return ordered[is_first].astype(np.int64, copy=False), position


def sum_alike(values: Floats, keys: Ints) -> Floats:
    """For each value, the sum of all that have its key."""
    distinct, position = number(keys)
    return group_sum(position, values, len(distinct))[position]
