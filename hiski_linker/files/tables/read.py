"""The one reader of tables. A file's format is told by its content, not its name."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.gazetteers.features import is_json
from hiski_linker.files.records import webtrees
from hiski_linker.files.records.gedcom.document import open_document
from hiski_linker.files.records.gedcom.events import read_events
from hiski_linker.files.records.gramps.native import is_native, read_native
from hiski_linker.files.records.gramps.places import places_only, with_enclosing_places
from hiski_linker.files.sources import Source, is_path, read_bytes, split_part, unzip, zip_members
from hiski_linker.files.tables.delimited import read_delimited
from hiski_linker.files.tables.encoding import recode
from hiski_linker.files.tables.frames import to_polars
from hiski_linker.files.tables.headers import header_key
from hiski_linker.files.tables.table import Table

_PARQUET_MARK, _OLD_EXCEL_MARK = b"PAR1", b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "content.xml"}
_WEB_PAGE = re.compile(
    rb"(?i)[\x80-\xff\s]*<(!doctype html|!--|html|head|meta|body|table|br|font)|From: <Saved by"
    rb"|MIME-Version:"
)


def read_table(
    source: Source,
    what: str = "the table",
    *,
    expect: Iterable[str] = (),
    names: Sequence[str] = (),
    encoding: str | None = None,
    records: bool = False,
) -> Table:
    """Read a path or a frame. Messages call a frame `what`.

    `expect` has the headers that the caller will look for: they tell the header row from a title.
    If a file has none of them, its columns take `names` in order, where those are given.
    Such a file may have no header at all, and may be separated by spaces, as SNAP's are.
    `records` may also be a family tree, a HisKi page, or the places of Gramps or webtrees.
    Those have `roles`.
    """
    if not is_path(source):
        return replace(Table.of(to_polars(source, what), what), verbatim=True)
    path, part = split_part(source)
    data = read_bytes(path)
    if not records:
        return parse_table(data, path, part, expect, names, encoding)
    if document := open_document(data, path, part):
        return read_events(document, encoding)
    if is_native(data):
        return read_native(data, path)
    if _WEB_PAGE.match(data[:1024].replace(b"\0", b"")):
        from hiski_linker.files.records.hiski import read_page

        return read_page(data, path, encoding)
    data, notes = places_only(data, str(path))
    table = parse_table(data, path, part, (*expect, *webtrees.HEADERS), names, encoding)
    table = webtrees.as_records(replace(table, verbatim=True))
    return with_enclosing_places(replace(table, notes=(*table.notes, *notes)))


def parse_table(
    data: bytes,
    path: Path,
    part: str | None,
    expect: Iterable[str],
    names: Sequence[str] = (),
    encoding: str | None = None,
) -> Table:
    known = {header_key(header) for header in (*expect, *names)} - {""}
    members = zip_members(data, path)
    if is_workbook(members) or data.startswith(_OLD_EXCEL_MARK):
        from hiski_linker.files.tables.workbooks import read_workbook

        return read_workbook(data, path, part, known, names)
    if members:
        data = unzip(data, path, part)
    elif part is not None:
        raise InputError(f"{path} has no sheets. Leave out '#{part}'.")
    if data.startswith(_PARQUET_MARK):
        return _read_parquet(data, path)
    if is_json(data):
        raise InputError(
            f"{path} is JSON, and a table is needed. Save it as CSV, Excel or Parquet."
        )
    data, notes = recode(data, str(path), encoding)
    return replace(read_delimited(data, str(path), known, names), notes=notes)


def is_workbook(members: list[str]) -> bool:
    return not _WORKBOOK_MEMBERS.isdisjoint(members)


def _read_parquet(data: bytes, path: Path) -> Table:
    try:
        return Table.of(pl.read_parquet(io.BytesIO(data)), str(path))
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{path} is a damaged Parquet file ({error}). Save it again.") from error
