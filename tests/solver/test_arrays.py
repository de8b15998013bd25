"""Sums and orders by group are the same however many rows there are."""

import numpy as np
import pytest

from hiski_linker.solver.arrays import group_order, weighted_sums


@pytest.mark.parametrize("count", [0, 9, 70_000])
@pytest.mark.parametrize("by_scipy", [False, True])
def test_weighted_sums_are_those_of_each_groups_rows(count, by_scipy):
    random = np.random.default_rng(0)
    group, weight = random.integers(1, 4, count), random.random(count, np.float32)
    rows = random.random((count, 3), np.float32)
    sums = weighted_sums(group, weight, rows, 5, by_scipy)
    assert sums.dtype == np.float32
    expected = [weight[group == each] @ rows[group == each] for each in range(5)]
    assert sums == pytest.approx(np.array(expected), rel=1e-4)


@pytest.mark.parametrize("step", [1, 1 << 18, 1 << 19, 1 << 28])
def test_rows_are_ordered_by_group_then_greatest_first_and_ties_keep_their_order(step):
    random = np.random.default_rng(0)
    group, values = step * random.integers(0, 8, 1000), random.integers(-5, 5, 1000) + 0.5
    assert group_order(group, values).tolist() == np.lexsort((-values, group)).tolist()
