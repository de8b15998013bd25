"""Excel and OpenDocument workbooks."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import time
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import fastexcel
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.sources import choose_part, reading, zip_members
from hiski_linker.files.tables.headers import (
    HEADER_ROWS,
    count_known,
    filled_width,
    find_header,
    unique_headers,
)
from hiski_linker.files.tables.sheets import ods, xlsx
from hiski_linker.files.tables.sheets.marks import Marks, uncalculated
from hiski_linker.files.tables.table import Table, from_grid

# With no handler, Python would print the library's remarks on empty columns.
logging.getLogger("fastexcel").addHandler(logging.NullHandler())


def read_workbook(
    data: bytes, path: Path, sheet: str | None, known: Collection[str], names: Sequence[str]
) -> Table:
    try:
        data, marks_of = _prepare(data, path)
        book = fastexcel.read_excel(data)
        if sheet is not None:
            choose_part(book.sheet_names, sheet, path, "sheet")
        texts = {name: _as_text(book, name) for name in ([sheet] if sheet else book.sheet_names)}
        tops = {name: _top_rows(text) for name, text in texts.items() if text.height}
        chosen = choose_part(_data_sheets(tops, known), sheet, path, "sheet")
        above, header = find_header(tops.pop(chosen), known, names)
        typed = book.load_sheet(chosen, header_row=None, skip_rows=above, schema_sample_rows=None)
        marks = marks_of(chosen)
        columns = _columns(typed, texts[chosen], above, marks)
    except (fastexcel.FastExcelError, ElementTree.ParseError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({str(error).splitlines()[0]}). "
            "Remove any password, and save it again as .xlsx or CSV."
        ) from error
    links = [
        (f"{title} link".strip(), addresses)
        for title, (at, cells) in zip(header, columns.items(), strict=True)
        if (addresses := marks.addresses(cells, at, above)) is not None
    ]
    headers = unique_headers([*header, *(title for title, _ in links)])
    cells = [*columns.values(), *(addresses for _, addresses in links)]
    grid = pl.LazyFrame(dict(zip(headers, cells, strict=True)))
    name = f"{path}#{chosen}" if len(book.sheet_names) > 1 else str(path)
    notes = [f"{path}: sheet {other!r} has none of the headers and was not read." for other in tops]
    notes += [f"{name}: hyperlinks were kept in the new column {title!r}." for title, _ in links]
    return replace(from_grid(name, grid, headers, above), notes=tuple(notes))


def _prepare(data: bytes, path: Path) -> tuple[bytes, Callable[[str], Marks]]:
    """The workbook, known to be cheap to load, and how to get the marks of one of its sheets."""
    members = zip_members(data, path)
    with reading(path):
        if xlsx.BOOK in members:
            data = xlsx.without_far_blanks(data, path)
            return data, partial(xlsx.read_marks, data, path)
        if ods.CONTENT in members:
            return data, partial(_ods_marks, ods.read_marks(data, path), path)
    if members:
        return data, lambda sheet: Marks()
    from hiski_linker.files.tables.sheets import xls

    return data, partial(xls.read_marks, data, path)


def _ods_marks(sheets: dict[str, tuple[Marks, str | None]], path: Path, sheet: str) -> Marks:
    marks, without_value = sheets[sheet]
    if without_value:
        raise uncalculated(path, sheet, without_value)
    return marks


def _as_text(book: fastexcel.ExcelReader, sheet: str) -> pl.DataFrame:
    return book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()


def _top_rows(text: pl.DataFrame) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in text.head(2 * HEADER_ROWS).rows()]


def _data_sheets(tops: dict[str, list[list[str]]], known: Collection[str]) -> list[str]:
    """Sheets with known headers, and those as wide as one of them: they may continue it."""
    widths = {name: max(map(filled_width, rows)) for name, rows in tops.items()}
    headed = [name for name, rows in tops.items() if any(count_known(row, known) for row in rows)]
    data_widths = {widths[name] for name in headed or tops}
    return [name for name in tops if widths[name] in data_widths]


def _columns(
    typed: fastexcel.ExcelSheet, texts: pl.DataFrame, above: int, marks: Marks
) -> dict[int, pl.Series]:
    """The cells below the header by their column in the sheet, as the sheet shows them."""
    columns = {
        info.absolute_index: _as_shown(cells, marks.with_errors(text, info.absolute_index)[above:])
        for info, cells, text in zip(typed.selected_columns, typed.to_polars(), texts, strict=True)
    }
    # A record that is two rows high throughout is still one record.
    used = pl.select(pl.any_horizontal(cells.is_not_null() for cells in columns.values()))
    return {at: marks.filled(cells, at, above, used.to_series()) for at, cells in columns.items()}


def _as_shown(column: pl.Series, text: pl.Series) -> pl.Series:
    """A workbook stores 1750 as 1750.0, and a day as its midnight. A mixed column becomes text."""
    # Among numbers, the library reads words like "n/a" as blanks.
    if column.dtype in (pl.String, pl.Null) or column.null_count() > text.null_count():
        return text.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")
    if column.dtype.is_float() and ((column == column.round()) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    if column.dtype == pl.Datetime and (column.dt.time() == time()).all():
        return column.dt.date()
    if column.dtype == pl.Datetime and (column.dt.year() < 1900).all():
        return column.dt.time()  # a time of day is stored as a moment on day zero
    return column
