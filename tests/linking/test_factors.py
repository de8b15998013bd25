"""Each module of `linking.evidence` decides a case that nothing else would."""

import json
import sys

import polars as pl
import pytest

from hiski_linker import Project, link
from hiski_linker.linking import evidence as factors
from hiski_linker.linking.model import Model, to_json
from tests.linking.mechanisms import needs
from tests.linking.sketches import (
    NAMES,
    PARISH,
    VILLAGES,
    entry,
    ids,
    in_parish,
    land,
    point,
    ring,
    written,
)


def test_the_likelier_spelling_wins_though_it_lies_further_off():
    gazetteer = land(*PARISH, entry("Wierzbowo", 0, 5), entry("Wierzbowa", 0, 0))
    assert ids(in_parish(["Wierzbowo"], gazetteer)) == ["Wierzbowo"]


OPPOSITES = {
    "Dolní Bukovsko": "Horní Bukovsko",
    "Niederweimersheim": "Oberweimersheim",
    "Norra Mellösa": "Södra Mellösa",
    "Klein Zundert": "Groot Zundert",
    "Vestre Slidre": "Østre Slidre",
    "Mourmelon-le-Petit": "Mourmelon-le-Grand",
    "Nowe Miastkowo": "Stare Miastkowo",
    "Alsónyárasd": "Felsőnyárasd",
    "Quintanilla de Abajo": "Quintanilla de Arriba",
    "Castelnuovo di Sotto": "Castelnuovo di Sopra",
    "Hinterhermsdorf": "Vorderhermsdorf",
}


@pytest.mark.parametrize("bystanders", [0, 1000])
@needs("contrasts")
def test_a_place_is_not_the_one_with_the_opposite_word(bystanders):
    gazetteer = land(*PARISH, *ring(list(OPPOSITES.values()), km=3), bystanders=bystanders)
    found = ids(in_parish(list(OPPOSITES), gazetteer))
    assert [name for name in found if name] == []


def test_a_word_in_another_language_picks_its_own_side():
    gazetteer = land(*PARISH, entry("Groot Zundert", 0, 4), entry("Klein Zundert", 0, -4))
    assert ids(in_parish(["Zundert Parva"], gazetteer)) == ["Klein Zundert"]


def in_years(place, gazetteer):
    return [ids(written([place], gazetteer, year=[year]))[0] for year in (1650, 1900)]


@needs("periods")
def test_an_entry_counts_for_less_outside_its_period():
    gazetteer = land(
        entry("Zalesie/old", -90, 0, end=1700), entry("Zalesie/new", 90, 0, start=1850)
    )
    assert in_years("Zalesie", gazetteer) == ["Zalesie/old", "Zalesie/new"]


def test_a_name_counts_for_less_outside_its_period():
    gazetteer = land(
        entry("Marienthal/first", -90, 0, end=1700),
        entry("Marienthal/first", -90, 0, start=1700, name="Dolina"),
        entry("Marienthal/second", 90, 0, end=1850, name="Podgaje"),
        entry("Marienthal/second", 90, 0, start=1850),
    )
    assert in_years("Marienthal", gazetteer) == ["Marienthal/first", "Marienthal/second"]


def outlined(id, east, north, km, **columns):
    corners = [(-km, -km), (km, -km), (km, km), (-km, km), (-km, -km)]
    text = ", ".join("{1} {0}".format(*point(east + x, north + y)) for x, y in corners)
    return {"id": id, "name": id.split("/")[0], "wkt": f"POLYGON(({text}))", **columns}


def test_an_area_counts_for_less_outside_its_period():
    areas = [
        outlined("Nadrzecze/old", -90, 0, 30, type="county", end=1700),
        outlined("Nadrzecze/new", 90, 0, 30, type="county", start=1850),
    ]
    villages = land(entry("Zalesie/west", -90, 5), entry("Zalesie/east", 90, 5))
    found = in_years("Zalesie, Nadrzecze", [villages, pl.DataFrame(areas)])
    assert found == ["Zalesie/west", "Zalesie/east"]


def county(name, east, north, villages, **columns):
    """Entries that the gazetteer puts in one county."""
    return ring(villages, east, north, km=15, county=name, **columns)


@pytest.fixture(scope="module")
def town_and_county():
    town = entry("Lüchow/town", 5, 0, county="Lüchow", population=2000)
    return land(town, *county("Lüchow", 0, 0, NAMES[:60], population=500))


@pytest.mark.parametrize("place", ["Kreis Lüchow", "powiat Lüchow", "Lüchow län"])
@needs("area words")
def test_an_area_word_means_the_area(town_and_county, place):
    larger_town = pl.DataFrame([entry("Lüchow/larger", 200, 0, population=20_000)])
    (row,) = written([place], [town_and_county, larger_town])
    assert (row["geo_status"], row["geo_name"]) == ("linked", "Lüchow")
    assert row["geo_level"] != "village"
    assert row["geo_radius_km"] >= 15


