"""Time the Brightkite experiment, and photos at the paper's size. See docs/experiments.md."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.markdown import print_table
from benchmarks.speed.bench import COMMAND, Bench, Row, add_bench_options
from fixtures.photos import generate_photos, hide

NEW_YORK_PHOTOS = 727_000
PAPERS_METHODS = ("--method", "backstrom", "--method", "jurgens")


def users(bench: Bench) -> Iterator[Row]:
    folder = bench.data / "brightkite"
    files = ("--edges", folder / "edges.txt.gz", "--homes", folder / "homes.txt")
    command = (COMMAND, "experiment", "users", *files)
    yield bench.command(*command, *PAPERS_METHODS).row("Brightkite: 45 runs of three methods")
    yield bench.command(*command).row("Brightkite: the same and joint")
    out = bench.scratch / "users.csv"
    yield bench.command(COMMAND, "locate", "users", *files, "-o", out).row(
        "Brightkite: locate users"
    )


def photos(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(NEW_YORK_PHOTOS)
    whole, half, out = (bench.scratch / f"{name}.csv" for name in ("whole", "half", "out"))
    album = generate_photos(count)
    album.write_csv(whole, datetime_format="%F %T")
    hide(album).write_csv(half, datetime_format="%F %T")
    for method in ("joint", "paper"):
        timing = bench.command(COMMAND, "locate", "photos", half, "-o", out, "--method", method)
        yield timing.row(f"{count:,} photos, half of the users hidden: locate photos, {method}")
    timing = bench.command(COMMAND, "experiment", "photos", whole)
    yield timing.row(f"{count:,} photos: ten folds of six methods")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.experiments", description=__doc__)
    add_bench_options(parser)
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.data.resolve(), options.scale, options.repeats)
        if (bench.data / "brightkite").is_dir():
            print_table("Users", users(bench))
        else:
            print("Brightkite is left out: name the real sets' folder with --data.\n")
        print_table("Photos", photos(bench))


if __name__ == "__main__":
    main()
