"""A family tree is read as its events, and comes back whole with its points."""

import gzip
import re
import zipfile

import ansel
import polars as pl
import pytest
from ged4py import GedcomReader

from hiski_linker import InputError
from hiski_linker.files.exports.export import is_sure_point
from hiski_linker.files.exports.formats import write_table
from hiski_linker.files.records.gedcom import document
from hiski_linker.files.records.read import OVERRULED, WRITTEN
from hiski_linker.files.tables.read import read_table
from hiski_linker.linking.tables import GEO

ansel.register()

TREE = """0 HEAD
1 GEDC
2 VERS 5.5.1
1 CHAR {}
0 @I1@ INDI
1 NAME Åke /Öberg/
1 BIRT
2 DATE 3 FEB 1722
2 PLAC Järvikylä, Bor
3 CONC gå
2 SOUR The register
0 @F1@ FAM
1 HUSB @I1@
1 WIFE @I2@
1 EVEN
2 TYPE Banquet
2 PLAC Åbo
0 @I2@ INDI
1 NAME Anna
0 TRLR
"""
UTF8 = TREE.format("UTF-8")
EVENTS = [
    ("Åke Öberg", "birth", "3 FEB 1722", "Järvikylä, Borgå", "I1"),
    ("Åke Öberg and Anna", "Banquet", None, "Åbo", "F1"),
]
SURE = {
    **{"geo_status": "linked", "geo_level": "village", "geo_lat": 60.5, "geo_lon": -7.25},
    **{"geo_radius_km": 2.0, "geo_probability": 0.99, "geo_name": "Järvi@kylä"},
}
MAP = "3 MAP\n4 LATI N60.50000\n4 LONG W7.25000\n"
LOCATED = TREE.replace("2 SOUR", MAP + "2 SOUR").replace("0 @I2@", MAP + "0 @I2@")
SAVED = {
    "utf-8": lambda text: text.format("UTF-8").encode(),
    "mark and crlf": lambda text: text.format("UTF-8").replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.format("UNICODE").encode("utf-16"),
    "utf-16, big end first": lambda text: text.format("UNICODE").encode("utf-16-be"),
    "ansel": lambda text: text.format("ANSEL").encode("gedcom"),
    "ansi": lambda text: text.format("ANSI").encode("cp1252"),
    "dos": lambda text: text.format("IBMPC").encode("cp437") + b"\x1a",
    "old mac": lambda text: text.format("MACINTOSH").replace("\n", "\r").encode("mac-roman"),
    "utf-8 called ansel": lambda text: text.format("ANSEL").encode(),
    "blank lines": lambda text: text.format("UTF-8").replace("\n1 ", "\n\n  1 ").strip().encode(),
    "pasted": lambda text: text.format("UTF-8").replace("2 PLAC ", "2\xa0PLAC\xa0").encode(),
}


@pytest.fixture
def read(tmp_path):
    def call(content, name="tree.ged"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, records=True)

    return call


def write(table, path, rough=False, overruled=False, **geo):
    rows = pl.DataFrame([SURE | geo] * table.height, GEO)
    flags = {WRITTEN: is_sure_point() | rough, OVERRULED: overruled}
    write_table(rows.with_columns(**flags), path, sources=[table])
    return path.read_bytes()


def linked(table, *roles):
    return table.frame.select(table.roles[role] for role in roles).rows()


def with_places(*places, head="", rest=""):
    events = "".join(f"1 RESI\n2 PLAC {place}\n" for place in places)
    return f"0 HEAD\n{head}0 @I1@ INDI\n{events}{rest}0 TRLR\n"


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_events_and_comes_back_as_it_was(read, tmp_path, way):
    table = read(SAVED[way](TREE))
    assert table.frame.drop(table.hidden).rows() == EVENTS
    located = write(table, tmp_path / "out.ged")
    assert located == SAVED[way](LOCATED)
    assert write(read(located), tmp_path / "again.ged", geo_lat=1.0) == located


def test_a_zipped_tree_keeps_its_media(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "tree.gdz", "w") as archive:
        archive.writestr("gedcom.ged", UTF8)
        archive.writestr("media/Åke.jpg", "a picture")
    for table in (read_table(tmp_path / "tree.gdz", records=True),) * 2:
        write(table, tmp_path / "out.gdz")
    with zipfile.ZipFile(tmp_path / "out.gdz") as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    assert members == {"gedcom.ged": LOCATED.format("UTF-8"), "media/Åke.jpg": "a picture"}
    assert read(gzip.compress(UTF8.encode()), "tree.ged.gz").height == 2