@needs("twins")
def test_a_town_and_its_area_are_one_answer_at_the_town(town_and_county):
    result = link(pl.DataFrame({"place": ["Lüchow"]}), town_and_county)
    (row,) = result.table.to_dicts()
    assert (row["geo_id"], row["geo_level"]) == ("Lüchow/town", "village")
    assert row["geo_probability"] > 0.9
    assert result.linkage.candidates.filter(rank=1)["id"].item() == "Lüchow/town"


def test_the_size_of_a_small_towns_area_does_not_make_it_outweigh_a_large_namesake(town_and_county):
    large = pl.DataFrame([entry("Lüchow/large", 200, 0, population=150_000)])
    assert ids(written(["Lüchow"], [town_and_county, large])) == ["Lüchow/large"]


@pytest.mark.parametrize(("east", "meant"), [(-90, "Borowa/west"), (90, "Borowa/east")])
@needs("recorded")
def test_a_recorded_point_picks_among_a_parishs_namesakes(east, meant):
    gazetteer = land(entry("Borowa/west", -90, 0), entry("Borowa/east", 90, 0))
    listed = pl.DataFrame([entry("Borowa", east, 2)]).drop("id")
    table = link(pl.DataFrame({"parish": ["Borowa"]}), gazetteer, parishes=listed).table
    assert ids(table.to_dicts()) == [meant]


