"""Section 4.1: the homes of Brightkite's users, with 10% to 90% of them known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from hiski_linker.errors import InputError
from hiski_linker.experiments import plots
from hiski_linker.experiments.outcome import Outcome, Rows
from hiski_linker.experiments.statistics import chosen_methods, compare, median_km, pooled
from hiski_linker.files.sources import Source
from hiski_linker.graphs.locate_users import Users, read_users
from hiski_linker.graphs.users.friends import Friends
from hiski_linker.graphs.users.joint import locate_jointly
from hiski_linker.graphs.users.locate import locate_as_published
from hiski_linker.graphs.users.sites import NEAR_KM
from hiski_linker.graphs.users.ties import USUAL_KERNEL, Ties, fit_ties, tally_ties
from hiski_linker.parallel import run_all
from hiski_linker.progress import Progress, silent
from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.fitting import Tally
from hiski_linker.solver.geometry import great_circle_km
from hiski_linker.solver.kernels import PowerLaw

KNOWN_PERCENTS = range(10, 100, 10)
LEAST_USERS = 10  # so that every run has a known user and a hidden one


@dataclass(frozen=True)
class Split:
    """The half that is tested, and what the other half taught."""

    friends: Friends
    homes: Floats
    tally: Tally
    power_law: PowerLaw
    ties: Ties


def run(
    edges: Source,
    homes: Source = None,
    *,
    checkins: Source = None,
    methods: Sequence[str] | None = None,
    seed: int = 0,
    splits: int = 1,
    repeats: int = 5,
    progress: Progress = silent,
) -> Outcome:
    methods = chosen_methods(methods)
    progress("Reading the network", 0, 0)
    users = read_users(edges, homes, checkins, None, None)
    halves = run_all(partial(_split, users, seed), range(splits), "Fitting kernels", progress)
    trials = list(product(KNOWN_PERCENTS, range(splits), range(repeats)))

    def work(trial: tuple[int, int, int]) -> dict[str, Floats]:
        known, split, repeat = trial
        return _trial(halves[split], known, methods, [seed, split, known, repeat])

    results, runs = run_all(work, trials, "Locating hidden users", progress), splits * repeats
    rows = [
        row
        for number, known in enumerate(KNOWN_PERCENTS)
        for row in _score(known, results[number * runs : (number + 1) * runs])
    ]
    first = halves[0]
    facts = {
        "seed": seed,
        "splits": splits,
        "repeats": repeats,
        "users_tested": round(np.mean([half.friends.users for half in halves])),
        "first_kernel": str(first.power_law),
    }
    tables = {
        "accuracy": (f"Hidden users placed within {NEAR_KM} km (%)", _side_by_side(rows, methods)),
        "tests": ("McNemar's test against paper, over all the runs", rows),
    }
    figures = {
        "figure-2": partial(plots.accuracy_by_known, rows, NEAR_KM),
        "figure-3": partial(plots.kernel_fit, first.tally, first.power_law),
    }
    return Outcome(facts, tables, figures)


def _split(users: Users, seed: int, number: int) -> Split:
    # The authors take a zero in either coordinate to mean that the home is unknown.
    located = np.flatnonzero((np.nan_to_num(users.homes) != 0).all(axis=1))
    drawn = np.random.default_rng([seed, number]).permutation(located)
    training, tested = np.zeros((2, len(users.homes)), bool)
    training[drawn[: len(drawn) // 2]] = tested[drawn[len(drawn) // 2 :]] = True
    for least_friends in (2, 1):
        tested[tested] = users.friends.among(tested).degree >= least_friends
    if tested.sum() < LEAST_USERS:
        raise InputError(
            f"{users.edges.name}: only {tested.sum()} users of the tested half have a home and "
            f"friends there. The experiment needs at least {LEAST_USERS}: use a larger network."
        )
    teachers = users.friends.among(training), users.homes[training]
    tally = tally_ties(*teachers)
    power_law = tally.power_law() or USUAL_KERNEL
    return Split(
        users.friends.among(tested), users.homes[tested], tally, power_law, fit_ties(*teachers)
    )


def _trial(split: Split, known: int, methods: list[str], seed: list[int]) -> dict[str, Floats]:
    """Each method's error in kilometres for each hidden user: infinite for one not reached."""
    count = split.friends.users
    hidden = np.random.default_rng(seed).permutation(count) >= count * known // 100
    shown = np.where(hidden[:, None], np.nan, split.homes)
    errors = {}
    for method in methods:
        if method == "joint":
            found = locate_jointly(split.friends, shown, split.ties)
        else:
            found = locate_as_published(split.friends, shown, method, split.power_law)
        error = great_circle_km(found.points[hidden], split.homes[hidden])
        errors[method] = np.where(np.isnan(error), np.inf, error)
    return errors


def _score(known: int, runs: list[dict[str, Floats]]) -> Rows:
    errors = pooled(runs)
    rows = compare({method: error <= NEAR_KM for method, error in errors.items()})
    return [{"known": known, **row, "median_km": median_km(errors[row["method"]])} for row in rows]


def _side_by_side(rows: Rows, methods: list[str]) -> Rows:
    accuracy = np.reshape([row["accuracy"] for row in rows], (-1, len(methods)))
    lines = zip([*KNOWN_PERCENTS, "mean"], [*accuracy, accuracy.mean(axis=0)], strict=True)
    return [
        {"known": known, **dict(zip(methods, map(float, line), strict=True))}
        for known, line in lines
    ]
