"""What keeps a probability and a radius honest."""

import polars as pl
import pytest

from hiski_linker import link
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


@pytest.mark.parametrize("bystanders", [0, 1000])
def test_two_far_parishes_of_one_name_both_keep_their_villages(bystanders):
    others = ["Mühlbach", "Eschenrod", "Tannwald", "Rotenfurt"]
    gazetteer = land(*PARISH, *ring(others, 250, 100), bystanders=bystanders)
    assert ids(in_parish(others, gazetteer)) == others


def test_a_parishs_own_name_places_it_when_its_villages_cannot():
    namesakes = entry("Zalesie/near", 103, 0), entry("Zalesie/far", -150, 80)
    records = pl.DataFrame({"village": ["Zalesie", "Wymarłe"], "parish": "Eckernfeld"})
    found, lost = link(records, land(*namesakes, entry("Eckernfeld", 100, 0))).table.to_dicts()
    assert ids([found]) == ["Zalesie/near"]
    assert km_from(lost, *point(100, 0)) < 10


def test_spellings_of_one_far_village_do_not_outvote_a_parishs_others():
    spellings = [f"{a}o{b}alew{c}" for a in "KC" for b in "wv" for c in ("ice", "itze", "ize")]
    records = pl.DataFrame({"village": [*VILLAGES[:3], *spellings], "parish": "Bezimienna"})
    table = link(records, land(*PARISH, entry("Kowalewice", 40, 0))).table
    assert ids(table.to_dicts())[:3] == VILLAGES[:3]
    assert table["geo_probability"].head(3).min() > 0.9


def test_a_look_alike_is_trusted_less_in_a_land_of_look_alikes():
    """Hiding each village's entry shows what a lost village would be linked to."""
    names = NAMES[:240]
    spots = [(n % 5 * 100 - 200, n // 5 * 100 - 200) for n in range(20)]
    villages = [each for n, spot in enumerate(spots) for each in ring(names[n::20], *spot)]
    parishes = [f"#{n % 20}" for n in range(len(names))]
    records = pl.DataFrame({"village": [*names, "Wierzbowa"], "parish": [*parishes, "#0"]})

    def probability(look_alike):
        others = [
            each
            for n, spot in enumerate(spots)
            for each in ring([look_alike(name) for name in names[n::20]], *spot, km=-6)
        ]
        gazetteer = land(*villages, *others, entry("Wierzbowo", *spots[0]))
        return link(records, gazetteer).table["geo_probability"][-1]

    crowded = probability(lambda name: name[:-1] + "y")
    assert crowded < probability(lambda name: name[::-1].title()) - 0.05


def test_its_farms_say_which_of_two_villages_is_meant():
    farms = ["Nordgården", "Smedstorp", "Kvarnhagen", "Lillängen"]
    namesakes = entry("Zalesie/a", 0, 7, type="village"), entry("Zalesie/b", 0, -7, type="village")
    gazetteer = land(*PARISH, *namesakes, *ring(farms, 0, -7, km=1, type="farm"))
    records = pl.DataFrame(
        {"village": VILLAGES + ["Zalesie"] * 5, "farm": [None] * 7 + farms, "parish": "Bezimienna"}
    )
    assert ids(link(records, gazetteer).table.to_dicts())[6:] == ["Zalesie/b", *farms]
