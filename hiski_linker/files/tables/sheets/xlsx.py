"""The parts of an .xlsx file. Patterns find the few cells of interest far sooner than a parser."""

import html
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from hiski_linker.files.tables.sheets.extent import check_extent, column_number, is_cheap
from hiski_linker.files.tables.sheets.marks import Marks, uncalculated

BOOK, _STRINGS = "xl/workbook.xml", "xl/sharedStrings.xml"
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>/]*)>(?!</c>)(.*?)</c>', re.DOTALL)
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_ERROR = re.compile(
    rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"[^>/]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>(#[^<]*)</v>'
)
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>/]*)><f[^>]*>(?:([^<]*)</f>)?(?:<v>([^<]*))?')
_LINK = re.compile(rb"<hyperlink ([^>]*)>")


def without_far_blanks(data: bytes, path: Path) -> bytes:
    """The workbook less any stray spaces that would make it costly. Other strays are refused."""
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        sheets = (name for name in book.namelist() if name.startswith("xl/worksheets/"))
        trimmed = {name: xml for name in sheets if (xml := _trimmed(book, name, path))}
        if not trimmed:
            return data
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as copy:
            for name in book.namelist():
                copy.writestr(name, trimmed.get(name) or book.read(name))
    return packed.getvalue()


def _trimmed(book: zipfile.ZipFile, name: str, path: Path) -> bytes | None:
    xml = book.read(name)
    stated = _DIMENSION.search(xml, 0, 4096)
    if stated and is_cheap(column_number(stated[1]), int(stated[2]), xml.count(b"</c>")):
        return None
    # The stated size also counts cells that are only formatted, which cost nothing.
    if is_cheap(*_extent(xml)):
        return None
    blank = {b"%d" % at for at, text in enumerate(_strings(book)) if not text.strip()}

    def unless_blank(cell: re.Match[bytes]) -> bytes:
        value = re.sub(rb"<[^>]*>", b"", cell[4]).strip()
        return b"" if not value or (b't="s"' in cell[3] and value in blank) else cell[0]

    xml = _FILLED_CELL.sub(unless_blank, _DIMENSION.sub(b'<dimension ref="A1"', xml, 1))
    check_extent(path, *_extent(xml))
    return xml


def _extent(xml: bytes) -> tuple[int, int, int]:
    columns, row, filled = {b"A"}, 1, 0
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        row, filled = max(row, int(cell[2])), filled + 1
    return max(map(column_number, columns)), row, filled


def read_marks(data: bytes, path: Path, sheet: str) -> Marks:
    marks = Marks()
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        member = _sheets(book)[sheet]
        xml = book.read(member)
        # Most sheets have none of these, and a plain search is far quicker than a pattern.
        for letters, first, last in _MERGE.findall(xml) if b"mergeCell " in xml else ():
            marks.merges[column_number(letters) - 1].append((int(first) - 1, int(last) - 1))
        for letters, row, error in _ERROR.findall(xml) if b't="e"' in xml else ():
            marks.errors[column_number(letters) - 1][int(row) - 1] = error.decode()
        if b"<hyperlink " in xml:
            _add_links(marks, xml, _targets(book, member))
        if b"</f>" in xml:
            # A program that cannot calculate leaves the values out, or writes 0 and asks for this.
            stale = re.search(rb'fullCalcOnLoad="(1|true)"', book.read(BOOK)) is not None
            if cell := _check_formulas(marks, xml, stale):
                raise uncalculated(path, sheet, f"cell {cell}")
    return marks


def _add_links(marks: Marks, xml: bytes, targets: dict[str, str]) -> None:
    for element in _LINK.findall(xml):
        link = dict(re.findall(r'(\w+)="([^"]*)"', element.decode()))
        target = targets.get(link.get("id", ""), "")
        if "location" in link:
            target += "#" + html.unescape(link["location"])
        corners = re.findall(rb"([A-Z]+)(\d+)", link["ref"].encode())
        (left, top), (right, bottom) = corners[0], corners[-1]
        for column in range(column_number(left) - 1, column_number(right)):
            marks.links[column].append((int(top) - 1, int(bottom) - 1, target))


def _check_formulas(marks: Marks, xml: bytes, stale: bool) -> str | None:
    """Note the links that formulas make, and name the first cell that has no value."""
    for cell in _FORMULA.finditer(xml):
        letters, row, attributes, formula, value = cell.groups(b"")
        if (not value and b't="str"' not in attributes) or (stale and value == b"0"):
            return (letters + row).decode()
        if link := re.match(r'HYPERLINK\("([^"]*)"\s*[,)]', html.unescape(formula.decode())):
            marks.links[column_number(letters) - 1].append((int(row) - 1, int(row) - 1, link[1]))
    return None


def only_header(path: Path) -> list[str] | None:
    """The first row of a workbook's only sheet, read without the others. None if it has more."""
    with zipfile.ZipFile(path) as book:
        member, *others = _sheets(book).values()
        if others:
            return None
        row = next(_elements(book, member, "row"), ())
        cells = [(cell.get("t") == "s", "".join(cell.itertext())) for cell in row]
        needed = max((int(text) + 1 for is_shared, text in cells if is_shared), default=0)
        shared = list(islice(_strings(book), needed))
    return [shared[int(text)] if is_shared else text for is_shared, text in cells]


def _strings(book: zipfile.ZipFile) -> Iterator[str]:
    if _STRINGS in book.namelist():
        yield from ("".join(item.itertext()) for item in _elements(book, _STRINGS, "si"))


def _elements(book: zipfile.ZipFile, member: str, tag: str) -> Iterator[ElementTree.Element]:
    with book.open(member) as part:
        for _, element in ElementTree.iterparse(part):
            if element.tag.endswith(f"}}{tag}"):
                yield element


def _sheets(book: zipfile.ZipFile) -> dict[str, str]:
    """The member that holds each sheet."""
    targets, members = _targets(book, BOOK), {}
    for sheet in _elements(book, BOOK, "sheet"):
        target = next(targets.get(v, "") for key, v in sheet.items() if key.endswith("}id"))
        members[sheet.attrib["name"]] = posixpath.normpath(posixpath.join("/xl", target))[1:]
    return members


def _targets(book: zipfile.ZipFile, member: str) -> dict[str, str]:
    """What a member refers to, by id."""
    folder, name = posixpath.split(member)
    listing = f"{folder}/_rels/{name}.rels"
    found = _elements(book, listing, "Relationship") if listing in book.namelist() else ()
    return {item.attrib["Id"]: item.attrib["Target"] for item in found}
