"""An output replaces an earlier file of its own kind, and nothing more."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from itertools import permutations

import numpy as np
import openpyxl
import polars as pl
import pyogrio
import pytest
import shapely

import hiski_linker
from hiski_linker import InputError
from hiski_linker.experiments.outcome import Outcome
from hiski_linker.files.exports.formats import WRITERS, check_export, write_table

GEO = {"geo_status": "linked", "geo_lat": 60.5, "geo_lon": 27.0}
RESULTS = pl.DataFrame({"village": ["Öby"], **GEO})
OWN = pl.DataFrame({"village": ["Öby"], "lat": 60.5, "lon": 27.0})
CITED = {"source_title": "Baptisms", "source_year": 1750}
TABLES = [".csv", ".tsv", ".csv.gz", ".xlsx", ".parquet", ".geojson", ".gpkg"]


def assert_refused(path, table=RESULTS):
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"exists and is not.*Choose another name"):
        write_table(table, path, **CITED)
    assert path.read_bytes() == before


def add_layer(path, name):
    point = shapely.to_wkb([shapely.Point(1, 2)])
    options = {"layer": name, "geometry_type": "Point", "crs": "EPSG:4326"}
    pyogrio.raw.write(path, point, [np.array([7])], ["mine"], **options)


@pytest.mark.parametrize("ending", TABLES)
def test_results_replace_the_results_of_any_records(tmp_path, ending):
    path, fresh = tmp_path / f"out{ending}", tmp_path / "fresh" / f"out{ending}"
    fresh.parent.mkdir()
    path.touch()
    write_table(RESULTS.rename(lambda name: f"groom_{name}"), path, separator=";")
    write_table(RESULTS, path)
    write_table(RESULTS, fresh)
    assert path.read_bytes() == fresh.read_bytes()


@pytest.mark.parametrize("ending", TABLES)
def test_a_table_of_another_kind_is_refused_before_the_work(tmp_path, ending):
    write_table(OWN, tmp_path / f"records{ending}")
    with pytest.raises(InputError, match="exists and is not"):
        check_export(tmp_path / f"records{ending}")
    assert_refused(tmp_path / f"records{ending}")
    write_table(RESULTS, tmp_path / f"out{ending}")
    assert_refused(tmp_path / f"out{ending}", OWN)


@pytest.mark.parametrize("ending", WRITERS)
@pytest.mark.parametrize("content", [b"My notes", b"SQLite format 3\0" + bytes(range(256)), b"{}"])
def test_a_file_of_another_format_is_refused(tmp_path, ending, content):
    (tmp_path / f"out{ending}").write_bytes(content)
    assert_refused(tmp_path / f"out{ending}")


def test_a_workbook_is_renewed_until_it_has_another_sheet(tmp_path):
    path = tmp_path / "out.xlsx"
    write_table(RESULTS, path)
    openpyxl.load_workbook(path).save(path)
    write_table(RESULTS, path)
    book = openpyxl.load_workbook(path)
    book.create_sheet("my notes")
    book.save(path)
    assert_refused(path)


def test_a_geopackage_keeps_its_other_layers(tmp_path):
    path = tmp_path / "map.gpkg"
    add_layer(path, "roads")
    with closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE my_notes (note); INSERT INTO my_notes VALUES ('kept')")
    write_table(pl.concat([RESULTS] * 3), path)
    write_table(RESULTS, path)
    write_table(pl.DataFrame({"from_lat": 1, "from_lon": 2, "to_lat": 3, "to_lon": 4}), path)
    rows = {name: pyogrio.read_info(path, name)["features"] for name in ("places", "moves")}
    assert rows == {"places": 1, "moves": 1}
    assert pyogrio.raw.read(path, "roads")[3][0].tolist() == [7]
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT note FROM my_notes").fetchall() == [("kept",)]


def test_a_geopackage_whose_places_are_the_users_is_refused(tmp_path):
    add_layer(tmp_path / "map.gpkg", "Places")
    assert_refused(tmp_path / "map.gpkg")


def test_a_geopackage_that_another_program_has_open_is_refused(tmp_path):
    add_layer(tmp_path / "map.gpkg", "roads")
    with closing(sqlite3.connect(tmp_path / "map.gpkg")) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE my_notes (note)")
        with pytest.raises(InputError, match="open in another program"):
            write_table(RESULTS, tmp_path / "map.gpkg")
    write_table(RESULTS, tmp_path / "map.gpkg")


def test_no_command_overwrites_a_projects_files(run, example, monkeypatch):
    monkeypatch.chdir(example)
    link = ("link", "records.csv", "--store", "p.db", "-o")
    assert run(*link, "out.csv", "-g", "gazetteer.csv", "--save-model", "model.json").code == 0
    (example / "other.db").write_bytes((example / "p.db").read_bytes())
    (example / "mine.json").write_text(json.dumps({"format": "mine"}))
    before = {path: path.read_bytes() for path in example.iterdir()}
    for command in (
        (*link, "gazetteer.csv"),
        (*link, "out.csv", "--save-model", "other.db"),
        (*link, "out.csv", "--save-model", "mine.json"),
        ("export", "villages", "--store", "p.db", "-o", "records.csv"),
        ("export", "decisions", "--store", "p.db", "-o", "out.csv"),
    ):
        done = run(*command)
        assert (done.code, "Choose another name" in done.err) == (1, True)
    assert {path: path.read_bytes() for path in example.iterdir()} == before
    assert run(*link, "out.csv", "--save-model", "model.json").code == 0


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".gpkg", ".lp.json"])
def test_each_table_replaces_only_itself(example, monkeypatch, ending):
    monkeypatch.chdir(example)
    linked = hiski_linker.link("records.csv", "gazetteer.csv", store="p.db")
    hiski_linker.link(pl.read_csv("records.csv").head(30), store="p.db")
    writers = {
        "records": linked.write,
        "located": hiski_linker.locate_parishes("records.csv", "gazetteer.csv").write,
        "users": partial(write_table, RESULTS.rename({"village": "id"})),
        **{
            table: partial(hiski_linker.Project("p.db").export, table)
            for table in ("places", "villages", "parishes", "candidates", "changes")
        },
    }
    for name, write in writers.items():
        for _ in range(2):
            write(f"{name}-out{ending}", **CITED)
    for write, other in ((writers[one], other) for one, other in permutations(writers, 2)):
        with pytest.raises(InputError, match="exists and is not"):
            write(f"{other}-out{ending}", **CITED)


def test_an_export_is_not_replaced_once_it_has_a_column_of_the_users(run, example, monkeypatch):
    monkeypatch.chdir(example)
    export = ("export", "villages", "--store", "p.db", "-o", "villages.csv")
    run("link", "records.csv", "-g", "gazetteer.csv", "--store", "p.db", "-o", "out.csv")
    run(*export)
    pl.read_csv("villages.csv").with_columns(checked=True).write_csv("villages.csv")
    assert "with no column added" in run(*export).err
    for command in (("link", "villages.csv"), ("locate", "parishes", "records.csv")):
        for _ in range(2):
            assert run(*command, "-g", "gazetteer.csv", "-o", f"{command[0]}.csv").code == 0


def test_an_experiment_replaces_only_its_own_figures(tmp_path):
    outcome = Outcome({"seed": 1}, {"accuracy": ("", [])}, {"figure-2": lambda figure: None})
    for _ in range(2):
        outcome.write_json(tmp_path / "figures.json")
        outcome.draw(tmp_path)
    for path in tmp_path.iterdir():
        path.write_text('{"mine": 1}')
    with pytest.raises(InputError, match="is not an experiment's"):
        outcome.write_json(tmp_path / "figures.json")
    with pytest.raises(InputError, match="is not an earlier figure"):
        outcome.draw(tmp_path)


def test_redirected_output_is_utf8_under_any_code_page(tmp_path):
    command = [sys.executable, "-m", "hiski_linker", "link", tmp_path / "Łódź.csv", "-o", "o.csv"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "Łódź.csv: there is no such file" in done.stderr.decode()
