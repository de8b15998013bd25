"""`--within`: the areas that stand as the parent of every place that names none."""

import polars as pl
import pytest

from hiski_linker import Gazetteer, InputError, Project, link
from tests.linking.sketches import NAMES, entry, holds, ids, km_from, land, point, ring

WEST, EAST, NORTH = (
    {"province": province, "country": country}
    for province, country in (
        ("Westmark", "Poland"),
        ("Ostmark", "Belarus"),
        ("Nordmark", "Latvia"),
    )
)
EASTERN, LOST = NAMES[40:80], NAMES[500]


@pytest.fixture(scope="module")
def gazetteer():
    return Gazetteer(
        land(
            *ring(NAMES[:40], -200, km=40, **WEST),
            *ring(EASTERN, 200, km=40, **EAST),
            *ring(NAMES[80:120], 0, 250, km=40, **NORTH),
            *ring(NAMES[120:125], 0, -250, province="Nordmark", country="Ukraine"),
            entry("Zalesie/west", -190, 0, **WEST),
            entry("Zalesie/east", 190, 0, population=5000, **EAST),
            entry("Zalesie/north", 0, 240, **NORTH),
            entry("Wielkopolanowice", -205, 0, **WEST),
            entry("Borek/west", -210, 0, **WEST),
            *ring([f"Borek/{n}" for n in range(20)], 200, km=30, population=2000, **EAST),
            bystanders=300,
        )
    )


@pytest.fixture
def within(gazetteer):
    def call(areas, *places, **columns):
        records = pl.DataFrame({"place": places, **columns})
        return link(records, gazetteer, within=areas, tie=[*columns]).table.to_dicts()

    return call


def test_a_bare_name_is_the_namesake_in_the_area(within):
    assert ids(within(None, "Zalesie")) == ["Zalesie/east"]
    assert ids(within("Westmark", "Zalesie")) == ["Zalesie/west"]
    assert ids(within("Polska", "Zalesie")) == ["Zalesie/west"]


def test_the_area_is_searched_for_spellings_too_far_off_to_be_sought_anywhere(within):
    assert ids(within("Westmark", "Velkopolanovitz")) == ["Wielkopolanowice"]


def test_a_small_wider_place_in_the_area_is_not_crowded_out_by_its_namesakes(within):
    [row] = within("Westmark", f"{LOST}, Borek")
    assert km_from(row, *point(-210, 0)) < 1


def test_several_areas_mean_any_of_them(within):
    rows = within(["Westmark", "Nordmark, Latvia"], NAMES[0], NAMES[80], LOST)
    assert ids(rows) == [NAMES[0], NAMES[80], None]
    assert holds(rows[2], *point(0, 250), most_km=600)
    assert rows[2]["geo_within"] is None


def test_a_lost_place_gets_the_areas_point_wherever_it_is_tied_to(within):
    places = [LOST, *(f"{name}, Ostmark" for name in EASTERN[:2])]
    row = within("Westmark", *places, person=[1, 1, 1])[0]
    assert (row["geo_status"], row["geo_level"]) == ("not_found", "region")
    assert row["geo_within"] == "Westmark, Poland"
    assert holds(row, *point(-200, 0), most_km=100)


def test_a_place_that_names_another_area_stays_there(within):
    found, lost, area = within("Westmark", "Zalesie, Ostmark", f"{LOST}, Ostmark", "Ostmark")
    assert (found["geo_id"], area["geo_name"]) == ("Zalesie/east", "Ostmark")
    assert km_from(lost, *point(200, 0)) < 50


def test_a_gazetteer_that_has_no_areas_is_judged_by_distance():
    own = pl.DataFrame({"id": ["fi", "pl"], "name": "Zalesie", "lat": [62, 52], "lon": [26, 20]})
    rows = link(pl.DataFrame({"place": ["Zalesie"]}), own, within="Finland").table.to_dicts()
    assert ids(rows) == ["fi"]


def test_an_old_land_holds_the_areas_that_it_was_made_of(as_built_in):
    rows = [
        *ring(NAMES[:20], -200, within="country:#PL"),
        *(entry("Zalesie/in", 400, 0, within="country:#LT"), entry("Zalesie/out", 0, 0)),
        entry("Oldland", -200, 0, type="A.PCLH", made_of=["country:#PL", "country:#LT"]),
    ]
    rows[-2]["within"] = "country:#BY"
    as_built_in(pl.DataFrame(rows, infer_schema_length=None))
    result = link(pl.DataFrame({"place": ["Zalesie", LOST]}), within="Oldland")
    assert ids(result.table.to_dicts()) == ["Zalesie/in", None]
    assert all(country in result.notes[-1] for country in ("Poland", "Lithuania"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Nordmark", r"(?s)2 areas called 'Nordmark'.*Nordmark, Latvia \(id .*Nordmark, Ukraine"),
        ("Westmarck", r"(?s)no country or area called 'Westmarck'.*\n  Westmark, Poland \(id"),
        ("Westmark, Latvia", "no country or area called 'Westmark, Latvia'"),
        (NAMES[0], "It has a place of that name in Westmark, Poland"),
        ("?!", "Check the spelling"),
    ],
)
def test_a_name_that_is_no_one_area_is_refused_with_the_choices(within, text, message):
    with pytest.raises(InputError, match=message):
        within(text, "Zalesie")


@pytest.mark.parametrize("text", ["nordmark, Lettland", "area:Nordmark|LV"])
def test_a_wider_area_or_an_id_chooses_between_namesakes(within, text):
    assert ids(within(text, "Zalesie")) == ["Zalesie/north"]


def test_the_baselines_refuse_it(gazetteer):
    with pytest.raises(InputError, match="Leave out --within"):
        link(pl.DataFrame({"place": ["Zalesie"]}), gazetteer, within="Poland", method="paper")


def test_a_store_remembers_it_and_decisions_hold_with_or_without_it(gazetteer, tmp_path):
    records, store = pl.DataFrame({"place": ["Zalesie", NAMES[0]]}), tmp_path / "project.db"
    paths = link(records, gazetteer, store=store).places["path"]
    Project(store).decide(NAMES[0], absent=True)
    link(records, store=store, within="Westmark")
    again = link(records, store=store)
    assert again.places["path"].equals(paths)
    assert again.table.select("geo_status", "geo_id").rows() == [
        ("linked", "Zalesie/west"),
        ("manual", None),
    ]
    dropped = link(records, store=store, forget="within").table
    assert dropped.select("geo_status", "geo_within").row(1) == ("manual", None)


def test_solving_again_after_a_decision_keeps_to_the_area(gazetteer, tmp_path):
    store = tmp_path / "project.db"
    link(pl.DataFrame({"place": ["Zalesie"]}), gazetteer, store=store, within="Westmark")
    project = Project(store)
    project.decide("Zalesie", reject="Zalesie/north")
    assert project.nodes()["geo_id"].to_list() == ["Zalesie/west"]
    project.decide("Zalesie", absent=True)
    assert project.nodes()["geo_within"].to_list() == ["Westmark, Poland"]
