"""Each feature as a command and as a library call, on the files that features.py writes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import polars as pl

import hiski_linker

DECIDE, SEARCH = "Decide, and solve again", "Search the gazetteer"
QUEUE = "List the places to review"


@dataclass(frozen=True)
class Use:
    name: str
    arguments: list[object] | None  # of the command, if there is one
    call: Callable[[], object]


def uses(folder: Path, store_name: str) -> Iterator[Use]:
    """In an order in which each finds the store as it needs it."""
    out, store, gazetteer = folder / "out.csv", folder / store_name, folder / "gazetteer.csv"

    def link(name: str, records: str, **options: Any) -> Use:
        options = {"gazetteer": gazetteer, "out": out} | options
        call = partial(hiski_linker.link, folder / records, **options)
        return Use(name, ["link", folder / records, *_flags(options)], call)

    yield link("Link villages by parish", "records.csv")
    yield link("Link a workbook, to a workbook", "records.xlsx", out=folder / "out.xlsx")
    yield link("Link two places to a row, with dates and ties", "moves.csv", tie="family")
    yield link("Link a GEDCOM tree", "tree.ged", out=folder / "out.ged")
    yield link("Link into a store", "records.csv", store=store)

    project = cache(lambda: hiski_linker.Project(store))
    first = pl.read_csv(folder / "records.csv", n_rows=1).row(0, named=True)
    place = {level: first[level] for level in ("village", "parish", "region")}
    in_store = ["--store", store]
    named = [place["village"], "--parish", place["parish"], "--region", place["region"]]
    yield Use("Explain a place", ["explain", *in_store, *named], lambda: project().explain(**place))
    yield Use(QUEUE, None, lambda: project().queue())
    yield Use(SEARCH, None, lambda: project().search(place["village"]))
    deciding = ["decide", *in_store, *named, "--absent"]
    yield Use(DECIDE, deciding, lambda: project().decide(**place, absent=True))
    yield Use("Draw a sample to audit", ["audit", *in_store], lambda: project().audit.draw())
    page, places = folder / "report.html", folder / "places.geojson"
    yield Use("Write the report", ["report", *in_store, "-o", page], lambda: project().report(page))
    exporting = ["export", "places", *in_store, "-o", places]
    yield Use("Export the places", exporting, lambda: project().export("places", places))

    network = {"edges": folder / "friends.csv", "homes": folder / "homes.csv"}
    locating = ["locate", "users", *_flags(network), "-o", folder / "users-out.csv"]
    yield Use("Locate users", locating, lambda: hiski_linker.locate_users(**network))
    photos = folder / "photos.csv"
    locating = ["locate", "photos", photos, "-o", folder / "photos-out.csv"]
    yield Use("Locate photos", locating, lambda: hiski_linker.locate_photos(photos))


def _flags(options: dict[str, Any]) -> list[object]:
    return [word for name, value in options.items() for word in (f"--{name}", value)]
