"""Excel and OpenDocument workbooks."""

from collections.abc import Collection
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
from hiski_linker.files.sources import choose_part
from hiski_linker.files.table import Table, from_grid


def read_workbook(data: bytes, path: Path, sheet: str | None, known: Collection[str]) -> Table:
    try:
        book = fastexcel.read_excel(data)
        if sheet is not None:
            choose_part(book.sheet_names, sheet, path, "sheet")
        tops = {name: _top_rows(book, name) for name in ([sheet] if sheet else book.sheet_names)}
        tops = {name: rows for name, rows in tops.items() if any(map(filled_width, rows))}
        chosen = choose_part(_data_sheets(tops, known), sheet, path, "sheet")
        name = f"{path}#{chosen}" if len(book.sheet_names) > 1 else str(path)
        table = _read_sheet(book, chosen, name, tops.pop(chosen), known)
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({str(error).splitlines()[0]}). "
            "Remove any password, and save it again as .xlsx or CSV."
        ) from error
    notes = (f"{path}: sheet {other!r} has none of the headers and was not read." for other in tops)
    return replace(table, notes=tuple(notes))


def _top_rows(book: fastexcel.ExcelReader, sheet: str) -> list[list[str]]:
    top = book.load_sheet(
        sheet, header_row=None, skip_rows=0, n_rows=2 * HEADER_ROWS, dtypes="string"
    )
    return [[cell or "" for cell in row] for row in top.to_polars().rows()]


def _data_sheets(tops: dict[str, list[list[str]]], known: Collection[str]) -> list[str]:
    """Sheets with known headers, and those as wide as one of them: they may continue it."""
    widths = {name: max(map(filled_width, rows)) for name, rows in tops.items()}
    headed = [name for name, rows in tops.items() if any(count_known(row, known) for row in rows)]
    data_widths = {widths[name] for name in headed or tops}
    return [name for name in tops if widths[name] in data_widths]


def _read_sheet(
    book: fastexcel.ExcelReader, sheet: str, name: str, top: list[list[str]], known: Collection[str]
) -> Table:
    at = find_header(top, known)
    headers = unique_headers(top[at])
    cells = book.load_sheet(
        sheet, header_row=None, skip_rows=at + 1, schema_sample_rows=None
    ).to_polars()
    grid = pl.DataFrame(
        _as_shown(column).alias(header) for column, header in zip(cells, headers, strict=True)
    )
    unnamed = [new for new, old in zip(headers, top[at], strict=True) if not old.strip()]
    return from_grid(name, grid.lazy(), unnamed, at + 1)


def _as_shown(column: pl.Series) -> pl.Series:
    """A workbook stores 1750 as 1750.0, and a day as its midnight."""
    if column.dtype.is_float() and ((column == column.round()) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    if column.dtype == pl.Datetime and (column.dt.time() == time()).all():
        return column.dt.date()
    return column.cast(pl.String) if column.dtype == pl.Null else column
