"""Rows that are tied by date, group or order, and ties that say nothing."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from hiski_linker import link
from tests.linking.sketches import NAMES, entry, holds, ids, km_from, land, point, ring

STOPS = NAMES[:60]
ROAD = ring(STOPS, km=120)  # a stop every 12 km, from the east, by the north and the west
ZALESIE = entry("Zalesie/east", 122, 18), entry("Zalesie/west", -122, -18)
EAST, WEST = 2, 32  # the stops that each Zalesie comes before


@pytest.fixture(scope="module")
def gazetteer():
    return land(*ROAD, *ZALESIE)


def journey(*extra):
    """The stops in order, one a day, with each (position, name) put in."""
    stops = list(STOPS)
    for position, name in sorted(extra, reverse=True):
        stops.insert(position, name)
    days = [str(date(1650, 3, 1) + timedelta(day)) for day in range(len(stops))]
    return pl.DataFrame({"place": stops, "date": days})


def answers(name, records, gazetteer, **options):
    return link(records, gazetteer, **options).table.filter(place=name).to_dicts()


def shuffled(records):
    return records.sample(fraction=1, shuffle=True, seed=0)


def test_order_says_nothing_unless_asked_to(gazetteer):
    (row,) = answers("Zalesie", journey((WEST, "Zalesie")).drop("date"), gazetteer)
    assert row["geo_status"] == "ambiguous"


@pytest.mark.parametrize(("position", "meant"), [(EAST, "Zalesie/east"), (WEST, "Zalesie/west")])
def test_a_place_lies_near_those_of_the_days_before_and_after(gazetteer, position, meant):
    assert ids(answers("Zalesie", shuffled(journey((position, "Zalesie"))), gazetteer)) == [meant]


def test_a_place_lies_near_those_of_the_rows_around_it(gazetteer):
    records = journey((WEST, "Zalesie")).drop("date")
    assert ids(answers("Zalesie", records, gazetteer, in_order=True)) == ["Zalesie/west"]


def test_a_place_lies_near_the_others_of_its_group(gazetteer):
    records = journey((WEST, "Zalesie")).select("place", deed=pl.int_range(pl.len()) // 3)
    assert ids(answers("Zalesie", shuffled(records), gazetteer, tie="deed")) == ["Zalesie/west"]


def test_dates_that_say_nothing_change_nothing(gazetteer):
    records = journey((WEST, "Zalesie"), (10, "Wymarłe"))
    records = records.with_columns(date=np.random.default_rng(0).permutation(records["date"]))
    dated, undated = (link(each, gazetteer).table for each in (records, records.drop("date")))
    assert dated["geo_status", "geo_id", "geo_lat"].equals(
        undated["geo_status", "geo_id", "geo_lat"]
    )
    assert (dated["geo_probability"] - undated["geo_probability"]).abs().max() < 0.02


def test_rows_of_one_text_are_parted_where_their_neighbours_clearly_differ(gazetteer):
    records = journey((EAST, "Zalesie"), (WEST, "Zalesie")).drop("date")
    found = ids(answers("Zalesie", records, gazetteer, in_order=True))
    assert found == ["Zalesie/east", "Zalesie/west"]


def test_rows_of_one_text_are_else_one_place(gazetteer):
    records = journey((WEST, "Zalesie"), (WEST + 2, "Zalesie")).drop("date")
    places = link(records, gazetteer, in_order=True).places.filter(name="Zalesie")
    assert places["geo_id", "records"].rows() == [("Zalesie/west", 2)]


@pytest.mark.parametrize("in_order", [False, True])
def test_a_lost_place_takes_its_point_from_its_ties(gazetteer, in_order):
    records = journey((WEST, "Wymarłe"))
    records = records.drop("date") if in_order else records
    (row,) = answers("Wymarłe", records, gazetteer, in_order=in_order)
    assert row["geo_status"] == "not_found"
    assert km_from(row, *point(-120, -18)) < 15
    assert holds(row, *point(-120, -18), most_km=60)
