"""Work that is timed from inside its process: python -m benchmarks.speed.jobs JOB ARGUMENT..."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

import hiski_linker
from benchmarks.speed.uses import uses


def single_places(records: str, gazetteer: str, every_nth: str) -> list[float]:
    prepared = hiski_linker.Gazetteer(gazetteer)
    places = pl.read_csv(records, columns=["place"]).unique(keep="first", maintain_order=True)
    hiski_linker.link(places.tail(1), prepared)  # its imports are not the place's
    chosen = places.gather_every(int(every_nth)).iter_slices(1)
    return [_seconds(partial(hiski_linker.link, place, prepared)) for place in chosen]


def library(folder: str) -> dict[str, float]:
    return {use.name: _seconds(use.call) for use in uses(Path(folder), "library.db")}


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


if __name__ == "__main__":
    chosen = {job.__name__: job for job in (single_places, library)}[sys.argv[1]]
    print(json.dumps(chosen(*sys.argv[2:])))
