"""Section 4.2: parishes placed from their villages, with their recorded points hidden."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from hiski_linker.errors import InputError
from hiski_linker.experiments import plots
from hiski_linker.experiments.outcome import Outcome
from hiski_linker.experiments.register import Register
from hiski_linker.experiments.statistics import chosen_methods, compare, median_km, percent
from hiski_linker.files.sources import Source
from hiski_linker.linking.link import link_places
from hiski_linker.linking.tables import Settings
from hiski_linker.linking.tree import views
from hiski_linker.progress import Progress, silent
from hiski_linker.solver.arrays import Floats, group_argmax, group_max, points_at
from hiski_linker.solver.geometry import great_circle_km, to_space

NEAR_KM = 25  # a wide parish's radius
COVERED_KM = 10  # with no entry this near, the gazetteer cannot place the parish


def run(
    records: Source,
    gazetteer: Source,
    parishes: Source,
    *,
    methods: Sequence[str] | None = None,
    seed: int = 0,
    parish: str | None = None,
    progress: Progress = silent,
) -> Outcome:
    """`parish` is the one to draw. By default it is the one that its own name misplaces most."""
    methods = chosen_methods(methods)
    register = Register.read(records, gazetteer, parishes)
    names, recorded = register.parishes["name"], register.recorded
    if parish is not None and parish not in names:
        raise InputError(
            f"No parish with villages and a point is called {parish!r}. Check --parish."
        )
    points = {}
    for done, method in enumerate(methods):
        progress("Placing the parishes", done, len(methods))
        points[method] = _place(register, method)
    owner, namesakes = register.candidates(names, max_edits=0)
    drawn = group_argmax(owner, np.random.default_rng(seed).random(len(owner)), len(names))
    points["own name"] = points_at(namesakes, drawn)
    errors = {name: great_circle_km(found, recorded) for name, found in points.items()}
    entries = KDTree(to_space(register.entries.select("lat", "lon").to_numpy()))
    covered = np.asarray(entries.query(to_space(recorded))[0]) <= COVERED_KM

    rows = compare({name: error[covered] <= NEAR_KM for name, error in errors.items()})
    for row, error in zip(rows, errors.values(), strict=True):
        row["median_km"] = median_km(np.nan_to_num(error[covered], nan=np.inf))
        row["uncovered_misplaced"] = percent(error[~covered] > NEAR_KM)
    caption = (
        f"Covered parishes placed within {NEAR_KM} km of their recorded point (%). "
        f"A parish is covered if the gazetteer has an entry within {COVERED_KM} km."
    )
    if parish is None:
        misplaced = -group_max(owner, -great_circle_km(namesakes, recorded[owner]), len(names))
        found = (errors[methods[0]] <= NEAR_KM) & np.isfinite(misplaced)
        parish = names[int(np.where(found, misplaced, 0).argmax())]
    shown = names.to_list().index(parish)
    layers = {
        "candidates": register.candidates(register.places.filter(parish=parish)["village"])[1],
        "namesakes": namesakes[owner == shown],
        "recorded": recorded[[shown]],
        "estimate": points[methods[0]][[shown]],
    }
    facts = {"seed": seed, "parishes": len(names), "covered": int(covered.sum())}
    figures = {"figure-4b": partial(plots.parish_map, parish, layers)}
    return Outcome(facts, {"accuracy": (caption, rows)}, figures)


def _place(register: Register, method: str) -> Floats:
    found = views.parishes(
        link_places(register.places, register.gazetteer, Settings(method))[1].nodes
    )
    largest = found.sort("villages", maintain_order=True).unique("parish", keep="last")
    wanted = register.parishes.select(parish=pl.col("name"))
    placed = wanted.join(largest, on="parish", how="left", maintain_order="left")
    return placed.select("geo_lat", "geo_lon").to_numpy()
