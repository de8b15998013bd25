"""The rule "exact name, most populous", over a GeoNames dump.

It takes a cell's first part, spelt exactly but for case and punctuation. Each later part that
is an area narrows the choice, unless it holds no place of the name.
"""

import re
import zipfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

_AREA_DEPTHS = {"PCL": 1, "ADM1": 2, "ADM2": 3, "ADM3": 4}  # how many codes name such an area


class Entry(NamedTuple):
    population: int
    lat: float
    lon: float
    codes: tuple[str, ...]  # its country's, and then its areas'
    depth: int  # 0 unless it is an area


def _plain(name: str) -> str:
    return re.sub(r"\W+", " ", name.casefold()).strip()


@cache
def _by_name(dump: Path) -> dict[str, list[Entry]]:
    with zipfile.ZipFile(dump) as archive:
        member = max(archive.infolist(), key=lambda info: info.file_size)
        lines = archive.read(member).decode().split("\n")
    entries = defaultdict(list)
    for cells in (line.split("\t") for line in lines if line):
        depth = next((n for code, n in _AREA_DEPTHS.items() if cells[7].startswith(code)), 0)
        point, codes = map(float, cells[4:6]), (cells[8], *cells[10:13])
        entry = Entry(int(cells[14] or 0), *point, codes, depth)
        for name in {_plain(name) for name in (*cells[1:3], *cells[3].split(",")) if name}:
            entries[name].append(entry)
    return dict(entries)


def _best(place: str, by_name: dict[str, list[Entry]]) -> Entry | None:
    entries, *later = (by_name.get(_plain(part), []) for part in place.split(","))
    for named in later:
        areas = {area.codes[: area.depth] for area in named if area.depth}
        inside = [e for e in entries if any(e.codes[: len(area)] == area for area in areas)]
        entries = inside or entries
    # A district outnumbers the town that it is named for, but the town is what people mean.
    return max(entries, key=lambda entry: (not entry.depth, entry.population), default=None)


def link(records: pl.DataFrame, dump: Path) -> pl.DataFrame:
    found = [_best(place or "", _by_name(dump)) for place in records["place"]]
    rows = [("linked", e.lat, e.lon) if e else ("not_found", None, None) for e in found]
    columns = {"geo_status": str, "geo_lat": float, "geo_lon": float}
    return records.hstack(pl.DataFrame(rows, columns, orient="row"))
