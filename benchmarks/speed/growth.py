"""How time and memory grow with the job. A ratio is against the row with no ratio above it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.speed.bench import Bench, Row
from fixtures.countries import Recipe


def repeats(bench: Bench) -> Iterator[Row]:
    """Many rows that repeat the finland villages"""
    folder, repeated = bench.data / "finland", bench.scratch / "repeated.csv"
    records = pl.read_csv(folder / "records.csv", infer_schema=False)
    rows = np.random.default_rng(0).permutation(bench.scaled(2_000_000))
    records[rows % len(records)].drop("id").with_row_index("id").write_csv(repeated)
    distinct = bench.link(folder)
    yield distinct.row(f"{len(records):,} distinct rows")
    yield bench.link(folder, repeated).row(f"{len(rows):,} rows", distinct)


def growth(bench: Bench) -> Iterator[Row]:
    """Ten times the size, in one way at a time"""
    recipe = Recipe(villages=5_000, entries=80_000, rows=500_000)
    base = bench.link(bench.country("growth", recipe))
    sizes = {size: getattr(recipe, size) for size in ("rows", "villages", "entries")}
    yield base.row(", ".join(f"{bench.scaled(count):,} {size}" for size, count in sizes.items()))
    for size, count in sizes.items():
        folder = bench.country("growth", replace(recipe, **{size: 10 * count}))
        yield bench.link(folder).row(f"ten times the {size}", base)

    parish = Recipe(villages=2_000, parish_size=20_000, entries=80_000)
    base = bench.link(bench.country("growth", parish))
    yield base.row(f"one parish of {bench.scaled(parish.villages):,} villages")
    folder = bench.country("growth", replace(parish, villages=10 * parish.villages))
    yield bench.link(folder).row("ten times its villages", base)
