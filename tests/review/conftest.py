"""A browser, and stores to show in it."""

import polars as pl
import pytest

import hiski_linker
from fixtures.browser import headless
from tests.store.conftest import any_store, link, linked_bytes, project, store  # noqa: F401

MARKUP = "<img src=x onerror=document.title='run'></script></title>"


@pytest.fixture(scope="module")
def browser(chromium):
    with headless(chromium) as started:
        yield started


@pytest.fixture
def page(browser):
    """A fresh page. An error in its scripts fails the test."""
    page = browser.new_page(viewport={"width": 1400, "height": 850})
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def marked_up(tmp_path):
    """A store in which every name, id and note is HTML, and the text that they share."""
    names = [f"{name} {MARKUP}" for name in ("Alapää", "Kirvesniemi", "Tuomaala")]
    gazetteer = pl.DataFrame({"id": names, "name": names, "type": MARKUP, "lon": 25.0})
    gazetteer = gazetteer.with_columns(lat=pl.Series([61.0, 61.03, 61.06]))
    records = pl.DataFrame({"village": names, "parish": MARKUP, "region": MARKUP})
    path = tmp_path / "markup.db"
    hiski_linker.link(records, gazetteer, store=path)
    hiski_linker.Project(path).decide(names[0], accept=names[0], note=MARKUP, author=MARKUP)
    return path, MARKUP
