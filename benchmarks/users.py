"""The gain of `locate users` over the paper's method, on many networks. See docs/graphs.md."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.markdown import print_table
from benchmarks.speed.bench import ROOT, Row
from fixtures.networks import SHAPES, generate_network
from hiski_linker.graphs.locate_users import read_users
from hiski_linker.graphs.users.friends import Friends
from hiski_linker.graphs.users.locate import locate
from hiski_linker.graphs.users.sites import NEAR_KM
from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.geometry import great_circle_km

REGIONS = {  # south, north, west, east
    "Europe": (35, 72, -11, 32),
    "Japan": (30, 46, 128, 146),
    "US west": (31, 49, -125, -102),
    "US east": (24, 48, -85, -66),
}
KNOWN_SHARES = (0.1, 0.5)

Networks = Iterator[tuple[str, Friends, Floats]]


def brightkite(folder: Path, seed: int) -> Networks:
    """The whole, its regions, and the whole with ties or users dropped at random."""
    users = read_users(folder / "edges.txt.gz", folder / "homes.txt", None, None, None)
    friends, homes, rng = users.friends, users.homes, np.random.default_rng(seed)
    yield "Brightkite", friends, homes
    for name, (south, north, west, east) in REGIONS.items():
        inside = ((homes > [south, west]) & (homes < [north, east])).all(axis=1)
        yield name, friends.among(inside), homes[inside]
    kept = rng.random(len(friends.source)) < 1 / 3
    yield (
        "A third of the ties",
        Friends(len(homes), friends.source[kept], friends.target[kept]),
        homes,
    )
    kept = rng.random(len(homes)) < 1 / 3
    yield "A third of the users", friends.among(kept), homes[kept]


def generated(seed: int) -> Networks:
    for name, shape in SHAPES.items():
        users = read_users(*generate_network(shape, seed), None, None, None)
        yield f"Generated: {name}", users.friends, users.homes


def trial(friends: Friends, homes: Floats, known: float, seed: int) -> dict[str, float]:
    """Scores the hidden users who have a friend and a true home."""
    hidden = np.random.default_rng([seed, 1]).random(len(homes)) >= known
    shown = np.where(hidden[:, None], np.nan, homes)
    scored = hidden & ~np.isnan(homes[:, 0]) & (friends.degree > 0)
    figures, seconds = {}, {}
    for method in ("paper", "joint"):
        start = time.process_time()
        found = locate(friends, shown, method)
        seconds[f"{method} seconds"] = time.process_time() - start
        right = great_circle_km(found.points[scored], homes[scored]) <= NEAR_KM
        figures[method] = 100 * right.mean()
    figures["gain"] = figures["joint"] - figures["paper"]
    figures["stated"] = 100 * np.nan_to_num(found.probability[scored]).mean()
    # Only luck leads to the home of one who has no friend near it, or is cut off.
    near = great_circle_km(homes[friends.source], homes[friends.target]) <= NEAR_KM
    in_reach = (friends.weighted(near * 1.0).sum(axis=1) > 0) & ~np.isnan(found.points[:, 0])
    return figures | {"in reach": 100 * in_reach[scored].mean()} | seconds


def rows(data: Path, seeds: range) -> Iterator[Row]:
    trials: dict[tuple[str, float], list[dict[str, float]]] = {}
    for seed in seeds:
        real = brightkite(data / "brightkite", seed) if (data / "brightkite").is_dir() else ()
        for name, friends, homes in (*real, *generated(seed)):
            for known in KNOWN_SHARES:
                trials.setdefault((name, known), []).append(trial(friends, homes, known, seed))
    for (name, known), runs in trials.items():
        means = {figure: f"{np.mean([run[figure] for run in runs]):.1f}" for figure in runs[0]}
        yield {"network": name, "known": f"{known:.0%}", **means}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.users", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, default=ROOT.parent / "shared" / "data", help="the real sets' folder")
    add("--seeds", type=int, default=3, help="draws of the networks and known homes to average")
    options = parser.parse_args(arguments)
    print_table(f"Hidden users within {NEAR_KM} km (%)", rows(options.data, range(options.seeds)))


if __name__ == "__main__":
    main()
