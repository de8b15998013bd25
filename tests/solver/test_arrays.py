"""Sums by group are the same however many rows there are."""

import numpy as np
import pytest

from hiski_linker.solver.arrays import FEW_CELLS, weighted_sums


@pytest.mark.parametrize("count", [0, 9, FEW_CELLS])
def test_weighted_sums_are_those_of_each_groups_rows(count):
    random = np.random.default_rng(0)
    group, weight = random.integers(1, 4, count), random.random(count, np.float32)
    rows = random.random((count, 3), np.float32)
    sums = weighted_sums(group, weight, rows, 5)
    assert sums.dtype == np.float32
    expected = [weight[group == each] @ rows[group == each] for each in range(5)]
    assert sums == pytest.approx(np.array(expected), rel=1e-4)
