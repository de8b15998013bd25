"""The countries and the gazetteer that come with the program."""

import hashlib
import tomllib
from pathlib import Path

import polars as pl
import pytest

from hiski_linker import link
from hiski_linker.gazetteer.countries import countries
from hiski_linker.gazetteer.world import built_in, share_on_land


def called(entries, name):
    return entries.filter((pl.col("name") == name) | pl.col("alt_names").list.contains(name))


@pytest.mark.parametrize(
    ("name", "within"),
    [
        *((name, "country:#DE") for name in ("Germany", "Saksa", "Deutschland", "DEU")),
        ("U.S.A.", "country:#US"),
        ("Namibia", "country:#NA"),
        ("Skotlanti", "admin1:#SCT|country:#GB"),
    ],
)
def test_a_country_is_known_by_its_names_and_codes(name, within):
    assert called(countries(), name).select("within", "is_area").rows() == [(within, True)]


def test_a_country_has_a_point_amid_its_towns_and_their_breadth():
    [(lat, lon, radius_km)] = called(countries(), "Poland").select("lat", "lon", "radius_km").rows()
    assert (round(lat), round(lon), round(radius_km, -2)) == (52, 19, 300)


@pytest.fixture(scope="module")
def entries():
    return built_in().entries


@pytest.mark.parametrize(
    ("town", "area"),
    [
        ("gn:6324729", "Nova Scotia"),  # Halifax
        ("gn:2867714", "Bavaria"),  # Munich
        ("gn:4930956", "Suffolk County"),  # Boston
        ("gn:4930956", "Massachusetts"),
        ("gn:5879400", "Anchorage Municipality"),
        ("gn:2653941", "England"),  # Cambridge
        ("gn:1496747", "Novosibirsk Oblast"),
    ],
)
def test_an_area_holds_its_towns(entries, town, area):
    within = entries.filter(id=town)["within"].item()
    assert sum(map(within.endswith, called(entries, area).filter("is_area")["within"])) == 1


def test_ids_and_areas_are_unique_and_airports_are_not_names(entries):
    assert entries["id"].is_unique().all()
    assert entries.filter("is_area")["within"].is_unique().all()
    assert called(entries, "Helsingfors")["id"].to_list() == ["gn:658225"]
    assert called(entries, "HEL").is_empty()


def test_every_old_land_of_our_facts_is_an_area(entries):
    files = (Path(__file__).parents[2] / "scripts/built_in/facts").glob("*.toml")
    lands = [
        land for file in files for land in tomllib.loads(file.read_text("utf-8")).get("old", [])
    ]
    areas = entries.filter(pl.col("type") != "P")
    assert len(lands) > 600
    assert {land["names"][0] for land in lands} <= {*areas["name"], *areas["alt_names"].explode()}


def test_the_version_is_that_of_the_entries():
    gazetteer = built_in()
    assert hashlib.sha256(gazetteer.parquet).hexdigest() == gazetteer.sha256
    assert gazetteer.size == gazetteer.entries.height


def test_the_old_lands_of_the_coast_have_their_points_on_land(entries):
    old = entries.filter(pl.col("id").str.contains("^old:(GB|IE|NO|DK)-"))
    assert old.height > 100
    assert share_on_land(old["lat"], old["lon"]) == 1


WRITTEN = {
    "Auray, Morbihan, France": ("Auray", "Morbihan"),
    "Voss, Hordaland, Norway": ("Voss", "Norway"),
    "Tarnów, Galicia, Austria": ("Tarnów", "Poland"),
    "Breslau, Schlesien, Preußen": ("Wrocław", "Poland"),
    "Versailles, Seine-et-Oise": ("Versailles", "Yvelines"),
    "Kendal, Westmorland": ("Kendal", "England"),
    "Salem, Massachusetts Bay Colony": ("Salem", "Massachusetts"),
    "Perth, WA, Australia": ("Perth", "Western Australia"),
}


def test_what_genealogists_write_is_known():
    table = link(pl.DataFrame({"place": list(WRITTEN)})).table
    for place, status, name, within in table[
        "place", "geo_status", "geo_name", "geo_within"
    ].rows():
        meant, area = WRITTEN[place]
        assert (status, name.startswith(meant), area in within) == ("linked", True, True), place
