"""Timing commands and jobs, each in a new process."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from fixtures.countries import Recipe, generate

ROOT = Path(__file__).parents[2]
COMMAND = Path(sys.executable).with_name("hiski-linker")
PATIENCE_SECONDS = 30  # once a timing has taken this long, it is not repeated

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


def once(*command: object) -> Timing:
    stopwatch = [sys.executable, Path(__file__).with_name("stopwatch.py"), *map(str, command)]
    done = subprocess.run(stopwatch, capture_output=True, text=True, cwd=ROOT)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Timing(**json.loads(done.stdout))


@dataclass(frozen=True)
class Bench:
    scratch: Path
    data: Path
    scale: float
    repeats: int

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
        return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]

    def command(self, *command: object) -> Timing:
        """A whole process, start-up included."""
        return self.median(lambda: once(*command))

    def job(self, name: str, *arguments: object) -> Timing:
        """A function of jobs.py, which times its own work. The memory is the whole process's."""

        def measure() -> Timing:
            timing = once(sys.executable, "-m", "benchmarks.speed.jobs", name, *arguments)
            seconds, found = timing.output.split()
            return replace(timing, seconds=float(seconds), output=found)

        return self.median(measure)

    def linking(self, folder: Path, records: Path | None = None) -> list[object]:
        """The arguments that link a set's records, or others, to its gazetteer."""
        records, gazetteer = records or folder / "records.csv", folder / "gazetteer.csv"
        return ["link", records, "--gazetteer", gazetteer, "-o", self.scratch / "out.csv"]

    def link(self, folder: Path, records: Path | None = None) -> Timing:
        return self.command(COMMAND, *self.linking(folder, records))
