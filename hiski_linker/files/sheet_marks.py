"""What an .xlsx sheet shows and the workbook library leaves blank: merged cells and errors."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl

from hiski_linker.files.sheet_extent import column_number
from hiski_linker.files.sources import reading, zip_members

_BOOK, _PARTS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_ERROR = re.compile(
    rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"[^>/]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>(#[^<]*)</v>'
)


@dataclass(frozen=True)
class Marks:
    """By column. Columns and rows count from 0, and a merge is its first and last row."""

    merges: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))

    def with_errors(self, text: pl.Series, column: int) -> pl.Series:
        errors = self.errors[column]
        return text.clone().scatter(list(errors), list(errors.values())) if errors else text

    def filled(self, cells: pl.Series, column: int, above: int, used: pl.Series) -> pl.Series:
        """`cells`, which start below row `above`, with each merged value in all its `used` rows."""
        if not self.merges[column]:
            return cells
        top = np.arange(len(cells))
        for first, last in self.merges[column]:
            if first >= above:  # a header that is two rows high is no value
                top[first - above : last - above + 1] = first - above
        return cells.gather(top).zip_with(used & cells.is_null(), cells)


def read_marks(data: bytes, path: Path, sheet: str) -> Marks:
    marks = Marks()
    if not {_BOOK, _PARTS} <= set(zip_members(data, path)):
        return marks
    with reading(path), zipfile.ZipFile(io.BytesIO(data)) as book:
        xml = book.read(_member(book, sheet))
    # Most sheets have neither, and a plain search is far quicker than a pattern.
    for letters, first, last in _MERGE.findall(xml) if b"mergeCell " in xml else ():
        marks.merges[column_number(letters) - 1].append((int(first) - 1, int(last) - 1))
    for letters, row, error in _ERROR.findall(xml) if b't="e"' in xml else ():
        marks.errors[column_number(letters) - 1][int(row) - 1] = error.decode()
    return marks


def _member(book: zipfile.ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(book.read(_BOOK)).iterfind("{*}sheets/{*}sheet")
    listed = next(element for element in sheets if element.get("name") == sheet)
    part = next(value for key, value in listed.items() if key.endswith("}id"))
    parts = ElementTree.fromstring(book.read(_PARTS))
    target = next(element.attrib["Target"] for element in parts if element.get("Id") == part)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
