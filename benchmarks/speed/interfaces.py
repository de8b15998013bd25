"""The same work through each way in: the command, a new install, the library and the stores."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.bench import COMMAND, ROOT, Bench, Row, Timing, once
from fixtures import postgres
from fixtures.countries import Recipe, generate

MIDDLING = Recipe(villages=10_000, entries=100_000, rows=200_000)


def startup(bench: Bench) -> Iterator[Row]:
    """Starting up"""
    python = bench.command(sys.executable, "-c", "pass")
    yield python.row("Python doing nothing")
    yield bench.command(COMMAND, "--help").row("hiski-linker --help", python)


def install(bench: Bench) -> Iterator[Row]:
    """The first run after installing with pip, on the example"""
    programs = bench.scratch / "environment" / "bin"
    once(sys.executable, "-m", "venv", programs.parent)
    once(programs / "pip", "install", ROOT)
    command = programs / "hiski-linker", *bench.linking(ROOT / "fixtures" / "example")
    first, later = once(*command), bench.command(*command)
    yield later.row("a later run")
    yield first.row("the first run", later)


def library(bench: Bench) -> Iterator[Row]:
    """The library call on frames, against the command on files"""
    folder = bench.country("middling", MIDDLING)
    command = bench.link(folder)
    yield command.row("the command")
    for frames in ("Polars", "pandas"):
        yield bench.job("link_frames", frames, folder).row(f"link() on {frames}", command)


def stores(bench: Bench) -> Iterator[Row]:
    """With --store, against the same run without"""
    folder, out = bench.country("middling", MIDDLING), bench.scratch / "out.csv"
    plain = bench.link(folder)
    yield plain.row("no store")
    for database, store in _new_stores(bench):
        first = once(COMMAND, *bench.linking(folder), "--store", store)
        yield first.row(f"{database}: first run", plain)
        again = _link_stored(bench, folder, store)
        yield again.row(f"{database}: again, with the stored gazetteer", plain)
        for table in ("villages", "parishes", "candidates"):
            export = bench.command(COMMAND, "export", table, "--store", store, "-o", out)
            yield export.row(f"{database}: export {table}")


def parish(bench: Bench) -> Iterator[Row]:
    """One parish against a national gazetteer"""
    villages, entries = 40, bench.scaled(800_000)
    recipe = Recipe(villages=villages, parish_size=villages, entries=entries)
    folder = generate(recipe).write(bench.scratch / "parish")
    yield bench.link(folder).row(f"{villages} villages, {entries:,} entries in a CSV file")
    for database, store in _new_stores(bench):
        yield once(COMMAND, *bench.linking(folder), "--store", store).row(f"{database}: importing")
        yield _link_stored(bench, folder, store).row(f"{database}: with the stored gazetteer")


def _link_stored(bench: Bench, folder: Path, store: object) -> Timing:
    records, out = folder / "records.csv", bench.scratch / "out.csv"
    return bench.command(COMMAND, "link", records, "--store", store, "-o", out)


def _new_stores(bench: Bench) -> Iterator[tuple[str, object]]:
    yield "SQLite", bench.scratch / "project.db"
    if not postgres.is_running():
        print("PostgreSQL is left out: start it with .ci/postgres.", file=sys.stderr)
        return
    with postgres.empty_database() as url:
        yield "PostgreSQL", url
