"""Numbering distinct values agrees with NumPy."""

import numpy as np
import pytest

from hiski_linker.solver.numbering import number


@pytest.mark.parametrize("size", [0, 10, 20_000])
@pytest.mark.parametrize("span", [50, 1 << 40, 1 << 62])
@pytest.mark.parametrize("shift", [0, 1 << 60, -(1 << 60)])
def test_numbering_agrees_with_numpy(size, span, shift):
    rng = np.random.default_rng(0)
    keys = shift + rng.choice(rng.integers(-span * (span == 1 << 62), span, 1 + size // 2), size)
    for ours, theirs in zip(number(keys), np.unique(keys, return_inverse=True), strict=True):
        assert ours.tolist() == theirs.tolist()
