"""`hiski_linker.link` on paths and frames."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import hiski_linker
from hiski_linker import InputError
from hiski_linker.linking.tables import GEO


def test_the_library_gives_what_the_command_does_and_prints_nothing(link, capsys):
    link("records.csv")
    result = hiski_linker.link("records.csv", Path("gazetteer.csv"))
    result.write("library.csv")
    assert Path("library.csv").read_bytes() == Path("out.csv").read_bytes()
    assert capsys.readouterr() == ("", "")
    assert (result.table.height, result.villages.height, result.parishes.height) == (41, 41, 5)
    assert set(result.candidates["village_id"]) <= set(result.villages["village_id"])


def test_a_pandas_frame_keeps_its_index_and_types_and_is_not_changed():
    records = pd.read_csv("records.csv", dtype={"parish": "category", "year": "Int16"})
    records.index = [7] * len(records)
    records[0] = [{"any": "object"}] * len(records)
    records["month"] = pd.Period("1750-05")
    before = records.copy()
    result = hiski_linker.link(records, pd.read_csv("gazetteer.csv"))
    pd.testing.assert_frame_equal(records, before)
    pd.testing.assert_frame_equal(result.table.drop(columns=list(GEO)), before)
    assert result.table["geo_name"].iloc[3] == "Haukkala"
    result.write("out.csv")
    assert pl.read_csv("out.csv")["month"][0] == "1750-05"
    assert isinstance(result.villages, pd.DataFrame)


def test_a_polars_frame_keeps_its_types_and_its_empty_rows():
    records = pl.read_csv("records.csv").cast({"parish": pl.Categorical})
    records = pl.concat([records, records.clear(1)]).with_columns(pl.lit(1).alias("*"))
    table = hiski_linker.link(records, "gazetteer.csv").table
    assert table[:, : records.width].equals(records)
    assert table["geo_status"][-1] == "not_found"


def test_a_result_outlives_its_file_and_never_overwrites_it():
    result = hiski_linker.link("records.csv", "gazetteer.csv")
    Path("records.csv").write_text("changed")
    assert result.table.height == 41
    for write in (result.write, result.save_model):
        with pytest.raises(InputError, match="also an input"):
            write("records.csv")


def test_several_sets_extend_a_pandas_frame():
    records = pd.read_csv("records.csv").assign(home="Hauckala")
    result = hiski_linker.link(records, "gazetteer.csv", village={"": "village", "wife": "home"})
    assert list(result.table.columns[6:]) == [*GEO, *(f"wife_{name}" for name in GEO)]
    assert result.table["wife_geo_name"].iloc[0] == "Haukkala"


def test_places_are_a_tree():
    places = hiski_linker.link("records.csv", "gazetteer.csv").places
    village = places.filter(name="Hauckala").row(0, named=True)
    parish = places.filter(node_id=village["parent_id"]).row(0, named=True)
    assert (village["geo_name"], parish["name"], parish["level"]) == (
        "Haukkala",
        "Haukivesi",
        "parish",
    )
    assert "state" not in places


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="vilage"):
        hiski_linker.link("records.csv", "gazetteer.csv", vilage="Kylä")


def listed_as(records, parishes):
    result = hiski_linker.locate_parishes(records, "gazetteer.csv", parishes=parishes)
    return dict(result.table.select("parish", "recorded_lat").rows()), result.notes


@pytest.fixture
def coded(records):
    """Two parishes of the example, with codes as HisKi writes them."""
    code = pl.col("parish").replace_strict({"Haukivesi": "0366", "Sälvik": "0012"}, default=None)
    return records.select("village", "parish", parish_code=code).drop_nulls()


def parishes(*names):
    return pl.DataFrame(
        {"id": [366, 12], "name": names, "lat": [61.05, 60.55], "lon": [24.1, 23.2]}
    )


def test_codes_match_the_ids_of_the_parish_table(coded):
    table = parishes("Gäddvik", "Hyljelahti")
    assert listed_as(coded, table)[0] == {"Haukivesi": 61.05, "Sälvik": 60.55}
    assert listed_as(coded.drop("parish"), table)[0] == {"366": 61.05, "12": 60.55}


def test_codes_keep_namesake_parishes_apart(coded):
    namesakes = coded.with_columns(parish=pl.lit("Pyhäjärvi"))
    found, _ = listed_as(namesakes, parishes("Pyhäjärvi", "Pyhäjärvi"))
    assert found == {"Pyhäjärvi #366": 61.05, "Pyhäjärvi #12": 60.55}


def test_codes_of_another_numbering_are_not_believed(coded):
    table = parishes("Haukivesi", "Sälvik").with_columns(pl.col("id").reverse())
    found, notes = listed_as(coded, table)
    assert found == {"Haukivesi": 61.05, "Sälvik": 60.55}
    assert "not the ids" in notes[0]


def test_a_named_pandas_index_serves_as_a_column():
    records = pd.read_csv("records.csv").set_index(["id", "parish", "village"])
    result = hiski_linker.link(records, pd.read_csv("gazetteer.csv", index_col="id"))
    plain = hiski_linker.link("records.csv", "gazetteer.csv").table
    assert result.table["geo_id"].dropna().tolist() == plain["geo_id"].drop_nulls().to_list()
    assert list(result.table.columns) == ["region", "year", *GEO]
    result.write("out.csv")
    assert pl.read_csv("out.csv").columns[:3] == ["id", "parish", "village"]


def test_a_geopackage_takes_128_bit_numbers_as_text(records):
    hiski_linker.link(records.cast({"id": pl.Int128}), "gazetteer.csv", out="out.gpkg")
    with closing(sqlite3.connect("out.gpkg")) as layer:
        assert layer.execute("SELECT id FROM places").fetchone() == ("1",)
