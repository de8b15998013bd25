"""Kernels fitted to graphs that were drawn from a known one."""

import numpy as np
import pytest

from hiski_linker.solver import fitting
from hiski_linker.solver.fitting import Tally
from hiski_linker.solver.geometry import manhattan
from hiski_linker.solver.kernels import PowerLaw

POINTS = np.random.default_rng(0).uniform(0, 30, (1200, 2))
LENGTHS = manhattan(POINTS[:, None], POINTS)[np.triu_indices(len(POINTS), 1)]


def tally_drawn_from(kernel):
    linked = np.random.default_rng(1).random(len(LENGTHS)) < kernel(LENGTHS)
    return Tally.of(POINTS, manhattan).with_edges(LENGTHS[linked])


def test_the_power_law_is_recovered():
    fitted = tally_drawn_from(PowerLaw(0.08, -1.2)).power_law()
    assert (fitted.factor, fitted.exponent) == pytest.approx((0.08, -1.2), rel=0.15)


def test_a_binned_kernel_need_not_fall():
    ring = tally_drawn_from(lambda km: np.where((km > 5) & (km < 15), 0.1, 0.01))
    near, middle, far = ring.binned(PowerLaw(0.01, -1))(np.array([2, 9, 35]))
    assert (middle / near, middle / far) == pytest.approx((10, 10), rel=0.25)


def test_too_few_edges_give_no_power_law_and_leave_a_binned_kernel_near_its_prior():
    tally = Tally.of(POINTS, manhattan).with_edges(np.array([1.0, 20.0]))
    assert tally.power_law() is None
    near, far = tally.binned(PowerLaw(0.01, -1))(np.array([3, 30]))
    assert near / far == pytest.approx(10, rel=0.4)


def test_a_sample_estimates_all_pairs(monkeypatch):
    exact = Tally.of(POINTS, manhattan)
    assert exact.pairs.sum() == len(LENGTHS)
    monkeypatch.setattr(fitting, "SAMPLED_PAIRS", 300_000)
    assert Tally.of(POINTS, manhattan).pairs[10:] == pytest.approx(exact.pairs[10:], rel=0.1)
