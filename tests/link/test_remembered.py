"""A second run into a store repeats the first."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import hiski_linker
from hiski_linker.runs.sources import read_again
from hiski_linker.store import open_store

STORE = ("--store", "p.db")


def test_the_short_run_repeats_the_long_one(link, records):
    records.rename({"village": "Home"}).write_csv("own.csv")
    Path("neighbours.csv").write_text("Haukivesi,Korpisalo\n")
    link("records.csv", "--save-model", "model.json")
    first, summary = link(
        *("own.csv", *STORE, "--village", "Home", "--threshold", "0.99", "--date", ""),
        *("--parishes", "parishes.csv", "--neighbours", "neighbours.csv", "--model", "model.json"),
    )
    assert "Remembered" not in summary
    for name in ("parishes.csv", "neighbours.csv", "model.json"):
        Path(name).unlink()
    for _ in range(2):
        again, summary = link("own.csv", *STORE)
        assert again.equals(first)
        assert (
            'Remembered from the store: --village Home --date "" --threshold 0.99 '
            "--parishes parishes.csv --neighbours neighbours.csv --model model.json."
        ) in summary
    assert not link("own.csv", "--village", "Home")[0].equals(first)


def test_an_option_can_be_given_anew_or_forgotten(link):
    plain, _ = link("records.csv")
    link("records.csv", *STORE, "--parishes", "parishes.csv", "--threshold", "0.99")
    _, summary = link("records.csv", *STORE, "--threshold", "0.6")
    assert "Remembered from the store: --parishes parishes.csv." in summary
    _, summary = link("records.csv", *STORE, "--forget", "parishes")
    assert "Remembered from the store: --threshold 0.6." in summary
    link("records.csv", *STORE, "--forget", "all")
    out, summary = link("records.csv", *STORE)
    assert out.equals(plain)
    assert "Remembered" not in summary


def test_an_option_gives_way_to_one_that_it_cannot_go_with(link, records):
    records.with_columns(at=pl.format("{}, {}", "village", "parish")).write_csv("both.csv")
    link("records.csv", "--save-model", "model.json")
    link("both.csv", *STORE, "--village", "village", "--model", "model.json")
    _, summary = link("both.csv", *STORE, "--place", "at", "--method", "paper")
    assert "village = " not in summary
    assert "Remembered" not in summary


def test_a_remembered_column_that_is_missing_says_how_to_forget_it(link, records, run):
    records.rename({"village": "Home"}).write_csv("own.csv")
    link("own.csv", *STORE, "--village", "Home")
    outcome = run("link", "records.csv", *STORE, "-o", "out.csv")
    assert outcome.code == 1
    assert "no column 'Home'" in outcome.err
    assert "--forget village" in outcome.err


def test_a_run_says_what_it_changed(link, records):
    link("records.csv", *STORE)
    records.slice(2).write_csv("fewer.csv")
    changes = hiski_linker.link("fewer.csv", store="p.db").changes
    assert (changes.added, changes.dropped) == (0, 2)
    assert "2 places added" in link("records.csv", *STORE)[1]


def test_the_records_can_be_read_again_from_another_folder(link, records, monkeypatch, tmp_path):
    records.rename({"village": "Home"}).write_csv("own.csv")
    link("own.csv", *STORE, "--village", "Home")
    hiski_linker.link(records, "gazetteer.csv", store="frame.db")
    with pytest.raises(hiski_linker.InputError, match="does not know the files"):
        read_again(open_store("frame.db"))
    shutil.copy("p.db", tmp_path)
    monkeypatch.chdir(tmp_path)
    inputs = read_again(open_store("p.db"))
    assert (
        inputs.places["village"].gather(inputs.files[0].sets[""].index).equals(records["village"])
    )
