"""Each export is read back by a reader that did not write it."""

import csv
import gzip
import json
import sqlite3
import struct
import sys
from contextlib import closing
from datetime import date, datetime, time, timedelta

import jsonschema
import openpyxl
import polars as pl
import pyarrow.parquet
import pyogrio
import pytest
import shapely

from hiski_linker import InputError, LinkerError
from hiski_linker.files.exports.formats import WRITERS, check_export, write_table

TABLE = pl.DataFrame(
    {
        "code": ["0366", "0012", None],
        "village": ['Öby, "Iso"', "=1+1", None],
        "geo_status": ["linked", "not_found", "not_found"],
        "geo_level": ["village", "parish", None],
        "geo_lat": [60.5, -61.25, None],
        "geo_lon": [27.125, 0.00001, None],
        "geo_radius_km": [1.5, 12.0, None],
        "geo_probability": [0.99, 0.1, 0.0],
        "geo_id": ["gn:1", None, None],
        "geo_name": ["@Saari\tby", None, None],
    }
)
CITED = {"source_title": "Öby baptisms", "source_year": 1750}


@pytest.fixture
def write(tmp_path):
    def call(ending, table=TABLE, **options):
        write_table(table, tmp_path / f"out{ending}", **CITED, **options)
        return tmp_path / f"out{ending}"

    return call


@pytest.mark.parametrize(
    ("ending", "given", "used"),
    [(".csv", ",", ","), (".CSV", ";", ";"), (".tsv", ";", "\t"), (".csv.gz", ",", ",")],
)
def test_csv(write, ending, given, used):
    data = write(ending, separator=given, verbatim=["code", "village"]).read_bytes()
    text = (gzip.decompress(data) if ending.endswith(".gz") else data).decode()
    assert text.startswith("\ufeffcode")
    header, *rows = csv.reader(text[1:].splitlines(), delimiter=used)
    assert header == TABLE.columns
    assert [row[:2] for row in rows] == [["0366", 'Öby, "Iso"'], ["0012", "=1+1"], ["", ""]]
    point = ["-61,25", "0,00001"] if used == ";" else ["-61.25", "0.00001"]
    assert (rows[1][4:6], rows[2][4:6]) == (point, ["", ""])
    assert rows[0][-1] == "'@Saari\tby"


def test_excel_keeps_text_as_text(write):
    sheet = openpyxl.load_workbook(write(".xlsx")).active
    assert list(sheet.values) == [tuple(TABLE.columns), *TABLE.rows()]
    assert sheet["B3"].data_type == "s"


def test_excel_takes_every_kind_of_cell(write):
    cells = {
        "markup": (" <r>a & b</r>\r\n", " <r>a & b</r>\r\n"),
        "day": (date(1950, 1, 2), datetime(1950, 1, 2)),
        "old day": (date(1750, 1, 2), "1750-01-02"),
        "moment": (datetime(1950, 1, 2, 3, 4, 5), datetime(1950, 1, 2, 3, 4, 5)),
        "hour": (time(9, 30), time(9, 30)),
        "long id": (12345678901234567, "12345678901234567"),
        "flag": (True, True),
        "no number": (float("nan"), "NaN"),
        "names": (["a", "b"], "a|b"),
    }
    table = pl.DataFrame({name: [given] for name, (given, _) in cells.items()})
    _, row = openpyxl.load_workbook(write(".xlsx", table)).active.values
    assert list(row) == [shown for _, shown in cells.values()]
    escaped = pl.DataFrame({"text": ["a\x01b_x0041_"]})
    assert pl.read_excel(write(".2.xlsx", escaped)).equals(escaped)


def test_what_excel_cannot_hold_is_refused(tmp_path, write):
    with pytest.raises(InputError, match="Excel holds 1,048,575 rows"):
        check_export(tmp_path / "out.xlsx", rows=2**20)
    with pytest.raises(InputError, match="row 3, column 'note'"):
        write(".xlsx", pl.DataFrame({"note": ["", "x" * 40_000]}))
    assert list(tmp_path.iterdir()) == []


def test_parquet(write):
    assert pyarrow.parquet.read_table(write(".parquet")).to_pylist() == TABLE.to_dicts()


def test_geojson(write):
    path = write(".geojson")
    features = json.loads(path.read_text("utf-8"))["features"]
    assert [feature["properties"] for feature in features] == TABLE.to_dicts()
    assert features[0]["geometry"] == {"type": "Point", "coordinates": [27.125, 60.5]}
    assert features[2]["geometry"] is None
    assert pyogrio.read_info(path)["features"] == 3


def test_geopackage(write):
    table = TABLE.with_columns(fid=pl.lit("a"), geom=pl.lit("b"))
    with closing(sqlite3.connect(write(".gpkg", table))) as db:
        rows = db.execute(f"SELECT {', '.join(table.columns)} FROM places").fetchall()
        column, system = db.execute(
            "SELECT column_name, srs_id FROM gpkg_geometry_columns"
        ).fetchone()
        points = [point for (point,) in db.execute(f"SELECT {column} FROM places")]
    assert (rows, system) == (table.rows(), 4326)
    assert struct.unpack("<dd", points[0][-16:]) == (27.125, 60.5)
    assert points[2] is None


