"""Apply an update rule until the beliefs settle."""

from itertools import islice

import numpy as np

from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.problem import Problem, Solution
from hiski_linker.solver.rules import RULES, normalise


def solve(
    problem: Problem,
    rule: str = "propagate",
    *,
    max_rounds: int = 30,
    tolerance: float = 1e-4,
    start: Floats | None = None,
) -> Solution:
    """Solve `problem` by one of `RULES`, from the beliefs `start` or else from the priors."""
    belief = normalise(problem, problem.candidates.log_prior) if start is None else start
    rounds, change = 0, np.inf
    for updated in islice(RULES[rule](problem, belief), max_rounds):
        rounds, change = rounds + 1, float(np.abs(updated - belief).max(initial=0))
        belief = updated
        if change <= tolerance:
            break
    return Solution(problem.candidates, belief, rounds, change, change <= tolerance)
