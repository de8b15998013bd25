"""Names as people write them: with other names, wider places, short forms and other scripts."""

import io

import polars as pl
import pytest

from hiski_linker import Gazetteer, link
from tests.linking.mechanisms import needs
from tests.linking.sketches import (
    NAMES,
    PARISH,
    VILLAGES,
    entry,
    holds,
    ids,
    in_parish,
    land,
    point,
    ring,
    written,
)

NAMESAKES = [
    entry("Holzhausen/near", 103, 0),
    entry("Holzhausen/far", -150, 80),
    entry("Eckernfeld", 100, 0, population=4000),
]


@pytest.mark.parametrize(
    "place",
    [
        "Holzhausen bei Eckernfeld",
        "Holzhausen b. Eckernfeld",
        "Holzhausen-lès-Eckernfeld",
        "Holzhausen près d'Eckernfeld",
        "Holzhausen cerca de Eckernfeld",
        "Holzhausen koło Eckernfeld",
        "Holzhausen (Eckernfeld)",
    ],
)
def test_the_second_name_of_a_phrase_says_which_namesake_is_meant(place):
    assert ids(written([place], land(*NAMESAKES))) == ["Holzhausen/near"]


@pytest.mark.parametrize("bystanders", [0, 1000])
def test_a_lost_place_is_not_the_one_that_it_is_said_to_be_near(bystanders):
    gazetteer = land(*PARISH, bystanders=bystanders)
    rows = in_parish(
        ["Wymarłe koło Krzywda", "Ödenhof bei Trzcianka", "Ödeby vid Wiśniew"], gazetteer
    )
    assert ids(rows) == [None] * 3
    assert all(holds(row, *point(0, 0), most_km=25) for row in rows)


def test_an_unknown_word_may_join_a_place_to_one_that_holds_it():
    towns, villages = NAMES[:6], NAMES[6:12]
    entries = [*ring(towns, km=200), *ring([f"{name}/near" for name in villages], km=203)]
    gazetteer = land(*entries, *ring([f"{name}/far" for name in villages], km=60))
    places = [f"{village} ger {town}" for village, town in zip(villages, towns, strict=True)]
    assert ids(written(places, gazetteer)) == [f"{name}/near" for name in villages]


@needs("names in brackets")
def test_a_name_in_brackets_may_be_the_places_other_name():
    gazetteer = land(*PARISH, entry("Lipowiec", 1, 1), entry("Dąbrowa", -1, 2))
    names = ["Lindenau (Lipowiec)", "Eichwalde (oder Dąbrowa)"]
    assert ids(in_parish(names, gazetteer)) == ["Lipowiec", "Dąbrowa"]


def test_a_whole_name_may_have_a_joining_word():
    whole = ["Neustadt in Holstein", "Bourg-en-Bresse", "Bergen op Zoom"]
    parts = ["Neustadt", "Holstein", "Bourg", "Bresse", "Bergen", "Zoom"]
    assert ids(written(whole, land(*ring(whole, km=100), *ring(parts, km=220)))) == whole


def test_a_parish_may_be_written_in_two_languages():
    gazetteer = land(entry("Lapinjärvi", 0, 0), entry("Pernaja", 30, 0, alt_names="Pernå"))
    records = pl.DataFrame({"parish": ["Lapinjärvi - Lappträsk", "Pernå - Pernaja"]})
    assert ids(link(records, gazetteer).table.to_dicts()) == ["Lapinjärvi", "Pernaja"]


@pytest.mark.parametrize(
    ("longer", "listed"), [("Ruotsinkylmälä", "Kylmälä"), ("Deutschkreutz", "Kreutz")]
)
def test_a_parish_is_not_the_listed_one_that_its_name_ends_in(longer, listed):
    gazetteer = land(*PARISH, *ring(NAMES[:6], 18))
    records = pl.DataFrame({"village": VILLAGES + NAMES[:6], "parish": [listed] * 6 + [longer] * 6})
    table = pl.DataFrame([entry(listed, 0, 0)]).drop("id")
    parishes = link(records, gazetteer, parishes=table).parishes
    assert dict(parishes["parish", "listed_as"].rows()) == {listed: listed, longer: None}


