"""Tables as people save them read the same as a clean one, or are refused with the cause."""

import csv
import gzip
import io
import zipfile
from datetime import date, time

import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from hiski_linker import InputError
from hiski_linker.files import sources
from hiski_linker.files.tables import delimited
from hiski_linker.files.tables.read import parse_table, read_table

CLEAN = "Kylä,Srk,koodi\nJärvikylä,Borgå,0366\nÖby,Åbo,0012\n"
ROWS = [("Järvikylä", "Borgå", "0366"), ("Öby", "Åbo", "0012")]
EXPECT = ("kylä", "srk")


@pytest.fixture
def read(tmp_path):
    def call(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **{"expect": EXPECT, **options})

    return call


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SAVED = {
    "mark": CLEAN.encode("utf-8-sig"),
    "finnish excel": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r").encode("mac-roman"),
    "dos": CLEAN.encode("cp850"),
    "bars": CLEAN.replace(",", "|"),
    "title": "Baptisms, 1700-1750; Borgå\n\n" + CLEAN,
    "details above": "Srk,Borgå\nPrinted,1 May\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("6\n", "6\n\n , ,\n") + ",,\n",
    "spare separators": CLEAN.replace("\n", ",,\n"),
    "spare separators below the header": CLEAN.replace("6\n", "6,,\n"),
    "quoted": "\n".join(",".join(f'"{c}"' for c in line.split(",")) for line in CLEAN.split()),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
    "zip": zipped(**{"a.csv": CLEAN, "readme.txt": "About"}),
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_cells(read, way):
    table = read(SAVED[way])
    assert (table.columns, table.frame.rows()) == (["Kylä", "Srk", "koodi"], ROWS)


@pytest.mark.parametrize("name", ["Långstjert", "Österkyrkoby", "Jåkkis", "Å"])
@pytest.mark.parametrize("plain_rows", [0, 30_000])
def test_one_windows_name_keeps_its_letters(read, name, plain_rows):
    text = "id;village\n" + "1;Niemi\n" * plain_rows + f"2;{name}\n"
    assert read(text.encode("cp1252")).frame.row(-1) == ("2", name)


def test_encoding_overrules_the_guess_but_leaves_unicode_alone(read):
    text = "kylä,srk\nŠiauliai,Kėdainiai\n"
    for data in (text.encode("cp1257"), text.encode()):
        assert read(data, encoding="cp1257").frame.row(0) == ("Šiauliai", "Kėdainiai")


@pytest.mark.parametrize(
    ("encoding", "row"),
    [
        ("cp1257", "Šiauliai,Kėdainiai"),
        ("cp1250", "Łódź,Świętokrzyskie"),
        ("cp1251", "Выборг,Карелия"),
        ("cp1253", "Καλαμάτα,Μεσσηνία"),
        ("cp1254", "Eskişehir,Muğla"),
    ],
)
def test_a_guessed_encoding_is_read_and_named(read, encoding, row):
    table = read(f"village,parish\n{row}\n".encode(encoding))
    assert table.frame.row(0) == tuple(row.split(","))
    assert f"Windows-{encoding[2:]}, which gives '{row.split(',')[0]}'" in table.notes[0]
    assert read(f"village,parish\n{row}\n").notes == ()


@pytest.mark.parametrize(("unicode_rows", "windows_rows"), [(3000, 1), (1, 3000), (1, 1)])
def test_two_encodings_in_one_file_are_refused_until_the_second_is_named(
    read, unicode_rows, windows_rows
):
    data = ("village\n" + "Alakylä\n" * unicode_rows).encode()
    data += "Öby\n".encode("cp1252") * windows_rows
    with pytest.raises(InputError, match=f"line 2 is UTF-8, and line {unicode_rows + 2} is not"):
        read(data)
    names = read(data, encoding="cp1252").frame["village"].to_list()
    assert names == ["Alakylä"] * unicode_rows + ["Öby"] * windows_rows


def test_letters_that_are_utf8_by_chance_are_no_second_encoding(read):
    names = ["PÓŁKO", "Łódź", "Świętokrzyskie", "Białystok"]
    assert read("\n".join(["village", *names]).encode("cp1250")).frame["village"].to_list() == names


def test_dropped_rows_are_counted_and_errors_use_the_spreadsheets_row(read):
    table = read('Title\n\nKylä,lat\n"Two\nlines",1\n\nNiemi,north\n')
    assert (table.height, table.dropped) == (2, 3)
    with pytest.raises(InputError, match=r"table.csv, row 6, column 'lat': 'north' is not a"):
        table.numbers("lat")


def test_a_single_column_keeps_its_commas(read):
    assert read("Kylä\nNiemi, Borgå\nÖby, Åbo\n").frame.row(0) == ("Niemi, Borgå",)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('Kylä,Srk\n5" Niemi,A\nÖby,B\n', ['5" Niemi', "Öby"]),
        ('Kylä\tSrk\n"Old" Niemi\tA\n"\tB\n"\tC\n', ['"Old" Niemi', '"', '"']),
        ('Kylä\tSrk\n"Two\nlines"\tA\n"a ""b"""\tB\n', ["Two\nlines", 'a "b"']),
        ('Srk, Kylä\nA, "Niemi, Iso"\n', ["Niemi, Iso"]),
    ],
)
def test_quotation_marks(read, text, names):
    table = read(text)
    assert table.frame[table.require(["kylä"])].to_list() == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CLEAN + "Niemi, Iso,Åbo,1\n", "row 4: there are 4 cells, but 3 headers"),
        (CLEAN + '"Niemi,Åbo,1\nA,B,2\n', "row 4: a quotation mark"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "is not a table"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged or cut short"),
        ('{"type": "FeatureCollection"}', "is JSON"),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"\xd0\xcf\x11\xe0 and no more", "cannot be read as a workbook"),
        (zipped(a=CLEAN, b=CLEAN), "several files"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "file",
)
def test_a_file_that_cannot_be_read_says_why(read, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read(content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped(a=data)])
def test_the_size_limit_counts_what_is_unpacked(read, monkeypatch, pack):
    monkeypatch.setattr(sources, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="more than the limit"):
        read(pack(CLEAN.encode() * 100))


