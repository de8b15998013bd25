"""Section 4.2: villages with namesakes, none of whose locations is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hiski_linker.errors import InputError
from hiski_linker.experiments import plots
from hiski_linker.experiments.outcome import Outcome
from hiski_linker.experiments.register import Register
from hiski_linker.experiments.statistics import chosen_methods, compare, percent, pooled
from hiski_linker.files.sources import Source
from hiski_linker.linking.baselines import PAPER_KERNEL, ROUNDS, solve_clique
from hiski_linker.linking.link import link_places
from hiski_linker.progress import Progress, silent
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_argmax, offsets_of, pairs_within
from hiski_linker.solver.fitting import Tally
from hiski_linker.solver.geometry import great_circle_km
from hiski_linker.solver.kernels import PowerLaw

TRAINING_SHARE = 0.3
PLAUSIBLE_KM = 40  # a "true" candidate further from its parish is most likely another village


@dataclass(frozen=True)
class Ambiguous:
    """The villages that have at least two candidates."""

    row: Ints  # (villages,) in the register
    parish: Ints  # (villages,) ascending
    owner: Ints  # (candidates,)
    points: Floats  # (candidates, 2)

    def among(self, kept: Bools) -> "Ambiguous":
        owner = (np.cumsum(kept) - 1)[self.owner[kept[self.owner]]]
        return Ambiguous(self.row[kept], self.parish[kept], owner, self.points[kept[self.owner]])

    def nearest(self, points: Floats) -> Floats:
        """Each village's candidate that is nearest to its one of `points`. NaN stays NaN."""
        distance = np.nan_to_num(great_circle_km(self.points, points[self.owner]))
        best = self.points[group_argmax(self.owner, -distance, len(self.row))]
        return np.where(np.isnan(points), np.nan, best)


def run(
    records: Source,
    gazetteer: Source,
    parishes: Source,
    *,
    methods: Sequence[str] | None = None,
    seed: int = 0,
    splits: int = 1,
    progress: Progress = silent,
) -> Outcome:
    """As in the paper, the truth is the candidate nearest the parish's recorded point."""
    methods = chosen_methods(methods)
    progress("Finding candidates", 0, 0)
    register = Register.read(records, gazetteer, parishes)
    rows = np.arange(len(register.parish))
    everyone = Ambiguous(rows, register.parish, *register.candidates(register.places["village"]))
    villages = everyone.among(np.bincount(everyone.owner, minlength=len(rows)) > 1)
    present = np.unique(villages.parish)
    if len(present) < 2:
        raise InputError("Fewer than two parishes have a village with two candidates. Add data.")
    results, plausible, kernels = [], [], []
    for split in range(splits):
        progress("Linking the tested parishes", split, splits)
        rng = np.random.default_rng([seed, split])
        drawn = rng.permutation(present)[: max(round(TRAINING_SHARE * len(present)), 1)]
        training = np.isin(villages.parish, drawn)
        kernels.append(_fit(villages.among(training), register))
        tested = villages.among(~training)
        results.append(_test(tested, register, kernels[-1], methods, rng))
        centres = register.recorded[tested.parish]
        plausible.append(great_circle_km(tested.nearest(centres), centres) <= PLAUSIBLE_KM)
    right = pooled(results)
    near = np.concatenate(plausible)
    facts = {
        "seed": seed,
        "splits": splits,
        "parishes": len(present),
        "ambiguous_villages": len(villages.row),
        "candidates_each": len(villages.owner) / len(villages.row),
        "plausible_percent": percent(near),
        "first_kernel": str(kernels[0]),
    }
    table = [
        row | {"plausible_only": percent(right[row["method"]][-1, near])}
        for row in compare({name: rounds[-1] for name, rounds in right.items()})
    ]
    caption = (
        "Villages given the candidate nearest their parish (%). "
        f"It is plausible if it lies within {PLAUSIBLE_KM} km."
    )
    curves = {name: list(map(percent, rounds)) for name, rounds in right.items()}
    figures = {"figure-4a": partial(plots.accuracy_by_round, curves)}
    return Outcome(facts, {"accuracy": (caption, table)}, figures)


def _fit(villages: Ambiguous, register: Register) -> PowerLaw:
    truth = villages.nearest(register.recorded[villages.parish])
    one, other = pairs_within(villages.parish)
    tally = Tally.of(truth, great_circle_km).with_edges(great_circle_km(truth[one], truth[other]))
    return tally.power_law() or PAPER_KERNEL


def _test(
    villages: Ambiguous,
    register: Register,
    kernel: PowerLaw,
    methods: list[str],
    rng: np.random.Generator,
) -> dict[str, Bools]:
    """For each method, (rounds, villages) whether it was right."""
    offsets = offsets_of(villages.owner, 0)
    start = rng.integers(np.diff(offsets))
    answers = {}
    for method in methods:
        if method == "joint":
            # It may answer "not in the gazetteer", which the paper's measure has no room for.
            geo, _ = link_places(register.places[villages.row], register.gazetteer)
            answers[method] = [villages.nearest(geo.select("geo_lat", "geo_lon").to_numpy())]
        else:
            clique = villages.parish, villages.owner, villages.points, start, method, kernel
            answers[method] = [solve_clique(*clique, n + 1).points for n in range(ROUNDS)]
    answers["random"] = [villages.points[offsets[:-1] + start]]
    truth = villages.nearest(register.recorded[villages.parish])
    return {name: (np.array(rounds) == truth).all(axis=2) for name, rounds in answers.items()}
