"""Old spellings, clerks' marks, and the many ways to write one village."""

import json
import sqlite3
from contextlib import closing

import polars as pl
import pytest

from hiski_linker import Gazetteer, InputError, link
from hiski_linker.linking.model import from_json
from tests.conftest import ROOT
from tests.linking.sketches import NAMES, entry, ids, land, ring, written


@pytest.mark.parametrize("language", ["velsu", "thornish", "zorvan"])
def test_names_far_from_their_modern_form_are_learnt(country, score, language):
    land = country(villages=800, language=language, age=1)
    found, precision = score(link(land.records, land.gazetteer).table, land.truth)
    assert (found > 0.85, precision > 0.9) == (True, True)
    assert score(link(land.records, land.gazetteer, method="paper").table, land.truth)[0] < 0.5


def test_a_few_parishes_of_very_old_names_are_found_with_nothing_learnt(country, score):
    land = country(villages=800, language="zorvan", age=1)
    few = (land.records["parish"].rank("dense") <= 4).to_numpy()
    table = link(land.records.filter(few), land.gazetteer).table
    assert score(table, land.truth.filter(few))[0] > 0.6


def test_a_saved_model_teaches_a_file_too_small_to_learn_from(country, score, tmp_path):
    land, path = country(villages=800, language="velsu", age=1), tmp_path / "model.json"
    parish, gazetteer = pl.col("parish").rank("dense"), Gazetteer(land.gazetteer)
    link(land.records.filter(parish > 10), gazetteer, save_model=path)
    few = land.records.select((parish <= 10) & (pl.int_range(pl.len()).over("parish") < 4))
    records, truth = (table.filter(few.to_series()) for table in (land.records, land.truth))
    files = records.with_row_index().partition_by("parish")

    def found(**options):
        tables = (link(file, gazetteer, **options).table for file in files)
        return score(pl.concat(tables).sort("index"), truth)[0]

    assert found(model=path) > found() + 0.03


@pytest.mark.parametrize(
    "damage",
    [
        *({"format": "other"}, {"members": 2}, {"trust": [1]}, {"spelling": {}}, {"types": 3}),
        *({"factors": {"kinds": {"village": bad}}} for bad in ([1], [-1] * 8, "text")),
    ],
)
def test_a_damaged_model_is_refused(records, gazetteer, tmp_path, damage):
    path = tmp_path / "model.json"
    link(records.head(3), gazetteer, save_model=path)
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | damage))
    with pytest.raises(InputError, match="not a model"):
        link(records, gazetteer, model=path)


def test_a_model_that_the_second_release_saved_is_read_whole(records, gazetteer):
    store = ROOT / "fixtures" / "stores" / "0.2.0.sqlite"
    with closing(sqlite3.connect(f"{store.as_uri()}?immutable=1", uri=True)) as connection:
        saved = json.loads(connection.execute("select model from run").fetchone()[0])
    model = from_json(saved)
    assert saved["format"] == "hiski-linker model 2"
    assert list(model.size_powers) == saved["prominence"]
    assert [list(row) for row in model.factors["rivals"].values()] == saved["standing"]
    assert {role: list(row) for role, row in model.factors["kinds"].items()} == saved["kinds"]
    old, own = (link(records, gazetteer, **given).table for given in ({"model": saved}, {}))
    assert old["geo_id"].equals(own["geo_id"])


def test_a_model_that_the_first_release_saved_still_serves(records, gazetteer):
    path = ROOT / "fixtures" / "stores" / "0.1.0-model.json"
    old, own = (link(records, gazetteer, **given).table for given in ({"model": path}, {}))
    assert old["geo_id"].equals(own["geo_id"])
    saved = json.loads(path.read_bytes())
    assert from_json(saved).trust == tuple(saved["trust"])
    assert len(from_json(saved).spelling.steps) == len(saved["spelling"]["steps"]) > 0


def with_rows(records, parish, names):
    row = records.filter(parish=parish).head(1).drop("village")
    return pl.concat(
        [records, row.join(pl.DataFrame({"village": names}), how="cross")], how="diagonal"
    )


def test_marks_and_second_names_are_read(records, gazetteer):
    names = ["?Tervaniitty", "Tervaniitty (-1830)", "Outo (eli Tervaniitty)", "Tervaniitty\\K 12"]
    table = link(with_rows(records, "Haukivesi", names), gazetteer).table
    assert table.tail(4)["geo_name"].to_list() == ["Tervaniitty"] * 4


