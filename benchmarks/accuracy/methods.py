"""A set geocoded by each method that suits it: ours, and the peers'."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from benchmarks.accuracy.scoring import gazetteer_of, is_written, link, read
from benchmarks.peers import exact_name
from hiski_linker.graphs.methods import METHODS

FOR_LISTS = (*METHODS, "splink")
FOR_WRITTEN_PLACES = ("joint", "built-in", "exact-name", "geofinder")
NAMES = tuple(dict.fromkeys(FOR_LISTS + FOR_WRITTEN_PLACES))
GEOFINDER = Path(exact_name.__file__).with_name("geofinder.py")


def geocode(
    folder: Path, names: Sequence[str], geofinder: Path | None
) -> Iterator[tuple[str, pl.DataFrame]]:
    """`built-in` is the default method with no gazetteer given. GeoFinder needs its own Python."""
    suited = FOR_WRITTEN_PLACES if is_written(folder) else FOR_LISTS
    for name in (name for name in names if name in suited):
        if name in METHODS:
            yield name, link(folder, method=name)
        elif name == "built-in":
            yield name, link(folder, built_in=True)
        elif name == "exact-name":
            yield name, exact_name.link(read(folder / "records.csv"), gazetteer_of(folder))
        elif name == "splink":
            yield name, _splink(folder)
        elif geofinder:
            yield name, _geofinder(folder, geofinder)


def _splink(folder: Path) -> pl.DataFrame:
    from benchmarks.peers import splink_names

    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.csv")
        splink_names.link(str(folder / "records.csv"), str(gazetteer_of(folder)), str(out))
        return read(out)


def _geofinder(folder: Path, python: Path) -> pl.DataFrame:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.csv")
        files = folder / "records.csv", gazetteer_of(folder), out
        subprocess.run([python, GEOFINDER, *files], check=True)
        return read(out)
