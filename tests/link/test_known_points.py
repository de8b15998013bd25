"""A point in the records counts only if it is somebody's word, and a decision outranks it."""

import re

import polars as pl
import pytest

import hiski_linker

GAZETTEER = """id,name,lat,lon,type,population,county,country
b1,Boston,42.35843,-71.05977,city,600000,Suffolk,America
b2,Boston,52.97633,-0.02664,town,400,Lincolnshire,Albion
l1,Lincoln,53.22683,-0.53792,city,90000,Lincolnshire,Albion
s1,Stamford,52.65,-0.48333,town,20000,Lincolnshire,Albion
g1,Grimsby,53.56539,-0.07553,town,80000,Lincolnshire,Albion
h1,Houston,29.76328,-95.36327,city,100000,Harris,America
c1,Crockett,31.31824,-95.45661,town,6000,Houston,America
g2,Grapeland,31.49185,-95.47856,town,1500,Houston,America
"""
PLACES = ("Boston", "Nosuchplace, Lincolnshire", "Lincolnshire", "Stamford, Lincolnshire", "Boston")


def tree(*places):
    people = (
        f"0 @I{n}@ INDI\n1 NAME P{n} /X/\n1 BIRT\n2 PLAC {place}\n"
        for n, place in enumerate(places)
    )
    return f"0 HEAD\n1 GEDC\n2 VERS 5.5.1\n1 CHAR UTF-8\n{''.join(people)}0 TRLR\n"


def at(place, lat, lon):
    return f"{place}\n3 MAP\n4 LATI {lat}\n4 LONG {lon}"


@pytest.fixture
def link(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.csv").write_text(GAZETTEER)
    (tmp_path / "tree.ged").write_text(tree(*PLACES))
    return lambda records, **options: hiski_linker.link(records, "g.csv", **options).table


def answers(table):
    return table.select(pl.selectors.starts_with("geo_")).unique().sort(pl.all())


@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize("export", ["back.ged", "back.gramps", "back.csv"])
def test_our_points_come_back_from_gramps_as_no_ones_word(link, gramps, tmp_path, export, rough):
    first = link("tree.ged", out="out.ged", rough_points=rough)
    assert (tmp_path / "out.ged").read_text().count(" MAP") == (5 if rough else 4)
    gramps([tmp_path / "out.ged"], [tmp_path / export])
    assert answers(link(export)).equals(answers(first))


@pytest.mark.parametrize("export", ["places.gramps", "places.csv"])
def test_gramps_imports_the_sure_points(link, gramps, tmp_path, export):
    gramps([tmp_path / "tree.ged"], [tmp_path / "whole.gramps", tmp_path / export])
    link(export, out="located.csv")
    gramps([tmp_path / "whole.gramps", tmp_path / "located.csv"], [tmp_path / "after.ged"])
    found = re.findall(r"PLAC (.*)\n(?:3 MAP\n4 LATI (.*))?", (tmp_path / "after.ged").read_text())
    points = dict(found)
    assert len(found) == len(PLACES)
    assert (points["Boston"], points["Stamford, Lincolnshire"]) == ("N42.35843", "N52.65")
    assert points["Nosuchplace, Lincolnshire"] == ""


def test_only_a_point_that_its_name_would_not_give_is_a_persons(link, tmp_path):
    county = link("tree.ged").row(2, named=True)
    places = (
        at("Stamford, Lincolnshire", 52.65, -0.4833),
        at("Nosuchplace, Lincolnshire", county["geo_lat"], county["geo_lon"]),
        at("Hamlet, Lincoln", 53.2268, -0.5379),
        at("Boston", 52.97633, -0.02664),
        at("Grimsby", 53.57, -0.09),
    )
    (tmp_path / "t.ged").write_text(tree(*places))
    statuses = ["linked", "not_found", "not_found", "manual", "manual"]
    assert link("t.ged", out="out.ged")["geo_status"].to_list() == statuses
    assert (tmp_path / "out.ged").read_text() == tree(*places)


def test_a_point_leaves_an_area_its_size_and_its_places(link, tmp_path):
    by_name = link("tree.ged").row(2, named=True)
    rows = {
        "place": ["Lincolnshire", "Grimsby, Lincolnshire"],
        "y": [52.7, None],
        "x": [-0.3, None],
    }
    (tmp_path / "t.ged").write_text(tree(at("Lincolnshire", 52.7, -0.3), "Grimsby, Lincolnshire"))
    for table in (link("t.ged"), link(pl.DataFrame(rows), lat="y", lon="x")):
        area, town = table.iter_rows(named=True)
        assert (area["geo_status"], area["geo_level"], area["geo_lat"]) == (
            "manual",
            "region",
            52.7,
        )
        assert area["geo_radius_km"] == pytest.approx(by_name["geo_radius_km"], rel=0.2)
        assert town["geo_id"] == "g1"


@pytest.mark.parametrize("own", [False, True])
def test_a_decision_reaches_an_earlier_output(link, run, tmp_path, own):
    link("tree.ged", out="first.ged", store="p.db")
    first = (tmp_path / "first.ged").read_text()
    (tmp_path / "first.ged").write_text(first.replace("N42.35843", "N42.4") if own else first)
    for words in (("Boston", "--accept", "b2"), ("Stamford, Lincolnshire", "--absent")):
        assert run("decide", *words, "--store", "p.db").code == 0
    table = link("first.ged", out="second.ged", store="p.db")
    assert table.filter(place="Boston")["geo_id"].to_list() == ["b2", "b2"]
    second = (tmp_path / "second.ged").read_text()
    assert second.count("PLAC Boston\n3 MAP\n4 LATI N52.97633\n4 LONG W0.02664\n") == 2
    assert "Stamford, Lincolnshire\n0 " in second
    link("second.ged", out="third.ged", store="p.db")
    assert (tmp_path / "third.ged").read_text() == second


def test_a_guess_that_a_decision_has_moved_does_not_come_back(link, run, tmp_path):
    link("tree.ged", out="first.ged", store="p.db")
    assert run("decide", "Boston", "--reject", "b1", "--store", "p.db").code == 0
    table = link("first.ged", out="second.ged", store="p.db")
    assert not {"manual", "b1"} & {*table["geo_status"], *table["geo_id"]}
    assert "N42.35843" not in (tmp_path / "second.ged").read_text()


@pytest.mark.parametrize(("kind", "level"), [("County", "region"), ("City", "village")])
def test_gramps_type_tells_a_county_from_its_namesake_town(tmp_path, kind, level):
    header = "Place,Title,Name,Type,Latitude,Longitude,Code,Enclosed_by,Date\n"
    rows = f"[P0],,Texas,State,,,,,\n[P1],,Houston,{kind},,,,[P0],\n"
    (tmp_path / "p.csv").write_text(header + rows)
    houston = hiski_linker.link(tmp_path / "p.csv").table.row(1, named=True)
    assert (houston["geo_status"], houston["geo_level"]) == ("linked", level)
    assert houston["geo_name"] == ("Houston" if kind == "City" else "Houston County")
