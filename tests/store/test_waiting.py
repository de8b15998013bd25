"""A decision waits when its new wider places contradict it, or the place that it names has left."""

import polars as pl
import pytest

import hiski_linker
from hiski_linker import Project
from tests.store.places import KOSKI, NIEMI, answer

CONTRADICTED = "new wider places contradict them"


@pytest.fixture
def in_world(tmp_path):
    """Link these cells to the built-in gazetteer, always with the same store."""

    def call(*places, **options):
        records = pl.DataFrame({"place": places})
        return hiski_linker.link(records, store=tmp_path / "world.db", **options)

    call.project = lambda: Project(tmp_path / "world.db")
    return call


def answers(result):
    return [(status, round(lat)) for status, lat in result.table["geo_status", "geo_lat"].rows()]


def test_a_confirmed_place_does_not_stay_abroad_when_its_cell_is_corrected(in_world, run):
    in_world("Boston", "Bostn")
    project = in_world.project()
    project.decide("Boston", confirm=True)
    project.decide("Bostn", same_as="Boston")
    for _ in range(2):
        result = in_world("Boston, Lincolnshire, England", "Bostn")
        assert answers(result)[0] == ("linked", 53)
        assert f"{CONTRADICTED}: 1, such as Boston, which is now Boston, Lin" in result.notes[0]
        assert "the same as: 1, such as Bostn" in result.notes[1]
    assert project.import_decisions(project.decisions()).already_there == 2
    project.decide("England", confirm=True)
    assert project.counts()["manual"] == 0
    assert "Decision 1 (waits): Boston is" in run("decide", "--list", "--store", project.name).out

    result = in_world("Boston, Massachusetts", "Bostn", "England")
    assert (answers(result)[:2], result.notes) == ([("manual", 42)] * 2, [])


@pytest.mark.parametrize(
    ("place", "verdict", "corrected", "found"),
    [
        # Just over a border, where the new wider place has a namesake.
        ("Vancouver", {"point": (49.25, -123.12)}, "Vancouver, Washington, USA", ("linked", 46)),
        ("Boston", {"point": (42.3, -71.1)}, "Boston, England", ("linked", 53)),
        ("Bostn", {"same_as": "Chicago"}, "Bostn, Lincolnshire", None),
        # Just over a border that has moved, where it has none.
        ("Vyborg", {"confirm": True}, "Vyborg, Finland", ("manual", 61)),
        ("Boston", {"point": (42.3, -71.1)}, "Boston, Xqzzyx", ("manual", 42)),
    ],
)
def test_which_wider_places_contradict(in_world, place, verdict, corrected, found):
    in_world(place, "Chicago")
    in_world.project().decide(place, anyway=True, **verdict)
    result = in_world(corrected, "Chicago")
    is_heeded = found is not None and found[0] == "manual"
    assert (result.table["geo_status"][0] == "manual") == is_heeded
    assert any(CONTRADICTED in note for note in result.notes) != is_heeded
    assert found in (None, answers(result)[0])


def test_a_decision_made_during_the_run_or_in_another_store_waits_too(in_world, tmp_path):
    def meanwhile(stage, *_):
        if stage == "Saving to the store":
            in_world.project().decide("Boston", confirm=True)

    in_world("Boston")
    in_world("Boston, Lincolnshire", progress=meanwhile)
    assert in_world.project().counts()["manual"] == 0
    sheet = in_world.project().decisions()
    (tmp_path / "world.db").unlink()
    in_world("Boston, Lincolnshire")
    assert in_world.project().import_decisions(sheet).unknown == ("Boston",)
    assert in_world.project().counts()["manual"] == 0


def test_a_new_parish_contradicts_a_village_far_from_it(any_store, example):
    records = pl.read_csv(example / "records.csv").filter(parish="Haukivesi")
    hiski_linker.link(records.select("village"), example / "gazetteer.csv", store=any_store)
    project = Project(any_store)
    project.decide("Hauckala", accept="x061", note="Up north")
    project.decide("Koski", accept="x078")
    project.editor("Bo").comment({"village": "Hauckala"}, "Really?")
    [note] = hiski_linker.link(records, store=any_store).notes
    assert f"{CONTRADICTED}: 1, such as Hauckala" in note
    assert answer(project, "Hauckala") == ("linked", "x014")
    assert answer(project, "Koski") == ("manual", "x078")
    assert project.explain("Hauckala").comments.is_empty()
    hiski_linker.link(records.select("village"), store=any_store)
    assert answer(project, "Hauckala") == ("manual", "x061")
    assert project.explain("Hauckala").comments["note"].to_list() == ["Really?"]


def test_the_same_as_a_place_that_has_left_is_not_the_same_as_its_namesake(project, store, example):
    bare = pl.DataFrame({"village": ["Niemi"], "region": "Lounasmaa"})
    records = pl.concat([pl.read_csv(example / "records.csv"), bare], how="diagonal")
    hiski_linker.link(records, store=store)
    project.decide(KOSKI, same_as=NIEMI)
    fewer = records.filter(pl.col("id").ne_missing(1))
    for _ in range(2):
        [note] = hiski_linker.link(fewer, store=store).notes
        assert "such as Koski, Haukivesi, Lounasmaa, the same as Niemi, Haukivesi" in note
        assert answer(project, KOSKI) == ("linked", "x078")
        assert project.explain(KOSKI).decisions.is_empty()
    assert hiski_linker.link(records, store=store).notes == []
    assert answer(project, KOSKI) == ("manual", "x101")
