"""Time `reconcile` over HTTP, on a real set's places. See docs/openrefine.md."""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import requests

from benchmarks.markdown import print_table
from benchmarks.speed.bench import ROOT, Row
from fixtures.serving import serving
from hiski_linker import link

BATCHES, BATCH_SIZE = 20, 10


def timed(name: str, texts: pl.Series, *options: object) -> Row:
    texts = texts.drop_nulls().unique().sort().sample(BATCHES * BATCH_SIZE, seed=0)
    with serving("reconcile", "--port", 0, *options) as address, requests.Session() as session:
        session.trust_env = False  # no proxy

        def milliseconds(path: str, **form: str) -> float:
            start = time.perf_counter()
            session.request("POST" if form else "GET", address + path, data=form).raise_for_status()
            return 1000 * (time.perf_counter() - start)

        milliseconds("suggest/entity?prefix=a")  # waits out the warming up
        batches = [
            milliseconds("", queries=json.dumps({text: {"query": text} for text in batch}))
            for batch in texts.reshape((BATCHES, BATCH_SIZE)).to_list()
        ]
        suggestions = [
            milliseconds(f"suggest/entity?prefix={text[:5]}") for text in texts[:BATCHES]
        ]
    return {
        "served": name,
        "ten queries, median ms": round(statistics.median(batches)),
        "slowest": round(max(batches)),
        "a suggestion, median ms": round(statistics.median(suggestions)),
    }


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    yield timed("built-in: presidents", pl.read_csv(data / "presidents" / "records.csv")["place"])
    records, gazetteer = data / "finland" / "records.csv", data / "finland" / "gazetteer.csv"
    villages = pl.read_csv(records).select(pl.concat_str("village", "parish", separator=", "))
    yield timed("finland's gazetteer", villages.to_series(), "-g", gazetteer)
    link(records, gazetteer, store=scratch / "finland.db")
    yield timed("finland's store", villages.to_series(), "--store", scratch / "finland.db")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reconcile", description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    with tempfile.TemporaryDirectory() as scratch:
        print_table("Reconciling", rows(parser.parse_args(arguments).data, Path(scratch)))


if __name__ == "__main__":
    main()
