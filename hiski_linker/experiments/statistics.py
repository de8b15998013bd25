"""Accuracy, and whether two methods differ by more than chance."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import bdtr

from hiski_linker.experiments.outcome import Rows
from hiski_linker.graphs.methods import METHODS, check_method
from hiski_linker.solver.arrays import Bools, Floats

REFERENCE = "paper"


def chosen_methods(methods: Sequence[str] | None) -> list[str]:
    """The methods asked for, or all. The paper's is always run: the others are tested on it."""
    for method in methods or ():
        check_method(method)
    return [method for method in METHODS if method in (REFERENCE, *(methods or METHODS))]


def pooled(runs: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Each method's results for the items of all runs, end to end."""
    return {method: np.hstack([run[method] for run in runs]) for method in runs[0]}


def percent(right: Bools | Floats) -> float | None:
    return 100 * float(right.mean()) if len(right) else None


def median_km(errors: Floats) -> float | None:
    """None when most items were not placed, and so are infinitely wrong."""
    median = float(np.median(errors)) if len(errors) else np.inf
    return median if np.isfinite(median) else None


def mcnemar(one: Bools, other: Bools) -> dict[str, Any]:
    """The exact two-sided test, on the items that only one of two methods gets right."""
    wins, losses = int((one & ~other).sum()), int((other & ~one).sum())
    tail = float(bdtr(min(wins, losses), wins + losses, 0.5))
    return {"wins": wins, "losses": losses, "p": min(1.0, 2 * tail)}


def compare(right: Mapping[str, Bools]) -> Rows:
    """Each method's accuracy, and McNemar's test of it against the paper's."""
    blank = dict.fromkeys(("wins", "losses", "p"))
    return [
        {"method": method, "accuracy": percent(its)}
        | (blank if method == REFERENCE else mcnemar(its, right[REFERENCE]))
        for method, its in right.items()
    ]
