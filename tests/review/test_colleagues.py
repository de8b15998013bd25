"""The page saves only what its person saw, and under that person's name."""

import polars as pl
from playwright.sync_api import expect

import hiski_linker
from tests.review.harness import Tab, decided
from tests.store.places import KOSKI, NIEMI


def test_confirm_saves_no_entry_that_was_not_on_screen(tab, project, store, example):
    tab.choose("Niemi", "Haukivesi")
    entries = pl.read_csv(example / "gazetteer.csv").with_columns(pl.col("lat") + 0.3)
    hiski_linker.link(example / "records.csv", entries, store=store)
    tab.press("a")
    tab.says("#question", "linked again")
    tab.answer("Look again")
    assert decided(project) == []
    tab.press("a")
    assert project.decisions()["lat"].item() == entries.filter(id="x101")["lat"].item()


def test_confirming_over_a_colleague_saves_the_entry_that_was_seen(tab, project):
    tab.choose("Niemi", "Haukivesi")
    project.decide(NIEMI, accept="x133", author="Bo")
    tab.press("a")
    tab.answer("Save mine")
    assert decided(project) == [("Niemi", "accept", "x101")]


def test_a_list_is_not_accepted_if_its_links_changed_before_the_question(tab, store, example):
    entries = pl.read_csv(example / "gazetteer.csv").with_columns(pl.col("id").reverse())
    hiski_linker.link(example / "records.csv", entries, store=store)
    tab.click("#accept-all")
    tab.says("#toast.error", "The list changed")
    tab.click("#listed")
    tab("#accept-all").press("Enter")
    tab.says("#question", "Accept all")


def test_a_colleagues_decision_is_undone_only_when_asked_and_takes_comments(tab, project):
    project.decide(KOSKI, absent=True, note="Not on the map", author="Bo")
    tab.go_to(*KOSKI.path.split("\n"), level="village")
    expect(tab(".decision button")).to_have_text(["Undo"])
    tab.click(".comment button", "Add comment")
    tab(".comment textarea").fill("<b>Which</b> map?")
    tab.press("Enter")
    tab.says(".comment .note", "<b>Which</b> map?")
    tab(".decision button").press("Enter")
    tab.says("#question", "Undo a decision by Bo?")
    tab.answer("Keep it")
    assert project.decisions()["author", "note"].rows() == [("Bo", "Not on the map")]
    tab(".decision button").press("Enter")
    tab.answer("Undo it")
    assert decided(project) == []
    tab(".comment button", "Edit comment").press("Enter")
    tab(".comment textarea").fill("It is on mine")
    tab.press("Enter")
    assert project.comments()["author", "note"].rows() == [("archivist", "It is on mine")]


def test_undo_after_editing_a_note_takes_the_decision_back(tab, project):
    tab.choose("Niemi", "Haukivesi")
    tab.press("r", "1")
    tab.click(".decision button", "Add note")
    tab(".decision textarea").fill("Too far")
    tab.press("Enter", "u")
    tab.says("#toast", "Undone")
    assert decided(project) == []


def test_each_tab_keeps_its_own_author_and_unsaved_notes(tab, browser, project):
    with browser.new_context() as window:
        anna, bo = (Tab(window.new_page(), tab.url).visit() for _ in range(2))
        for each, name in ((anna, "Anna"), (bo, "Bo")):
            each("#author").fill(name)
            each.choose("Niemi", "Haukivesi")
        bo.write("c", "Bo's doubt", "Escape")
        anna.reload().press("n")
        expect(bo.reload()("#note")).to_have_value("Bo's doubt")
    assert project.decisions()["author", "note"].rows() == [("Anna", None)]


def test_a_changed_audit_verdict_keeps_its_note(review, store, project):
    project.audit.draw(size=1)
    project.audit.check(1, "right", note="On the map", author="Bo")
    tab = review(store)
    tab.filter("show", "audit")
    tab.says("#evidence", "Note: On the map · Bo")
    tab.press("2")
    held = project.audit.sample()["verdict", "author", "note", "note_author"]
    assert held.row(0) == ("wrong", "archivist", "On the map", "Bo")
