"""What keeps a probability and a radius honest."""

import random

import polars as pl
import pytest

from hiski_linker import link
from tests.linking.mechanisms import needs
from tests.linking.sketches import (
    NAMES,
    PARISH,
    VILLAGES,
    entry,
    holds,
    ids,
    in_parish,
    km_from,
    land,
    point,
    ring,
    written,
)


def two_namesakes(people):
    return land(
        entry("Zalesie/large", -60, 0, population=people),
        entry("Zalesie/small", 60, 0, population=5000),
    )


def test_a_toss_up_is_ambiguous_though_one_side_is_likelier_than_not():
    (row,) = written(["Zalesie"], two_namesakes(9000))
    assert row["geo_probability"] > 0.5
    assert row["geo_status"] == "ambiguous"


def test_the_radius_of_an_unsure_link_reaches_its_rival():
    (unsure,), (sure,) = (written(["Zalesie"], two_namesakes(n)) for n in (30_000, 1_000_000))
    assert ids([unsure, sure]) == ["Zalesie/large"] * 2
    assert unsure["geo_probability"] < 0.9 < sure["geo_probability"]
    assert holds(unsure, *point(60, 0), most_km=300)
    assert sure["geo_radius_km"] < 20


def test_of_one_places_entries_the_one_amid_houses_is_shown_unless_another_is_far_likelier():
    def shown(people):
        apart = entry("Zalesie/apart", 0, 0, population=people)
        houses = ring(NAMES[:12], 9, 0, km=0.7)
        gazetteer = land(apart, entry("Zalesie/houses", 9, 0, population=500), *houses)
        return ids(written(["Zalesie"], gazetteer))

    assert shown(people=600) == ["Zalesie/houses"]
    assert shown(people=20_000) == ["Zalesie/apart"]


@pytest.mark.parametrize("bystanders", [0, 1000])
@needs("two places of one name")
def test_two_far_parishes_of_one_name_both_keep_their_villages(bystanders):
    others = ["Mühlbach", "Eschenrod", "Tannwald", "Rotenfurt"]
    namesakes = ring([f"{name}/stray" for name in others], km=200)
    gazetteer = land(*PARISH, *ring(others, 250, 100), *namesakes, bystanders=bystanders)
    assert ids(in_parish(others, gazetteer)) == others


def test_a_parishs_own_name_places_it_when_its_villages_cannot():
    namesakes = entry("Zalesie/near", 103, 0), entry("Zalesie/far", -150, 80)
    records = pl.DataFrame({"village": ["Zalesie", "Wymarłe"], "parish": "Eckernfeld"})
    found, lost = link(records, land(*namesakes, entry("Eckernfeld", 100, 0))).table.to_dicts()
    assert ids([found]) == ["Zalesie/near"]
    assert km_from(lost, *point(100, 0)) < 10


def test_spellings_of_one_far_village_do_not_outvote_a_parishs_others():
    spellings = [f"{a}o{b}alew{c}" for a in "KC" for b in "wv" for c in ("ice", "itze", "ize")]
    names = [*VILLAGES[:3], *spellings, "Wymarłe"]
    records = pl.DataFrame({"village": names, "parish": "Bezimienna"})
    *found, lost = link(records, land(*PARISH, entry("Kowalewice", 50, 0))).table.to_dicts()
    assert ids(found[:3]) == VILLAGES[:3]
    assert km_from(lost, *point(0, 0)) < 14  # the mean of the four places, each counted once


@needs("learning trust")
def test_a_look_alike_is_doubted_where_the_villages_that_are_found_have_them_too():
    """Hiding the entry of a village that is found shows what a lost one would be linked to."""

    def probability(found_have_them):
        rng, entries, rows = random.Random(0), [], []
        for number in range(12):
            names, spot = NAMES[number:216:12], (number % 4 * 100 - 150, number // 4 * 100 - 100)
            alike = [name[:-2] + rng.choice("cjwx") + name[-1] for name in names]
            # Of the six that are lost, the first two have a look-alike.
            alike = alike[:2] + alike[6:] * found_have_them
            entries += ring(names[6:], *spot, km=7) + ring(alike, *spot, km=-5)
            rows += [(name, f"#{number}", name in names[:2]) for name in names]
        records = pl.DataFrame(rows, ["village", "parish", "asked"], orient="row")
        return link(records, land(*entries)).table.filter("asked")["geo_probability"].mean()

    assert probability(found_have_them=True) < probability(found_have_them=False) - 0.1


def test_its_farms_say_which_of_two_villages_is_meant():
    farms = ["Nordgården", "Smedstorp", "Kvarnhagen", "Lillängen"]
    namesakes = entry("Zalesie/a", 0, 7, type="village"), entry("Zalesie/b", 0, -7, type="village")
    gazetteer = land(*PARISH, *namesakes, *ring(farms, 0, -7, km=1, type="farm"))
    records = pl.DataFrame(
        {"village": VILLAGES + ["Zalesie"] * 5, "farm": [None] * 7 + farms, "parish": "Bezimienna"}
    )
    assert ids(link(records, gazetteer).table.to_dicts())[6:] == ["Zalesie/b", *farms]
