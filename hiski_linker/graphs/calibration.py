"""Beliefs overstate, since neighbours and tags repeat one another. A trial says by how much."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from hiski_linker.solver.arrays import Bools, Floats, Ints, group_sum

HELD_OUT = 5  # a trial hides one in this many: enough to count, and the rest still teach
# Beliefs crowd toward 1, so the levels at which they are checked do too.
LEVELS = np.array([0.01, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95, 0.99, 0.999])
PRIOR_TRIALS = 10  # a level with fewer trials than this mostly takes the correction of them all
USUAL_RIGHT = 0.8  # without a trial, a belief is taken at this share of its word


def held_out(known: Ints) -> Ints:
    return known[HELD_OUT - 1 :: HELD_OUT]


def calibrate(belief: Floats, tried: Floats, right: Bools, weight: Floats | float = 1) -> Floats:
    """For each belief, how often those like it were `right` when `tried`. NaN stays NaN."""
    midway = expit((logit(LEVELS[1:]) + logit(LEVELS[:-1])) / 2)
    level, counted = np.digitize(tried, midway), ~np.isnan(tried) * np.asarray(weight, float)
    claimed = counted @ np.nan_to_num(tried)
    kept_word = (counted @ right + PRIOR_TRIALS * USUAL_RIGHT) / (claimed + PRIOR_TRIALS)
    usual = min(kept_word, 1) * LEVELS
    trials = group_sum(level, counted, len(LEVELS)) + PRIOR_TRIALS
    hits = group_sum(level, counted * right, len(LEVELS)) + PRIOR_TRIALS * usual
    return np.interp(belief, LEVELS, isotonic_regression(hits / trials, weights=trials).x)
