"""Apply an update rule until the beliefs settle."""

from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.problem import Grid, Network, Problem, Solution
from hiski_linker.solver.rules import RULES

MAX_ROUNDS = 30
TOLERANCE = 1e-4  # finer than any probability that is written out


def solve(
    problem: Problem | Grid | Network,
    rule: str = "propagate",
    *,
    max_rounds: int = MAX_ROUNDS,
    tolerance: float = TOLERANCE,
    start: Floats | None = None,
) -> Solution:
    """Solve `problem` by one of `RULES`. A `Problem` may `start` from beliefs of your choice."""
    # Imported on use: they load SciPy, which a command that only measures distances can spare.
    from hiski_linker.solver.grid import grid_rounds
    from hiski_linker.solver.listed import listed_rounds
    from hiski_linker.solver.network import network_rounds

    if isinstance(problem, Problem):
        rounds = listed_rounds(problem, RULES[rule], start)
    elif isinstance(problem, Grid):
        rounds = grid_rounds(problem, RULES[rule])
    else:
        rounds = network_rounds(problem, RULES[rule])
    return next(
        Solution(candidates, belief, number, change, change <= tolerance)
        for number, (candidates, belief, change) in enumerate(rounds, 1)
        if change <= tolerance or number >= max_rounds
    )
