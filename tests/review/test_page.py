"""The review page in a real browser."""

from contextlib import contextmanager
from threading import Thread
from urllib.parse import urlsplit

import polars as pl
import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

import hiski_linker
from fixtures.browser import reviewing, settle
from hiski_linker import Project
from hiski_linker.review.app import create_app


@contextmanager
def serving(store, tiles=None):
    """The page from a thread of this process, which starts sooner than the command."""
    server = make_server(
        "127.0.0.1", 0, create_app(Project(store), "archivist", tiles), threaded=True
    )
    Thread(target=server.serve_forever, args=(0.01,)).start()
    try:
        yield f"http://127.0.0.1:{server.port}/"
    finally:
        server.shutdown()


def visit(page, url):
    page.goto(url)
    settle(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def choose(page, village, parish):
    page.locator("#queue button", has_text=village).filter(has_text=parish).click()
    settle(page)
    expect(page.locator("#heading h2")).to_have_text(village)


def decided(store):
    return Project(store).decisions().select("village", "verdict", "entry_id").rows()


def test_decide_undo_search_place_and_find_it_all_after_a_restart(page, store, project):
    with reviewing(store) as url:
        visit(page, url)
        first, second = project.queue(limit=2)["village"]
        expect(page.locator("#heading h2")).to_have_text(first)
        press(page, "j")
        expect(page.locator("#heading h2")).to_have_text(second)

        choose(page, "Niemi", "Haukivesi")
        expect(page.locator("#evidence .card").first).to_contain_text("Geography")
        expect(page.locator("#map .pin.chosen")).to_have_text("1")
        press(page, "Shift+Digit1")
        expect(page.locator(".outcome")).to_contain_text("Not found")
        press(page, "u", "c")
        page.keyboard.type("1751 map, no. 3")
        press(page, "Enter", "1")
        assert decided(store) == [("Niemi", "accept", "x101")]
        expect(page.locator("#counts .manual b")).to_have_text("1")

        choose(page, "Myllykylä", "Korpisalo")
        press(page, "n", "u")
        expect(page.locator("#heading h2")).to_have_text("Myllykylä")
        press(page, "/")
        page.keyboard.type("hirvivara")
        press(page, "Enter")
        expect(page.locator("#found .card b").first).to_have_text("Hirvivaara")
        press(page, "1")

        choose(page, "Ketunpesä", "Kuikkaranta")
        press(page, "p")
        page.locator("#map").click()
        expect(page.locator(".outcome")).to_contain_text("given by hand")

    made = project.decisions()
    assert made["entry_name"].to_list() == ["Niemi", "Hirvivaara", None]
    assert made["note"].to_list() == ["1751 map, no. 3", None, None]
    assert made["author"].unique().item() == "archivist"
    assert made.select("lat", "lon").row(2) == pytest.approx((63.15, 28.0), abs=0.2)

    press(page, "n")
    expect(page.locator("#toast.error")).to_contain_text("does not answer")
    with reviewing(store, port=urlsplit(url).port):
        visit(page, url)
        page.select_option("#status-filter", "manual")
        expect(page.locator("#queue .name")).to_have_count(3)
        choose(page, "Niemi", "Haukivesi")
        expect(page.locator(".decision")).to_contain_text("1751 map, no. 3")
        page.locator(".decision button").click()
        expect(page.locator(".outcome")).to_contain_text("Linked")
    assert [village for village, *_ in decided(store)] == ["Myllykylä", "Ketunpesä"]


def test_filter_place_a_parish_and_download_with_no_tiles_to_be_had(page, store, project):
    page.route("**/tiles/**", lambda route: route.abort())
    project.decide("Ketunpesä", absent=True)
    project.decide("Hauckala", absent=True)
    with serving(store, tiles="/tiles/{z}/{x}/{y}.png") as url:
        visit(page, url)
        page.select_option("#parish-filter", label="Kuikkaranta, Koillismaa")
        expect(page.locator("#queue .name")).to_have_count(7)
        page.select_option("#status-filter", "manual")
        expect(page.locator("#queue .name")).to_have_text(["Ketunpesä"])
        expect(page.locator("#map .label.entry").first).to_be_visible()
        settle(page)

        press(page, "h", "/")
        page.keyboard.type("63.14, 28.01")
        press(page, "Enter")
        parish = project.explain(parish="Kuikkaranta").parish
        assert (parish["geo_status"], parish["geo_lat"]) == ("manual", 63.14)

        page.click("#downloads summary")
        with page.expect_download() as download:
            page.get_by_text("CSV").click()
        assert pl.read_csv(download.value.path()).filter(village="Ketunpesä")["geo_lat"][0] == 63.14


def test_a_dot_of_the_gazetteer_can_be_accepted(page, store):
    with serving(store) as url:
        visit(page, url)
        choose(page, "Ketunpesä", "Kuikkaranta")
        expect(page.locator("#map")).to_have_attribute("aria-busy", "false")
        label = page.locator("#map .label.entry").first
        name, dot = label.inner_text(), label.locator("..").bounding_box()
        page.mouse.move(dot["x"], dot["y"])
        expect(page.locator(".leaflet-tooltip")).to_have_text(name)
        page.mouse.click(dot["x"], dot["y"])
        page.get_by_text("Accept this entry").click()
        settle(page)
    assert Project(store).decisions()["entry_name"].to_list() == [name]


def test_background_tiles_are_asked_for_with_a_referrer(page, store):
    tile = '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256"/>'
    page.route("**/tiles/**", lambda route: route.fulfill(body=tile, content_type="image/svg+xml"))
    with serving(store, tiles="/tiles/{z}/{x}/{y}.png") as url:
        with page.expect_request("**/tiles/**") as asked:
            visit(page, url)
        assert asked.value.headers["referer"] == url
        expect(page.locator(".leaflet-tile-loaded").first).to_be_visible()
        expect(page.locator("#map .label.entry")).to_have_count(0)


def test_a_decision_saved_while_link_runs_is_kept(page, any_store, link, example):
    def meanwhile(stage, done, total):
        if stage == "Saving to the store":
            choose(page, "Hauckala", "Haukivesi")
            press(page, "n")
            choose(page, "Ketunpesä", "Kuikkaranta")

    link(any_store)
    with serving(any_store) as url:
        visit(page, url)
        fewer = pl.read_csv(example / "records.csv").filter(pl.col("village") != "Koski")
        hiski_linker.link(fewer, store=any_store, progress=meanwhile)
        # The run has renumbered the villages under the open page.
        press(page, "n")
    assert sorted(Project(any_store).queue(status="manual")["village"]) == ["Hauckala", "Ketunpesä"]


def test_names_are_shown_as_text(page, marked_up):
    store, markup = marked_up
    with serving(store) as url:
        visit(page, url)
        press(page, "/")
        page.keyboard.type("tuomaala")
        press(page, "Enter", "1")
        page.select_option("#status-filter", "manual")
        settle(page)
        press(page, "/")
        page.keyboard.type("alapää")
        press(page, "Enter")
        page.locator("#map .pin", has_text="1").click()
        for part in ("#queue", "#heading", "#found", "#toast", "#map .offer", "#parish-filter"):
            expect(page.locator(part)).to_contain_text(markup)
        expect(page.locator("img")).to_have_count(0)


def test_a_page_of_another_origin_can_neither_read_nor_write(page, store):
    attempts = """async (url) => {
        const body = JSON.stringify({village: "Hauckala", absent: true});
        const json = {"Content-Type": "application/json"};
        const tries = await Promise.allSettled([
            fetch(url + "api/queue"),
            fetch(url + "api/decide", {method: "POST", body, headers: json}),
            fetch(url + "api/decide", {method: "POST", body, mode: "no-cors"}),
        ]);
        return tries.map((attempt) => Boolean(attempt.value?.ok));
    }"""
    other = "http://127.0.0.1:8000/"  # answered by the route below, not by any server
    page.route(other, lambda route: route.fulfill(body="<p>Another site", content_type="text/html"))
    with serving(store) as url:
        page.goto(other)
        assert page.evaluate(attempts, url) == [False, False, False]
        assert decided(store) == []
        visit(page, url)
        assert page.evaluate(attempts, url) == [True, True, False]


def test_a_parish_with_only_its_regions_centre_is_not_called_placed(page, store, example):
    lost = pl.DataFrame({"village": "Zzyzx", "parish": "Qqq", "region": "Lounasmaa"})
    hiski_linker.link([example / "records.csv", lost], store=store)
    with serving(store) as url:
        visit(page, url)
        choose(page, "Zzyzx", "Qqq")
        expect(page.locator("body")).to_contain_text("It takes its region's centre")
        expect(page.locator("body")).to_contain_text("Not placed, with 0 of its 1 village linked.")
