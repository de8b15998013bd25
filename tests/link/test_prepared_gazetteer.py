"""A gazetteer is read and prepared once: by `Gazetteer`, or for a large one by the cache."""

import polars as pl
import pytest

import hiski_linker
from hiski_linker.files import gazetteers, preparing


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
