"""A store names the built-in gazetteer's version. Those of 0.2.0 hold a copy of it."""

import numpy as np
import polars as pl
import pytest
import sqlalchemy as sa

from hiski_linker import Project, link
from hiski_linker.gazetteer import world
from hiski_linker.store import open_store, schema
from tests.linking.sketches import NAMES, entry, land, point, ring

RECORDS = pl.DataFrame({"place": ["Zalesie", NAMES[0]]})
OLD = land(entry("Zalesie/1", 0, 0), entry("Zalesie/2", 90, 0), entry(NAMES[0], 5, 0))
NEW = OLD.with_columns(pl.col("id").str.replace("Zalesie/", "new:"))
MOVED_ON = "another version of the built-in gazetteer"


@pytest.fixture
def made(as_built_in):
    """A store that was linked to OLD, and opened by a program that has NEW."""

    def call(store, with_copy):
        # Noise does not pack, and so makes the copy large, as the real one is.
        as_built_in(OLD.with_columns(padding=np.random.default_rng(0).bytes(500_000)))
        link(RECORDS, store=store)
        if with_copy:
            with open_store(store).writing() as db:
                db.execute(schema.gazetteers.update(), {"parquet": world.built_in().parquet})
        as_built_in(NEW)
        return Project(store)

    return call


def copies(store):
    with open_store(store).reading() as db:
        queries = sa.select(schema.gazetteers.c.parquet), sa.select(schema.entries)
        return [db.scalars(query).all() for query in queries]


def test_a_small_tree_makes_a_small_store(example):
    store = example / "project.db"
    link(example / "family.ged", store=store)
    assert store.stat().st_size < 2_000_000
    assert Project(store).search("Helsinki")["id"][0] == "gn:658225"


@pytest.mark.parametrize("given", [None, "built-in"])
def test_a_copy_serves_until_the_next_run_which_drops_it(made, any_store, given):
    project = made(any_store, with_copy=True)
    project.decide("Zalesie", accept="Zalesie/2")
    assert "Zalesie/1" in str(project.explain("Zalesie"))
    result = link(RECORDS, given, store=any_store)
    assert result.table.select("geo_status", "geo_id").row(0) == ("manual", "new:2")
    assert sum(MOVED_ON in note for note in result.notes) == 1
    assert copies(any_store) == [[None], []]
    assert not any(MOVED_ON in note for note in link(RECORDS, given, store=any_store).notes)


def test_the_copys_room_is_given_back(made, tmp_path):
    store = tmp_path / "project.db"
    made(store, with_copy=True)
    before = store.stat().st_size
    link(RECORDS, store=store)
    assert store.stat().st_size < before - 400_000


def test_todays_gazetteer_serves_for_a_version_that_is_gone(made, tmp_path):
    project = made(tmp_path / "project.db", with_copy=False)
    assert "Zalesie/1" in str(project.explain("Zalesie"))
    project.decide("Zalesie", accept="new:2")
    assert project.nodes().filter(name="Zalesie")["geo_id"].to_list() == ["new:2"]
    assert any(MOVED_ON in note for note in link(RECORDS, store=tmp_path / "project.db").notes)


def test_decisions_on_the_areas_of_an_earlier_version_follow_them(as_built_in, tmp_path):
    def version(county, state, east):
        wider = {"state": "Polesie", "is_area": True}
        return land(
            *ring(NAMES[:40], km=40, county="Borowa", state="Polesie"),
            entry(county, east, 0, name="Borowa", type="county", county="Borowa", **wider),
            entry(state, east, 5, name="Polesie", type="state", **wider),
        )

    records, store = pl.DataFrame({"place": ["Borowa", "Polesie"]}), tmp_path / "project.db"
    as_built_in(version("fips:1", "gn:2", -15))
    link(records, store=store)
    for place, accepted in zip(records["place"], ("fips:1", "gn:2"), strict=True):
        Project(store).decide(place, accept=accepted)
    as_built_in(version("gn:1", "gn:2", 15))
    table = link(records, store=store).table
    assert table["geo_status", "geo_id"].rows() == [("manual", "gn:1"), ("manual", "gn:2")]
    assert table["geo_lon"].to_list() == pytest.approx([point(15, 0)[1]] * 2, abs=1e-3)
