"""The workbook library holds a sheet as a full rectangle, so one stray cell can exhaust memory."""

import io
import re
import zipfile
from pathlib import Path

from hiski_linker.errors import InputError
from hiski_linker.files.sources import ZIP_MARK, reading

# A full sheet of 40 columns, which takes about 4 GB to read.
MAX_CELLS = 40 * 2**20

_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>(?!</c>)')


def check_extent(data: bytes, path: Path) -> None:
    if not data.startswith(ZIP_MARK):
        return
    with reading(path), zipfile.ZipFile(io.BytesIO(data)) as book:
        for name in (name for name in book.namelist() if name.startswith("xl/worksheets/")):
            with book.open(name) as sheet:
                stated = _DIMENSION.search(sheet.read(4096))
            if stated and _cells(*stated.groups()) <= MAX_CELLS:
                continue
            # The stated size also counts cells that are only formatted, which cost nothing.
            column, row = b"A", 1
            for cell in _FILLED_CELL.finditer(book.read(name)):
                column = max((len(column), column), (len(cell[1]), cell[1]))[1]
                row = max(row, int(cell[2]))
            if _cells(column, row) > MAX_CELLS:
                raise InputError(
                    f"{path} has cells as far as column {column.decode()} and row {row}, past the "
                    f"limit of {MAX_CELLS:,} cells. Delete any stray cell there, or save it as CSV."
                )


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _cells(column: bytes, row: bytes | int) -> int:
    return column_number(column) * int(row)
