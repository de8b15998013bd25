"""Gazetteers in any format. A large one is read once, and comes from the cache after that."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.digests import code_digest, file_digest
from hiski_linker.files.gazetteers import geonames, layers
from hiski_linker.files.gazetteers.columns import OPTION, Columns, check_roles
from hiski_linker.files.gazetteers.features import Layer
from hiski_linker.files.gazetteers.headers import EXPECTED
from hiski_linker.files.gazetteers.place_files import open_frame, open_places
from hiski_linker.files.sources import Source, as_list, is_path, reading, split_part
from hiski_linker.gazetteer import world
from hiski_linker.gazetteer.cache import cached, key_of
from hiski_linker.gazetteer.named import BUILT_IN, NamedGazetteer
from hiski_linker.progress import Progress, silent

# A smaller file is read in a tenth of a second.
CACHED_BYTES = 2**20


@dataclass(frozen=True)
class ReadOptions:
    crs: str | None = None
    encoding: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    types: str | None = None  # a pattern for those to keep

    def __post_init__(self) -> None:
        check_roles(self.columns)


def read_gazetteers(
    sources: Source,
    *,
    crs: str | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> list[NamedGazetteer]:
    """Read each path, frame, `geonames:FI` or `built-in`. Each is named after its file.

    `columns` has a header for some roles. It serves each gazetteer that has that header.
    """
    options = ReadOptions(crs, encoding, dict(columns or {}))
    read = [read_gazetteer(source, options, progress) for source in as_list(sources)]
    _check_whole(read)
    if read:
        check_used(options.columns, read)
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


def check_used(columns: Mapping[str, str], gazetteers: list[NamedGazetteer]) -> None:
    for role, header in columns.items():
        if not any(role in gazetteer.roles for gazetteer in gazetteers):
            raise InputError(
                f"{OPTION}: no gazetteer has the column {header!r}, given as the {role}. "
                "Check the spelling."
            )


def _check_whole(gazetteers: list[NamedGazetteer]) -> None:
    pages = {gazetteer.page for gazetteer in gazetteers}
    for gazetteer in gazetteers:
        if gazetteer.next_page is not None and gazetteer.next_page not in pages:
            raise InputError(
                f"{gazetteer.name} is only one page of a server's reply, and the next is missing. "
                "Give every page with --gazetteer, or save the whole layer as one file, as QGIS "
                "and ogr2ogr can."
            )


def read_gazetteer(source: Source, options: ReadOptions, progress: Progress) -> NamedGazetteer:
    """One of `read_gazetteers`' sources, which may be one page of several."""
    if isinstance(source, NamedGazetteer):
        return source
    if not is_path(source):
        return _gazetteer(open_frame(source, "The gazetteer"), options)
    if str(source) == BUILT_IN:
        progress("Reading the built-in gazetteer", 0, 0)
        return world.built_in()
    if str(source).lower().startswith(geonames.PREFIX):
        return read_download(geonames.country_in(str(source)), ReadOptions(), progress)
    if source == geonames.AUTO:
        raise InputError(
            "The gazetteer auto follows the records, so only `link` and `locate parishes` take it. "
            "Give built-in and the countries instead, as in geonames:FI."
        )
    path, part = split_part(source)
    name = f"{path.name}#{part}" if part else path.name
    progress(f"Reading {name}", 0, 0)
    found = _read_file(path, part, options)
    return replace(found, name=name, origin=origin_of(source))


def origin_of(source: Source) -> str:
    """What stands for a file's path in a gazetteer, which may be sent to others."""
    path, part = split_part(source)
    return key_of(str(path.resolve()), part)


def read_download(
    country: str, options: ReadOptions, progress: Progress, most_bytes: float = math.inf
) -> NamedGazetteer:
    path, name = geonames.fetch(country, progress, most_bytes), geonames.PREFIX + country
    progress(f"Reading {name}", 0, 0)
    try:
        found = _read_file(path, None, options)
    except InputError:
        if geonames.is_sound(path):
            raise
        with reading(path):
            path.unlink(missing_ok=True)
        found = _read_file(geonames.fetch(country, progress, most_bytes), None, options)
    return replace(found, name=name, origin=name)


def _read_file(path: Path, part: str | None, options: ReadOptions) -> NamedGazetteer:
    def read() -> NamedGazetteer:
        expected = (*EXPECTED, *options.columns.values())
        return _gazetteer(open_places(path, part, options.encoding, expected), options)

    with reading(path):
        files = layers.files_of(path)
        # Files that are trimmed come by the dozen, so even small ones are worth caching.
        is_cached = options.types or sum(file.stat().st_size for file in files) >= CACHED_BYTES
        content = [(file.suffix, file_digest(file)) for file in files if is_cached]
    if not is_cached:
        return read()
    key = key_of("read", code_digest("files"), content, part, astuple(options))
    return cached(key, read, NamedGazetteer.save, NamedGazetteer.load)


def _gazetteer(layer: Layer, options: ReadOptions) -> NamedGazetteer:
    from hiski_linker.files.gazetteers.entries import (
        credit_of,
        read_entries,
        settle_ids,
        without_blank_columns,
    )

    pieces, rows, located = [], 0, 0
    for table in layer.tables:
        columns, rows = Columns(table, options.columns), rows + table.height
        if table.height:
            piece = read_entries(columns, layer.crs, options.crs).drop_nulls(["name", "lat"])
            located += piece.height
            if options.types:
                piece = piece.filter(pl.col("type").str.contains(options.types))
            pieces.append(without_blank_columns(piece))
    if not rows:
        raise InputError(f"{table.name} has no places. Check that it is the right file.")
    if not located:
        raise InputError(
            f"{table.name} has no place with both a name and coordinates. "
            "Check that it is the right file, and that those columns are filled."
        )
    entries = pl.concat(pieces, how="diagonal", rechunk=False)
    kept = entries.height
    del pieces
    entries = settle_ids(entries)
    return NamedGazetteer.of(
        "gazetteer",
        credit_of(columns),
        entries,
        unlocated=rows - located,
        of_other_types=located - kept,
        notes=table.notes,
        roles=[role for role in options.columns if columns.named(role)],
        page=layer.page,
        next_page=layer.next_page,
    )
