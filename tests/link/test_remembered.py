"""A second run into a store repeats the first."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import hiski_linker
from hiski_linker.runs.sources import read_again
from hiski_linker.store import Remembered, memory, open_store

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


ONE = pl.DataFrame({"village": ["Niemi"]})


def linked(gazetteer=None, records=ONE, **options):
    return hiski_linker.link(records, gazetteer, store="p.db", **options)


def longitude(result):
    return round(result.table["geo_lon"][0])


def test_a_corrected_crs_reaches_the_stored_files():
    for name in ("g.csv", "listed.csv"):
        Path(name).write_text("name,x,y\nNiemi,500000,6700000\n")
    assert longitude(linked("g.csv", parishes="listed.csv", crs="EPSG:32634")) == 21
    for result in (linked(crs="EPSG:3067"), linked()):
        assert (longitude(result), round(result.inputs.parishes["lon"][0])) == (27, 27)
    Path("listed.csv").unlink()
    with pytest.raises(hiski_linker.InputError, match=r"listed\.csv cannot be read.*--parishes"):
        linked(crs="EPSG:32634")


def test_each_gazetteer_keeps_the_crs_that_came_with_it():
    Path("a.csv").write_text("name,x,y\nNiemi,500000,6700000\n")
    Path("b.csv").write_text("name,x,y\nAho,500000,6700000\n")
    linked("a.csv", crs="EPSG:3067")
    second = linked("b.csv", crs="EPSG:32634")
    assert "a.csv keeps --crs EPSG:3067" in " ".join(second.notes)
    for result in (second, linked(crs="EPSG:32636"), linked(Path("..", Path.cwd().name, "a.csv"))):
        assert longitude(result) == 27
    assert {each.name: round(each.entries["lon"][0]) for each in result.gazetteers} == {
        "a.csv": 27,
        "b.csv": 33,
    }


def test_corrected_columns_reach_a_stored_gazetteer():
    Path("g.csv").write_text("name,lat,lon,B,L\nNiemi,60,21,61,27\n")
    assert longitude(linked("g.csv")) == 21
    with pytest.raises(hiski_linker.InputError, match="no gazetteer has the column 'X'"):
        linked(gazetteer_columns="lat=X,lon=Y")
    assert longitude(linked(gazetteer_columns="lat=B,lon=L")) == 27
    Path("g.csv").unlink()
    assert longitude(linked(gazetteer_columns="lat=B,lon=L")) == 27
    with pytest.raises(hiski_linker.InputError, match=r"g\.csv cannot be read again.*Give it"):
        linked(gazetteer_columns="lat=lat,lon=lon")


def test_a_stored_file_that_has_changed_is_read_again():
    for number, name in enumerate(("a.csv", "b.csv", "listed.csv")):
        Path(name).write_text(f"Benämning,name,lat,lon\nNiemi,{name},{60 + number},21\n", "cp1252")
    options = {"gazetteer_columns": "name=Benämning", "encoding": "cp1252"}
    linked(["a.csv", "b.csv"], parishes="listed.csv", **options)
    for name in ("a.csv", "listed.csv"):
        Path(name).write_text("Benämning,name,lat,lon\nAho,Aho,60,27\n", "cp1252")
    result = linked()
    assert [(each.name, each.entries["name"][0]) for each in result.gazetteers] == [
        ("a.csv", "Aho"),
        ("b.csv", "Niemi"),
    ]
    assert result.inputs.parishes["name"].to_list() == ["Aho"]
    assert [note.split()[0] for note in result.notes if "read again" in note] == [
        "listed.csv",
        "a.csv",
    ]
    assert not any("read again" in note for note in linked().notes)
    Path("a.csv").write_text("Notes\n")
    with pytest.raises(hiski_linker.InputError, match=r"has no places.*--forget a\.csv"):
        linked()


def test_an_encoding_belongs_to_its_file():
    def village(name, **options):
        return linked("gazetteer.csv", name, **options).table["village"][0]

    Path("mac.csv").write_text("village\nÅs\n", "mac-roman")
    Path("next.csv").write_text("village\nWuorenpää\n", "cp1252")
    assert village("mac.csv", encoding="cp866") == "Бs"
    notes = [note for note in linked("gazetteer.csv", "mac.csv").notes if "keeps" in note]
    assert [note.split(". ")[0] for note in notes] == ["mac.csv keeps --encoding cp866"]
    assert village("next.csv") == "Wuorenpää"
    assert village("mac.csv") == "Бs"
    assert read_again(open_store("p.db")).places["village"][0] == "Бs"
    assert village(Path("mac.csv").rename("moved.csv")) == "Бs"
    assert village("moved.csv", forget="encoding") != "Бs"


def test_an_older_store_knows_only_its_records_encoding():
    Path("old.csv").write_text("village\nÅs\n", "mac-roman")
    Path("next.csv").write_text("village\nWuorenpää\n", "cp1252")
    linked("gazetteer.csv")
    options = {"encoding": "cp866", "records": [str(Path("old.csv").absolute())]}
    with open_store("p.db").writing() as db:
        memory.save(db, Remembered(options))
    result = linked(records=["old.csv", "next.csv"])
    assert result.table["village"].to_list() == ["Бs", "Wuorenpää"]
    assert "cannot tell whether gazetteer.csv has changed" in " ".join(result.notes)
