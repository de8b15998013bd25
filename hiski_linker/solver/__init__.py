"""The general solver: linked items choose among candidate locations. Arrays only."""

from hiski_linker.solver.iterate import solve
from hiski_linker.solver.problem import Candidates, Edges, Grid, Layout, Network, Problem, Solution

__all__ = ["Candidates", "Edges", "Grid", "Layout", "Network", "Problem", "Solution", "solve"]
