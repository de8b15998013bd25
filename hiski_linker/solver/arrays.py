"""Ragged arrays: runs of values that share a group number, sorted by it."""

from dataclasses import dataclass
from typing import Any, Self, TypeVar, cast, dataclass_transform

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


Class = TypeVar("Class", bound=type)


@dataclass_transform(eq_default=False, frozen_default=True)
def frozen(cls: Class) -> Class:
    """A dataclass of arrays, which is never compared or printed, and so is quicker to import."""
    return cast(Class, dataclass(frozen=True, eq=False, repr=False)(cls))


@frozen
class Rows:
    """Arrays of equal length."""

    def take(self, chosen: Ints | Bools) -> Self:
        rows = chosen.nonzero()[0] if chosen.dtype == bool else chosen
        return type(self)(
            *[getattr(self, name).take(rows, 0) for name in self.__dataclass_fields__]
        )

    def plus(self, *others: Self) -> Self:
        tables, names = (self, *others), self.__dataclass_fields__
        return type(self)(*[np.concatenate([getattr(t, name) for t in tables]) for name in names])


def offsets_of(group: Ints, groups: int) -> Ints:
    """Where each group's run starts, and where the last ends."""
    counts = np.bincount(group, minlength=groups)
    offsets = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=offsets[1:])
    return offsets


def expand(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For ranges laid end to end: the range that each position belongs to, and its value."""
    owner = np.arange(len(counts)).repeat(counts)
    values = (starts - counts.cumsum(dtype=np.int64) + counts).take(owner)
    values += np.arange(len(owner))
    return owner, values


def runs_of(offsets: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Each row of each of these groups: the position in `groups`, and the row."""
    starts = offsets[groups]
    return expand(starts, offsets[groups + 1] - starts)


def marked(rows: Ints, count: int) -> Bools:
    """Which of so many are among the rows."""
    found = np.zeros(count, bool)
    found[rows] = True
    return found


def pairs_within(group: Ints) -> tuple[Ints, Ints]:
    """Every two positions of one group, each pair once."""
    after = np.arange(1, len(group) + 1)
    return expand(after, offsets_of(group, 0)[group + 1] - after)


def group_sum(group: Ints, values: Floats | Bools, groups: int) -> Floats:
    return np.bincount(group, values, minlength=groups).astype(float, copy=False)


def group_sum_rows(group: Ints, rows: Floats, groups: int) -> Floats:
    """(values, axes) rows give (groups, axes) sums."""
    return np.array([group_sum(group, axis, groups) for axis in rows.T]).T


def weighted_sums(group: Ints, weight: Floats, rows: Floats, groups: int, by_scipy: bool) -> Floats:
    """As `group_sum_rows`, of each row times its weight, and in their own precision."""
    if not by_scipy:
        width, weighted = rows.shape[1], rows * weight[:, None]
        cell = group[:, None] * width + np.arange(width)
        sums = group_sum(cell.ravel(), weighted.ravel(), groups * width)
        return sums.reshape(groups, width).astype(weighted.dtype, copy=False)
    from scipy.sparse import csc_array

    matrix = csc_array((weight, group, np.arange(len(rows) + 1)), (groups, len(rows)))
    return np.asarray(matrix @ rows)


def group_max(group: Ints, values: Floats, groups: int) -> Floats:
    """The greatest value of each group, or -inf for an empty one."""
    greatest = np.full(groups, -np.inf, values.dtype)
    np.maximum.at(greatest, group, values)
    return greatest


def group_argmax(group: Ints, values: Floats, groups: int) -> Ints:
    """The position of each group's first greatest value, or -1 for an empty group."""
    winners = np.flatnonzero(values == group_max(group, values, groups)[group])
    first = np.full(groups, len(group))
    np.minimum.at(first, group[winners], winners)
    return np.where(first < len(group), first, -1)


def group_softmax(group: Ints, log_values: Floats, groups: int) -> Floats:
    values = np.exp(log_values - group_max(group, log_values, groups)[group])
    return values / group_sum(group, values, groups)[group]


def group_order(group: Ints, values: Floats) -> Ints:
    """The positions by group, and then with the greatest value first. Ties keep their order."""
    keys, bits = _packed(group, values), len(group).bit_length()
    if int(group.max(initial=0)) + 1 << 32 + bits >= 1 << 63:
        return keys.argsort(kind="stable")
    return sorted_with_order(keys, bits)[1]


def sorted_with_order(keys: Ints, bits: int) -> tuple[Ints, Ints]:
    """For keys that leave so many bits free for their positions. Ties keep their order.

    Values are sorted several times faster than `argsort` finds their positions.
    """
    packed = np.sort(keys << bits | np.arange(len(keys)))
    return packed >> bits, packed & (1 << bits) - 1


def group_rank(group: Ints, values: Floats) -> Ints:
    """Each value's place in its group, greatest first from 0. Ties keep their order."""
    order = group_order(group, values)
    rank = np.empty(len(group), np.int64)
    rank[order] = np.arange(len(group)) - offsets_of(group, 0)[group[order]]
    return rank


def group_top(group: Ints, values: Floats, most: int) -> Bools:
    """Which values are among the `most` greatest of their group, or equal to one that is."""
    offsets = offsets_of(group, 0)
    if np.diff(offsets).max(initial=0) <= most:
        return np.ones(len(group), bool)
    keys = _packed(group, values)
    return keys <= np.sort(keys)[np.minimum(offsets[:-1] + most, offsets[1:]) - 1][group]


def _packed(group: Ints, values: Floats) -> Ints:
    """One sort of these is several times quicker than np.lexsort."""
    bits = (-values).astype(np.float32).view(np.int32)
    return (group.astype(np.int64) << 32) + (bits ^ (bits >> 31) & 0x7FFFFFFF)


def points_at(points: Floats, chosen: Ints) -> Floats:
    """The chosen points, with NaN for -1."""
    return np.vstack([points, [np.nan, np.nan]])[chosen]


def distinct_edges(items: int, one: Ints, other: Ints) -> tuple[Ints, Ints]:
    """Each edge once and in order, from its lower end to its higher. Loops are dropped."""
    keys = np.minimum(one, other).astype(np.int64) * items + np.maximum(one, other)
    keys = np.sort(keys[one != other])
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], items)
