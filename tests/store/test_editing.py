"""Several people's work on one store, and the verdicts beyond accepting and rejecting."""

import polars as pl
import pytest

import hiski_linker
from hiski_linker import InputError, Project
from hiski_linker.project.editor import StaleView
from hiski_linker.project.naming import Place
from tests.store.harness import dump

NIEMI = Place("Niemi\nHaukivesi\nLounasmaa", "village")
KOSKI = Place("Koski\nHaukivesi\nLounasmaa", "village")
LOST = Place("Myllykylä\nKorpisalo\nLounasmaa", "village")


def answer(project, place):
    node = project.explain(place).node
    return node["geo_status"], node["geo_id"]


def test_a_decision_on_a_stale_view_is_shown_the_newer_one(any_store, link):
    link(any_store)
    mine, theirs = Project(any_store), Project(any_store)
    seen = mine.explain(NIEMI).stamp
    theirs.decide(KOSKI, absent=True)
    theirs.decide(NIEMI, accept="x133", note="By the map", author="Bo")
    with pytest.raises(StaleView, match=r"Bo.*By the map") as refused:
        mine.decide(NIEMI, absent=True, seen=seen)
    assert answer(mine, NIEMI) == ("manual", "x133")
    mine.decide(NIEMI, absent=True, seen=refused.value.stamp)
    assert answer(theirs, NIEMI) == ("manual", None)


def test_undo_and_redo_take_ones_own_actions_in_order(project):
    anna, bo = project.editor("Anna"), project.editor("Bo")
    anna.decide(NIEMI, absent=True)
    anna.decide(KOSKI, absent=True)
    bo.decide(LOST, absent=True)
    assert anna.undoable()["village"].to_list() == ["Koski"]
    assert [anna.undo().decisions["village"].item() for _ in range(2)] == ["Koski", "Niemi"]
    with pytest.raises(InputError, match="no decision by Anna"):
        anna.undo()
    assert bo.redoable().is_empty()
    assert anna.redo().decisions["village"].item() == "Niemi"
    assert (answer(project, NIEMI), answer(project, KOSKI)[0]) == (("manual", None), "linked")
    anna.decide(NIEMI, accept="x101")
    with pytest.raises(InputError, match="nothing undone"):
        anna.redo()
    assert project.decisions()["author"].to_list() == ["Bo", "Anna"]


def test_a_redo_does_not_replace_a_colleagues_later_decision(project):
    anna = project.editor("Anna")
    anna.decide(NIEMI, absent=True)
    anna.undo()
    project.decide(NIEMI, accept="x133", author="Bo")
    with pytest.raises(InputError, match="decided since"):
        anna.redo()
    assert answer(project, NIEMI) == ("manual", "x133")


def test_an_edited_note_keeps_the_decider_and_the_old_note(project, store, run):
    project.decide(NIEMI, accept="x133", note="Mpa", author="Anna")
    assert (
        run("decide", "--edit", 1, "--note", "Map\0", "--author", "Bo", "--store", store).code == 0
    )
    history = project.decisions(history=True).select("note", "author", "made_by", "in_force")
    assert history.rows() == [("Mpa", "Anna", "Anna", False), ("Map", "Anna", "Bo", True)]
    assert "not in force" in run("decide", "--edit", 1, "--note", "x", "--store", store).err


def test_a_place_that_is_the_same_as_another_takes_its_answer(project, store, example, run):
    same = ("--same-as", "Niemi, Haukivesi", "--store", store)
    said = run("decide", "Koski", "--parish", "Haukivesi", *same)
    assert "is the same as Niemi, Haukivesi, Lounasmaa" in said.out
    assert answer(project, KOSKI) == ("manual", "x101")
    changed = project.editor().decide(NIEMI, accept="x133").changes
    assert changed.filter(path=KOSKI.path)["old_geo_id", "geo_id"].rows() == [("x101", "x133")]
    records = pl.read_csv(example / "records.csv").drop("region")
    table = hiski_linker.link(records, store=store).table
    assert table.filter(village="Koski", parish="Haukivesi")["geo_id"].item() == "x133"


def test_places_are_never_the_same_in_a_circle(project, store):
    project.decide(KOSKI, same_as=NIEMI)
    project.decide(NIEMI, same_as=LOST)
    earlier = dump(store)
    for place, other in ((LOST, KOSKI), (LOST, LOST)):
        with pytest.raises(InputError, match=r"in turn the same|itself"):
            project.decide(place, same_as=other)
    assert dump(store) == earlier
    overriding = project.decide(NIEMI, absent=True)
    project.decide(LOST, same_as=KOSKI)
    with pytest.raises(InputError, match="in turn the same"):
        project.undo(overriding["decision_id"])


def test_a_named_point_can_be_found_and_linked_to(project, store, example, linked_bytes, tmp_path):
    own = project.decide(LOST, point="61°27'N 24°57'E", name="Vanha mylly")["entry_id"]
    assert project.search("vanha myly")["id"][0] == own
    project.decide("Saari", "Korpisalo", accept=own)
    project.decide(KOSKI, same_as=NIEMI)
    table = hiski_linker.link(example / "records.csv", store=store).table.filter(geo_id=own)
    assert table["geo_name", "geo_lat", "geo_probability"].rows() == [("Vanha mylly", 61.45, 1)] * 2
    made = project.decisions()
    project.export("decisions", tmp_path / "decisions.xlsx")
    store.write_bytes(linked_bytes)
    colleague = Project(store)
    colleague.import_decisions(tmp_path / "decisions.xlsx")
    assert colleague.decisions().equals(made)


