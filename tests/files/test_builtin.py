"""The countries and the gazetteer that come with the program."""

import polars as pl
import pytest

from hiski_linker.gazetteer.countries import countries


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
