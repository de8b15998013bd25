"""Opens a gazetteer or a table of parishes, in whatever format or frame it has."""

import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from hiski_linker.files.gazetteers import geonames, layers
from hiski_linker.files.gazetteers.features import Layer, is_json, read_features
from hiski_linker.files.records import webtrees
from hiski_linker.files.sources import Source, choose_part, read_bytes, reading, unzip, zip_members
from hiski_linker.files.tables.encoding import recode
from hiski_linker.files.tables.frames import to_polars
from hiski_linker.files.tables.read import is_workbook, parse_table, read_table
from hiski_linker.files.tables.table import Table

_TABLES = (
    ".csv",
    ".tsv",
    ".txt",
    ".json",
    ".geojson",
    ".jsonld",
    ".jsonl",
    ".ndjson",
    ".parquet",
    ".xlsx",
    ".xls",
    ".ods",
)
_ABOUT_THE_DATA = re.compile(
    r"(?i)(^|[^a-z])(read_?me|meta(data|daten)?|licen[cs]e|lisenssi|lizenz|copying|copyright|terms"
    r"|citation|changelog|datapackage|schema|manifest|codebook|lueminut|liesmich)([^a-z]|$)"
)


def open_places(path: Path, part: str | None, encoding: str | None, expect: Iterable[str]) -> Layer:
    """`part` is a sheet, layer or member. `expect` has the headers that mark a header row."""
    if path.suffix.lower() in layers.SUFFIXES:
        with reading(path):
            path.stat()
        return layers.read_layer(path, part, encoding)
    data = read_bytes(path)
    members = zip_members(data, path)
    if members and not is_workbook(members):
        offered = members if part in members else _data_members(data, path, members)
        member, part = choose_part(offered, part, path, "file"), None
        if member.lower().endswith(layers.SUFFIXES):
            return layers.read_layer(path, None, encoding, member)
        data = unzip(data, path, member)
    if geonames.is_dump(data):
        return Layer(geonames.read_dump(data, str(path), encoding))
    if is_json(data) or "json" in path.suffix.lower():
        data, notes = recode(data, str(path), encoding)
        return read_features(data, str(path), notes)
    table = parse_table(data, path, part, expect, encoding=encoding)
    if len(table.headers) == geonames.WIDTH and table.columns[0].isdigit():
        # A GeoNames dump that has been through a spreadsheet.
        table = parse_table(data, path, part, (), geonames.COLUMNS, encoding)
    return Layer([webtrees.as_gazetteer(table)])


def open_frame(frame: Source, what: str) -> Layer:
    """A GeoDataFrame is a layer like any other: it has its geometry, and its own system."""
    geometry = getattr(frame, "active_geometry_name", None)
    if geometry is None:
        return Layer([read_table(frame, what)])
    from hiski_linker.files.gazetteers.shapes import shape_columns  # Shapely is slow to import

    cells = shape_columns(frame[geometry].to_numpy())
    cells = to_polars(frame.drop(columns=geometry), what).hstack(cells)
    return Layer([Table.of(cells, what)], frame.crs and frame.crs.to_string())


def _data_members(data: bytes, path: Path, members: list[str]) -> list[str]:
    """Those that may hold places: not a Shapefile's companions, nor what describes the data."""
    with reading(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        maps = [name for name in members if _is_map(archive, name)]
    tables = [name for name in members if name.lower().endswith(_TABLES)]
    own = [name for name in tables if not _ABOUT_THE_DATA.search(PurePosixPath(name).stem)]
    return maps or own or tables or members


def _is_map(archive: zipfile.ZipFile, name: str) -> bool:
    """XML is GML only if it has features: metadata uses GML's names too."""
    if not name.lower().endswith(".xml"):
        return name.lower().endswith(layers.SUFFIXES)
    if archive.getinfo(name).flag_bits & 1:  # encrypted
        return False
    with archive.open(name) as member:
        start = member.read(2**14)
    return b"opengis.net/gml" in start and not re.search(rb"<(\w+:)?(M[DI]_M|m)etadata\b", start)
