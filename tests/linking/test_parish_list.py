"""Matching the records' parish names to a table of parishes."""

import polars as pl
import pytest

from hiski_linker.gazetteer.prepared import prepare
from hiski_linker.gazetteer.tables import PLAIN_ENTRIES
from hiski_linker.linking.tables import LISTED_PARISHES
from hiski_linker.linking.tree.parishes import match_parishes

LISTED = pl.DataFrame(
    [
        ("0366", "Kukkaniemi", None, 61.0, 25.0, ["Blomnäs"]),
        ("12", "Harjavesi", None, 62.0, 25.0, None),
        ("13", "Alastuki", None, 63.0, 25.0, None),
        ("14", "Pyhäranta", "Itä", 64.0, 28.0, None),
        ("15", "Pyhäranta", "Länsi", 64.0, 22.0, None),
        ("17", "Korpisalon seurakunta", None, None, None, None),
        ("16", "3. pataljoona", None, None, None, None),
    ],
    LISTED_PARISHES,
    orient="row",
)
GAZETTEER = pl.DataFrame(
    [
        ("a", "Harjavesi", 62.01, 25.0, None, ["Åsvatten", "Pikkuharja"]),
        ("b", "Harjavesi", 66.0, 25.0, None, ["Fjärran"]),
        ("c", "Pikkuharja", 62.1, 25.0, None, []),
        ("d", "Alastukki", 60.0, 22.0, None, []),
    ],
    PLAIN_ENTRIES,
    orient="row",
)


def matched(*rows):
    written = pl.DataFrame(rows, {"region": pl.String, "parish": pl.String}, orient="row")
    return match_parishes(written, LISTED, prepare(GAZETTEER))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (" KUKKANIEMI ", "Kukkaniemi"),
        ("366", "Kukkaniemi"),
        ("Blomnäs", "Kukkaniemi"),
        ("Kuckanjemi", "Kukkaniemi"),
        ("Kukkan.", "Kukkaniemi"),
        ("Harjawesi socken", "Harjavesi"),
        ("Åsvatten", "Harjavesi"),
        ("Korpisalo", "Korpisalon seurakunta"),
        ("Fjärran", None),  # another name of a far namesake
        ("Pikkuharja", None),  # a place of its own, which the town also lists
        ("Alastukki", None),  # one letter off, but a real place
        ("Ylistuki", None),
        ("Harjaveden maaseurakunta", None),
        ("7. pataljoona", None),
        ("Pyhäranta", None),  # two are listed
    ],
)
def test_a_parish_is_matched_only_when_it_is_clearly_meant(written, meant):
    assert matched((None, written))["listed_as"].to_list() == ([meant] if meant else [])


def test_regions_tell_namesakes_apart():
    found = matched(("Länsi", "Pyhäranta"), ("itä", "Pyhäranta")).sort("region_is")
    assert found["recorded_lon"].to_list() == [28, 22]


def test_one_listed_parish_does_not_serve_two_regions():
    assert matched(("Pohja", "Harjavesi"), ("Etelä", "Harjavesi")).is_empty()
