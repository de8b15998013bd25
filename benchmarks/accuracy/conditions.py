"""A set under other conditions than its own: with less context, in small files, with no ties."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.accuracy.scoring import link, read, score, stated

SMALL_FILES, SMALL_FILE_ROWS = 20, 60
WIDEST_FIRST = ("region", "parish")


def widest_level_only(records: pl.DataFrame) -> pl.DataFrame:
    """Each place with its widest level, and nothing between the two."""
    if "place" in records.columns:
        return records.with_columns(pl.col("place").str.replace(",.*,", ","))
    return records.drop([level for level in WIDEST_FIRST if level in records.columns][1:])


def small_files(records: pl.DataFrame, truth: pl.DataFrame) -> list[pl.DataFrame]:
    """Seeded samples in the records' order, of the rows that can be scored."""
    known = records.filter(pl.col("id").is_in(truth["id"].implode())).with_row_index()
    rows = min(SMALL_FILE_ROWS, len(known))
    return [
        known.sample(rows, seed=seed).sort("index").drop("index") for seed in range(SMALL_FILES)
    ]


def doubt(folder: Path) -> Iterator[dict[str, object]]:
    """Whether the stated probabilities and radii hold. The small files' rows are pooled."""
    records = read(folder / "records.csv")
    files = {"as it is": [records]}
    if not (widest := widest_level_only(records)).equals(records):
        files["widest level"] = [widest]
    files["small files"] = small_files(records, read(folder / "truth.csv"))
    for condition, each in files.items():
        table = pl.concat(link(folder, file) for file in each)
        figures = score(table, folder) | {"stated": stated(table, folder)}
        shown = ("gap", "sure", "covered", "radius", "stated", "precision", "right")
        yield {"set": folder.name, "condition": condition} | {name: figures[name] for name in shown}


def in_order_alone(records: pl.DataFrame) -> pl.DataFrame:
    """A list sorted by its wider levels, which are then removed."""
    return records.sort(WIDEST_FIRST, maintain_order=True).drop(WIDEST_FIRST)


def ties(folder: Path) -> Iterator[dict[str, object]]:
    """What dates add, or in a list by region and parish what order alone can stand in for."""
    records = read(folder / "records.csv")
    runs = {}
    if "date" in records.columns:
        runs = {"none": (records.drop("date"), False), "dates": (records, False)}
    elif set(WIDEST_FIRST) <= set(records.columns):
        bare = in_order_alone(records)
        runs = {"none, names alone": (bare, False), "order, names alone": (bare, True)}
    for name, (file, in_order) in runs.items():
        table = link(folder, file, in_order=in_order)
        yield {"set": folder.name, "ties": name, **score(table, folder)}
