"""No decision or note is lost, or lands on another place than the one meant."""

import polars as pl
import pytest
from playwright.sync_api import expect

import hiski_linker
from hiski_linker import Project
from tests.review.harness import Server, Tab, decided, middle


@pytest.fixture
def two_reviewers(review, postgres_url, link):
    """Each has a server of their own on one PostgreSQL store, and the same place open."""
    link(postgres_url)
    with Server() as other:
        tabs = review(postgres_url, author="anna"), review(postgres_url, author="bo", at=other)
        for tab in tabs:
            tab.choose("Niemi", "Haukivesi")
        yield *tabs, Project(postgres_url)


def test_a_stale_second_tab_does_not_replace_a_decision_unseen(tab, new_page, project):
    second = Tab(new_page(), tab.page.url).visit()
    tab.write("c", "First", "Enter", "n")
    second.press("n")
    second.says("#question", "First")
    second.press("Escape")
    assert project.decisions(history=True)["note"].to_list() == ["First"]


def test_the_second_reviewer_is_shown_the_first_and_undoes_only_their_own(two_reviewers):
    anna, bo, project = two_reviewers
    anna.write("c", "See the 1751 map", "Enter", "1")
    bo.write("c", "Mine", "Enter", "n")
    for seen in ("is Niemi (x101)", "See the 1751 map", "anna"):
        bo.says("#question", seen)
    bo.answer("Keep that")
    expect(bo("#note")).to_have_value("Mine")
    bo.press("u")
    bo.says("#toast", "nothing to undo")
    assert decided(project) == [("Niemi", "accept", "x101")]

    bo.press("n")
    anna.choose("Ketunpesä", "Kuikkaranta")
    anna.press("n")
    bo.press("u")
    bo.is_at("Niemi")
    assert project.decisions()["author"].to_list() == ["anna", "anna"]

    anna.choose("Hauckala", "Haukivesi")
    bo.choose("Hauckala", "Haukivesi")
    anna.press("1")
    bo.press("n")
    bo.answer("Save mine")
    assert project.explain("Hauckala").decisions.select("verdict", "author").rows() == [
        ("absent", "bo")
    ]


def test_undo_first_shows_a_decision_that_is_out_of_sight_and_can_be_redone(tab, project):
    tab.choose("Hauckala", "Haukivesi")
    tab.press("n")
    tab.choose("Niemi", "Korpisalo")
    tab.reload().press("u")
    tab.is_at("Hauckala")
    assert decided(project) == [("Hauckala", "absent", None)]
    tab.press("u")
    assert decided(project) == []
    tab.press("y")
    assert decided(project) == [("Hauckala", "absent", None)]


def test_a_slow_double_click_decides_or_undoes_once(tab, project):
    def double_click(selector):
        # The page's clock is set, so that the gap is the same on a busy machine.
        x, y = middle(tab(selector))
        session = tab.page.context.new_cdp_session(tab.page)
        start = tab.page.evaluate("Date.now() / 1000")
        for moment in (start, start + 0.4):
            for kind in ("mousePressed", "mouseReleased"):
                click = {"x": x, "y": y, "button": "left", "clickCount": 1, "timestamp": moment}
                session.send("Input.dispatchMouseEvent", {"type": kind, **click})
            tab.settled()

    tab.press("n")
    double_click("#absent")
    assert len(decided(project)) == 2
    double_click("#undo")
    assert len(decided(project)) == 1


def test_the_view_outlives_a_reload_and_back_and_travels_in_its_address(tab, new_page):
    tab("#author").fill("Anna")
    tab.filter("show", "linked")
    tab.choose("Niemi", "Korpisalo")
    tab.choose("Hauckala", "Haukivesi")
    tab.reload().is_at("Hauckala")
    expect(tab("#author")).to_have_value("Anna")
    tab.page.go_back()
    tab.is_at("Niemi")

    colleague = Tab(new_page(), tab.page.url).visit()
    colleague.says("#heading", "Korpisalo")
    expect(colleague("#show")).to_have_value("linked")
    expect(colleague("#author")).to_have_value("archivist")


def test_an_address_of_a_place_that_is_gone_says_so_and_opens_no_other(tab, project):
    tab.visit(f"{tab.url}#path=Nowhere").says("#heading", "has no place Nowhere")
    tab.press("n", "1")
    assert decided(project) == []
    expect(tab("#queue li")).to_have_count(41)


def test_a_note_waits_with_its_place_and_can_be_edited_once_saved(tab, project):
    tab.choose("Hauckala", "Haukivesi")
    tab.write("c", "Ask the parish office", "Escape")
    tab.choose("Niemi", "Korpisalo")
    expect(tab("#note")).to_have_value("")
    expect(tab.reload()("#queue button", "unsaved note")).to_contain_text("Hauckala")
    tab.choose("Hauckala", "Haukivesi")
    tab.press("n")
    assert project.decisions()["note"].item() == "Ask the parish office"

    tab.choose("Hauckala", "Haukivesi")
    expect(tab("#note")).to_have_value("")
    tab.click(".decision button", "Edit note")
    tab(".decision textarea").fill("They do not know it")
    tab.reload().click(".decision button", "Save note")
    tab.says(".decision .note", "They do not know it")
    assert project.decisions().select("verdict", "note").rows() == [
        ("absent", "They do not know it")
    ]


def test_after_a_lists_last_place_none_stays_under_the_keys(tab, project):
    tab.filter("show", "not_found")
    count = tab("#queue li").count()
    tab.press(*"n" * count)
    tab.says("#heading", "That was the last place of this list")
    tab.press("n", "1", "p")
    assert project.decisions(history=True).height == count

    tab.choose("Ketunpesä", "Kuikkaranta")
    tab.filter("show", "rejected")
    tab.says("#heading", "No place fits")
    tab.press("n")
    assert project.decisions(history=True).height == count


def test_finding_a_place_of_the_records_decides_nothing(tab, project):
    tab.filter("show", "manual")
    tab.write("f", "makela peura", "Enter")
    tab.is_at("Mäkelä")
    tab.says("#heading", "Peurajärvi")
    assert decided(project) == []


def test_a_decision_saved_while_link_runs_is_kept(review, any_store, link, example):
    def meanwhile(stage, done, total):
        if stage == "Saving to the store":
            tab.choose("Hauckala", "Haukivesi")
            tab.press("n")
            tab.choose("Ketunpesä", "Kuikkaranta")

    link(any_store)
    tab = review(any_store)
    fewer = pl.read_csv(example / "records.csv").filter(pl.col("village") != "Koski")
    hiski_linker.link(fewer, store=any_store, progress=meanwhile)
    # The run has renumbered the places under the open page.
    tab.press("n")
    assert sorted(Project(any_store).queue(status="manual")["name"]) == ["Hauckala", "Ketunpesä"]
