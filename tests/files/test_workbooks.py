"""What a sheet shows comes back, in each of the three kinds of workbook."""

import io
import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt

from hiski_linker import InputError
from hiski_linker.files.tables.read import read_table
from hiski_linker.files.tables.sheets.xlsx import without_far_blanks

URL = "https://example.org/scan?page=1&side=2"
SHOWN = [("Öby", "Åbo", "#DIV/0!", URL), ("Ii", "Åbo", "3", None)]


def write_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["village", "parish", "age"])
        sheet.write_url("B3", URL, string="Öby")
        sheet.merge_range("C3:C4", "Åbo")
        sheet.write_formula("D3", "=1/0", None, "#DIV/0!")
        sheet.write_row("B4", ["Ii"])
        sheet.write_formula("D4", "=1+2", None, 3)


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    for column, header in enumerate(["village", "parish", "age"], 1):
        sheet.write(1, column, header)
    sheet.write(2, 1, "Öby")
    sheet.write_merge(2, 3, 2, 2, "Åbo")
    sheet.row(2).set_cell_error(3, "#DIV/0!")
    sheet.write(3, 1, "Ii")
    sheet.write(3, 3, 3)
    book.save(path)


def text(words, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{words}</text:p>'


def write_ods(path, *more_rows):
    rows = [
        [],
        [text("village"), text("parish"), text("age")],
        [
            text(f'<text:a xlink:href="{URL.replace("&", "&amp;")}">Öby</text:a>'),
            text("Åbo", 'table:number-rows-spanned="2"'),
            text("#DIV/0!", 'table:formula="of:=1/0" office:string-value=""'),
        ],
        [text("Ii"), "<table:table-cell>", text("3")],
    ]
    body = "".join(
        "<table:table-row><table:table-cell/>"
        + "".join(f"{cell}</table:table-cell>" for cell in row)
        + "</table:table-row>"
        for row in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
            f'<office:body><office:spreadsheet><table:table table:name="a">{body}'
            f"{''.join(more_rows)}</table:table></office:spreadsheet></office:body>"
            "</office:document-content>",
        )


# The library that writes our .xls cannot make a hyperlink.
@pytest.mark.parametrize(("write", "width"), [(write_xlsx, 4), (write_ods, 4), (write_xls, 3)])
def test_merges_errors_and_links_come_back(tmp_path, write, width):
    write(tmp_path / "book")
    table = read_table(tmp_path / "book", expect=["village"])
    assert table.frame.rows() == [row[:width] for row in SHOWN]
    assert table.columns == ["village", "parish", "age", "village link"][:width]


def test_a_link_that_a_formula_makes_comes_back(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "village")
        sheet.write_formula("A2", f'=HYPERLINK("{URL}","Öby")', None, "Öby")
    assert read_table(tmp_path / "a.xlsx").frame.rows() == [("Öby", URL)]


def test_a_formula_that_was_never_calculated_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["parish", "village"])
    book.active.append(["Åbo", '="Öby"'])
    book.save(tmp_path / "no value.xlsx")
    with xlsxwriter.Workbook(tmp_path / "zero.xlsx") as book:
        book.add_worksheet().write_column("B1", ["village", '="Öby"'])
    formula = '<table:table-cell table:formula="of:=1"/>'
    write_ods(tmp_path / "a.ods", f"<table:table-row>{formula}</table:table-row>")
    for name, cell in {"no value.xlsx": "B2", "zero.xlsx": "B2", "a.ods": "A5"}.items():
        with pytest.raises(InputError, match=f"cell {cell}: the formula.*recalculate and save"):
            read_table(tmp_path / name)


@pytest.mark.parametrize("far", ["AM1048576", "XFD1048576"])
def test_a_far_space_or_format_costs_nothing_and_a_far_value_is_refused(tmp_path, far):
    path, book = tmp_path / "a.xlsx", openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "village", "Öby"
    book.active[far].number_format = "0.00"
    book.save(path)
    assert read_table(path).frame.rows() == [("Öby",)]
    book.active[far] = " "
    book.save(path)
    loaded = openpyxl.load_workbook(io.BytesIO(without_far_blanks(path.read_bytes(), path)))
    assert loaded.active.max_column == 1
    assert read_table(path).frame.rows() == [("Öby",)]
    book.active[far] = "x"
    book.save(path)
    with pytest.raises(InputError, match=f"column {far[:-7]} and row 1048576"):
        read_table(path)


def test_a_far_value_in_opendocument_is_refused(tmp_path):
    gap = '<table:table-row table:number-rows-repeated="1048571"/>'
    cells = f'<table:table-cell table:number-columns-repeated="38"/>{text("x")}</table:table-cell>'
    write_ods(tmp_path / "a.ods", gap, f"<table:table-row>{cells}</table:table-row>")
    with pytest.raises(InputError, match="column AM and row 1048576"):
        read_table(tmp_path / "a.ods")
