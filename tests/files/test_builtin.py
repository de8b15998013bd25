"""The countries and the gazetteer that come with the program."""

import polars as pl
import pytest

from hiski_linker.gazetteer.countries import countries
from hiski_linker.gazetteer.world import built_in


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
