"""Each note and comment is signed by whoever wrote it, and is no action to undo."""

import polars as pl
import pytest

import hiski_linker
from hiski_linker import InputError, Project
from tests.store.harness import connect
from tests.store.places import KOSKI, NIEMI, answer


def words(project):
    return [table["author", "note"].rows() for table in (project.decisions(), project.comments())]


def test_undo_after_a_note_was_edited_undoes_the_decision(project, store):
    anna = project.editor("Anna")
    anna.decide(NIEMI, accept="x133", note="Mpa")
    assert anna.edit_note(1, "Map").decisions["decision_id", "note"].rows() == [(1, "Map")]
    anna.undo()
    assert answer(project, NIEMI) == ("linked", "x101")
    anna.redo()
    assert words(project) == [[("Anna", "Map")], []]
    with connect(store) as db:
        kept = db.exec_driver_sql("SELECT text FROM comments ORDER BY revision").scalars().all()
    assert kept == ["Mpa", "Map"]


def test_a_note_on_a_colleagues_decision_is_ones_own_comment(any_store, link, run):
    link(any_store)
    project, as_bo = Project(any_store), ("--author", "Bo", "--store", any_store)
    project.decide(NIEMI, accept="x133", note="Map", author="Anna")
    assert "keeps its note" in run("decide", "--edit", 1, "--note", "Which\0?", *as_bo).out
    assert "Only Anna" in run("decide", "--edit", 1, "--note", "", *as_bo).err
    assert words(project) == [[("Anna", "Map")], [("Bo", "Which?")]]
    project.undo()
    assert words(project) == [[], [("Bo", "Which?")]]
    assert "not in force" in run("decide", "--edit", 1, "--note", "x", *as_bo).err


def test_a_comment_decides_nothing_and_follows_its_place(project, store, run, example):
    as_bo = ("--author", "Bo", "--store", store)
    said = run("decide", "Niemi, Haukivesi", "--comment", "Ask the ofice", *as_bo)
    assert said.out.startswith("Comment 1 on Niemi, Haukivesi")
    run("decide", "--edit", 1, "--comment", "Ask the office", *as_bo)
    with pytest.raises(InputError, match="Only Bo"):
        project.editor("Anna").edit_comment(1, "No need")
    records = pl.read_csv(example / "records.csv")
    for changed in (records.filter(parish="Sälvik"), records.drop("region")):
        hiski_linker.link(changed, store=store)
    explained = project.explain("Niemi", "Haukivesi")
    assert explained.node["geo_status"] == "linked"
    assert "Z: Ask the office\n" in str(explained)
    assert "withdrawn" in run("decide", "--edit", 1, "--comment", "", *as_bo).out
    assert words(project) == [[], []]


def test_comments_travel_in_a_sheet(project, store, linked_bytes, tmp_path):
    project.editor("Anna").comment(NIEMI, "=1+1")
    project.editor("Bo").comment(NIEMI, "Two\nlines")
    written = project.comments()
    project.export("comments", tmp_path / "comments.csv")
    store.write_bytes(linked_bytes)
    colleague = Project(store)
    with pytest.raises(InputError, match="row 2: the store lacks"):
        colleague.export("comments", tmp_path / "comments.csv")
    assert [colleague.import_decisions(tmp_path / "comments.csv").comments for _ in "12"] == [2, 0]
    assert colleague.comments().equals(written)
    assert colleague.export("comments", tmp_path / "comments.csv") == 2


def test_what_one_changes_in_a_sheet_is_not_signed_by_the_rows_author(project):
    project.decide(NIEMI, accept="x133", note="Map", author="Anna")
    project.decide(KOSKI, accept="x078", note="Deed", author="Anna")
    exported = project.decisions()
    edited = exported.with_columns(
        verdict=pl.Series(["accept", "absent"]), note=pl.Series(["Map of 1751", "Deed"])
    )
    for added in (1, 0):
        assert project.import_decisions(edited, author="Bo").added == added
        assert words(project) == [[("Anna", "Map"), ("Bo", None)], [("Bo", "Map of 1751")]]
    project.import_decisions(exported.head(1).with_columns(note=pl.lit("Old map")), author="Anna")
    project.import_decisions(exported.head(1), author="Anna")
    assert words(project)[0][0] == ("Anna", "Old map")