@pytest.mark.parametrize(
    ("place", "point", "message"),
    [
        (["Ketunpesä"], "28.1,63.2", "swapped? 63.2, 28.1 would fit"),
        (["Ketunpesä"], "60.2 28.1", "km from Kuikkaranta"),
        (["--region", "Lounasmaa"], "24,5; 61,2", "km from every other place"),
    ],
)
def test_an_implausible_point_is_refused_until_insisted_on(store, run, place, point, message):
    arguments, earlier = ("decide", *place, "--point", point, "--store", store), dump(store)
    assert message in run(*arguments).err
    assert dump(store) == earlier
    assert run(*arguments, "--anyway").code == 0


def test_an_implausible_point_in_a_sheet_is_refused_too(project):
    sheet = pl.DataFrame({"village": "Ketunpesä", "verdict": "place", "lat": 28.1, "lon": 63.2})
    with pytest.raises(InputError, match=r"row \d.*swapped"):
        project.import_decisions(sheet)
    assert project.import_decisions(sheet, anyway=True).added == 1


def test_a_decision_says_what_else_it_changed(store, run, project):
    said = run(
        "decide", "--parish", "Haukivesi", "--point", "63,7 23,5", "--anyway", "--store", store
    )
    assert "Koski, Haukivesi, Lounasmaa: Koski (x078), now " in said.out
    undone = project.editor().undo()
    assert undone.changes.filter(path=KOSKI.path)["geo_id"].item() == "x078"
    assert str(project.editor().decide(NIEMI, confirm=True)) == "No other place changed."


def test_a_parish_can_be_confirmed_where_it_lies(project):
    before = project.explain(parish="Haukivesi").node
    project.decide(parish="Haukivesi", confirm=True)
    after = project.explain(parish="Haukivesi").node
    assert (after["geo_status"], after["geo_lat"]) == ("manual", before["geo_lat"])
    with pytest.raises(InputError, match="no position of its own"):
        project.decide(LOST, confirm=True)


def test_a_set_is_confirmed_in_one_action_that_spares_what_changed(project, store, run):
    links, anna = project.queue(status="linked"), project.editor("Anna")
    project.decide(NIEMI, absent=True, author="Bo")
    assert anna.confirm_all(links).decisions.height == links.height - 1
    assert (answer(project, NIEMI), answer(project, KOSKI)) == (
        ("manual", None),
        ("manual", "x078"),
    )
    anna.undo()
    assert project.counts()["manual"] == 1
    run("decide", "--parish", "Sälvik", "--confirm-above", 0.5, "--store", store)
    assert project.counts("Sälvik") == {"linked": 0, "ambiguous": 0, "not_found": 0, "manual": 8}
    assert project.counts()["manual"] == 9


def test_the_queue_is_filtered(project):
    def names(**filters):
        return project.queue(**filters)["name"].to_list()

    project.decide(NIEMI, reject="x101")
    project.decide(KOSKI, absent=True)
    assert project.queue(rejected=True)["path", "rejections"].rows() == [(NIEMI.path, 1)]
    assert names(text="haukivesi koski") == ["Koski"]
    assert names(text="SALVIK")[0] == "Sälvik"
    assert names(text="?!") == []
    assert len(names(within=Place("Koillismaa", "region"))) == 16
    assert len(names(level="parish")) == 5
    assert len(names(wider=True)) == 7
    assert (len(names()), len(names(status="all"))) == (40, 41)
    assert project.queue(min_probability=0.9)["geo_probability"].min() >= 0.9


def test_farms_and_free_text_are_named_and_decided_at_any_depth(tmp_path, example, run):
    store, gazetteer = tmp_path / "project.db", example / "gazetteer.csv"
    records = pl.read_csv(example / "records.csv").with_columns(farm=pl.lit("Ylitalo"))
    hiski_linker.link(records, gazetteer, store=store)
    assert "--village" not in run("explain", "--farm", "Ylitalo", "--store", store).err
    run("decide", "Hauckala", "--farm", "ylitalo", "--point", "61.06,23.91", "--store", store)
    table = hiski_linker.link(records, store=store).table.filter(geo_status="manual")
    assert table["village", "geo_level", "geo_lat"].rows() == [("Hauckala", "farm", 61.06)]

    text = pl.concat_str("farm", "village", "parish", "region", separator=", ")
    hiski_linker.link(records.select(place=text), store=store)
    project = Project(store)
    assert project.explain("Ylitalo, Hauckala").node["geo_lat"] == 61.06
    assert project.explain("niemi,haukivesi").node["path"] == NIEMI.path
    assert project.explain(parish="Sälvik").node["children"] == 8
    node = project.explain("Lounasmaa").node
    assert project.explain(node["node_id"]).node == node
