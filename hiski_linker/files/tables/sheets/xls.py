"""The marks of an .xls workbook, from Excel 2003 or before."""

import io
from pathlib import Path

import xlrd
from xlrd.compdoc import CompDocError

from hiski_linker.errors import InputError
from hiski_linker.files.tables.sheets.marks import Marks


def read_marks(data: bytes, path: Path, name: str) -> Marks:
    try:
        return _marks(data, name)
    except (xlrd.XLRDError, CompDocError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from error


def _marks(data: bytes, name: str) -> Marks:
    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    sheet, marks = book.sheet_by_name(name), Marks()
    for top, below, left, _ in sheet.merged_cells:
        marks.merges[left].append((top, below - 1))
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind == xlrd.XL_CELL_ERROR:
                marks.errors[column][row] = xlrd.error_text_from_code[sheet.cell_value(row, column)]
    for link in sheet.hyperlink_list:
        address = link.url_or_path or ""
        # The path of a local file may come as bytes.
        target = address.decode("cp1252", "replace") if isinstance(address, bytes) else address
        target += f"#{link.textmark}" if link.textmark else ""
        for column in range(link.fcolx, link.lcolx + 1):
            marks.links[column].append((link.frowx, link.lrowx, target))
    return marks
