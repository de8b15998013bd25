"""Saved HisKi pages. Those here are made up, in the site's own markup."""

import quopri

import lxml.html
import pytest

from hiski_linker import InputError, Project, link
from hiski_linker.files.tables.read import read_table

HEADERS = {
    "kastetut": "Syntynyt Kastettu Kylä Talo Isä Äiti Lapsi",
    "vihityt": "Kuul. Vihitty Kylä Talo Mies Vaimo Kylä Talo",
    "haudatut": "Kuollut Haudattu Kylä Talo Henkilö Kuolinsyy vv kk vko pv",
    "umuutt": "Lähtöpäivä Saapumispäivä Kylä Talo Henkilö Kohde",
}
HEADERS["smuutt"] = HEADERS["umuutt"]
ABOVE = {
    "haudatut": "<TR><TD><TD><TD><TD><TD><TD><TH COLSPAN=4>Ikä<BR>\n",
    "umuutt": "<TR><TD COLSPAN=2>&nbsp;<TH COLSPAN=2>Mistä<TD>&nbsp;<TH>Minne\n",
}
REMARK = '<TR><TD><TD COLSPAN=6><FONT COLOR="#0000FF">alkup - VV: </FONT><SMALL>{}</SMALL>\n'
BAPTISM = "1.2.1801|3.2.1801|Niemi <SMALL>(epäselvä)</SMALL>|Ylätalo|Matts|Anna|Erik"
MARRIAGE = "|4.5.1802|Koski|Alatalo|Erik|Maria|Niemi|Ylätalo"
BURIAL = "6.7.1803|8.7.1803|Saari||Anna|Feber|70|||"
MOVE = "9.9.1804||Koski|Alatalo|Maria|Hollola <SMALL>(8.2.)</SMALL>"


def result(name, code, book, *events, after="", cut=False):
    heading = f'<BR><FONT SIZE="+2"><B>{name} - {book}</B></FONT><BR>\n' if name else ""
    rows = "".join(
        f'<TR><TD><a href="/hiski?fi+{code}+{book}+{number}"><img alt="*"></a>'
        + " <TD>".join(cell or "&nbsp;" for cell in event.split("|"))
        + "<BR>\n"
        for number, event in enumerate(events)
    )
    return (
        f"{heading}<SMALL><UL>\n<LI>Haetaan vuodet 1800 - 1810\n</UL></SMALL>\n<TABLE BORDER=1>\n"
        f"{ABOVE.get(book, '')}<TR><TH>{' <TH>'.join(HEADERS[book].split())}<BR>\n{rows}{after}"
        f'</TABLE>\n<P><FORM METHOD=POST>\n<input name=srk type=hidden value="{code}">\n'
        f'<INPUT NAME="kirja" TYPE=hidden VALUE="{book}">\n'
        f"{'<input name=hakupos type=hidden value=15>' if cut else ''}</FORM>\n"
    )


def page(*results):
    return (
        '<HTML>\n<HEAD>\n<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-1">'
        "<TITLE>Haku - useita seurakuntia - kaikki</TITLE></HEAD><BODY><table><tr><TD><B>Haku</B>"
        f'<TD><A HREF="/hiski?fi+0001,0002">Kirjat</A></TABLE>{"".join(results)}</BODY></HTML>'
    )


@pytest.fixture
def read(tmp_path):
    def call(content):
        data = content if isinstance(content, bytes) else content.encode("latin-1")
        (tmp_path / "page.html").write_bytes(data)
        return read_table(tmp_path / "page.html", records=True)

    return call


def linked(table, *roles):
    return list(zip(*(table.frame[table.roles[role]] for role in roles), strict=True))


