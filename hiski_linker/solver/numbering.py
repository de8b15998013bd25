"""Number the distinct values of large integer arrays, quickly."""

import numpy as np

from hiski_linker.solver.arrays import Floats, Ints, group_sum, marked, sorted_with_order

FEW_KEYS = 1000  # are sorted in less time than it takes to choose another way


def number(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, sorted, and each key's position among them."""
    count, bits = len(keys), len(keys).bit_length()
    keys = keys.astype(np.int64, copy=False)
    least = int(keys.min()) if count > FEW_KEYS else 0
    span = int(keys.max()) + 1 - least if count > FEW_KEYS else 1 << 63
    order: Ints
    if span < 4 * count:  # they lie close together
        keys = keys - least
        distinct, position = marked(keys, span).nonzero()[0], np.empty(span, np.int64)
        position[distinct] = np.arange(len(distinct))
        return distinct + least, position.take(keys)
    if span << bits < 1 << 63:
        ordered, order = sorted_with_order(keys - least, bits)
        ordered += least
    else:
        ordered = keys[order := keys.argsort()]
    position, is_first = np.empty(count, np.int64), np.ones(count, bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    position[order] = is_first.cumsum() - 1
    return ordered[is_first], position


def sum_alike(values: Floats, keys: Ints) -> Floats:
    """For each value, the sum of all that have its key."""
    distinct, position = number(keys)
    return group_sum(position, values, len(distinct))[position]
