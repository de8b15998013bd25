"""Apply an update rule until the beliefs settle."""

from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.problem import Layout, Solution
from hiski_linker.solver.rules import RULES

MAX_ROUNDS = 30
TOLERANCE = 1e-4  # finer than any probability that is written out


def solve(
    problem: Layout,
    rule: str = "propagate",
    *,
    max_rounds: int = MAX_ROUNDS,
    tolerance: float = TOLERANCE,
    start: Floats | None = None,
) -> Solution:
    """Solve `problem` by one of `RULES`. All but `propagate` may `start` from given beliefs."""
    return next(
        Solution(candidates, belief, number, change, change <= tolerance)
        for number, (candidates, belief, change) in enumerate(problem.rounds(RULES[rule], start), 1)
        if change <= tolerance or number >= max_rounds
    )
