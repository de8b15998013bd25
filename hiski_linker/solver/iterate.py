"""Apply an update rule until the beliefs settle."""

from collections import deque
from collections.abc import Iterator

from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.problem import Grid, Network, Problem, Solution
from hiski_linker.solver.rules import RULES

MAX_ROUNDS = 30
TOLERANCE = 1e-4  # finer than any probability that is written out


def each_round(
    problem: Problem | Grid | Network,
    rule: str = "propagate",
    *,
    max_rounds: int = MAX_ROUNDS,
    tolerance: float = TOLERANCE,
    start: Floats | None = None,
) -> Iterator[Solution]:
    """The solution after each round of `solve`."""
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
    for number, (candidates, belief, change) in enumerate(rounds, 1):
        yield Solution(candidates, belief, number, change, change <= tolerance)
        if change <= tolerance or number >= max_rounds:
            return


def solve(
    problem: Problem | Grid | Network,
    rule: str = "propagate",
    *,
    max_rounds: int = MAX_ROUNDS,
    tolerance: float = TOLERANCE,
    start: Floats | None = None,
) -> Solution:
    """Solve `problem` by one of `RULES`. A `Problem` may `start` from beliefs of your choice."""
    rounds = each_round(problem, rule, max_rounds=max_rounds, tolerance=tolerance, start=start)
    return deque(rounds, maxlen=1)[0]
