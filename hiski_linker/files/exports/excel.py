"""Excel. All text is written as text, so nothing becomes a formula, a link or a date.

XlsxWriter makes the workbook and its header row. Polars renders the other rows, as SpreadsheetML
with inline strings, because a Python call for each cell takes a minute for a full sheet.
"""

import io
import re
import shutil
import zipfile
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.exports.earlier import same_kind
from hiski_linker.files.exports.export import Export, write_lines

# Excel's own limits. The header takes one of its 1,048,576 rows.
MAX_ROWS, MAX_COLUMNS, MAX_LETTERS, MAX_DIGITS = 2**20 - 1, 2**14, 32_767, 15
# Excel has no dates before 1900, and takes that year for a leap year.
FIRST_YEAR, DAY_ZERO = 1901, datetime(1899, 12, 30)

_SHEET = "xl/worksheets/sheet1.xml"
_FORMATS = {
    pl.String: "@",
    pl.Date: "yyyy-mm-dd",
    pl.Datetime: "yyyy-mm-dd hh:mm:ss",
    pl.Time: "hh:mm:ss",
    pl.Duration: "[h]:mm:ss",
}
_ESCAPES = {
    **{chr(code): f"_x{code:04X}_" for code in (*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF)},
    **{"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"},
}


def write_excel(export: Export, path: Path) -> None:
    frame = export.flat(pl.Time, pl.Duration).collect()
    _check_fits(frame, path.name)
    sheet = path.with_suffix(".xml")
    with zipfile.ZipFile(_template(frame, export.header_row)) as template:
        _write_sheet(frame, template.read(_SHEET).decode(), sheet)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
            for member in template.infolist():
                if member.filename != _SHEET:
                    book.writestr(member, template.read(member))
            # Some spreadsheet programs cannot open ZIP64, so it is used only where it must be.
            is_huge = sheet.stat().st_size > zipfile.ZIP64_LIMIT
            with sheet.open("rb") as rows, book.open(_SHEET, "w", force_zip64=is_huge) as packed:
                shutil.copyfileobj(rows, packed)


def holds_own_sheet(path: Path, columns: Collection[str]) -> bool:
    """Whether `path` is a workbook of one sheet, whose header is of this kind."""
    from hiski_linker.files.tables.sheets.xlsx import only_header

    header = only_header(path)
    return header is not None and same_kind(header, columns)


def _write_sheet(frame: pl.DataFrame, template: str, path: Path) -> None:
    top, sample, end = re.split("(?<=</row>)", template)
    styles = re.findall(r'<c r="([A-Z]+)\d+" s="(\d+)"', sample)
    rows = frame.lazy().with_row_index("\0number", 2)
    write_lines(rows.select(_row(frame.schema, styles)), path, top, end)


def _check_fits(frame: pl.DataFrame, name: str) -> None:
    if frame.width > MAX_COLUMNS:
        raise InputError(f"{name}: Excel holds {MAX_COLUMNS:,} columns. Write .csv or .parquet.")
    for cells in frame.select(pl.col(pl.String)):
        if (long := cells.str.len_chars() > MAX_LETTERS).any():
            raise InputError(
                f"{name}, row {long.arg_true()[0] + 2}, column {cells.name!r}: an Excel cell "
                f"holds {MAX_LETTERS:,} letters. Write .csv or .parquet."
            )


def _template(frame: pl.DataFrame, headers: list[str]) -> io.BytesIO:
    """A workbook with the header, and a blank last row that shows each column's style."""
    import xlsxwriter

    template, last = io.BytesIO(), max(frame.height, 1)
    with xlsxwriter.Workbook(template, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same input, the same bytes
        sheet, bold = book.add_worksheet("places"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, last, frame.width - 1)
        for index, (header, dtype) in enumerate(zip(headers, frame.dtypes, strict=True)):
            style = {"num_format": _FORMATS.get(type(dtype), "General"), "valign": "top"}
            sheet.set_column(index, index, min(max(len(header) + 4, 18), 40))
            sheet.write_string(0, index, header, bold)
            sheet.write_blank(last, index, None, book.add_format(style))
    return template


def _row(schema: pl.Schema, styles: list[tuple[str, str]]) -> pl.Expr:
    number = pl.col("\0number").cast(pl.String)
    cells = (
        pl.concat_str(pl.lit(f'<c r="{letters}'), number, pl.lit(f'" s="{style}"'), _cell(*column))
        for column, (letters, style) in zip(schema.items(), styles, strict=True)
    )
    return pl.concat_str('<row r="' + number + '">', *cells, pl.lit("</row>"), ignore_nulls=True)


def _cell(name: str, dtype: pl.DataType) -> pl.Expr:
    """The rest of a cell's element. What Excel cannot hold as a number becomes text."""
    cells = pl.col(name)
    text = cells.dt.to_string() if dtype == pl.Duration else cells.cast(pl.String)
    if dtype == pl.String:
        text = text.str.replace_all("(_x[0-9A-Fa-f]{4}_)", "_x005F${1}").str.replace_many(_ESCAPES)
    as_text = pl.format(' t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>', text)
    if dtype == pl.Boolean:
        return pl.format(' t="b"><v>{}</v></c>', cells.cast(pl.Int8))
    if dtype in (pl.Time, pl.Duration):
        number = cells.cast(pl.Duration("us")) / pl.duration(days=1)
        fits = number >= 0
    elif dtype.is_temporal() and not getattr(dtype, "time_zone", None):
        days = (cells.cast(pl.Datetime("us")) - DAY_ZERO) / pl.duration(days=1)
        number, fits = days, cells.dt.year() >= FIRST_YEAR
    elif dtype.is_float():
        number, fits = cells, cells.is_finite()
    elif dtype.is_integer():
        number, fits = cells, cells.cast(pl.Float64).abs() < 10**MAX_DIGITS
    else:
        return as_text
    return pl.when(fits).then(pl.format("><v>{}</v></c>", number)).otherwise(as_text)
