"""webtrees' CSV of places: as a gazetteer, as records, and out."""

import csv
from pathlib import Path

import polars as pl
import pytest

import hiski_linker
from hiski_linker import InputError
from hiski_linker.files.exports.formats import write_table

HEADER = "Level;Place0;Place1;Place2;Longitude;Latitude;Zoom;Icon\n"
GAZETTEER = """0;England;;;W1.158;N52.352;;
1;England;Rutland;;W0.63;N52.65;;
2;England;Rutland;Ketton;W0.55366;N52.62757;;
2;England;Rutland;Pilton;W0.65026;N52.61624;;
2;England;Rutland;Wing;W0.68;N52.617;;
2;England;Somerset;Pilton;W2.58501;N51.16488;;
"""
RECORDS = """0;Atlantis;;;;;;
2;England;Rutland;Ketton;;;12;flag.png
2;England;Rutland;Pilton;E0;N0;;
2;England;Rutland;Wing;W0.7;N52.6;;
2;England;Rutland;=Zzyzx;;;;
2;England;Somerset;Pilton;;;;
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.csv").write_text(HEADER + GAZETTEER)
    Path("r.csv").write_text(HEADER + RECORDS)


def imported(path):
    """The points that webtrees takes: it counts columns, and reads a blank as zero."""
    points = {}
    for row in csv.reader(Path(path).read_text("utf-8").splitlines(), delimiter=";"):
        if row[0].isdigit():
            name = ", ".join(reversed(row[1 : 2 + int(row[0])]))
            signs = str.maketrans("SW", "--", "NE")
            point = tuple(float(row[at].translate(signs) or 0) for at in (-3, -4))
            if "," not in name or any(point):
                points[name] = point
    return points


def test_as_a_gazetteer_its_columns_are_the_areas():
    places = ["Pilton, Rutland, England", "Pilton, Somerset", "Rutland"]
    found = hiski_linker.link(pl.DataFrame({"place": places}), "g.csv").table
    assert found.select("geo_status", "geo_id", "geo_lat", "geo_lon").rows() == [
        ("linked", "Pilton, Rutland, England", 52.61624, -0.65026),
        ("linked", "Pilton, Somerset, England", 51.16488, -2.58501),
        ("linked", "Rutland, England", 52.65, -0.63),
    ]


def test_a_place_is_an_area_however_the_rows_in_it_spell_it(read):
    rows = "0;Québec;;;W72;N50;;\n1;QUE\u0301BEC;Laval;;W73.7;N45.6;;\n"
    found = read(HEADER + rows).entries.select("name", "within", "is_area").rows()
    assert found == [("Laval", "area:Québec", False), ("Québec", "area:Québec", True)]


def test_as_records_its_points_are_known():
    hiski_linker.link("r.csv", "g.csv", out="out.xlsx")
    found = pl.read_excel("out.xlsx")
    assert found.columns[:9] == [*HEADER.strip().split(";"), "geo_status"]
    assert found.select("Latitude", "geo_status", "geo_lat").rows()[2:4] == [
        ("N0", "linked", 52.61624),
        ("N52.6", "manual", 52.6),
    ]


def test_its_empty_points_are_filled_where_they_are_sure():
    for _ in range(2):
        hiski_linker.link("r.csv", "g.csv", out="out.csv")
    assert Path("out.csv").read_text("utf-8-sig") == HEADER + (
        ";Atlantis;;;;;;\n"
        "2;England;Rutland;Ketton;W0.55366;N52.62757;12;flag.png\n"
        "2;England;Rutland;Pilton;W0.65026;N52.61624;;\n"
        "2;England;Rutland;Wing;W0.7;N52.6;;\n"
        "2;England;Rutland;=Zzyzx;;;;\n"
        "2;England;Somerset;Pilton;W2.58501;N51.16488;;\n"
    )
    assert len(imported("out.csv")) == 4
    hiski_linker.link("out.csv", "g.csv", out="again.csv")
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()


def test_a_decision_reaches_it():
    hiski_linker.link("r.csv", "g.csv", store="p.db")
    project = hiski_linker.Project("p.db")
    project.decide("=Zzyzx, Rutland, England", point=(52.7, -0.6))
    project.decide("Ketton, Rutland, England", absent=True)
    hiski_linker.link("r.csv", store="p.db", out="out.csv")
    points = imported("out.csv")
    assert points["=Zzyzx, Rutland, England"] == (52.7, -0.6)
    assert "Ketton, Rutland, England" not in points


def test_a_tree_gives_its_places_as_it_writes_them():
    places = ["Ketton, 1234, Rutland, , England", "Zzyzx, Rutland, England", "=Wing, Rutland"] * 2
    events = "".join(f"1 RESI\n2 PLAC {place}\n" for place in places)
    Path("t.ged").write_text(f"0 HEAD\n1 CHAR UTF-8\n0 @I1@ INDI\n{events}0 TRLR\n")
    hiski_linker.link("t.ged", "g.csv", out="t.webtrees.csv", store="p.db")
    assert Path("t.webtrees.csv").read_text("utf-8-sig").splitlines()[1:] == [
        "3;England;Rutland;1234;Ketton;W0.55366;N52.62757;;",
        "2;England;Rutland;Zzyzx;;;;;",
        "1;Rutland;'=Wing;;;;;;",
    ]
    hiski_linker.Project("p.db").export("places", "all.webtrees.csv")
    assert imported("all.webtrees.csv")["Rutland, England"] == (52.65, -0.63)


def test_only_a_sure_point_is_written():
    rows = [
        ("Sure", "linked", 0.9, -0.00001),
        ("Likely", "linked", 0.89, 2),
        ("Lacking", "manual", None, 3),
        ("Rough", "not_found", 0.95, 4),
        ("Twins", "linked", 1, 5),
        ("Twins", "linked", 1, 6),
        ("Decided", "linked", 1, 7),
        ("Decided", "manual", 1, 8),
    ]
    table = pl.DataFrame(rows, ["place", "geo_status", "geo_probability", "geo_lat"], orient="row")
    write_table(table.with_columns(geo_lon=27.0), "out.webtrees.csv")
    assert imported("out.webtrees.csv") == {"Sure": (-0.00001, 27), "Decided": (8, 27)}
    assert "E27.0;S0.00001" in Path("out.webtrees.csv").read_text("utf-8")


def test_a_file_from_webtrees_itself_is_not_replaced():
    Path("backup.csv").write_text(HEADER + GAZETTEER)
    with pytest.raises(InputError, match="exists and is not"):
        hiski_linker.link("r.csv", "g.csv", out="backup.csv")
    assert Path("backup.csv").read_text() == HEADER + GAZETTEER


def test_other_records_are_sent_to_export_places():
    with pytest.raises(InputError, match="export places"):
        hiski_linker.link(pl.DataFrame({"place": ["Wing"]}), "g.csv", out="out.webtrees.csv")
