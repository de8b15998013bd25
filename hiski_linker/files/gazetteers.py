"""Gazetteers in any format."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hiski_linker.errors import InputError
from hiski_linker.files import builtin, geonames, layers
from hiski_linker.files.digests import code_digest, file_digest
from hiski_linker.files.encoding import to_utf8
from hiski_linker.files.entries import EXPECTED, read_entries, settle_ids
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
from hiski_linker.gazetteer.cache import cached, key_of
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.progress import Progress, silent

LAND_SURVEY_CREDIT = "National Land Survey of Finland, Geographic Names, CC BY 4.0"
# A smaller file is read in a tenth of a second.
CACHED_BYTES = 2**20


def read_gazetteers(
    sources: Source,
    *,
    crs: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> list[NamedGazetteer]:
    """Read each path, frame, `geonames:FI` or `built-in`. Each is named after its file."""
    read = [_read_gazetteer(source, crs, encoding, progress) for source in as_list(sources)]
    last = {gazetteer.sha256: gazetteer for gazetteer in read}
    return named_apart(each for each in read if each is last[each.sha256])


def named_apart(gazetteers: Iterable[NamedGazetteer]) -> list[NamedGazetteer]:
    """A second places.csv becomes `places.csv (2)`."""
    named: dict[str, NamedGazetteer] = {}
    for gazetteer in gazetteers:
        name, number = gazetteer.name, 1
        while name in named:
            number += 1
            name = f"{gazetteer.name} ({number})"
        named[name] = replace(gazetteer, name=name)
    return list(named.values())


def _read_gazetteer(
    source: Source, crs: str | None, encoding: str | None, progress: Progress
) -> NamedGazetteer:
    if not is_path(source):
        return _gazetteer(read_table(source, "The gazetteer"), None, crs)
    if str(source) == builtin.NAME:
        progress("Reading the built-in gazetteer", 0, 0)
        return builtin.read_builtin()
    if str(source).lower().startswith(geonames.PREFIX):
        path, part = geonames.fetch(str(source), progress), None
        name = origin = geonames.PREFIX + path.stem
    else:
        path, part = split_part(source)
        name = f"{path.name}#{part}" if part else path.name
        origin = key_of(str(path.resolve()), part)
    progress(f"Reading {name}", 0, 0)

    def read() -> NamedGazetteer:
        return _gazetteer(*_open(path, part, encoding), crs)

    with reading(path):
        files = layers.files_of(path)
        is_large = sum(file.stat().st_size for file in files) >= CACHED_BYTES
        content = [(file.suffix, file_digest(file)) for file in files] if is_large else None
    key = key_of("read", code_digest("files"), content, part, crs, encoding)
    found = cached(key, read, NamedGazetteer.save, NamedGazetteer.load) if is_large else read()
    return replace(found, name=name, origin=origin)


def _gazetteer(table: Table, own_crs: str | None, crs: str | None) -> NamedGazetteer:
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
    return NamedGazetteer.of(
        "gazetteer", _credit(table), settle_ids(located), unlocated=unlocated, notes=table.notes
    )


def _open(path: Path, part: str | None, encoding: str | None) -> tuple[Table, str | None]:
    """The file as a table, and the coordinate system that it declares."""
    if path.suffix.lower() in layers.SUFFIXES:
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
