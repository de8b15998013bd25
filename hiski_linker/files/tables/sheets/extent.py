"""The workbook library holds a sheet as a full rectangle, so one stray cell can exhaust memory."""

from pathlib import Path

from hiski_linker.errors import InputError

# A full sheet of 40 columns, which takes about 4 GB to read.
MAX_CELLS = 40 * 2**20
# A rectangle of this size is read in about a second, however empty it is.
FREE_CELLS = 2**21
CELLS_FOR_EACH_FILLED = 50  # in a larger one, so that the cost follows the content


def is_cheap(columns: int, rows: int, filled: int) -> bool:
    return columns * rows <= min(max(FREE_CELLS, CELLS_FOR_EACH_FILLED * filled), MAX_CELLS)


def check_extent(path: Path, columns: int, rows: int, filled: int) -> None:
    if not is_cheap(columns, rows, filled):
        raise InputError(
            f"{path} has cells as far as column {column_letters(columns)} and row {rows}, and "
            f"{filled:,} are filled. The limit is {MAX_CELLS:,} cells, and past {FREE_CELLS:,} one "
            f"in {CELLS_FOR_EACH_FILLED} must be filled. Delete any stray cell, or save it as CSV."
        )


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def column_letters(number: int) -> str:
    return column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""
