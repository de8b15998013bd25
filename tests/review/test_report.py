"""The report, as a colleague's browser shows it."""

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

import hiski_linker
from hiski_linker.project.report.atlas import Sheet


@pytest.fixture
def show(page, run, tmp_path):
    """Open a store's report. It may load nothing but itself."""

    def call(store):
        path, asked = tmp_path / "report.html", []
        assert run("report", "--store", store, "-o", path).code == 0
        page.on("request", lambda request: asked.append(request.url))
        page.goto(path.as_uri())
        assert asked == [path.as_uri()]
        expect(page.locator("script, link, img, iframe")).to_have_count(0)

    return call


def test_the_report_has_all_that_a_colleague_needs(page, show, store, project, example):
    nowhere = {"village": ["Qqxzy", "Zzyqw"], "parish": "Hukkala", "region": "Ulkomaa"}
    records = pl.concat(
        [pl.read_csv(example / "records.csv"), pl.DataFrame(nowhere)], how="diagonal"
    )
    records.write_csv(example / "kastetut.csv")
    result = hiski_linker.link(example / "kastetut.csv", store=store, threshold=0.6)
    project.decide("Ketunpesä", point=(63.2, 28.1), note="Map of 1751")
    show(store)

    expect(page.locator("h1")).to_have_text("Places in kastetut.csv")
    counts = page.locator("#counts td:nth-child(2)").all_inner_texts()
    order = ("linked", "manual", "ambiguous", "not_found")
    assert counts == [str(project.counts()[status]) for status in order]
    drawn = "".join(page.locator(f"svg .{kind}").get_attribute("d") for kind in ("sure", "unsure"))
    assert drawn.count("M") == (result.villages["geo_status"] == "linked").sum()
    expect(page.locator("#spellings")).to_contain_text("w for v")
    expect(page.locator("#doubts td:first-child")).to_have_text(["Hukkala, Ulkomaa"])
    expect(page.locator("#decisions")).to_contain_text("Map of 1751")
    for fact in ("gazetteer.csv, 144 entries", "probability 0.6", "hiski-linker 0.", "Malmi"):
        expect(page.locator("#citing")).to_contain_text(fact)


def test_names_are_shown_as_text(page, show, marked_up):
    store, markup = marked_up
    show(store)
    for part in ("#map", "#decisions"):
        expect(page.locator(part)).to_contain_text(markup)


def test_a_run_that_placed_nothing_still_has_a_report(page, show, store):
    hiski_linker.link(pl.DataFrame({"village": ["Qqxzy"]}), store=store)
    show(store)
    expect(page.locator("#map")).to_contain_text("No place has a point")


@pytest.mark.parametrize(
    "points", [[(0, 179.5), (0, -179.5)], [(89.5, 0), (89.5, 180)], [(60, 25), (61, 25)]]
)
def test_the_map_keeps_distances_anywhere(points):
    sheet = Sheet.around(np.array(points, dtype=float))
    placed = sheet.place(pl.DataFrame(points, ["geo_lat", "geo_lon"], orient="row"))
    pixels = np.linalg.norm(np.diff(placed.select("x", "y").to_numpy(), axis=0))
    km, length = sheet.scale_bar
    assert pixels * km / length == pytest.approx(111.2, rel=0.01)
