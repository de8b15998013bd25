"""A gazetteer is read and prepared once: by `Gazetteer`, or for a large one by the cache."""

from pathlib import Path

import polars as pl
import pytest

import hiski_linker
from hiski_linker.files.gazetteers import preparing
from hiski_linker.files.gazetteers import read as gazetteers
from hiski_linker.store import gazetteers as stored


@pytest.fixture
def forbid(monkeypatch):
    def call():
        monkeypatch.setattr(gazetteers, "open_places", lambda *_: pytest.fail("read again"))
        monkeypatch.setattr(preparing, "prepare", lambda *_: pytest.fail("prepared again"))

    return call


def test_link_takes_a_gazetteer_any_number_of_times(example, forbid, tmp_path):
    records, path = example / "records.csv", example / "gazetteer.csv"
    expected = hiski_linker.link(records, path).table
    gazetteer = hiski_linker.Gazetteer(path)
    forbid()
    assert repr(gazetteer) == "<Gazetteer: 144 places from gazetteer.csv>"
    for store in (None, tmp_path / "p.db", tmp_path / "p.db"):
        assert hiski_linker.link(records, gazetteer, store=store).table.equals(expected)


def test_a_gazetteer_takes_columns_and_can_be_corrected_by_another(example):
    entries = pl.read_csv(example / "gazetteer.csv")
    gazetteer = hiski_linker.Gazetteer(entries.rename({"name": "N1"}), columns="name=N1")
    result = hiski_linker.link(example / "records.csv", [gazetteer, entries.head(2)])
    assert any("merged with the same place in another gazetteer: 2." in n for n in result.notes)


@pytest.fixture
def all_large(monkeypatch, tmp_path):
    monkeypatch.setenv("HISKI_LINKER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(gazetteers, "CACHED_BYTES", 0)
    for module in (preparing, stored):
        monkeypatch.setattr(module, "CACHED_ENTRIES", 0)


def test_a_second_run_comes_from_the_cache_whether_given_or_stored(all_large, example, forbid):
    records, path, store = (example / name for name in ("records.csv", "gazetteer.csv", "p.db"))
    expected = hiski_linker.link(records, path, store=store).table
    forbid()
    assert hiski_linker.link(records, path.rename(example / "moved.csv")).table.equals(expected)
    assert hiski_linker.link(records, store=store).table.equals(expected)
    hiski_linker.Project(store).decide("Nuottapuro", absent=True)


def test_an_edited_file_or_a_damaged_cache_is_read_again(all_large, example, tmp_path):
    records, path = example / "records.csv", example / "gazetteer.csv"
    before = hiski_linker.link(records, path).table
    for file in filter(Path.is_file, (tmp_path / "cache").rglob("*")):
        file.write_bytes(file.read_bytes()[:20])
    assert hiski_linker.link(records, path).table.equals(before)
    path.write_text(path.read_text("utf-8").replace("\nx0", "\ny0"), "utf-8")
    ids = hiski_linker.link(records, path).table["geo_id"]
    assert ids.equals(before["geo_id"].str.replace("^x0", "y0"))
    assert not ids.equals(before["geo_id"])
