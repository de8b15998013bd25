"""Knowing where one is, and what has changed."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

import hiski_linker
from fixtures.countries import Recipe, generate
from tests.review.harness import decided


def test_a_parish_is_chosen_counted_and_finished(tab, project):
    project.decide("Hauckala", absent=True)
    count = project.queue("Haukivesi", status="all").height
    tab.filter("show", "all")
    tab.page.select_option("#parish", label="Haukivesi, Lounasmaa")
    tab.settled().says("#decided", f"1 of {count} decided")
    tab.press(*"n" * (count - 1))
    tab.says("#decided", f"{count} of {count} decided")
    tab.says("#heading", "That was the last place")
    assert project.decisions(history=True).height == count


def test_a_reload_and_leaving_find_keep_a_place_far_down_the_list(review, tmp_path):
    country, store = generate(Recipe(villages=260)), tmp_path / "long.db"
    hiski_linker.link(country.records, country.gazetteer, store=store)
    row, following = hiski_linker.Project(store).queue()[230:232].to_dicts()
    tab = review(store)
    tab.click("#more")
    tab.click("#queue li:nth-child(231) button")
    tab.reload().says("#queue [aria-current]", row["name"])
    tab.write("f", following["name"][:2], "Enter")
    tab.press("f", "Escape")
    tab.is_at(row["name"])
    tab.press("j")
    tab.is_at(following["name"])


@pytest.mark.parametrize("is_noticed_first", [True, False])
def test_a_new_run_is_told_and_a_dropped_place_left(tab, store, project, example, is_noticed_first):
    first, second = project.queue(limit=2)["name"]
    dropped = first if is_noticed_first else second
    records = pl.read_csv(example / "records.csv")
    hiski_linker.link(records.filter(pl.col("village") != dropped), store=store)
    tab.page.evaluate("dispatchEvent(new Event('focus'))") if is_noticed_first else tab.press("j")
    tab.says("#toast", "linked again")
    expect(tab("#queue .name", dropped)).to_have_count(0)
    tab.settled().press("n")
    assert len(decided(project)) == 1


def test_a_decision_says_how_far_it_moved_places_and_draws_that(tab):
    def lines_drawn():
        tab.map_at_rest()
        return tab.page.evaluate(
            """async () => {
                const pen = canvas.getContext("2d"), dashes = [];
                pen.setLineDash = (dash) => dashes.push(String(dash));
                window["zoom-out"].click();
                await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
                return dashes.includes("6,3");
            }"""
        )

    tab.go_to("Kuikkaranta", "Koillismaa", level="parish")
    assert not lines_drawn()
    tab.write("/", "64.5, 28.0", "Enter", "Enter")
    if tab("#question").is_visible():
        tab.answer("It is there")
    tab.says("#toast", re.compile(r"It moved 1\d\d km.*moved \d+ by up to 1\d\d km"))
    tab.says("#toast ul", re.compile(r"Ketunpesä[^:]*: moved 1\d\d km"))
    assert lines_drawn()


def test_source_rows_go_past_fifty(review, example):
    records = pl.read_csv(example / "records.csv")
    pl.concat([records, records[[3] * 120]]).write_csv(path := example / "many.csv")
    hiski_linker.link(path, example / "gazetteer.csv", store=example / "many.db")
    tab = review(example / "many.db")
    tab.choose("Hauckala", "Haukivesi")
    tab.press("o")
    tab.click("#sources button", "Show more rows")
    expect(tab("#sources tr")).to_have_count(122)


def test_a_laptop_has_one_line_of_header_and_a_candidate_in_view(review, store):
    tab = review(store, viewport={"width": 1280, "height": 600})
    tab.choose("Niemi", "Haukivesi")
    assert tab("header").bounding_box()["height"] < 60
    expect(tab("[data-number='1'] .rank")).to_be_in_viewport(ratio=1)


def test_on_a_tablet_the_message_is_off_the_map_and_sentences_keep_their_keys(review, store):
    tab = review(store, viewport={"width": 820, "height": 1180}, has_touch=True, is_mobile=True)
    tab("#absent").tap()
    tab.says("#toast", "Saved")
    message = tab("#toast").bounding_box()
    assert message["y"] + message["height"] <= tab("#map").bounding_box()["y"]
    tab("#place").tap()
    expect(tab("#placing kbd")).to_be_visible()


def test_on_a_tablet_a_long_message_shows_its_first_line(review, store):
    tab = review(store, viewport={"width": 820, "height": 1180}, has_touch=True, is_mobile=True)
    tab.go_to("Kuikkaranta", "Koillismaa", level="parish")
    tab.write("/", "64.5, 28.0", "Enter", "Enter")
    if tab("#question").is_visible():
        tab.answer("It is there")
    tab.says("#toast ul", "Ketunpesä")
    tab("#toast details").evaluate("(list) => (list.open = true)")
    expect(tab("#toast b").first).to_be_in_viewport(ratio=1)
