"""Several people's work on one store, and the verdicts beyond accepting and rejecting."""

import polars as pl
import pytest

import hiski_linker
from hiski_linker import InputError, Project
from hiski_linker.project.naming import Place
from hiski_linker.project.stamps import StaleView
from tests.store.harness import dump
from tests.store.places import KOSKI, LOST, NIEMI, answer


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


def test_a_redo_does_not_replace_what_a_colleague_has_redone(project):
    anna, bo = project.editor("Anna"), project.editor("Bo")
    for editor, verdict in ((bo, {"accept": "x133"}), (anna, {"absent": True})):
        editor.decide(NIEMI, **verdict)
        editor.undo()
    bo.redo()
    with pytest.raises(InputError, match="decided since"):
        anna.redo()
    assert answer(project, NIEMI) == ("manual", "x133")


def test_a_colleagues_decision_is_undone_only_on_purpose(project, store, run):
    for place in (NIEMI, KOSKI):
        project.decide(place, absent=True, author="Anna")
    with pytest.raises(InputError, match=r"someone else's.*\n.*Anna"):
        project.editor("Bo").undo(1)
    assert project.decisions().height == 2
    project.editor("Bo").undo(1, anyones=True)
    assert run("decide", "--undo", 2, "--author", "Bo", "--store", store).code == 0
    assert project.decisions(history=True)["undone_by"].to_list() == ["Bo", "Bo"]


def test_only_the_answer_that_was_seen_is_confirmed(project):
    seen = project.explain(KOSKI)
    project.decide(parish="Haukivesi", point=(63.7, 23.5), anyway=True)
    assert answer(project, KOSKI) != ("linked", seen.node["geo_id"])
    with pytest.raises(StaleView, match="answer has changed"):
        project.decide(KOSKI, confirm=True, seen=seen.stamp)
    project.decide(KOSKI, accept=seen.node["geo_id"], seen=seen.stamp)
    assert answer(project, KOSKI) == ("manual", "x078")


def test_an_id_from_an_earlier_run_means_no_other_entry_or_place(project, store, example):
    seen, links = project.explain(NIEMI), project.queue(status="linked")
    entry = seen.candidates.row(0, named=True)
    records, entries = (pl.read_csv(example / name) for name in ("records.csv", "gazetteer.csv"))
    hiski_linker.link(records.filter(pl.col("village") != "Koski"), store=store)
    with pytest.raises(StaleView, match="linked again"):
        project.decide(seen.node["node_id"], absent=True, seen=seen.stamp)
    with pytest.raises(StaleView, match="linked again"):
        project.decide(NIEMI, same_as=LOST, seen=seen.stamp)

    hiski_linker.link(records, entries.with_columns(pl.col("lat") + 0.3), store=store)
    assert answer(project, NIEMI) == ("linked", entry["id"])
    with pytest.raises(StaleView, match="linked again"):
        project.decide(NIEMI, reject="x133", seen=seen.stamp)
    with pytest.raises(InputError, match="no longer the Niemi that you saw"):
        project.decide(NIEMI, accept=entry)
    with pytest.raises(InputError, match="None of these"):
        project.editor().confirm_all(links)
    assert project.decisions().is_empty()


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
    with pytest.raises(InputError, match="inside this one"):
        project.decide(parish="Haukivesi", same_as=KOSKI)
    assert dump(store) == earlier
    overriding = project.decide(NIEMI, absent=True)
    project.decide(LOST, same_as=KOSKI)
    with pytest.raises(InputError, match="in turn the same"):
        project.undo(overriding["decision_id"])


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
