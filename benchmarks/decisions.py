"""Time a decision, with all that it solves again, on each village list.

Run as: python benchmarks/decisions.py DATA_FOLDER
It uses only what every release has, so PYTHONPATH can name a checkout of an earlier one.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import hiski_linker

DECISIONS = 20


def milliseconds(folder: Path, store: Path) -> list[float]:
    hiski_linker.link(folder / "records.csv", folder / "gazetteer.csv", store=store)
    records, project = (
        pl.read_csv(folder / "records.csv", infer_schema=False),
        hiski_linker.Project(store),
    )
    places = records.select(pl.col("^(village|parish|region)$")).drop_nulls(["village", "parish"])
    times = []
    for place in places.unique(maintain_order=True).sample(DECISIONS + 1, seed=1).to_dicts():
        start = time.perf_counter()
        project.decide(**place, absent=True)
        times.append(1000 * (time.perf_counter() - start))
    return times[1:]  # the first one loads the project


if __name__ == "__main__":
    for name in ("finland", "england-1086", "england-1680"):
        with tempfile.TemporaryDirectory() as scratch:
            times = milliseconds(Path(sys.argv[1], name), Path(scratch, "project.db"))
        print(f"{name}: median {statistics.median(times):.0f} ms")
