"""What a record plainly says, holds: five properties, each tried on seeded made-up countries."""

import json
import random
from dataclasses import dataclass

import polars as pl
import pytest

from hiski_linker import Gazetteer, link
from tests.linking.mechanisms import needs
from tests.linking.sketches import NAMES, entry, ids, km_from, land, point, ring, written

COUNTY_KM = 20
STATES = {"Polesie": ("PL", 0), "Kurpie": ("PL", 250), "Holstein": ("DE", -700)}
ABROAD = {"Gatka": 15_000, "Lubeka": 900_000}  # towns that have a namesake in a far corner at home


@dataclass
class World:
    gazetteer: Gazetteer
    villages: list[dict]
    centres: dict[str, tuple[float, float]]
    unused: list[str]
    rng: random.Random

    def some(self, count, state="Polesie"):
        return self.rng.sample([each for each in self.villages if each["state"] == state], count)


@pytest.fixture(scope="module", params=range(3))
def world(request):
    """Each state has four counties, and each county a large town called <its name> City."""
    rng = random.Random(request.param)
    names, villages, towns, centres = rng.sample(NAMES, 500), [], [], {}
    for state, (country, east) in STATES.items():
        for north in range(0, 320, 80):
            county = names.pop()
            wider = {"county": county, "state": state, "country": country}
            own = [names.pop() for _ in range(24)]
            villages += ring(own[:12], east, north, COUNTY_KM, population=600, **wider)
            villages += ring(own[12:], east, north, COUNTY_KM / 2, population=600, **wider)
            towns.append(entry(f"{county} City", east, north, population=90_000, **wider))
            centres[county] = point(east, north)
    for north, (name, people) in enumerate(ABROAD.items()):
        towns.append(entry(f"{name}/abroad", -700, -90 * north, population=people, country="DE"))
        towns.append(entry(f"{name}/home", 700, -90 * north, population=600, country="PL"))
    return World(Gazetteer(land(*villages, *towns, bystanders=0)), villages, centres, names, rng)


FORMS = (
    "{name}, {county}, {state}, Poland",
    "{name} {county} {state} Poland",
    "{name} ({county}) Poland",
    "Poland, {state}, {county}, {name}",
    "{name} / {county} / {state}",
    "{name}, {county} Co., {state}",
    "{name}, , {county}, {state}, {state}, Poland",
    "village of {name}, {state}",
    "{name} akt 55, {county}",
    "probably {name}, {state}",
    "12 Mill Street, {name}, {county}",
    "St Mary's Church, {name}, {state}",
)


def test_commas_brackets_order_and_spare_words_change_no_answer(world):
    villages = world.some(2 * len(FORMS))
    cells = [form.format(**village) for form, village in zip(FORMS * 2, villages, strict=True)]
    rows = written(cells, world.gazetteer)
    assert dict(zip(cells, ids(rows), strict=True)) == {
        cell: village["id"] for cell, village in zip(cells, villages, strict=True)
    }
    assert {row["geo_level"] for row in rows} == {"village"}


def test_a_word_that_is_left_over_is_a_place_that_was_not_found(world):
    lost = [each | {"name": name} for each, name in zip(world.some(5), world.unused, strict=False)]
    cells = [form.format(**village) for form, village in zip(FORMS, lost, strict=False)]
    for row, village in zip(written(cells, world.gazetteer), lost, strict=True):
        assert row["geo_status"] == "not_found", row["place"]
        assert km_from(row, *world.centres[village["county"]]) < COUNTY_KM, row["place"]


@needs("whole names")
def test_a_whole_name_beats_a_part_of_a_large_towns(world):
    states = {village["county"]: village["state"] for village in world.villages}
    rows = written([f"{county}, {state}" for county, state in states.items()], world.gazetteer)
    assert [(row["geo_status"], row["geo_name"]) for row in rows] == [("linked", c) for c in states]


def test_a_named_area_binds_whatever_the_ties_and_namesakes_say(world):
    """One person's places are all in Kurpie, but for a few that only bear its villages' names."""
    there, counties = world.some(30, "Kurpie"), [each["county"] for each in world.some(5)]
    cells = [FORMS[0].format(**village) for village in there[5:]]
    for at, county in enumerate(counties):
        cells.insert(5 * at + 2, f"{there[at]['name']}, {county}, Polesie, Poland")
    rows = written(cells, world.gazetteer, year=range(1800, 1800 + len(cells)))
    for row, county in zip(rows[2::5], counties, strict=False):
        assert row["geo_status"] != "linked"
        assert km_from(row, *world.centres[county]) < 1.5 * COUNTY_KM


@pytest.mark.parametrize("lost", [3, 40])
def test_lost_children_are_no_evidence_against_their_parent(world, lost):
    town = f"{world.some(1)[0]['county']} City"
    cells = [f"{town}, Poland", *(f"{name}, {town}, Poland" for name in world.unused[:lost])]
    rows = written(cells, world.gazetteer)
    assert ids(rows) == [town] + [None] * lost
    assert max(km_from(row, rows[0]["geo_lat"], rows[0]["geo_lon"]) for row in rows) < 1