# Real names and rough positions, written down for this test.
TOWNS = """\
id,name,lat,lon,population,region,country,alt_names
1,Valencia,39.47,-0.38,800000,Comunidad Valenciana,ES,València
2,Valencia,10.16,-68.00,1400000,Carabobo,VE,
3,Córdoba,37.88,-4.78,320000,Andalucía,ES,
4,Córdoba,-31.42,-64.18,1400000,Provincia de Córdoba,AR,
5,Sevilla,37.39,-5.99,690000,Andalucía,ES,Séville
6,Neustadt,49.35,8.14,53000,Rheinland-Pfalz,DE,
7,Neustadt,50.85,9.12,9000,Hessen,DE,
8,Mainz,50.00,8.27,210000,Rheinland-Pfalz,DE,Mayence
9,Kassel,51.31,9.49,200000,Hessen,DE,Cassel
10,Saint-Denis,48.94,2.36,110000,Île-de-France,FR,
11,Paris,48.86,2.35,2100000,Île-de-France,FR,
12,Sankt Pölten,48.20,15.62,55000,Niederösterreich,AT,
13,Krems,48.41,15.60,25000,Niederösterreich,AT,
14,Lund,55.70,13.19,90000,Skåne,SE,
15,Lund,60.65,17.10,400,Gävleborg,SE,
16,Gävle,60.67,17.14,75000,Gävleborg,SE,Gefle
17,Malmö,55.60,13.00,300000,Skåne,SE,
18,Gdańsk,54.35,18.65,470000,Pomorskie,PL,Danzig
19,Fulda,50.55,9.68,68000,Hessen,DE,
20,Trier,49.75,6.64,110000,Rheinland-Pfalz,DE,
21,Torino,45.07,7.69,850000,Piemonte,IT,Turin
22,Roma,41.89,12.48,2800000,Lazio,IT,Rome
23,Frankfurt am Main,50.11,8.68,750000,Hessen,DE,Frankfurt
24,Frankfurt (Oder),52.35,14.55,57000,Brandenburg,DE,
"""

MEANT = {
    "Valencia, España": "1",
    "Córdoba, Espagne": "3",
    "Cordoba, Argentinien": "4",
    "Neustadt, Hessen, Deutschland": "7",
    "Neustadt Hessen Deutschland": "7",
    "Lund Gävleborg": "15",
    "Neustadt, Hess.": "7",
    "Lund, Gävleb., Sverige": "15",
    "St-Denis, France": "10",
    "St. Pölten, Österreich": "12",
    "Hauptstraße 12, Kassel, Hessen": "9",
    "Storgatan 4, Malmö, Sverige": "17",
    "8 rue des Lilas, Paris, France": "11",
    "Via Roma 5, Torino, Italia": "21",
    "Calle de Valencia 2, Sevilla, España": "5",
    "Frankfurt/Oder": "24",
    "Mayence, 55116, , Rheinland-Pfalz, ALLEMAGNE": "8",
    "54290 Trier": "20",
    "aus Fulda": "19",
}
NOWHERE = ["unbekannt", "inconnu", "desconocido", "auf See", "12. März 1788", "?"]


@pytest.fixture(scope="module")
def towns():
    return Gazetteer(pl.read_csv(io.StringIO(TOWNS), infer_schema=False))


@pytest.fixture(scope="module")
def answers(towns):
    return {row["place"]: row for row in written([*MEANT, *NOWHERE], towns)}


@pytest.mark.parametrize("place", MEANT)
def test_a_cell_is_read_whatever_its_parts(answers, place):
    assert ids([answers[place]]) == [MEANT[place]]


@pytest.mark.parametrize(
    ("place", "meant"), [("Neustadt Hessen Deutschland", "7"), ("Córdoba, Andal.", "3")]
)
def test_an_area_with_no_comma_or_cut_short_needs_no_other_row_to_be_read(towns, place, meant):
    assert ids(written([place], towns)) == [meant]


def test_a_town_is_found_across_a_moved_border(towns):
    assert ids(written(["Danzig, Westpreußen, Deutschland"], towns)) == ["18"]


def test_a_cell_that_names_no_place_gets_no_point(answers):
    assert [place for place in NOWHERE if answers[place]["geo_lat"] is not None] == []


def test_a_street_has_its_towns_link_though_an_area_shares_the_towns_name():
    town = entry("Ulricehamn/town", 0, 0, municipality="Ulricehamn", population=11_000)
    gazetteer = land(town, *ring(NAMES[:40], km=12, municipality="Ulricehamn"))
    assert ids(written(["Kungsgatan 3, Ulricehamn"], gazetteer)) == ["Ulricehamn/town"]


IN_LATIN = {
    "Берёзовка": "Berezovka",
    "Михайловское": "Mikhailovskoye",
    "Покровка": "Pokrowka",
    "Καλαμάκι": "Kalamaki",
    "Λιβάδια": "Livadia",
}


@pytest.mark.parametrize("names", [IN_LATIN, {latin: own for own, latin in IN_LATIN.items()}])
def test_the_gazetteer_may_be_in_another_script_than_the_records(names):
    records = pl.DataFrame({"village": list(names.values()), "parish": "Bezimienna"})
    assert ids(link(records, land(*ring(list(names)))).table.to_dicts()) == list(names)


@pytest.mark.parametrize("continent", ["Africa", "South America", "Eurooppa", "EUROPA"])
def test_a_continent_is_not_its_namesake(continent):
    gazetteer = land(entry("Borowa", 0, 0, population=90_000), entry(continent, 200, 0))
    town, alone = written([f"Borowa,,, {continent}", continent], gazetteer)
    assert (ids([town]), town["geo_radius_km"] < 10, alone["geo_lat"]) == (["Borowa"], True, None)
