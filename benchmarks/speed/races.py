"""The same work by us and by a peer, side by side. A ratio is our time over theirs."""

import json
import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.speed.bench import ROOT, Bench, Row, Timing, job, once
from fixtures.countries import Recipe
from fixtures.dump import write_dump

FEW_ROWS = 20
VILLAGE_LISTS = ("england-1086", "england-1680", "finland")
EVERY_NTH_PLACE = 20  # of the presidents' places, is linked by itself
DUMP_ROWS = 12_000_000
COPY_CSV = (
    "import sys, polars; polars.read_csv(sys.argv[1], infer_schema=False).write_csv(sys.argv[2])"
)


def small(bench: Bench) -> Iterator[Row]:
    """A small file"""
    imports = bench.command(sys.executable, "-c", "import numpy, polars")
    peer = "importing NumPy and Polars"
    yield _race("20 rows, world gazetteer, second run", _few_in_the_world(bench), peer, imports)
    built_in = bench.linking(_few_rows(bench))
    yield _race("20 rows, built-in gazetteer, first run", bench.uncached(*built_in), peer, imports)
    once(*built_in)
    yield _race("20 rows, built-in gazetteer, second run", bench.command(*built_in), peer, imports)


def geofinder(bench: Bench) -> Iterator[Row]:
    """Against GeoFinder"""
    script = bench.geofinder, ROOT / "benchmarks" / "peers" / "geofinder.py"
    index, records = bench.scratch / "geofinder", bench.data / "presidents" / "records.csv"
    theirs = once(*script, "build", _world(bench), index)
    ours = bench.uncached(*_preparing(_world(bench)))
    peer = "GeoFinder building its index, without alternate names"
    yield _race("Preparing the world gazetteer", ours, peer, theirs)

    once(*_preparing(_world(bench)))
    matching = partial(once, *script, "match", index, records, bench.scratch / "theirs.csv")
    ours, theirs = bench.by_turns(partial(once, *bench.linking(records, _world(bench))), matching)
    yield _race("presidents, second run", ours, "GeoFinder opening its index and matching", theirs)

    ours, theirs = bench.by_turns(
        lambda: _mean(job("single_places", records, _world(bench), EVERY_NTH_PLACE)),
        lambda: _mean(json.loads(matching().output)[::EVERY_NTH_PLACE]),
    )
    work = "One place through a prepared `Gazetteer`"
    yield _race(work, ours, "GeoFinder on the same places", theirs)


def _mean(seconds: list[float]) -> Timing:
    return Timing(statistics.mean(seconds), 0, "")


def villages(bench: Bench) -> Iterator[Row]:
    """Each village list, against Splink"""
    for name in VILLAGE_LISTS:
        files = bench.data / name / "records.csv", bench.data / name / "gazetteer.csv"
        splink = sys.executable, "-m", "benchmarks.peers.splink_names"
        ours, theirs = bench.by_turns(
            partial(bench.once_uncached, *bench.linking(*files)),
            partial(once, *splink, *files, bench.scratch / "theirs.csv"),
        )
        yield _race(f"{name}, nothing cached", ours, "Splink on names alone", theirs)


def archive(bench: Bench) -> Iterator[Row]:
    """A national archive, CSV to CSV"""
    recipe = Recipe(villages=70_000, spellings=2.6, age=0.35, entries=800_000, rows=10_000_000)
    folder = bench.country("archive", recipe)
    records = folder / "records.csv"
    rows, spellings = pl.scan_csv(records).select(pl.len(), pl.n_unique("village")).collect().row(0)
    ours, theirs = bench.by_turns(
        partial(bench.once_uncached, *bench.linking(records, folder / "gazetteer.csv")),
        partial(once, sys.executable, "-c", COPY_CSV, records, bench.scratch / "theirs.csv"),
    )
    size = f"{rows:,} rows, {spellings:,} spellings, {bench.scaled(recipe.entries):,} entries"
    yield _race(f"{size}, nothing cached", ours, "Polars reading and writing the file", theirs)


def order(bench: Bench) -> Iterator[Row]:
    """Rows whose order says nothing, with --in-order"""
    folder, records = bench.data / "england-1680", bench.scratch / "shuffled.csv"
    places = pl.read_csv(folder / "records.csv", columns=["village", "parish", "region"])
    linking = bench.linking(records, folder / "gazetteer.csv")
    for rows in map(bench.scaled, (100_000, 1_000_000)):
        places.sample(rows, with_replacement=True, seed=0).write_csv(records)
        theirs, ours = bench.command(*linking), bench.command(*linking, "--in-order")
        yield _race(f"{rows:,} shuffled rows", ours, "the same without --in-order", theirs)


def dump(bench: Bench) -> Iterator[Row]:
    """A gazetteer the size of GeoNames' whole dump"""
    path, own = bench.scratch / "dump.txt", bench.scratch / "own.csv"
    rows, peer = bench.scaled(DUMP_ROWS), "20 rows, world gazetteer"
    write_dump(path, rows).head(FEW_ROWS).to_frame("place").write_csv(own)
    theirs = _few_in_the_world(bench)
    yield once(*_preparing(path)).row(f"Reading and preparing {rows:,} rows")
    for work, records in (("The 20 rows", _few_rows(bench)), ("20 of its own towns", own)):
        yield _race(work, bench.command(*bench.linking(records, path)), peer, theirs)


def _race(work: str, ours: Timing, peer: str, theirs: Timing) -> Row:
    return {
        "work": work,
        "seconds": f"{ours.seconds:.3g}",
        "peak MB": f"{ours.megabytes:.0f}" if ours.megabytes else "",
        "against": peer,
        "its seconds": f"{theirs.seconds:.3g}",
        "ratio": f"{ours.seconds / theirs.seconds:.2f}",
    }


def _world(bench: Bench) -> Path:
    return bench.data / "world" / "geonames.zip"


def _preparing(gazetteer: Path) -> list[object]:
    code = "import sys, hiski_linker; hiski_linker.Gazetteer(sys.argv[1])"
    return [sys.executable, "-c", code, gazetteer]


def _few_rows(bench: Bench) -> Path:
    """Twenty different places, from all through the presidents' family tree."""
    records = pl.read_csv(bench.data / "presidents" / "records.csv", columns=["id", "place"])
    distinct, path = (
        records.unique("place", keep="first", maintain_order=True),
        bench.scratch / "few.csv",
    )
    distinct.gather_every(len(distinct) // FEW_ROWS).head(FEW_ROWS).write_csv(path)
    return path


def _few_in_the_world(bench: Bench) -> Timing:
    once(*_preparing(_world(bench)))
    return bench.command(*bench.linking(_few_rows(bench), _world(bench)))