@pytest.mark.parametrize(
    ("geo", "note"),
    [
        ({"geo_status": "not_found", "geo_name": None}, "Approximate. Not found"),
        ({"geo_status": "manual", "geo_name": None, "geo_probability": None}, "Approx.*about 2 km"),
        ({"geo_status": "ambiguous", "geo_probability": 0.4}, r"Uncertain.*Jarvi kyla \(40%"),
        ({"geo_status": "ambiguous", "geo_name": None}, "Approximate. No one place"),
        ({"geo_probability": 0.7}, "Uncertain"),
    ],
)
@pytest.mark.parametrize(("version", "tag"), [("5.5.1", "NOTE"), ("7.0", "SNOTE")])
def test_a_rough_point_is_written_only_on_request_with_one_note(
    read, tmp_path, geo, note, version, tag
):
    text = with_places("Åbo", "Åbo", head=f"1 GEDC\n2 VERS {version}\n")
    assert write(read(text), tmp_path / "plain.ged", **geo) == text.encode()
    located = write(read(text), tmp_path / "out.ged", rough=True, **geo)
    assert located.decode().count(f"{MAP}3 {tag} @HL1@\n") == 2
    assert len(re.findall(f"\n0 @HL.@ {tag} hiski-linker: {note}", located.decode())) == 1
    assert write(read(located), tmp_path / "again.ged", rough=True, **geo) == located
    imported = located.replace(b"LONG W7.25000", b"LONG W7.25")
    assert linked(read(imported), "lat") == [(None,), (None,)]
    corrected = located.replace(b"LATI N60.50000", b"LATI N61.2", 1)
    assert linked(read(corrected), "lat") == [(61.2,), (None,)]
    sure = write(read(located), tmp_path / "sure.ged").decode()
    assert (sure.count(MAP), sure.replace(MAP, "")) == (2, text)


def test_a_note_that_names_no_point_marks_the_one_beside_it(read):
    note = "0 @N1@ NOTE hiski-linker: Approximate. Not found, so this is the po\n1 CONC int.\n"
    places = (f"Åbo\n{MAP}3 NOTE {each}" for each in ("@N1@", "hiski-linker: Uncertain.", "Mine"))
    assert linked(read(with_places(*places, rest=note)), "lat") == [(None,), (None,), (60.5,)]


def test_a_decision_replaces_or_removes_a_point_and_nothing_else(read, tmp_path):
    text = with_places("Åbo\n3 MAP\n4 LATI N1\n4 LONG E2\n3 NOTE Mine")
    bare = with_places("Åbo\n3 NOTE Mine")
    moved = write(read(text), tmp_path / "a.ged", overruled=True, geo_status="manual").decode()
    assert (moved.count(MAP), moved.replace(MAP, "")) == (1, bare)
    absent = {"geo_status": "manual", "geo_probability": None}
    assert write(read(text), tmp_path / "b.ged", overruled=True, **absent).decode() == bare


@pytest.mark.parametrize(("version", "maps"), [("5.5.1", 1), ("7.0", 3)])
def test_a_map_goes_only_where_the_standard_has_room(read, tmp_path, version, maps):
    rest = "1 BAPL\n2 PLAC Ii\n1 PLAC Ii\n1 DEAT\n2 ADDR\n3 CITY Ii\n2 SOUR x\n3 PLAC Ii\n"
    rest += "0 @S1@ SOUR\n1 DATA\n2 EVEN BIRT\n3 PLAC Ii\n"
    table = read(with_places("Åbo", head=f"1 GEDC\n2 VERS {version}\n", rest=rest))
    assert write(table, tmp_path / "out.ged").decode().count(" MAP") == maps
    assert f"only a table can hold it: {6 - maps}," in table.notes[0]


def test_a_zipped_tree_of_any_name_becomes_a_gedzip(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "tree.zip", "w") as archive:
        archive.writestr("Öberg.ged", UTF8)
    write(read_table(tmp_path / "tree.zip", records=True), tmp_path / "out.gdz")
    with zipfile.ZipFile(tmp_path / "out.gdz") as archive:
        assert archive.namelist() == ["gedcom.ged"]


def test_a_letter_split_between_two_lines_is_whole(read, tmp_path):
    data = with_places("Łódź", "Wrocław", "Kraków").encode()
    split = data.replace("ł".encode(), b"\xc5\n3 CONC \x82").replace(b"aw", b"a\n3 CONC w")
    table = read(split)
    assert linked(table, "place") == [("Łódź",), ("Wrocław",), ("Kraków",)]
    assert write(table, tmp_path / "out.ged").replace(MAP.encode(), b"") == split
    assert write(table, tmp_path / "out.ged").endswith(f"Kraków\n{MAP}0 TRLR\n".encode())


