"""Against other tools. A ratio is our figure over theirs, unless its header says otherwise."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.speed.bench import Bench, Row
from fixtures.countries import LANGUAGES, Recipe
from fixtures.countries.clerks import Clerks
from fixtures.countries.names import Namer

COMPOUNDS = 0.3  # the share of names with two stems: one stem does not give 800,000 different ones
SHORT = 5  # letters: such a name has thousands of neighbours within two edits
COPY_CSV = (
    "import sys, polars; polars.read_csv(sys.argv[1], infer_schema=False).write_csv(sys.argv[2])"
)


def search(bench: Bench) -> Iterator[Row]:
    """Candidate search within two edits, index building included"""
    count, rng = bench.scaled(800_000), np.random.default_rng(0)
    namer = Namer(LANGUAGES["velsu"], rng)
    stems = namer.stems(5 * count)
    compound = pl.Series(rng.random(len(stems)) < COMPOUNDS)
    drawn = namer.from_stems((namer.stems(len(stems)) + stems).zip_with(compound, stems))
    names = drawn.unique(maintain_order=True).head(count)
    written = Clerks(namer.language, 0.4, rng).write(drawn.head(count)).unique(maintain_order=True)
    short = written.filter(written.str.len_chars() <= SHORT)
    for kind, queries in (
        ("names", written.head(bench.scaled(10_000))),
        ("short names", short.head(bench.scaled(10_000))),
    ):
        files = _save(bench, queries, names)
        ours = bench.job("search", "ours", *files)
        for label, timing in (
            ("hiski-linker", ours),
            ("symspellpy", bench.job("search", "symspellpy", *files)),
            ("rapidfuzz cdist, OSA", bench.job("search", "restricted", *files)),
        ):
            yield timing.row(f"{len(queries):,} {kind} in {len(names):,}: {label}") | {
                "pairs": timing.output,
                "times ours": f"{timing.seconds / ours.seconds:.1f}",
            }


def splink(bench: Bench) -> Iterator[Row]:
    """The whole command on each real set, against Splink on names alone"""
    for records in sorted(bench.data.glob("*/records.csv")):
        folder = records.parent
        files = records, folder / "gazetteer.csv", bench.scratch / "out.csv"
        theirs = bench.command(sys.executable, "-m", "benchmarks.peers.splink_names", *files)
        yield theirs.row(f"{folder.name}: Splink")
        yield bench.link(folder).row(f"{folder.name}: link", theirs)


def exhaustive(bench: Bench) -> Iterator[Row]:
    """The whole command on finland, against only comparing its names with each other"""
    folder = bench.data / "finland"
    queries, names = (
        pl.read_csv(folder / file, infer_schema=False)[column]
        .drop_nulls()
        .str.to_lowercase()
        .unique()
        for file, column in (("records.csv", "village"), ("gazetteer.csv", "name"))
    )
    theirs = bench.job("search", "true", *_save(bench, queries, names))
    yield theirs.row(f"rapidfuzz cdist, DamerauLevenshtein, {len(queries):,} x {len(names):,}")
    yield bench.link(folder).row("link", theirs)


def archive(bench: Bench) -> Iterator[Row]:
    """A national archive, CSV to CSV, against Polars reading and writing the same file"""
    recipe = Recipe(villages=70_000, spellings=2.6, age=0.35, entries=800_000, rows=10_000_000)
    folder = bench.country("archive", recipe)
    records, out = folder / "records.csv", bench.scratch / "out.csv"
    rows, spellings = pl.scan_csv(records).select(pl.len(), pl.n_unique("village")).collect().row(0)
    theirs = bench.command(sys.executable, "-c", COPY_CSV, records, out)
    yield theirs.row("Polars")
    size = f"{rows:,} rows, {spellings:,} spellings, {bench.scaled(recipe.entries):,} entries"
    yield bench.link(folder).row(f"link: {size}", theirs)


def _save(bench: Bench, queries: pl.Series, names: pl.Series) -> tuple[Path, Path]:
    paths = bench.scratch / "queries.parquet", bench.scratch / "names.parquet"
    for series, path in zip((queries, names), paths, strict=True):
        series.to_frame("name").write_parquet(path)
    return paths
