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
    assert set(Project(any_store).villages()["village"]) == {
        " ".join(text.split()) for text in texts
    }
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


def test_sql_reads_what_the_library_gives(any_store, link, same_by_sql):
    link(any_store)
    Project(any_store).decide("Ketunpesä", point=(63.2, 28.1))
    Project(any_store).decide("Hauckala", absent=True)
    same_by_sql(any_store)


def test_a_nul_in_a_name_or_a_note_is_left_out(any_store, example):
    records = pl.read_csv(example / "records.csv")
    records = records.with_columns(pl.col("village").replace("Ketunpesä", "Ketun\0pesä"))
    hiski_linker.link(records, example / "gazetteer.csv", store=any_store)
    Project(any_store).decide("Ketunpesä", absent=True, note="a\0b", author="c\0")
    assert Project(any_store).decisions()["note", "author"].rows() == [("ab", "c")]
    table = hiski_linker.link(records, store=any_store).table
    assert table.filter(geo_status="manual")["village"].to_list() == ["Ketun\0pesä"]


def test_a_run_says_what_it_changed(store, example, entries, run, tmp_path):
    records = pl.read_csv(example / "records.csv")
    assert "No place has changed" in str(hiski_linker.link(records, store=store).changes)
    records = records.drop("region").with_columns(pl.col("village").replace("Ketunpesä", "Uusi"))
    records.write_csv(example / "records.csv")
    entries.filter(pl.col("id") != "x014").write_csv(example / "gazetteer.csv")
    files = (example / "records.csv", "--gazetteer", example / "gazetteer.csv")
    said = run("link", *files, "--store", store, "-o", tmp_path / "out.csv")
    assert "1 place added, 1 dropped and 1 relinked" in said.out + said.err
    run("export", "changes", "--store", store, "-o", tmp_path / "changes.csv")
    changes = pl.read_csv(tmp_path / "changes.csv").select("change", "place", "old_geo_id")
    assert changes.rows() == [
        ("relinked", "Hauckala, Haukivesi", "x014"),
        ("added", "Uusi, Kuikkaranta", None),
        ("dropped", "Ketunpesä, Kuikkaranta, Koillismaa", None),
    ]


def test_moves_have_a_distance_only_where_it_means_something(store, project, example, tmp_path):
    records = pl.read_csv(example / "records.csv").with_columns(bride="village")
    couples = {"village": "Niemi", "bride": ["Saari", "Saari", "Myllykylä"], "parish": "Korpisalo"}
    couples = pl.DataFrame(couples | {"region": "Lounasmaa"})
    records = pl.concat([records, couples], how="diagonal")
    hiski_linker.link(records, store=store, village=["groom=village", "bride=bride"])
    moved = project.moves().filter(pl.col("from_place") != pl.col("to_place"))
    assert moved["from_set", "to_place", "count", "distance_km"].rows() == [
        ("groom", "Saari, Korpisalo, Lounasmaa", 2, 8.9),
        ("groom", "Myllykylä, Korpisalo, Lounasmaa", 1, None),
    ]
    project.export("moves", tmp_path / "moves.geojson")
    assert "LineString" in (tmp_path / "moves.geojson").read_text(encoding="utf-8")


def test_no_export_replaces_the_projects_records(tmp_path, example, run):
    store, located = tmp_path / "project.db", tmp_path / "located.csv"
    hiski_linker.link(example / "records.csv", example / "gazetteer.csv", out=located)
    hiski_linker.link(located, example / "gazetteer.csv", store=store)
    assert "overwritten" in run("export", "villages", "--store", store, "-o", located).err
