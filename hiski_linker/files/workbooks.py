"""Excel and OpenDocument workbooks."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import time
from pathlib import Path

import fastexcel
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.headers import (
    HEADER_ROWS,
    count_known,
    filled_width,
    find_header,
    unique_headers,
)
from hiski_linker.files.sheet_extent import check_extent
from hiski_linker.files.sheet_marks import Marks, read_marks
from hiski_linker.files.sources import choose_part
from hiski_linker.files.table import Table, from_grid

# With no handler, Python would print the library's remarks on empty columns.
logging.getLogger("fastexcel").addHandler(logging.NullHandler())


def read_workbook(
    data: bytes, path: Path, sheet: str | None, known: Collection[str], names: Sequence[str]
) -> Table:
    check_extent(data, path)
    try:
        book = fastexcel.read_excel(data)
        if sheet is not None:
            choose_part(book.sheet_names, sheet, path, "sheet")
        texts = {name: _as_text(book, name) for name in ([sheet] if sheet else book.sheet_names)}
        tops = {name: _top_rows(text) for name, text in texts.items() if text.height}
        chosen = choose_part(_data_sheets(tops, known), sheet, path, "sheet")
        above, header = find_header(tops.pop(chosen), known, names)
        typed = book.load_sheet(chosen, header_row=None, skip_rows=above, schema_sample_rows=None)
        columns = _columns(typed, texts[chosen], above, read_marks(data, path, chosen))
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({str(error).splitlines()[0]}). "
            "Remove any password, and save it again as .xlsx or CSV."
        ) from error
    headers = unique_headers(header)
    grid = pl.LazyFrame(dict(zip(headers, columns, strict=True)))
    name = f"{path}#{chosen}" if len(book.sheet_names) > 1 else str(path)
    notes = (f"{path}: sheet {other!r} has none of the headers and was not read." for other in tops)
    return replace(from_grid(name, grid, headers, above), notes=tuple(notes))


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
) -> list[pl.Series]:
    """The cells below the header, as the sheet shows them."""
    columns = {
        info.absolute_index: _as_shown(cells, marks.with_errors(text, info.absolute_index)[above:])
        for info, cells, text in zip(typed.selected_columns, typed.to_polars(), texts, strict=True)
    }
    # A record that is two rows high throughout is still one record.
    used = pl.select(pl.any_horizontal(cells.is_not_null() for cells in columns.values()))
    return [marks.filled(cells, at, above, used.to_series()) for at, cells in columns.items()]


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
