"""Timing commands and jobs, each in a new process."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fixtures.countries import Recipe, generate

ROOT = Path(__file__).parents[2]
COMMAND = Path(sys.executable).with_name("hiski-linker")
PATIENCE_SECONDS = 8  # once a timing has taken this long, it is not repeated

Row = dict[str, object]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    output: str

    def row(self, work: str, against: "Timing | None" = None) -> Row:
        row: Row = {
            "work": work,
            "seconds": f"{self.seconds:.2f}",
            "peak MB": f"{self.megabytes:.0f}",
        }
        if against:
            row["time ratio"] = f"{self.seconds / against.seconds:.2f}"
            row["memory ratio"] = f"{self.megabytes / against.megabytes:.2f}"
        return row


def add_bench_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, default=ROOT.parent / "shared" / "data", help="the real sets' folder")
    add("--scale", type=float, default=1.0, help="multiplies the size of all generated input")
    add("--repeats", type=int, default=3, help="runs of which the median is shown")


def once(*command: object, **variables: str) -> Timing:
    stopwatch = [sys.executable, Path(__file__).with_name("stopwatch.py"), *map(str, command)]
    done = subprocess.run(
        stopwatch, capture_output=True, text=True, cwd=ROOT, env=os.environ | variables
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Timing(**json.loads(done.stdout))


@dataclass(frozen=True)
class Bench:
    scratch: Path
    data: Path
    scale: float
    repeats: int
    geofinder: Path | None = None  # the Python that has it

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def country(self, name: str, recipe: Recipe) -> Path:
        """The folder of a generated country, with its sizes scaled."""
        sizes = {size: getattr(recipe, size) for size in ("villages", "entries", "rows")}
        sizes = {size: self.scaled(value) for size, value in sizes.items() if value}
        return generate(replace(recipe, **sizes)).write(self.scratch / name)

    def median(self, measure: Callable[[], Timing]) -> Timing:
        timings = [measure()]
        while len(timings) < self.repeats and sum(t.seconds for t in timings) < PATIENCE_SECONDS:
            timings.append(measure())
        return _median(timings)

    def by_turns(self, *measures: Callable[[], Timing]) -> list[Timing]:
        """The median of each. A machine's speed drifts, and so the drift falls on all alike."""
        rounds = [[measure() for measure in measures] for _ in range(self.repeats)]
        return [_median(timings) for timings in zip(*rounds, strict=True)]

    def command(self, *command: object) -> Timing:
        """A whole process, start-up included."""
        return self.median(lambda: once(*command))

    def uncached(self, *command: object) -> Timing:
        """As `command`, each time with an empty cache."""
        return self.median(lambda: self.once_uncached(*command))

    def once_uncached(self, *command: object) -> Timing:
        with tempfile.TemporaryDirectory(dir=self.scratch) as cache:
            return once(*command, HISKI_LINKER_CACHE=cache)

    def linking(self, records: Path, *gazetteer: Path) -> list[object]:
        """The command that links these records, by default to the built-in gazetteer."""
        given = [word for path in gazetteer for word in ("--gazetteer", path)]
        return [COMMAND, "link", records, *given, "-o", self.scratch / "out.csv"]


def _median(timings: Sequence[Timing]) -> Timing:
    return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]


def job(name: str, *arguments: object) -> Any:
    """What a function of jobs.py returns, in a new process."""
    return json.loads(once(sys.executable, "-m", "benchmarks.speed.jobs", name, *arguments).output)