def test_ditto_marks_are_never_linked_even_to_a_place_of_that_name(records, gazetteer):
    marks = ["ibid.", "Ibidem", "d:o", "Do", "dito", '"', "-", "?"]
    near = gazetteer.filter(name="Tervaniitty").drop("id", "name")
    traps = near.join(pl.DataFrame({"id": marks[:5], "name": marks[:5]}), how="cross")
    entries = pl.concat([gazetteer, traps], how="diagonal")
    rows = link(with_rows(records, "Haukivesi", marks), entries).table.tail(len(marks))
    assert set(rows.select("geo_status", "geo_level").rows()) == {("not_found", "parish")}


def test_a_church_village_is_its_own_parishs_and_never_anothers(records, gazetteer):
    near = gazetteer.filter(name="Tervaniitty").drop("id", "name")
    entries = pl.concat(
        [
            gazetteer.filter(pl.col("name") != "Haukivesi"),
            near.with_columns(id=pl.lit("k"), name=pl.lit("Kirkonkylä")),
        ],
        how="diagonal",
    )
    rows = with_rows(records, "Haukivesi", ["Kirkonkylä", "Kyrkoby"])
    assert link(rows, entries).table.tail(2)["geo_level"].to_list() == ["parish"] * 2
    own = near.with_columns(id=pl.lit("h"), name=pl.lit("Haukivesi"))
    entries = pl.concat([entries, own], how="diagonal")
    assert link(rows, entries).table.tail(2)["geo_id"].to_list() == ["h"] * 2


def test_twenty_spellings_of_one_village_are_one_witness(records, gazetteer):
    """Hirvivaara lies in another parish. Its spellings must not drag this one there."""
    spellings = [
        f"Hir{a}i{b}{c}"
        for a in ("v", "w", "fv", "fw", "ff")
        for b in "vw"
        for c in ("aara", "ara")
    ]
    own = records.filter(parish="Haukivesi").drop("region")
    before, after = (
        link(r, gazetteer).table for r in (own, with_rows(own, "Haukivesi", spellings))
    )
    assert after.head(len(own))["geo_id"].to_list() == before["geo_id"].to_list()
    # Only the exact spelling may stand as an outsider.
    assert set(after.tail(20).filter(geo_status="linked")["village"]) <= {"Hirvivaara"}


def test_many_spellings_of_each_village_are_all_linked(country, score):
    land = country(spellings=5, age=0.5)
    assert min(score(link(land.records, land.gazetteer).table, land.truth)) > 0.9


def test_repeating_a_row_changes_nothing(records, gazetteer):
    repeated = pl.concat([records, *[records.filter(village="Niemi")] * 500])
    assert link(repeated, gazetteer).table.head(len(records)).equals(link(records, gazetteer).table)


def test_words_may_be_dropped_or_turned_round(records, gazetteer):
    renamed = {"Tervaniitty": "Iso Tervaniitty", "Sudenoja": "Vanha Sudenoja"}
    entries = gazetteer.with_columns(pl.col("name").replace(renamed))
    written = {"Sudenoja": "Sudenoja Vanha", "Ilvesaho": "Ilvesaho Gård"}
    table = link(records.with_columns(pl.col("village").replace(written)), entries).table
    assert {"Iso Tervaniitty", "Vanha Sudenoja", "Ilvesaho"} <= set(table["geo_name"])


def test_a_village_is_preferred_to_a_lake_of_its_name(records, gazetteer):
    lakes = gazetteer.with_columns(
        pl.col("lat") + 0.03, id=pl.format("a{}", "id"), type=pl.lit("H.LK")
    )
    plain, mixed = (
        link(records, g).table["geo_id"] for g in (gazetteer, pl.concat([gazetteer, lakes]))
    )
    assert mixed.to_list() == plain.to_list()


def test_max_edits_caps_both_passes(records, gazetteer):
    def linked(max_edits):
        return set(
            link(records, gazetteer, max_edits=max_edits).table.drop_nulls("geo_id")["village"]
        )

    assert "Hirfwiwaara" in linked(None) - linked(2)
    assert "Hauckala" in linked(1) - linked(0)


@pytest.mark.parametrize("name", ["St Mary's Church", "St Andrew's Church"])
def test_a_name_unlike_all_the_gazetteers_is_not_taken_for_one_misspelt(name):
    gazetteer = land(entry("Piaski", 0, 0, population=90_000), *ring(NAMES[:70], km=3))
    places = [f"{part}, Piaski" for part in (name, *NAMES[:70])]
    assert ids(written(places, gazetteer))[0] == "Piaski"