def test_too_many_lines_are_refused(read, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROWS", 2)
    assert read(CLEAN).height == 2
    with pytest.raises(InputError, match="limit of 2 lines"):
        read(CLEAN + "Ii,Ek,1\n")


def test_a_long_file_is_converted_in_pieces_and_a_bad_byte_found(read, monkeypatch):
    monkeypatch.setattr("hiski_linker.files.tables.encoding._CHUNK_BYTES", 7)
    for name in ("utf-8", "utf-16", "cp1252"):
        assert read(CLEAN.encode(name)).frame.rows() == ROWS
    with pytest.raises(InputError, match="line 4: the text is not cp1252"):
        read(CLEAN.encode("cp1252") + b"\x81", encoding="cp1252")
    with pytest.raises(InputError, match="--encoding finnish is unknown"):
        read(CLEAN.encode("cp1252"), encoding="finnish")


@pytest.mark.parametrize(
    "text", ["1\t2\n3\t4\n", "# Nodes: 4\n# A\tB\n1\t2\n3\t4\n", "1  2\n3 4 \n", "a,b\n1,2\n3,4\n"]
)
def test_a_file_may_have_no_header(read, text):
    table = read(text, names=("user", "friend"))
    assert table.frame.to_dict(as_series=False) == {"user": ["1", "3"], "friend": ["2", "4"]}


def test_headers_are_found_in_any_case_but_never_guessed_between(read):
    table = read(" KYLA\u0308 ,Srk (old),Srk (new),@id,id\na,b,c,d,e\n")
    assert table.find(["kylä"]) == " KYLA\u0308 "
    assert table.find(["id"]) == "id"
    with pytest.raises(InputError, match=r"could both be 'srk'.*--parish"):
        table.find(["srk"], option="--parish")


CELLS = st.text(st.sampled_from('aä1 ,;\t"\n|'), max_size=6)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_cells_that_a_spreadsheet_writes_come_back(rows, separator):
    rows = [(f"x{first}", second) for first, second in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([EXPECT, *rows])
    table = parse_table(text.getvalue().encode(), "table.csv", None, EXPECT)
    assert table.frame.fill_null("").rows() == rows


def test_a_workbook_keeps_its_cells(tmp_path, capfd):
    rows = [
        ["Baptisms"],
        [],
        [None, "Kylä", "code", "year", "day", "hour", "age", "born"],
        [None, "Öby", "0366", 1750, date(1950, 1, 2), time(9), 3, date(1901, 5, 1)],
        [],
        [None, "None", "0012", None, date(1950, 1, 3), time(10), "n/a", "1.5.1750"],
    ]
    table = read_table(workbook(tmp_path / "a.xlsx", data=rows), expect=EXPECT)
    assert table.frame.rows() == [
        ("Öby", "0366", 1750, date(1950, 1, 2), time(9), "3", "1901-05-01"),
        ("None", "0012", None, date(1950, 1, 3), time(10), "n/a", "1.5.1750"),
    ]
    assert table.dropped == 3
    assert capfd.readouterr() == ("", "")


def test_a_workbook_is_never_silently_read_in_part(tmp_path):
    data = [["Kylä", "Srk"], ["Öby", "Åbo"]]
    for second in (data, data[1:]):
        path = workbook(tmp_path / "a.xlsx", births=data, deaths=second)
        with pytest.raises(InputError, match=r'several sheets.*births, deaths.*a.xlsx#births"'):
            read_table(path, expect=EXPECT)
    assert read_table(f"{path}#births", expect=EXPECT).frame.rows() == [("Öby", "Åbo")]
    with pytest.raises(InputError, match="no sheet 'burials'"):
        read_table(f"{path}#burials")
    table = read_table(workbook(path, about=[["Copied in 1990"]], births=data), expect=EXPECT)
    assert table.height == 1
    assert "'about'" in table.notes[0]


def test_a_workbook_may_have_no_header(tmp_path):
    path = workbook(tmp_path / "a.xlsx", pairs=[["Öby", "Åbo"], ["Åbo", "Ii"]])
    assert read_table(path, names=("parish", "neighbour")).height == 2


def test_frames_of_any_types_give_text():
    frame = pd.DataFrame({"code": [366.0, None], "mixed": ["a", 1], 7: pd.Categorical([" b", ""])})
    table = read_table(frame)
    assert [table.text(name).to_list() for name in table.columns] == [
        ["366", None],
        ["a", "1"],
        ["b", None],
    ]
    assert read_table(pl.LazyFrame({"a": [1]})).height == 1
    with pytest.raises(InputError, match="not dict"):
        read_table({"a": [1]})


def test_a_cell_merged_down_fills_its_rows(tmp_path):
    rows = [["Baptisms"], ["Kylä", "Srk", "year"], [], ["Öby", "Åbo", 1750], ["Ii"], ["Ek"]]
    rows += [["Two rows high", "Vasa"], [], ["Alone"]]
    path = workbook(tmp_path / "a.xlsx", about=[["Notes"]], data=[[None, *row] for row in rows])
    book = openpyxl.load_workbook(path)
    for cells in ("B1:D1", "B2:B3", "C2:C3", "C4:C6", "D4:D5", "B7:B8", "C7:C8", "D9:D20"):
        book["data"].merge_cells(cells)
    book.save(path)
    assert read_table(path, expect=EXPECT).frame.rows() == [
        ("Öby", "Åbo", 1750),
        ("Ii", "Åbo", 1750),
        ("Ek", "Åbo", None),
        ("Two rows high", "Vasa", None),
        ("Alone", None, None),
    ]


def test_error_cells_come_back_as_the_sheet_shows_them(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["Kylä", "age", "share"])
        sheet.write_row("B3", ["Öby", 3])
        for cell, error in {"B4": "#N/A", "C4": "#DIV/0!", "D3": "#REF!"}.items():
            sheet.write_formula(cell, "=1/0", None, error)
    table = read_table(tmp_path / "a.xlsx", expect=EXPECT)
    assert table.frame.rows() == [("Öby", "3", "#REF!"), ("#N/A", "#DIV/0!", None)]
    assert table.text("Kylä").to_list() == ["Öby", None]


@pytest.mark.parametrize(
    "rows",
    [
        ["Niemi,talo,Koski,", "Aho,talo,Koski,", "Koski,kylä,Borgå,srk"],
        ["Koski,kylä,Borgå,srk", "Öby,kylä,Åbo,srk"],
    ],
)
def test_a_row_of_data_that_has_the_usual_words_is_not_the_header(read, rows):
    table = read("\n".join(["paikka,laji,osa,osan laji", *rows]), expect=(*EXPECT, "paikka"))
    assert (table.columns[0], table.height) == ("paikka", len(rows))


def test_a_title_of_full_width_with_a_usual_word_is_not_the_header(read):
    assert read("Srk,Borgå,Kastetut\n" + CLEAN).frame.rows() == ROWS