def test_an_address_stands_for_a_missing_place(read):
    rest = "2 ADDR\n3 CITY Other\n1 DEAT\n2 ADDR 1 Quay\n3 CITY Mikkeli\n3 CTRY Finland\n"
    rest += "1 BURI\n2 ADDR Old Church\n3 CONT Ii\n0 @R1@ REPO\n1 ADDR\n2 CITY Archive\n"
    table = read(with_places("Åbo", rest=rest))
    assert linked(table, "place") == [("Åbo",), ("Mikkeli, Finland",), ("Old Church, Ii",)]


def test_definitions_are_no_events(read):
    rest = "0 _EVDEF BIRT\n1 PLAC Y\n0 _PLAC_DEFN\n1 PLAC Ii\n2 MAP\n3 LATI N1\n3 LONG E2\n"
    assert linked(read(with_places("Ii", rest=rest)), "place", "lat") == [("Ii", 1)]


def test_a_facts_value_is_no_place(read):
    facts = {
        "RELI\n2 PLAC Judaism": None,
        "TITL\n2 PLAC Bishop, Count": None,
        "EVEN\n2 TYPE Occupation\n2 PLAC Baker": None,
        "OCCU Baker\n2 PLAC Ii": "Ii",
        "OCCU\n2 PLAC Kemi, Lapland": "Kemi, Lapland",
        "RELI\n2 PLAC Finland": "Finland",
    }
    table = read(with_places("Åbo, Finland", rest="".join(f"1 {fact}\n" for fact in facts)))
    assert linked(table, "place")[1:] == [(name,) for name in facts.values()]


def test_a_place_record_is_found_by_its_pointer_or_else_by_its_only_name(read):
    def record(number, name, rest=""):
        point = f"1 MAP\n2 LATI N{number}\n2 LONG E1\n"
        return f"0 @L{number}@ _LOC\n1 NAME {name}\n{rest or point}"

    records = [record(1, "Klein, Sachsen"), record(2, "Neustadt"), record(3, "Neustadt")]
    records += [record(4, "Neustadt", "1 _LOC @L5@\n"), record(5, "Hessen")]
    places = ("klein,Sachsen", "Neustadt", "Neustadt\n3 _LOC @L3@", "Neustadt\n3 _LOC @L4@")
    assert linked(read(with_places(*places, rest="".join(records))), "place", "lat") == [
        *[("klein,Sachsen", 1), ("Neustadt", None), ("Neustadt", 3), ("Neustadt, Hessen", None)]
    ]


def test_points_already_there_are_known_and_never_changed(read, tmp_path):
    points = ("S12.5\n4 LONG E3", "-12,5\n4 LONG 3", "N0\n4 LONG E0", "N95\n4 LONG E3")
    text = with_places(
        *(f"Åbo\n3 MAP\n4 LATI {point}" for point in points),
        *("Ii", "Ek\n3 _LOC @L1@"),
        rest="0 _PLAC Ii\n1 MAP\n2 LATI N1\n2 LONG W2\n0 @L1@ _LOC\n1 MAP\n2 LATI N5\n2 LONG E6\n",
    )
    table = read(text)
    nowhere = [(None, None)] * 2
    assert linked(table, "lat", "lon") == [(-12.5, 3), (-12.5, 3), *nowhere, (1, -2), (5, 6)]
    assert "no usable point, and is left as it is: 2, such as line 14" in table.notes[0]
    located = write(table, tmp_path / "out.ged").decode()
    assert (located.count(MAP), located.replace(MAP, "")) == (2, text)


def test_the_form_orders_the_parts_and_drops_codes(read):
    text = with_places(
        "Metz, 57463, Moselle, France, Sablon",
        "Finland, Borgå\n3 FORM Country, Parish",
        "Ii, Finland",
        "Died young",
        head="1 PLAC\n2 FORM Town, Area code, County, Country, Subdivision\n",
    )
    assert linked(read(text), "place") == [
        *[("Sablon, Metz, Moselle, France",), ("Borgå, Finland",), ("Ii, Finland",), (None,)]
    ]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        *(
            (remark, None)
            for remark in ("Will Proved", "D.S.P.", "{Line of Edwin}", "Y", "a" * 201)
        ),
        ("Sp Prob Infant, , , England", ", , , England"),
        ("Battle Of, Towton, Yorkshire", ", Towton, Yorkshire"),
        *((name, name) for name in ("Y, Somme", "Campinas, SP", "Young", "Childwall", "Spa")),
    ],
)
def test_remarks_are_no_names(read, written, name):
    assert linked(read(with_places(written)), "place") == [(name,)]


