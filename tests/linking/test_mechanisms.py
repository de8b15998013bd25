"""Each mechanism that benchmarks/ablation can switch off has a test that then fails.

Those of searching and learning are here, and the others beside their like.
"""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from benchmarks.ablation.mechanisms import MECHANISMS
from hiski_linker import Gazetteer, link
from hiski_linker.linking.schedule import SCHEDULE
from tests.linking.mechanisms import needs
from tests.linking.sketches import NAMES, entry, ids, km_from, land, point, ring, written


def test_every_mechanism_has_its_test():
    sources = (path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    marks = re.findall(r"^@needs\((.*)\)$", "\n".join(sources), re.MULTILINE)
    assert set(re.findall(r'"(.*?)"', " ".join(marks))) == set(MECHANISMS)


def garbled(name):
    """Too far from its name for the search of the whole gazetteer."""
    return f"{name[:4]}rl{name[4:]}skt"


def parishes(count, km, size=6):
    """A gazetteer's entries, and the records of so many parishes of that radius."""
    names = np.reshape(NAMES[: count * size], (count, size)).tolist()
    spots = [(-250 + 100 * (n % 6), -250 + 100 * (n // 6)) for n in range(count)]
    entries = [each for own, at in zip(names, spots, strict=True) for each in ring(own, *at, km)]
    parish = np.repeat(NAMES[-count:], size)
    return entries, pl.DataFrame({"village": NAMES[: count * size], "parish": parish})


@needs("abbreviations")
def test_a_city_may_be_cut_short():
    gazetteer = land(entry("Oldenburgum", 0, 0, population=160_000))
    assert ids(written(["Oldenb."], gazetteer)) == ["Oldenburgum"]


@needs("search in the field")
def test_a_far_spelling_is_sought_among_the_files_other_places():
    gazetteer = land(*ring(NAMES[:30], km=8), entry("Kozienice", 0, 0))
    records = pl.DataFrame({"place": [*NAMES[:30], garbled("Kozienice")]})
    assert "Kozienice" in link(records, gazetteer).linkage.candidates["id"]


@needs("search around ties")
def test_a_far_spelling_is_sought_around_the_places_that_it_is_tied_to():
    gazetteer = land(*ring(NAMES[:6]), entry("Kozienice", 0, 0), *ring(NAMES[6:12], 200, 0))
    records = pl.DataFrame(
        {
            "village": [*NAMES[:12], garbled("Kozienice")],
            "parish": [None] * 12 + ["Zaginione"],
            "family": [1] * 6 + [2] * 6 + [1],
        }
    )
    assert "Kozienice" in link(records, gazetteer, tie="family").linkage.candidates["id"]


@needs("plain paths")
def test_no_look_alike_is_sought_for_a_plain_path():
    names = ["Zalesie", "Zalesia", *NAMES[:8]]
    gazetteer = land(*ring(names, km=30, state="Polesie", country="PL"))
    listed = link(pl.DataFrame({"place": ["Zalesie, Polesie"]}), gazetteer).linkage.candidates
    assert set(listed["name"]) == {"Zalesie", "Polesie"}


@pytest.fixture
def first_stages(monkeypatch):
    """Answer before any search nearby, which looks only where these have pointed."""
    monkeypatch.setattr("hiski_linker.linking.fit.SCHEDULE", SCHEDULE[:2])


def test_a_parish_as_wide_as_a_province_is_placed():
    gazetteer = land(*ring(NAMES[:20], km=90), *ring(NAMES[20:40], km=45))
    records = pl.DataFrame({"village": NAMES[:40], "parish": "Bezimienna"})
    (parish,) = link(records, gazetteer).linkage.nodes.filter(level="parish").to_dicts()
    assert km_from(parish, *point(0, 0)) < 25 < 80 < parish["extent_km"]


@needs("coarse field first")
def test_spellings_of_one_name_do_not_vouch_for_a_look_alike_at_first(first_stages):
    spellings = ["Kozinice", "Koziennice", "Kozienise", "Kosienice", "Kozenice", "Kozienyce"]
    gazetteer = land(*ring(NAMES[:12], km=25), entry("Kozienice", 280, 280))
    alone, together = (
        written([*NAMES[:12], *each], gazetteer)[12] for each in (spellings[:1], spellings)
    )
    assert together["geo_probability"] < alone["geo_probability"] + 0.1


@needs("learning positions")
def test_a_parish_of_one_village_is_as_wide_as_the_files_others():
    def extent_km(km):
        entries, records = parishes(30, km)
        nodes = link(records.head(-5), land(*entries)).linkage.nodes
        return nodes.filter(name=NAMES[-1])["extent_km"].item()

    assert extent_km(2) < 18 < 35 < extent_km(20)


@needs("learning spreads")
def test_a_file_whose_places_lie_close_prefers_a_near_hamlet_to_a_far_town():
    namesakes = entry("Zalesie/near", 0, 0), entry("Zalesie/far", 200, 0, population=9000)
    rows = written([*NAMES[:60], "Zalesie"], land(*ring(NAMES[:60], km=10), *namesakes))
    assert ids(rows)[-1] == "Zalesie/near"


@needs("learning forms")
def test_a_file_that_uses_other_names_prefers_them():
    entries, records = parishes(10, 4)
    for each in entries:
        each["alt_names"], each["name"] = each["name"], each["name"][::-1].title()
    rivals = entry("Zalesie", -250, -249), entry("Borki", -250, -255, alt_names="Zalesie")
    records = records.vstack(records.head(1).with_columns(village=pl.lit("Zalesie")))
    assert link(records, land(*entries, *rivals)).table["geo_id"][-1] == "Borki"


@needs("tempering")
def test_odds_are_tempered_but_for_a_name_on_its_own():
    towns = (
        entry("Zalesie/a", 0, 0, population=40_000),
        entry("Zalesie/b", 200, 0, population=10_000),
    )
    alone, beside = (written(["Zalesie", *more], land(*towns))[0] for more in ([], ["Zaginione"]))
    assert 0.6 < beside["geo_probability"] < alone["geo_probability"] - 0.03


@needs("second search")
def test_very_old_names_are_sought_again_once_their_spelling_is_learnt(country):
    made = country(villages=600, language="velsu", age=3)
    assert (
        link(made.records, made.gazetteer).table["geo_id"] == made.truth["entry_id"]
    ).sum() > 450


@needs("local letters")
def test_a_lost_name_is_judged_by_the_names_of_its_own_land(two_lands):
    gazetteer, known, lost = two_lands
    rows = written([*known, *lost], gazetteer)[len(known) :]
    assert np.mean([row["geo_probability"] for row in rows]) < 0.33


@needs("local namesakes")
def test_lost_villages_are_not_their_far_namesakes_in_a_thinly_mapped_land():
    entries, records = parishes(30, 4, size=4)
    home, rng = (
        land(*entries, bystanders=2000).with_columns(country=pl.lit("PL")),
        np.random.default_rng(0),
    )
    lat, lon = rng.uniform(20, 30, (2, 15_000))
    names = ["".join(rng.permutation([*"abdefgik"])) for _ in lat]  # many of which recur
    abroad = pl.DataFrame({"name": names, "lat": lat, "lon": lon + 50, "country": "IN"})
    gazetteer = pl.concat([home, abroad.with_row_index("id")], how="diagonal_relaxed")
    namesakes = records.with_columns(village=home["name"].tail(len(records))).gather_every(2)
    unknown = [records.with_columns(pl.col("village").str.reverse() + end) for end in ("ów", "yn")]
    found = link(pl.concat([records, namesakes, *unknown]), gazetteer).table["geo_id"]
    assert found[:120].count() > 110
    assert found[120:180].count() < 10


@pytest.fixture
def two_lands():
    """A world gazetteer whose small land has letters of its own; names in it, and lost ones."""
    rng = np.random.default_rng(0)

    def named(consonants, vowels, count, lon):
        syllables = rng.choice([a + b for a in consonants for b in vowels], (count, 4))
        lat, lon = rng.uniform(-1, 1, (2, count)) + np.array([[52], [lon]])
        return pl.DataFrame({"name": [*map("".join, syllables)], "lat": lat, "lon": lon})

    home = named("cjqwx", "yäö", 1500, 20).unique("name", keep="first", maintain_order=True)
    entries = pl.concat([home.head(1000), named("bdfgklmnpr", "aeiou", 60_000, 60)])
    return Gazetteer(entries.with_row_index("id")), home["name"][:40], home["name"][1000:1040]