TWO_PARISHES = page(
    result("Tyhjälä", "0003", "kastetut"),
    result("Järvelä - Järvby", "0001", "kastetut", BAPTISM, after=REMARK.format("nöddöpt")),
    result("Mäkelä", "0002", "kastetut", BAPTISM.replace("Niemi", "Öby")),
)
SAVED = {
    "as served": TWO_PARISHES.encode("latin-1"),
    "as utf-8": TWO_PARISHES.encode("utf-8-sig"),
    "tidied": b"<!-- saved from url -->\n"
    + lxml.html.tostring(lxml.html.fromstring(TWO_PARISHES))
    .replace(b'<table border="1">', b"<table><tbody>")
    .replace(b'href="/', b'href="https://hiski.genealogia.fi/'),
    "one file": b"From: <Saved by Blink>\nContent-Type: multipart/related; boundary=b\n\n--b\n"
    b"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
    + quopri.encodestring(TWO_PARISHES.encode("latin-1"))
    + b"\n--b--\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_each_event_has_the_parish_of_its_table(read, way):
    table = read(SAVED[way])
    assert linked(table, "farm", "village", "parish", "parish_code", "date") == [
        ("Ylätalo", "Niemi", "Järvelä", "0001", "1.2.1801"),
        ("Ylätalo", "Öby", "Mäkelä", "0002", "1.2.1801"),
    ]
    assert table.frame.drop(table.hidden).row(0) == (
        *("1.2.1801", "3.2.1801", "Niemi (epäselvä)", "Ylätalo", "Matts", "Anna", "Erik"),
        *("Järvelä", "0001", "kastetut", "alkup - VV: nöddöpt"),
        "https://hiski.genealogia.fi/hiski?fi+0001+kastetut+0",
    )
    assert table.notes == ()


def test_a_page_of_every_book(read):
    books = {"kastetut": BAPTISM, "vihityt": MARRIAGE, "haudatut": BURIAL, "umuutt": MOVE}
    names = ["Mäkelä", "", "", ""]
    table = read(page(*map(result, names, ["0002"] * 4, books, books.values())))
    roles = ("village", "parish", "date", "second village", "second parish", "third place")
    assert linked(table, *roles) == [
        ("Niemi", "Mäkelä", "1.2.1801", None, None, None),
        ("Koski", "Mäkelä", "4.5.1802", "Niemi", "Mäkelä", None),
        ("Saari", "Mäkelä", "6.7.1803", None, None, None),
        ("Koski", "Mäkelä", "9.9.1804", None, None, "Hollola"),
    ]


def test_a_move_in_ends_in_the_parish_and_a_move_out_starts_there(tmp_path, example):
    arrival = MOVE.replace("Hollola", "Sysmä")
    text = page(result("Mäkelä", "0002", "umuutt", MOVE), result("", "0002", "smuutt", arrival))
    (tmp_path / "page.html").write_text(text, "latin-1")
    link(tmp_path / "page.html", example / "gazetteer.csv", store=tmp_path / "p.db")
    moves = Project(tmp_path / "p.db").moves().select("from_place", "to_place").rows()
    assert sorted(moves) == [("Koski, Mäkelä", "Hollola"), ("Sysmä", "Koski, Mäkelä")]


def test_a_parish_without_a_heading_does_not_take_the_one_before(read):
    table = read(
        page(result("Mäkelä", "0002", "kastetut", BAPTISM), result("", "0001", "haudatut", BURIAL))
    )
    assert linked(table, "parish", "parish_code") == [("Mäkelä", "0002"), (None, "0001")]
    assert "only the code of parish 0001" in table.notes[0]


def test_a_result_that_was_cut_short_is_reported(read):
    whole = page(result("Mäkelä", "0002", "umuutt", MOVE, MOVE))
    for text in (page(result("Mäkelä", "0002", "umuutt", MOVE, cut=True)), whole[:-280]):
        assert "Mäkelä (umuutt) was cut short" in read(text).notes[0]


def test_another_web_page_is_refused(read):
    with pytest.raises(InputError, match=r"page.html is a web page, but holds no table of HisKi"):
        read("<!DOCTYPE html><table><tr><th>Name<tr><td>Anna</table>")