@needs("learning kinds")
def test_the_files_habit_says_whether_a_county_or_a_town_is_meant():
    counties, towns = NAMES[:25], NAMES[25:50]
    entries = [entry("Borowa/town", 0, 150, county=counties[0], region="Polesie", population=3000)]
    for number, name in enumerate([*counties, "Borowa"]):
        spot = (number % 5 * 60 - 120, number // 5 * -60 + 150)
        villages = NAMES[100 + 6 * number :][:5] + towns[number : number + 1]
        entries += county(name, *spot, villages, region="Polesie", population=500)
    gazetteer = land(*entries)

    def last(names):
        return written([f"{name}, Polesie" for name in [*names, "Borowa"]], gazetteer)[-1]

    assert ids([last(towns)]) == ["Borowa/town"]
    row = last(counties)
    assert (row["geo_status"], row["geo_level"]) == ("linked", "region")


@needs("rivals")
def test_an_entry_that_another_village_has_is_less_likely():
    gazetteer = land(*PARISH, entry("Karbowiec", 0, 3), entry("Kardowiec", 0, -3))

    def likeliest(taken):
        records = pl.DataFrame({"village": [*VILLAGES, taken, "Kargowiec"], "parish": "Bezimienna"})
        result = link(records, gazetteer)
        node = result.places.filter(name="Kargowiec")["node_id"].item()
        return result.linkage.candidates.filter(node_id=node, rank=1)["id"].item()

    assert (likeliest("Karbowiec"), likeliest("Kardowiec")) == ("Kardowiec", "Karbowiec")


@needs("territory")
def test_a_namesake_among_another_parishs_villages_loses_to_one_among_its_own():
    """The parish is a cross with no east arm. Its centre is nearer the wrong Zalesie."""
    own = [
        *ring(NAMES[:8], -6, 0, km=2),
        *ring(NAMES[8:14], 3, 7, 2),
        *ring(NAMES[14:20], 3, -7, 2),
    ]
    other = ring(NAMES[20:30], 5, 0, km=2)
    gazetteer = land(*own, *other, entry("Zalesie/own", -6.3, 0), entry("Zalesie/other", 4.4, 0))
    records = pl.DataFrame(
        {"village": [*NAMES[:30], "Zalesie"], "parish": ["Jedna"] * 20 + ["Druga"] * 10 + ["Jedna"]}
    )
    assert ids(link(records, gazetteer).table.tail(1).to_dicts()) == ["Zalesie/own"]


NORTHERN = """
import numpy as np

from hiski_linker.linking.factor import Factor

PRIOR = {"odds": (100.0,)}


def weigh(evidence):
    is_north = evidence.state.task.gazetteer.points[evidence.candidates.entry, 0] > 52
    (odds,) = evidence.state.model.of_factor(__name__, PRIOR)["odds"]

    def learn(beliefs):
        north, south = (beliefs.candidate[side].sum() for side in (is_north, ~is_north))
        return {"odds": ((north + 1) / (south + 0.01),)}

    return Factor(np.where(is_north, odds, 1.0), learn)


def in_words(log10):
    return "It lies in the north."
"""


@pytest.fixture
def new_factor(tmp_path, monkeypatch):
    (tmp_path / "northern.py").write_text(NORTHERN)
    monkeypatch.setattr(factors, "__path__", [*factors.__path__, str(tmp_path)])
    factors.modules.cache_clear()
    yield
    factors.modules.cache_clear()
    sys.modules.pop(f"{factors.__name__}.northern", None)


def test_a_new_file_of_evidence_is_weighed_and_explained(new_factor, tmp_path):
    gazetteer = land(entry("Zalesie/a", 0, -90), entry("Zalesie/b", 0, 90))
    link(pl.DataFrame({"place": ["Zalesie"]}), gazetteer, store=tmp_path / "project.db")
    explanation = Project(tmp_path / "project.db").explain("Zalesie")
    assert explanation.node["geo_id"] == "Zalesie/b"
    assert ("It lies in the north.", 2.0) in explanation.evidence(1)
    assert "It lies in the north." in str(explanation)


def test_a_new_file_of_evidence_learns_and_is_saved_with_the_model(new_factor):
    south = ring(NAMES[:8], 0, -90)
    gazetteer = land(*south, entry("Zalesie/a", 0, -200), entry("Zalesie/b", 0, 200))
    model = link(pl.DataFrame({"place": NAMES[:8]}), gazetteer).model
    assert model["factors"]["northern"]["odds"][0] < 0.2
    older = model | {"factors": {}}
    one = pl.DataFrame({"place": ["Zalesie"]})
    found = [link(one, gazetteer, model=each).table["geo_id"].item() for each in (model, older)]
    assert found == ["Zalesie/a", "Zalesie/b"]


def test_geography_is_the_same_whatever_the_other_evidence_says(request):
    def geography():
        gazetteer = land(entry("Zalesie/a", 0, -90), entry("Zalesie/b", 0, 90))
        records = pl.DataFrame({"place": ["Zalesie", "Zaginione"]})
        listed = link(records, gazetteer, model=to_json(Model(), [])).linkage.candidates
        return [json.loads(each).get("field", 0) for each in listed.sort("id")["evidence"]]

    without = geography()
    request.getfixturevalue("new_factor")
    assert geography() == pytest.approx(without, abs=0.002)


@pytest.mark.parametrize("as_text", [False, True])
def test_the_evidence_sums_to_each_candidates_odds_and_all_of_it_has_words(country, as_text):
    made = country(farms=3, age=0.5)
    records = made.records.head(300)
    if as_text:
        records = records.select(place=pl.concat_str("village", "parish", separator=", "))
    linkage = link(records, made.gazetteer).linkage
    listed = linkage.candidates.drop_nulls("evidence").join(linkage.nodes, on="node_id")
    odds = (listed["probability"] / listed["absent_probability"]).log10().to_list()
    parts = [json.loads(evidence) for evidence in listed["evidence"]]
    assert len(parts) > 50
    assert [sum(each.values()) for each in parts] == pytest.approx(odds, abs=0.01)
    assert (listed["spelling"] + listed["geography"]).to_list() == pytest.approx(odds, abs=0.01)
    names = {name for each in parts for name in each}
    assert len(factors.in_words(json.dumps(dict.fromkeys(names, 1)))) == len(names)


@needs("buildings")
def test_a_church_lies_in_the_town_rather_than_in_its_small_namesakes():
    hamlets = [entry(f"Piaski/{east}", east, 0, population=100) for east in (-200, -90, 90, 200)]
    gazetteer = land(entry("Piaski/town", 0, 0, population=3000), *hamlets)
    (church,) = written(["St Mary's Church, Piaski"], gazetteer)
    assert ids([church]) == ["Piaski/town"]
    assert church["geo_probability"] > 0.9


@needs("second names")
def test_a_main_name_beats_a_small_towns_other_name():
    other = entry("Borki", 90, 0, population=1500, alt_names="Zalesie")
    assert ids(written(["Zalesie"], land(entry("Zalesie", 0, 0), other))) == ["Zalesie"]


@needs("named state")
def test_a_hamlet_over_the_border_is_doubted_in_a_county_of_the_named_state():
    home = ring(NAMES[:20], km=15, county="Borowa", state="Polesie", country="PL")
    home += ring(NAMES[20:40], -60, 0, km=30, county="Lipowa", state="Polesie", country="PL")
    over = ring(["Zalesie", *NAMES[40:60]], 25, 0, km=5, state="Kurpie", country="PL")
    cells = [f"{name}, Borowa, Polesie" for name in (*NAMES[:5], "Zalesie")]
    assert written(cells, land(*home, *over, bystanders=0))[-1]["geo_probability"] < 0.7


@pytest.mark.parametrize(
    ("name", "source", "problem"),
    [
        ("ties", NORTHERN, "called ties"),
        ("northern", NORTHERN.replace("odds, 1.0)", "np.nan, 1.0)"), "no number"),
        ("northern", NORTHERN.replace("odds, 1.0)", "np.inf, 1.0)"), "infinite"),
        ("northern", NORTHERN.replace("(north + 1)", "-(north + 1)"), "negative"),
    ],
)
def test_a_faulty_factor_is_refused_at_once(new_factor, tmp_path, name, source, problem):
    (tmp_path / f"{name}.py").write_text(source)
    with pytest.raises(ValueError, match=problem):
        written(NAMES[:4], land(*ring(NAMES[:4])))
