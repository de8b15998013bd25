"""Every feature through the command, the library and the page, each timed once."""

import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks import reconcile, review
from benchmarks.speed.bench import COMMAND, Bench, Row, job, once
from benchmarks.speed.uses import DECIDE, QUEUE, uses
from fixtures.browser import headless
from fixtures.countries import Recipe
from fixtures.networks import Shape, generate_network
from fixtures.photos import generate_photos, hide
from hiski_linker.files.exports.formats import write_table

# The usual size. A tree has a person, and a network or an album an item, for each village.
VILLAGES, ROWS, ENTRIES = 1_000, 10_000, 8_000
WAYS = ("command", "library", "page")
STORE = "command.db"


def features(bench: Bench) -> Iterator[Row]:
    """Seconds for each feature, at its usual size and ten times that"""
    cells: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for times, size in ((1, ""), (10, ", ten times")):
        for way, name, seconds in _timings(_inputs(bench, times)):
            cells[name][way + size] = f"{seconds:.2f}"
    columns = [way + size for way in WAYS for size in ("", ", ten times")]
    for name, found in cells.items():
        yield {"feature": name} | {column: found.get(column) for column in columns}


def _timings(folder: Path) -> Iterator[tuple[str, str, float]]:
    store, gazetteer = folder / STORE, folder / "gazetteer.csv"
    once(sys.executable, "-c", "import sys, hiski_linker as h; h.Gazetteer(sys.argv[1])", gazetteer)
    for name, seconds in job("library", folder).items():
        yield "library", name, seconds
    unreviewed = folder / "page.db"
    for use in uses(folder, STORE):
        if use.name == DECIDE:
            shutil.copy(store, unreviewed)
        if use.arguments:
            yield "command", use.name, once(COMMAND, *use.arguments).seconds
    texts = pl.read_csv(folder / "moves.csv")["birth place"]
    served = reconcile.timed("", texts, "--gazetteer", gazetteer)
    yield "command", "Answer OpenRefine's ten queries", served["ten queries, median ms"] / 1000
    if not (chromium := shutil.which("chromium")):
        print("The page is left out: install chromium.", file=sys.stderr)
        return
    with headless(chromium) as browser:
        for name, row in zip((QUEUE, DECIDE), review.latency(browser, unreviewed), strict=True):
            yield "page", name, row["Median ms"] / 1000


def _inputs(bench: Bench, times: int) -> Path:
    recipe = Recipe(villages=VILLAGES * times, rows=ROWS * times, entries=ENTRIES * times)
    folder, items = bench.country(f"features-{times}", recipe), bench.scaled(recipe.villages)
    records = pl.read_csv(folder / "records.csv")
    write_table(records, folder / "records.xlsx")
    place = pl.concat_str("village", "parish", "region", separator=", ", ignore_nulls=True)
    by_parish = records.sort("parish", "id").select(
        "year",
        place.alias("birth place"),
        place.shift(fill_value=place.last()).alias("death place"),
        family=pl.int_range(pl.len()) // 5,
    )
    by_parish.write_csv(folder / "moves.csv")
    _write_tree(by_parish.gather_every(len(records) // items), folder / "tree.ged")
    friends, homes = generate_network(Shape(users=items))
    friends.write_csv(folder / "friends.csv")
    homes.gather_every(3).write_csv(folder / "homes.csv")
    hide(generate_photos(items)).write_csv(folder / "photos.csv")
    return folder


def _write_tree(people: pl.DataFrame, path: Path) -> None:
    lines = ["0 HEAD", "1 GEDC", "2 VERS 5.5.1", "2 FORM LINEAGE-LINKED", "1 CHAR UTF-8"]
    for number, (year, born, died, _) in enumerate(people.rows()):
        lines += [f"0 @I{number}@ INDI", "1 BIRT", f"2 DATE {year}", f"2 PLAC {born}"]
        lines += ["1 DEAT", f"2 PLAC {died}"]
    path.write_text("\n".join([*lines, "0 TRLR", ""]), "utf-8")
