"""What a run keeps and replaces."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hiski_linker
from hiski_linker import Project
from hiski_linker.store import open_store
from tests.store.harness import dump


def names(store):
    return Project(store).gazetteers()["name"].to_list()


@pytest.fixture
def entries(example):
    return pl.read_csv(example / "gazetteer.csv", infer_schema=False)


def test_the_store_gives_back_what_the_run_found(any_store, example):
    result = hiski_linker.link(example / "records.csv", example / "gazetteer.csv", store=any_store)
    project = Project(any_store)
    for table in ("villages", "parishes", "candidates"):
        stored, found = getattr(project, table)(), getattr(result, table)
        shared = [column for column in stored.columns if column in found]
        assert {"geo_lat", "probability"} & set(shared)
        assert_frame_equal(stored[shared], found[shared], check_exact=True, check_row_order=False)


def test_awkward_text_is_kept_as_it_is(any_store):
    texts = ['"Quoted", too', "back\\slash", "\\.", "two\nlines", "'); DROP TABLE run; --", "Ёж 村"]
    gazetteer = pl.DataFrame({"name": texts, "lat": 60.0, "lon": 25.0})
    hiski_linker.link(pl.DataFrame({"village": texts, "parish": "P"}), gazetteer, store=any_store)
    assert set(Project(any_store).villages()["village"]) == set(texts)
    assert {row.name for row in dump(any_store)["entries"]} == set(texts)


def test_a_stored_gazetteer_need_not_be_given_again(any_store, link, example):
    link(any_store)
    first = (example / "out.csv").read_bytes()
    (example / "gazetteer.csv").unlink()
    assert link(any_store, stored_only=True).code == 0
    assert (example / "out.csv").read_bytes() == first


def test_a_run_replaces_the_villages(store, project, example):
    assert project.explain("Ketunpesä").node
    hiski_linker.link(pl.read_csv(example / "records.csv").head(9), store=store)
    assert project.villages()["parish"].unique().to_list() == ["Haukivesi"]
    assert project.candidates()["parish"].unique().to_list() == ["Haukivesi"]
    with pytest.raises(hiski_linker.InputError, match="no place"):
        project.explain("Ketunpesä")


def test_another_gazetteer_joins_the_stored_one_until_it_is_forgotten(store, link, run, example):
    centre = Project(store).explain(parish="Kuikkaranta").node
    extra = example / "extra.csv"
    extra.write_text(f"id,name,lat,lon\nx1,Ketunpesä,{centre['geo_lat']},{centre['geo_lon']}\n")
    link(store, extra)
    assert sorted(names(store)) == ["extra.csv", "gazetteer.csv"]
    assert Project(store).explain("Ketunpesä").node["geo_id"] == "x1"

    assert "no gazetteer called" in run("gazetteers", "--store", store, "--forget", "x").err
    forgot = run("gazetteers", "--store", store, "--forget", "extra.csv")
    assert forgot.out == "gazetteer.csv: 144 entries.\n"
    Project(store).decide("Nuottapuro", absent=True)
    assert Project(store).explain("Ketunpesä").node["geo_id"] == "x1"
    link(store, stored_only=True)
    assert Project(store).explain("Ketunpesä").node["geo_id"] != "x1"
    assert len(dump(store)["entries"]) == 144


@pytest.mark.parametrize("name", ["gazetteer.csv", "gazetteer corrected.csv"])
def test_a_corrected_gazetteer_replaces_the_stored_one(store, link, example, entries, name):
    entries.filter(pl.col("name") != "Haukkala").write_csv(example / name)
    link(store, example / name)
    assert names(store) == [name]
    assert "Haukkala" not in Project(store).candidates()["name"]
    assert len(dump(store)["entries"]) == 142


def test_a_gazetteer_given_again_is_kept(store, link):
    link(store)
    assert [gazetteer.entries.height for gazetteer in open_store(store).gazetteers()] == [144]
