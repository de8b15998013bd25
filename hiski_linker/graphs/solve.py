"""Solve any graph of items with candidate locations."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.networks.graphs import ITEM, read_candidates, read_edges
from hiski_linker.files.sources import Source
from hiski_linker.files.tables.frames import like
from hiski_linker.graphs.graph import USUAL_KERNEL, Choice, Solved, solve_graph
from hiski_linker.graphs.located import Located, in_order, numbered, read_note, with_id_type
from hiski_linker.graphs.methods import check_method, geo_table
from hiski_linker.progress import Progress, silent
from hiski_linker.solver import Candidates, Edges, Problem, Solution
from hiski_linker.solver.arrays import distinct_edges
from hiski_linker.solver.geometry import Metric, great_circle_km, manhattan
from hiski_linker.solver.kernels import Binned, Kernel, PowerLaw

METRICS = {"great-circle": great_circle_km, "manhattan": manhattan}
UNTYPED = "edge"
MOST_TYPES = 100  # each has a kernel of its own, and a pass over all candidates in each round


@dataclass(frozen=True, kw_only=True)
class Answer(Located):
    """Also every candidate with its probability, and the kernel of each edge type."""

    candidates: Any = field(repr=False)
    kernels: dict[str, Kernel]
    rounds: int
    converged: bool


def solve(
    candidates: Source,
    edges: Source,
    *,
    method: str = "joint",
    kernels: Choice | Mapping[str, Choice] = "power",
    metric: str = "great-circle",
    max_rounds: int = 100,
    crs: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Answer:
    """Choose among `candidates` (item, lat, lon, prior), given `edges` (source, target, type).

    `kernels` is one choice, or one for each edge type, with "*" for the rest: "power" or "binned"
    to fit one, the exponent of a power law, or a function of an array of distances.
    """
    _check_options(method, metric, max_rounds)
    progress("Reading the graph", 0, 0)
    planar = metric == "manhattan"
    table, listed = read_candidates(candidates, planar, crs, encoding)
    edge_table, ties = read_edges(edges, encoding)
    ties = ties.with_columns(pl.col("type").fill_null(UNTYPED))
    if (
        ties.height
        and not ties.select(
            pl.any_horizontal(pl.col("source", "target").is_in(listed["id"].implode())).any()
        ).item()
    ):
        raise InputError(
            f"No edge in {edge_table.name} touches an item of {table.name}. "
            "Check that the two write their ids alike."
        )
    ids = in_order([listed["id"], ties["source"], ties["target"]])
    choices = _choices(kernels, ties["type"].unique().sort().to_list())
    options = _distinct(listed, ids)
    progress("Solving", 0, 0)
    problem = _problem(options, ties, ids, METRICS[metric])
    solved = solve_graph(problem, choices, ids.to_list(), method, max_rounds)
    solution = solved.solution
    rows = _rows(solution, options, ids)
    weighed = options.select("id", "name", "lat", "lon", probability=solution.belief)
    if planar:
        rows = rows.rename({"geo_lat": "geo_y", "geo_lon": "geo_x"})
        weighed = weighed.rename({"lat": "y", "lon": "x"})
    notes = [
        f"{read_note(table)} Without a point: {listed['lat'].null_count():,}.",
        read_note(edge_table),
        *_describe(solved),
    ]
    return Answer(
        with_id_type(rows, table, ITEM),
        notes,
        (candidates, edges),
        table.separator,
        candidates=like(candidates, with_id_type(weighed, table, ITEM)),
        kernels=solved.kernels,
        rounds=solution.rounds,
        converged=solution.converged,
    )


def _check_options(method: str, metric: str, max_rounds: int) -> None:
    check_method(method)
    if metric not in METRICS:
        raise InputError(f"There is no metric {metric!r}. Use {' or '.join(METRICS)}.")
    if max_rounds < 1:
        raise InputError(f"--max-rounds {max_rounds} is too few. Allow at least 1.")


def _choices(kernels: Choice | Mapping[str, Choice], types: list[str]) -> dict[str, Choice]:
    if len(types) > MOST_TYPES:
        raise InputError(
            f"The edges have {len(types):,} types, and the limit is {MOST_TYPES}. "
            "Merge some, or rename the column if it does not hold types."
        )
    given = (
        {str(k): v for k, v in kernels.items()} if isinstance(kernels, Mapping) else {"*": kernels}
    )
    if unknown := sorted(given.keys() - {"*", *types}):
        raise InputError(
            f"A kernel is given for {unknown[0]!r}, but no edge has that type. "
            f"The types are: {', '.join(map(repr, types[:30]))}."
        )
    return {kind: given.get(kind, given.get("*", "power")) for kind in types}


def _distinct(listed: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The possible candidates in a fixed order. An item's rows at one point pool their priors."""
    return (
        listed.with_columns(item=numbered(listed["id"], ids))
        .filter(pl.col("prior") > 0)
        .group_by("item", "id", "lat", "lon")
        .agg(pl.col("prior").sort().sum(), pl.col("name").min(), pl.col("fixed").any())
        .sort("item", "lat", "lon", nulls_last=True)
    )


def _problem(options: pl.DataFrame, ties: pl.DataFrame, ids: pl.Series, metric: Metric) -> Problem:
    item, points = options["item"].to_numpy(), options.select("lat", "lon").to_numpy(order="c")
    candidates = Candidates(len(ids), item, points, np.log(options["prior"].to_numpy()))
    types = (
        Edges(
            *distinct_edges(len(ids), numbered(of["source"], ids), numbered(of["target"], ids)),
            USUAL_KERNEL,
        )
        for of in ties.sort("type").partition_by("type")
    )
    fixed = np.bincount(item, options["fixed"].to_numpy(), len(ids)) > 0
    return Problem(candidates, tuple(types), metric, fixed)


def _rows(solution: Solution, options: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    points, best = solution.points, solution.best
    probability = np.where(np.isnan(points[:, 0]), np.nan, np.append(solution.belief, 0)[best])
    given = (np.diff(solution.candidates.offsets) == 1) & ~np.isnan(probability)
    rows = geo_table(ids, points, probability, given)
    if not options["name"].count():
        return rows
    return rows.with_columns(geo_name=options["name"].extend_constant(None, 1).gather(best))


def _describe(solved: Solved) -> Iterator[str]:
    for kind, kernel in solved.kernels.items():
        shape = "a binned kernel" if isinstance(kernel, Binned) else "your own kernel"
        if isinstance(kernel, PowerLaw):
            shape = str(kernel)
        yield f"Type {kind!r}: {shape} ({solved.learnt_from[kind]})."
    if solved.in_large_loops:
        yield (
            f"Items in large groups with loops, whose probabilities are approximate and may be too "
            f"sure: {solved.in_large_loops:,}."
        )
    solution = solved.solution
    if solution.converged:
        yield f"The beliefs settled in round {solution.rounds}."
    else:
        yield (
            f"The beliefs had not settled by round {solution.rounds}: one still moved by "
            f"{solution.change:.2g}. Raise --max-rounds, or try another --method."
        )
