"""Any items with candidates and typed edges as a solver's problem, with kernels fitted to them."""

import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hiski_linker.errors import InputError
from hiski_linker.graphs.loops import with_small_loops_exact
from hiski_linker.graphs.methods import BEST_ONLY, RULE_OF
from hiski_linker.solver import Edges, Problem, Solution, solve
from hiski_linker.solver.arrays import Floats, group_argmax, points_at
from hiski_linker.solver.fitting import LEAST_EDGES, Tally, mean_potential
from hiski_linker.solver.kernels import Kernel, PowerLaw

Choice = str | float | Kernel
"""A kernel, the exponent of a power law, or the kind to fit: "power" or "binned"."""

USUAL_KERNEL = PowerLaw(1, -1)  # between the fits for friends and for the villages of a parish
STEEPEST = 8  # a steeper power law underflows across the Earth
MOST_PAIRS = 500_000_000  # their potentials take 2 GB


@dataclass(frozen=True)
class Solved:
    solution: Solution
    kernels: dict[str, Kernel]
    learnt_from: dict[str, str]
    in_large_loops: int  # items whose probabilities under `joint` are approximate


def solve_graph(
    problem: Problem, choices: Mapping[str, Choice], names: list[str], method: str, rounds: int
) -> Solved:
    """`choices` has a kernel for each of the problem's edge types, in order, and `names` an item's.

    A kernel is fitted on the items that have one candidate. If too few of those are linked, it is
    fitted on a first solution.
    """
    if problem.pairs > MOST_PAIRS:
        raise InputError(
            f"The edges join {problem.pairs:,} pairs of candidates, and the limit is "
            f"{MOST_PAIRS:,}. Drop unlikely candidates, or solve the graph in parts."
        )
    start = _random_start(problem, names) if method in BEST_ONLY else None
    kernels = {kind: _given(choice) or USUAL_KERNEL for kind, choice in choices.items()}
    learnt_from = {kind: "given" for kind, choice in choices.items() if _given(choice)}

    def fit(points: Floats, basis: str) -> bool:
        fitted = _fit(problem, choices, points, set(choices) - set(learnt_from))
        kernels.update(fitted)
        learnt_from.update(dict.fromkeys(fitted, basis))
        return bool(fitted)

    def run() -> tuple[Solution, int]:
        ready = _with_kernels(problem, list(kernels.values()))
        solution = solve(ready, RULE_OF[method], max_rounds=rounds, start=start)
        return with_small_loops_exact(ready, solution) if method == "joint" else (solution, 0)

    fit(_certain_points(problem), "fitted on the items with one candidate")
    solution, approximate = run()
    if fit(solution.points, "fitted on a first solution"):
        solution, approximate = run()
    basis = dict.fromkeys(choices, "the default") | learnt_from
    return Solved(solution, kernels, basis, approximate)


def _given(choice: Choice) -> Kernel | None:
    if callable(choice):
        return partial(_checked, choice)
    if choice in ("power", "binned"):
        return None
    try:
        exponent = float(choice)
    except (TypeError, ValueError):
        exponent = math.nan
    if not -STEEPEST <= exponent < 0:
        raise InputError(
            f"{choice!r} is not a kernel. Use power, binned, or an exponent from -{STEEPEST} up "
            "to 0, such as -1.5."
        )
    return PowerLaw(1, exponent)


def _checked(kernel: Kernel, distance: Floats) -> Floats:
    likelihood = np.asarray(kernel(distance), np.float32)
    if (
        likelihood.shape != distance.shape
        or not (np.isfinite(likelihood) & (likelihood >= 0)).all()
    ):
        raise InputError(
            "A kernel gave a likelihood that is missing, negative or not finite. It must return "
            "one for each distance in its array, 0 included."
        )
    return likelihood


def _fit(
    problem: Problem, choices: Mapping[str, Choice], points: Floats, wanted: set[str]
) -> dict[str, Kernel]:
    """The kernels of the `wanted` types that have edges enough between items with `points`."""
    fitted: dict[str, Kernel] = {}
    pairs = None
    for (kind, choice), edges in zip(choices.items(), problem.edges, strict=True):
        lengths = problem.metric(points[edges.source], points[edges.target])
        lengths = lengths[~np.isnan(lengths)]
        if kind in wanted and len(lengths) >= LEAST_EDGES:
            pairs = pairs or Tally.of(points[~np.isnan(points[:, 0])], problem.metric)
            tally = pairs.with_edges(lengths)
            if kernel := tally.binned(np.ones_like) if choice == "binned" else tally.power_law():
                fitted[kind] = kernel
    return fitted


def _with_kernels(problem: Problem, kernels: list[Kernel]) -> Problem:
    """ "None of these" is as likely to be linked as a candidate drawn at random."""
    points = problem.candidates.points
    located = points[~np.isnan(points[:, 0])]
    types = []
    for edges, kernel in zip(problem.edges, kernels, strict=True):
        none_weight = None
        if 0 < len(located) < len(points):
            mean = mean_potential(located, problem.metric, np.ones(len(located)), kernel).mean()
            none_weight = np.full(len(points), np.sqrt(mean))
        types.append(Edges(edges.source, edges.target, kernel, none_weight=none_weight))
    return replace(problem, edges=tuple(types))


def _certain_points(problem: Problem) -> Floats:
    candidates = problem.candidates
    only = np.where(np.diff(candidates.offsets) == 1, candidates.offsets[:-1], -1)
    return points_at(candidates.points, only)


def _random_start(problem: Problem, names: list[str]) -> Floats:
    """One of each item's likeliest candidates, drawn by the item's name."""
    candidates = problem.candidates
    item, sizes = candidates.item, np.diff(candidates.offsets)
    drawn = np.array([zlib.crc32(name.encode()) for name in names], int)
    turn = (np.arange(len(item)) - candidates.offsets[item] + drawn[item]) % sizes[item]
    best = group_argmax(item, candidates.log_prior + 1e-9 * turn, candidates.items)
    return np.bincount(best[best >= 0], minlength=len(item)).astype(float)
