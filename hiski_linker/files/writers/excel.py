"""Excel. All text is written as text, so nothing becomes a formula, a link or a date."""

from collections.abc import Callable
from datetime import date, datetime
from math import isfinite
from pathlib import Path
from typing import Any

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.writers.export import Export

# Excel's own limits. The header takes one of its 1,048,576 rows.
MAX_ROWS, MAX_COLUMNS, MAX_LETTERS, MAX_DIGITS = 2**20 - 1, 2**14, 32_767, 15
# Excel has no dates before 1900, and takes that year for a leap year.
FIRST_YEAR = 1901


def write_excel(export: Export, path: Path) -> None:
    import xlsxwriter

    frame = export.flat().collect()
    _check_fits(frame, path.name)
    book = xlsxwriter.Workbook(
        path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    )
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same input gives the same bytes
    sheet = book.add_worksheet("places")
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    for index, name in enumerate(export.header_row):
        sheet.set_column(index, index, min(max(len(name) + 4, 14), 40))
        _cell_writer(book, sheet, pl.String())(0, index, name)
    writers = [_cell_writer(book, sheet, dtype) for dtype in frame.dtypes]
    for number, row in enumerate(frame.iter_rows(), 1):
        for index, value in enumerate(row):
            if value is not None:
                writers[index](number, index, value)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _check_fits(frame: pl.DataFrame, name: str) -> None:
    if frame.width > MAX_COLUMNS:
        raise InputError(f"{name}: Excel holds {MAX_COLUMNS:,} columns. Write .csv or .parquet.")
    for cells in frame.select(pl.col(pl.String)):
        if (long := cells.str.len_chars() > MAX_LETTERS).any():
            raise InputError(
                f"{name}, row {long.arg_true()[0] + 2}, column {cells.name!r}: an Excel cell "
                f"holds {MAX_LETTERS:,} letters. Write .csv or .parquet."
            )


def _cell_writer(book: Any, sheet: Any, dtype: pl.DataType) -> Callable[[int, int, Any], None]:
    def text(row: int, column: int, value: str) -> None:
        if value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take this for its own markup.
            sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:])
        else:
            sheet.write_string(row, column, value)

    def number(row: int, column: int, value: float) -> None:
        if isfinite(value) and (isinstance(value, float) or abs(value) < 10**MAX_DIGITS):
            sheet.write_number(row, column, value)
        else:
            text(row, column, str(value))

    def moment(row: int, column: int, value: date) -> None:
        if value.year < FIRST_YEAR or getattr(value, "tzinfo", None):
            text(row, column, str(value))
        else:
            sheet.write_datetime(row, column, value, style)

    if dtype.is_temporal():
        clock = "" if dtype == pl.Date else " hh:mm:ss"
        style = book.add_format({"num_format": f"yyyy-mm-dd{clock}"})
        return moment
    if dtype == pl.Boolean:
        return sheet.write_boolean
    return number if dtype.is_numeric() else text
