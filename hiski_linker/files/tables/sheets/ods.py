"""The marks of an OpenDocument spreadsheet."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from hiski_linker.files.tables.sheets.extent import check_extent, column_letters
from hiski_linker.files.tables.sheets.marks import Marks

CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_ADDRESS = "{http://www.w3.org/1999/xlink}href"

Cell = tuple[range, range, ElementTree.Element]  # the rows and columns that it is repeated over


def read_marks(data: bytes, path: Path) -> dict[str, tuple[Marks, str | None]]:
    """Each sheet's marks, and its first formula with no value. A costly sheet is refused."""
    found = {}
    with zipfile.ZipFile(io.BytesIO(data)) as book, book.open(CONTENT) as content:
        events = ElementTree.iterparse(content, ("start", "end"))
        for event, element in events:
            if event == "start" and element.tag == f"{_TABLE}table":
                name = element.attrib[f"{_TABLE}name"]
                found[name] = _marks(_cells(events), path)
    return found


def _cells(events: Iterator[tuple[str, ElementTree.Element]]) -> Iterator[Cell]:
    """The cells that hold anything, to the end of the sheet."""
    rows = range(0)
    for element in (element for event, element in events if event == "end"):
        if element.tag == f"{_TABLE}table":
            return
        if element.tag == f"{_TABLE}table-row":
            rows, columns = _after(rows, element, "rows"), range(0)
            for cell in element:
                columns = _after(columns, cell, "columns")
                if cell.get(_TYPE) or cell.get(f"{_TABLE}formula"):
                    yield rows, columns, cell
            element.clear()


def _after(before: range, element: ElementTree.Element, what: str) -> range:
    return range(before.stop, before.stop + int(element.get(f"{_TABLE}number-{what}-repeated", 1)))


def _marks(cells: Iterator[Cell], path: Path) -> tuple[Marks, str | None]:
    marks, without_value, width, height, filled = Marks(), None, 0, 0, 0
    for rows, columns, cell in cells:
        width, height = max(width, columns.stop), rows.stop
        filled += len(rows) * len(columns)
        text = "".join(word for line in cell.iterfind("{*}p") for word in line.itertext())
        is_formula = f"{_TABLE}formula" in cell.attrib
        if is_formula and not cell.get(_TYPE) and not len(cell):
            without_value = without_value or f"cell {column_letters(columns[0] + 1)}{rows[0] + 1}"
        link = cell.find("{*}p//{*}a")
        for column in columns:
            if (high := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                marks.merges[column].append((rows[0], rows[0] + high - 1))
            if is_formula and text.startswith(("#", "Err:")):
                marks.errors[column].update(dict.fromkeys(rows, text))
            if link is not None:
                marks.links[column].append((rows[0], rows[-1], link.get(_ADDRESS, "")))
    check_extent(path, width, height, filled)
    return marks, without_value
