"""Gazetteers in any format, and several of them as one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files import geonames, layers
from hiski_linker.files.encoding import to_utf8
from hiski_linker.files.entries import EXPECTED, number_repeats, read_entries, settle_ids
from hiski_linker.files.features import is_json, read_features
from hiski_linker.files.sources import (
    Source,
    as_list,
    choose_part,
    is_path,
    read_bytes,
    reading,
    split_part,
    unzip,
    zip_members,
)
from hiski_linker.files.table import Table
from hiski_linker.files.tables import is_workbook, parse_table, read_table
from hiski_linker.gazetteer.tables import ENTRIES
from hiski_linker.progress import Progress, silent

LAND_SURVEY_CREDIT = "National Land Survey of Finland, Geographic Names, CC BY 4.0"


@dataclass(frozen=True)
class Gazetteer:
    name: str
    credit: str | None
    entries: pl.DataFrame  # ENTRIES, with unique ids
    unlocated: int = 0  # rows left out for want of a point or a name
    notes: tuple[str, ...] = ()


def read_gazetteers(
    sources: Source,
    *,
    crs: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> list[Gazetteer]:
    """Read each path, frame or `geonames:FI`. Each is named after its file, and no two alike."""
    gazetteers: dict[str, Gazetteer] = {}
    for source in as_list(sources):
        gazetteer = _read_gazetteer(source, crs, encoding, progress)
        name, number = gazetteer.name, 1
        while name in gazetteers and not gazetteers[name].entries.equals(gazetteer.entries):
            number += 1
            name = f"{gazetteer.name} ({number})"
        gazetteers[name] = replace(gazetteer, name=name)
    return list(gazetteers.values())


def combine(gazetteers: Iterable[Gazetteer]) -> pl.DataFrame:
    """All the entries, with unique ids. An id that two gazetteers use gets their names too."""
    entries = pl.concat(
        each.entries.select(*ENTRIES, source=pl.lit(each.name)) for each in gazetteers
    )
    shared = pl.col("id").is_duplicated()
    qualified = pl.when(shared).then(pl.format("{}:{}", "source", "id")).otherwise("id")
    return number_repeats(entries.with_columns(id=qualified).drop("source"))


def _read_gazetteer(
    source: Source, crs: str | None, encoding: str | None, progress: Progress
) -> Gazetteer:
    if not is_path(source):
        name, table, own_crs = "gazetteer", read_table(source, "The gazetteer"), None
    else:
        if str(source).lower().startswith(geonames.PREFIX):
            path, part = geonames.fetch(str(source), progress), None
            name = geonames.PREFIX + path.stem
        else:
            path, part = split_part(source)
            name = f"{path.name}#{part}" if part else path.name
        progress(f"Reading {name}", 0, 0)
        table, own_crs = _open(path, part, encoding)
    if table.height == 0:
        raise InputError(f"{table.name} has no places. Check that it is the right file.")
    rows = read_entries(table, own_crs, crs)
    located = rows.drop_nulls(["name", "lat"])
    if located.is_empty():
        raise InputError(
            f"{table.name} has no place with both a name and coordinates. "
            "Check that it is the right file, and that those columns are filled."
        )
    unlocated = rows.height - located.height
    return Gazetteer(name, _credit(table), settle_ids(located), unlocated, table.notes)


def _open(path: Path, part: str | None, encoding: str | None) -> tuple[Table, str | None]:
    """The file as a table, and the coordinate system that it declares."""
    if path.suffix.lower() in layers.SUFFIXES:
        with reading(path):
            path.stat()
        return layers.read_layer(path, part, encoding)
    data = read_bytes(path)
    members = zip_members(data, path)
    if members and not is_workbook(members):
        if maps := [name for name in members if name.lower().endswith(layers.ZIPPED_SUFFIXES)]:
            return layers.read_layer(path, None, encoding, choose_part(maps, part, path, "layer"))
        data, part = unzip(data, path, part), None
    if geonames.is_dump(data):
        return geonames.read_dump(to_utf8(data, str(path), encoding), str(path)), None
    if is_json(data) or "json" in path.suffix.lower():
        return read_features(to_utf8(data, str(path), encoding), str(path))
    table = parse_table(data, path, part, EXPECTED, encoding=encoding)
    if len(table.headers) == geonames.WIDTH and table.columns[0].isdigit():
        # A GeoNames dump that has been through a spreadsheet.
        table = parse_table(data, path, part, (), geonames.COLUMNS, encoding)
    return table, None


def _credit(table: Table) -> str | None:
    if table.find(["geonameid"]):
        return geonames.CREDIT
    return LAND_SURVEY_CREDIT if {"placeId", "placeType"} <= set(table.columns) else None