def test_linked_places(write):
    document = json.loads(write(".lp.json").read_text("utf-8"))
    linked, lost, blank = document["features"]
    assert document["@context"].endswith("linkedplaces-context-v1.1.jsonld")
    assert linked == {
        "@id": "urn:hiski-linker:%C3%96by%20baptisms:1",
        "type": "Feature",
        "properties": {"title": 'Öby, "Iso"', "fclasses": ["P"], "record": TABLE.to_dicts()[0]},
        "when": {"timespans": [{"start": {"in": "1750"}}]},
        "names": [
            {"toponym": 'Öby, "Iso"', "citations": [{"label": "Öby baptisms", "year": 1750}]}
        ],
        "geometry": {"type": "Point", "coordinates": [27.125, 60.5], "certainty": "certain"},
        "links": [{"type": "closeMatch", "identifier": "gn:1"}],
    }
    assert (lost["geometry"]["certainty"], lost["links"]) == ("uncertain", [])
    assert blank["geometry"] == {"type": "GeometryCollection", "geometries": []}


def test_linked_places_meets_its_schema(write, shared_data):
    schema = (shared_data / "formats" / "linked_places_feature.schema.json").read_text("utf-8")
    validator = jsonschema.Draft7Validator(json.loads(schema))
    features = json.loads(write(".lp.json").read_text("utf-8"))["features"]
    assert [list(validator.iter_errors(feature)) for feature in features] == [[], [], []]


def test_lp_tsv(write):
    lines = write(".lp.tsv").read_text("utf-8").splitlines()
    linked, _, blank = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    assert linked == {
        "id": "1",
        "title": 'Öby, "Iso"',
        "title_source": "Öby baptisms",
        "fclasses": "P",
        "variants": "Saari by",
        "matches": "gn:1",
        "description": "Point of the village (certain), good to 1.5 km",
        "attestation_year": "1750",
        "lon": "27.125",
        "lat": "60.5",
    }
    assert (blank["title"], blank["lat"]) == ("Unnamed place", "")


@pytest.mark.parametrize("ending", WRITERS)
def test_the_same_table_gives_the_same_bytes_and_nothing_else(write, tmp_path, ending):
    write(ending, TABLE.clear())
    assert write(ending).read_bytes() == write(ending).read_bytes()
    assert [path.name for path in tmp_path.iterdir()] == [f"out{ending}"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.doc", "the extension picks the format"),
        ("nowhere/out.csv", "there is no folder"),
        ("", "is a folder"),
        ("out.lp.tsv", "--source-title"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        check_export(tmp_path / name)


def test_a_missing_extra_names_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    with pytest.raises(LinkerError, match=r"pip install.*\[gis\]"):
        check_export(tmp_path / "out.gpkg")


def test_excel_keeps_times_and_durations_as_values(write):
    row = (time(1, 2), timedelta(hours=30))
    table = pl.DataFrame([row], ["at", "took"], orient="row")
    assert list(openpyxl.load_workbook(write(".xlsx", table)).active.values)[1] == row


@pytest.mark.parametrize("ending", [".geojson", ".gpkg"])
def test_moves_are_lines(write, ending):
    moves = {"from_lat": [60.0, None], "from_lon": 25.0, "to_lat": 61.0, "to_lon": 26.5, "rows": 3}
    _, _, shapes, _ = pyogrio.raw.read(write(ending, pl.DataFrame(moves)))
    assert list(shapely.from_wkb(shapes)) == [shapely.LineString([(25, 60), (26.5, 61)]), None]


@pytest.mark.parametrize("ending", [".geojson", ".gpkg", ".lp.json"])
def test_the_point_is_that_of_the_named_set(write, ending):
    table = TABLE.with_columns(pl.col("^geo_.*$").name.prefix("groom_"), geo_lat=1.0)
    _, _, shapes, _ = pyogrio.raw.read(write(ending, table, prefix="groom_"))
    assert shapely.from_wkb(shapes[0]) == shapely.Point(27.125, 60.5)


def test_linked_places_ids_stay_short_and_apart_whatever_the_title(tmp_path):
    ids = set()
    for title in ("Längelmäen kastetut " * 20 + last for last in "AB"):
        write_table(TABLE, tmp_path / "out.lp.json", source_title=title, source_year=1750)
        features = json.loads((tmp_path / "out.lp.json").read_text("utf-8"))["features"]
        ids |= {feature["@id"] for feature in features}
    assert len(ids) == 6
    assert max(len(one.rpartition(":")[0] + ":999999999") for one in ids) <= 100


def test_lp_tsv_is_read_whole_by_a_reader_that_expects_quoting(tmp_path):
    table = TABLE.with_columns(village=pl.Series(['"Old" Niemi', '"Öby', "Ii"]))
    write_table(table, tmp_path / "out.lp.tsv", source_title='"Kastetut', source_year=1750)
    lines = (tmp_path / "out.lp.tsv").read_text("utf-8").splitlines(keepends=True)
    rows = list(csv.DictReader(lines, delimiter="\t", strict=True))
    assert [row["title"] for row in rows] == ["“Old” Niemi", "“Öby", "Ii"]
    assert {row["title_source"] for row in rows} == {"“Kastetut"}