@needs("home")
def test_a_bare_name_leaves_the_files_home_only_for_a_well_known_place(world):
    at_home = [FORMS[0].format(**village) for village in world.some(40)]
    rows = [written([*at_home, name], world.gazetteer)[-1] for name in ABROAD]
    assert [id for id in ids(rows) if id and "abroad" in id] == ["Lubeka/abroad"]


def test_a_name_that_repeats_its_parents_does_not_draw_it_over_a_border():
    def county(state, east, villages):
        return ring(villages, east, 0, 15, county="Borowa", state=state, population=600)

    town = entry("Borowa/town", 120, 0, county="Borowa", state="Kurpie", population=30_000)
    others = [
        *ring(NAMES[40:140], -60, 0, 90, county="Dolina", state="Polesie", population=600),
        *ring(NAMES[140:240], 180, 0, 90, county="Podgaje", state="Kurpie", population=600),
    ]
    gazetteer = land(
        *county("Polesie", 0, NAMES[:20]), *county("Kurpie", 120, NAMES[20:40]), town, *others
    )
    (row,) = written(["Borowa, Borowa, Polesie"], gazetteer)
    assert km_from(row, *point(0, 0)) < COUNTY_KM


@needs("areas named after towns")
def test_a_towns_former_name_does_not_take_its_countys_place():
    wider = {"county": "Borowa", "state": "Polesie"}
    town = entry("Dolina", 2, 0, alt_names="Borowa", population=250_000, **wider)
    elsewhere = ring(NAMES[20:90], 90, 0, 40, county="Podgaje", state="Polesie", population=600)
    gazetteer = land(town, *ring(NAMES[:20], km=15, population=600, **wider), *elsewhere)
    (row,) = written(["Borowa, Polesie"], gazetteer)
    assert (row["geo_status"], row["geo_name"]) == ("linked", "Borowa")


def test_a_village_of_no_listed_county_lies_in_its_neighbours():
    inside = ring(NAMES[:20], km=15, county="Borowa", state="Polesie")
    outside = ring(NAMES[20:40], 32, 0, 15, county="Podgaje", state="Polesie")
    unlisted = entry("Zalesie/in", -16, 0, state="Polesie")
    rival = entry("Zalesie/out", 17, 1, county="Podgaje", state="Polesie")
    gazetteer = land(*inside, *outside, unlisted, rival)
    assert ids(written(["Zalesie, Borowa"], gazetteer)) == ["Zalesie/in"]


@needs("near a city")
def test_a_place_near_a_city_may_lie_further_off_than_one_near_a_village():
    gazetteer = land(
        entry("Kolonia", 0, 0, population=900_000), entry("Eckernfeld", 150, 0, population=800)
    )
    city, village = written(["Wymarłe near Kolonia", "Zaginione near Eckernfeld"], gazetteer)
    assert village["geo_radius_km"] < 30 < city["geo_radius_km"] < 70


def test_an_area_may_be_named_in_common_words_and_a_village_as_a_countrys_code():
    namesake = entry(f"{NAMES[0]}/large", 250, 0, state="Alpes", country="FR", population=50_000)
    gazetteer = land(*ring(["Ven", *NAMES[:9]], km=40, state="Grand Est", country="FR"), namesake)
    cells = [f"{NAMES[0]} Grand Est France", "France, Grand Est, Ven"]
    assert ids(written(cells, gazetteer)) == [NAMES[0], "Ven"]


def test_a_common_word_is_no_country_that_its_wider_place_does_not_hold():
    gazetteer = land(*ring(NAMES[:9], km=40, state="Polesie", country="PL"))
    (row,) = written(["Wymarłe Norra, Zaginione, Polesie"], gazetteer)  # Estonian for Norway
    assert km_from(row, *point(0, 0)) < 45


def test_far_namesakes_make_no_lost_parish_wider_than_its_county():
    county = ring(NAMES[:40], km=25, county="Borowa")
    gazetteer = land(*county, *ring(NAMES[40:48], 150, 0, km=160))
    cells = [f"{name}, Borowa" for name in NAMES[:40]]
    cells += [f"{name}, Zaginione, Borowa" for name in (*NAMES[40:48], "Wymarłe")]
    assert km_from(written(cells, gazetteer)[-1], *point(0, 0)) < 25


@needs("known without a wider place")
def test_a_well_known_bare_name_gains_only_among_full_paths(world):
    def gain(form):
        cells = [*(form.format(**village) for village in world.some(40)), "Lubeka"]
        candidates = link(pl.DataFrame({"place": cells}), world.gazetteer).linkage.candidates
        return json.loads(candidates.filter(id="Lubeka/abroad")["evidence"].item()).get("home", 0)

    assert gain(FORMS[0]) > 0.5 > gain("{name}")


def test_a_farm_is_not_a_town_whose_name_begins_so():
    towns = entry("Borowa", 0, 0, population=9000), entry("Zalesie Górne", 11, 0, population=2000)
    records = pl.DataFrame({"farm": ["Zalesie"], "village": ["Borowa"]})
    assert ids(link(records, land(*towns)).table.to_dicts()) == ["Borowa"]