def test_a_couples_event_is_tied_to_both_and_to_nobody_in_another_tree(read):
    (birth,), (banquet,) = linked(read(UTF8), "tie")
    assert len(banquet.split("|")) == 2
    assert birth in banquet.split("|")
    assert linked(read(with_places("Ii")), "tie") != [(birth,)]


def test_a_line_that_is_not_gedcom_is_kept_and_reported(read, tmp_path):
    table = read(UTF8.replace("The register", "The register\nof baptisms"))
    assert "not GEDCOM, and were passed over: 1, such as line 12" in table.notes[0]
    assert b"register\nof baptisms\n" in write(table, tmp_path / "out.ged")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (UTF8[:-20], "line 18: the tree ends without '0 TRLR'"),
        (UTF8[7:], "line 1: a GEDCOM file starts with '0 HEAD'"),
        (with_places(), "has no PLAC lines"),
        (UTF8 + " " * 1000, "larger than the limit"),
    ],
)
def test_a_tree_that_cannot_be_read_says_why(read, monkeypatch, text, message):
    monkeypatch.setattr(document, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match=f"tree.ged.*{message}"):
        read(text)


def test_only_the_same_tree_located_earlier_is_replaced(read, tmp_path):
    located = write(read(UTF8), tmp_path / "out.ged").decode()
    edited = read(UTF8.replace("Åbo", "Turku"))
    assert b"Turku" in write(edited, tmp_path / "out.ged")
    others = (
        UTF8,
        located.replace("W7.25000", "W7.25"),
        located.replace("1 NAME Anna", "1 NAME Anna\n1 NOTE Typed in later"),
        located.replace("Åke /Öberg/", "Per /Ek/").replace("Anna", "Eva"),
    )
    for other in others:
        (tmp_path / "mine.ged").write_text(other, "utf-8")
        with pytest.raises(InputError, match="is not this tree, located earlier"):
            write(edited, tmp_path / "mine.ged")


def test_only_one_tree_can_be_written_as_a_tree(run, example):
    for records in (["records.csv"], ["tree.ged", "tree.ged"]):
        paths = [example / name for name in records]
        done = run("link", *paths, "-g", example / "gazetteer.csv", "-o", example / "out.ged")
        assert (done.code, "Link one tree at a time" in done.err) == (1, True)


def test_another_library_finds_the_tables_points_in_the_tree(run, example, monkeypatch):
    monkeypatch.chdir(example)
    for records, out in (("tree.ged", "a.csv"), ("tree.ged", "a.ged"), ("a.ged", "b.ged")):
        assert run("link", records, "-g", "gazetteer.csv", "-o", out, "--rough-points").code == 0
    assert (example / "b.ged").read_bytes() == (example / "a.ged").read_bytes()
    events = pl.read_csv("a.csv")
    assert events.columns == ["person", "event", "date", "place", "record", *GEO]
    with GedcomReader("a.ged") as reader:
        below = [event for record in reader.records0() for event in record.sub_records]
        places = [place for event in below for place in event.sub_tags("PLAC", follow=False)]
        found = {place.value: place.sub_tag_value("MAP/LATI") for place in places}
    assert found == {
        place: lat and f"N{lat:.5f}" for place, lat in events.select("place", "geo_lat").rows()
    }
    assert [place for place, lat in found.items() if not lat] == ["Unknown"]


def test_the_summary_lists_a_point_that_is_far_from_its_name(run, example, monkeypatch):
    monkeypatch.chdir(example)
    text = (example / "tree.ged").read_text("utf-8")
    for place, lat in (("Wuorenpää, Haukivesi\n", 61.05), ("Hauckala, Haukivesi\n", 16.05)):
        text = text.replace(place, f"{place}3 MAP\n4 LATI N{lat}\n4 LONG E23.95\n")
    (example / "tree.ged").write_text(text, "utf-8")
    done = run("link", "tree.ged", "-g", "gazetteer.csv", "-o", "events.csv")
    assert re.findall(r"line (\d+): (\w+).* km off", done.err) == [("28", "Hauckala")]
    assert pl.read_csv("events.csv").filter(geo_status="manual")["geo_lat"].to_list() == [
        *(61.05, 16.05)
    ]
