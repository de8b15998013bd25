"""The report, as a colleague's browser shows it, and its map as a figure."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import polars as pl
import pytest
from PIL import Image
from playwright.sync_api import expect

import hiski_linker


@pytest.fixture
def show(new_page, run, tmp_path):
    """Open a store's report. It may load nothing but itself."""

    def call(store, **options):
        page, path, asked = new_page(**options), tmp_path / "report.html", []
        assert run("report", "--store", store, "-o", path).code == 0
        page.on("request", note := lambda request: asked.append(request.url))
        page.goto(path.as_uri())
        page.remove_listener("request", note)
        assert asked == [path.as_uri()]
        expect(page.locator("script, link, img, iframe")).to_have_count(0)
        return page

    return call


@pytest.fixture
def marriages(store, example):
    """Three grooms go from Haukivesi's Hauckala to Sudenoja in Korpisalo, and one to Norrby."""
    grooms = pl.read_csv(example / "records.csv").select("village", "parish")
    grooms = pl.concat([grooms, grooms[[3, 3, 3, 3]]])
    brides = [(None, None)] * 41 + [("Sudenoja", "Korpisalo")] * 3 + [("Norrby", "Sälvik")]
    rows = grooms.hstack(pl.DataFrame(brides, ["to", "in"], orient="row"))
    columns = {"village": ["groom=village", "bride=to"], "parish": ["groom=parish", "bride=in"]}
    hiski_linker.link(rows, store=store, **columns)
    return store


def test_the_report_has_all_that_a_colleague_needs(show, store, project, example):
    nowhere = {"village": ["Qqxzy", "Zzyqw"], "parish": "Hukkala", "region": "Lounasmaa"}
    records = pl.concat(
        [pl.read_csv(example / "records.csv"), pl.DataFrame(nowhere)], how="diagonal"
    )
    records.write_csv(example / "kastetut.csv")
    hiski_linker.link(example / "kastetut.csv", store=store, threshold=0.6)
    project.decide("Ketunpesä", point=(63.2, 28.1), note="Map of 1751")
    page = show(store)

    expect(page.locator("h1")).to_have_text("Places in kastetut.csv")
    counts = page.locator("#counts td:nth-child(2)").all_inner_texts()
    order = ("linked", "manual", "ambiguous", "not_found")
    assert counts == [str(project.counts()[status]) for status in order]
    drawn = page.locator(".wide :is(.sure, .rough)").all()
    points = project.villages().filter(pl.col("geo_level") != "region").n_unique("geo_lat")
    assert sum(path.get_attribute("d").count("M") for path in drawn) == points
    expect(page.locator("#spellings")).to_contain_text("w for v")
    expect(page.locator("#doubts td:first-child")).to_have_text(["Hukkala, Lounasmaa"])
    expect(page.locator("#decisions")).to_contain_text("Map of 1751")
    for fact in ("gazetteer.csv, 144 entries", "probability 0.6"):
        expect(page.locator("#citing")).to_contain_text(fact)
    page.click("#citation")
    copied = page.evaluate("getSelection().toString()").strip()
    assert re.fullmatch(
        r"Places in kastetut.csv .* hiski-linker 0\..*Malmi.*gazetteer.csv\.", copied
    )


def test_accepted_links_stay_in_the_headline(show, store, project):
    links = project.counts()["linked"]
    project.editor().confirm_all(project.queue())
    expect(show(store).locator(".lead strong")).to_have_text(str(links))


def test_precision_is_the_models_estimate_until_an_audit_measures_it(show, store, project):
    expect(show(store).locator("#precision")).to_contain_text("The model's own estimate")
    for number in project.audit.draw(size=10)["number"]:
        project.audit.check(number, "wrong" if number == 1 else "right")
    said = show(store).locator("#precision")
    expect(said).to_contain_text(re.compile(r"by place: .*95% interval .* by row: .*95% interval"))
    expect(said).not_to_contain_text("estimate")
    expect(said).to_contain_text(
        "a draw of places and a draw of rows, and each figure counts its own"
    )


def test_it_fits_a_phone_and_its_colours_differ_in_grey(show, marriages, project):
    project.decide("Ketunpesä", absent=True, note="A" * 300)
    page = show(marriages, viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#map text:visible").first.bounding_box()["height"] > 10
    colours = page.locator(".swatch").evaluate_all(
        "all => all.map(e => getComputedStyle(e).backgroundColor)"
    )
    greys = sorted(
        Image.new("RGB", (1, 1), colour).convert("L").getpixel((0, 0)) for colour in colours
    )
    assert min(lighter - darker for darker, lighter in pairwise(greys)) > 50


def test_the_main_moves_are_drawn_and_listed(show, marriages, run, tmp_path):
    page = show(marriages)
    expect(page.locator("#moves tr").nth(1).locator("td")).to_have_text(
        ["Hauckala, Haukivesi", "Sudenoja, Korpisalo", "3", re.compile(r"\d+")]
    )
    narrow, wide = (
        float(flow.get_attribute("stroke-width")) for flow in page.locator(".wide .flow").all()
    )
    assert wide == pytest.approx(3 * narrow, rel=0.05)
    assert run("report", "--store", marriages, "-o", tmp_path / "moves.svg", "--moves").code == 0
    assert "3 moves" in (tmp_path / "moves.svg").read_text("utf-8")


def test_names_are_shown_as_text(show, marked_up):
    store, markup = marked_up
    page = show(store)
    expect(page.locator("#map")).to_contain_text(markup[:30])  # a map cuts a long name short
    for part in ("#commonest", "#decisions"):
        expect(page.locator(part)).to_contain_text(markup)


def test_a_run_that_placed_nothing_has_a_report_but_no_map(show, store, run, tmp_path):
    hiski_linker.link(pl.DataFrame({"village": ["Qqxzy"]}), store=store)
    expect(show(store).locator("#map")).to_contain_text("No place has a point")
    assert "no map to draw" in run("report", "--store", store, "-o", tmp_path / "map.svg").err


def test_a_map_for_a_paper_has_a_legend_and_a_scale(project, tmp_path):
    project.report(tmp_path / "map.svg")
    figure = ElementTree.parse(tmp_path / "map.svg").getroot()
    texts = {text.text for text in figure.iterfind("{*}text")}
    assert {"1 mention", "Roughly here"} <= texts
    assert any(re.fullmatch(r"\d+ km", text) for text in texts)


@pytest.mark.parametrize("name", ["map.svg", "map.pdf", "map.png"])
def test_a_map_replaces_only_an_earlier_map(project, tmp_path, name):
    path = tmp_path / name
    project.report(path)
    project.report(path)
    path.write_bytes(b"%PDF-1.4 my own paper")
    with pytest.raises(hiski_linker.InputError, match="not overwritten"):
        project.report(path)
