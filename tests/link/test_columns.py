"""Which columns are taken for places, and what reaches the linker from their cells."""

from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

from hiski_linker import InputError
from hiski_linker.files.records.columns import choose_columns
from hiski_linker.files.records.read import read_records
from hiski_linker.files.tables.read import read_table
from hiski_linker.files.tables.table import FEW_ROWS


def table_of(header, *rows):
    filled = ",".join(["Niemi"] * len(header.split(",")))
    Path("r.csv").write_text("\n".join([header, *(rows or [filled])]), "utf-8")
    return read_table("r.csv")


def sets(header, *rows, **named):
    return choose_columns(table_of(header, *rows), named).sets


def places(columns, place_levels=(), **named):
    """The filled levels of each row."""
    [file], found = read_records(pl.DataFrame(columns), named, place_levels)
    rows = found.drop("records")[file.sets[""].index].to_dicts()
    return [{level: name for level, name in row.items() if name is not None} for row in rows]


@pytest.mark.parametrize(
    "header",
    [
        *(
            "Birthplace",
            "Place of birth",
            "BIRTH_PLACE",
            "Geburtsort",
            "syntymäpaikka",
            "Födelseort",
        ),
        *("geboorteplaats", "Lieu de naissance", "Miejsce urodzenia", "residence", "Town", "city"),
    ],
)
def test_a_usual_header_needs_no_option(header):
    assert sets(f"name,{header}") == {"": {"place": header}}


def test_a_column_is_judged_by_its_cells():
    assert sets("Ort,By", "Ketton,JS", "Wing,M.K.") == {"": {"place": "Ort"}}
    assert sets("place,By", "Ketton,John Smith") == {"": {"place": "place"}}
    assert sets("Ort,By", "Ketton,Wing") == {"": {"village": "By"}}
    assert sets("place,location,house,land", "http://x.org/1,Wing,12,3.5") == {
        "": {"place": "location"}
    }
    assert sets("place,date,year", "Wing,Easter,1750") == {"": {"place": "place", "date": "year"}}
    assert sets("village", *map(str, range(1000)), *(f"Wing {n}" for n in range(2000)))


def test_each_event_gets_its_own_set():
    header = "Birth date,Birthplace,Died,Deathplace,Death country"
    assert sets(header, "1750,Wing,1800,Paris,France") == {
        "": {"place": "Birthplace", "date": "Birth date"},
        "death": {"country": "Death country", "place": "Deathplace", "date": "Died"},
    }


def test_the_order_of_the_events_columns_changes_nothing():
    assert sets("Deathplace,Birthplace") == sets("Birthplace,Deathplace")


def test_a_wider_column_goes_with_the_place_beside_it():
    assert sets("Birthplace,County") == {"": {"region": "County", "place": "Birthplace"}}
    assert sets("Kylä,Srk,Syntymäpaikka") == {
        "": {"parish": "Srk", "village": "Kylä"},
        "birth": {"place": "Syntymäpaikka"},
    }
    assert sets("Kylä,Srk,From", place="origin=From") == {"origin": {"place": "From"}}
    assert sets("place,city") == {"": {"parish": "city", "place": "place"}}


@pytest.mark.parametrize("again", ["Kylä,Talo", "Kylä.1,Talo.1", "Kylä...5,Talo...6"])
def test_repeated_headers_are_two_sets(again):
    table = table_of(f"Vihitty,Kylä,Talo,Vaimo,{again},Srk", "1.2.1826,Aa,Bb,Cc,Dd,Ee,Ff")
    village, farm = table.columns[4:6]
    shared = {"parish": "Srk", "date": "Vihitty"}
    first, second = {"village": "Kylä", "farm": "Talo"}, {"village": village, "farm": farm}
    assert choose_columns(table, {}).sets == {"": shared | first, "second": shared | second}
    named = {"village": {"groom": "Kylä", "bride": village}}
    assert choose_columns(table, named).sets == {"groom": shared | first, "bride": shared | second}


def test_a_lone_farm_goes_with_the_village_before_it():
    assert sets("Kylä,Kylä,Talo") == {
        "": {"village": "Kylä"},
        "second": {"village": "Kylä (2)", "farm": "Talo"},
    }


def test_a_level_without_a_name_serves_every_set():
    assert sets("a,b,c,d", village=["groom=a", "bride=b"], parish=["c", "bride=d"]) == {
        "groom": {"parish": "c", "village": "a"},
        "bride": {"parish": "d", "village": "b"},
    }
    assert sets("a,b", village=["a", "bride=b"]) == {
        "": {"village": "a"},
        "bride": {"village": "b"},
    }
    assert sets("a=b,b", village="a=b") == {"": {"village": "a=b"}}


def test_a_known_point_belongs_to_one_set():
    found = sets("Birthplace,Deathplace,y,x", lat="y", lon="x")
    assert ["lat" in roles for roles in found.values()] == [True, False]
    with pytest.raises(InputError, match="--lat groom=y"):
        sets("a,b,y,x", village=["groom=a", "bride=b"], lat="y", lon="x")


def test_a_format_can_fix_the_roles():
    roles = {"village": "a", "parish": "b", "date": "c", "second place": "d", "tie": "e"}
    table = replace(table_of("a,b,c,d,e,farm"), roles=roles)
    choice = choose_columns(table, {})
    assert choice.sets == {
        "": {"parish": "b", "village": "a", "date": "c"},
        "second": {"place": "d", "date": "c"},
    }
    assert (choice.ties, choose_columns(table, {"tie": ""}).ties) == (["e"], [])


def test_a_place_cell_stays_whole_and_on_one_line():
    cells = ["Aho, Niemi, Orimattila, Uusimaa, Finland", "Wing,\r\nRut\0land"]
    assert places({"place": cells}) == [{"place": cells[0]}, {"place": "Wing, Rutland"}]


def test_a_country_is_the_widest_part():
    columns = {"city": ["Paris", "Paris, France", None], "country": "France"}
    assert places(columns) == [{"place": "Paris, France"}] * 2 + [{"place": "France"}]
    assert places({"village": ["Wing"], "country": "UK"}) == [{"village": "Wing", "wider": "UK"}]


def test_a_state_is_kept_beside_a_county():
    columns = {"City": ["Paris"], "County": "Lamar", "State": "Texas", "Country": "USA"}
    assert places(columns) == [{"place": "Paris", "region": "Lamar", "wider": "Texas, USA"}]
    del columns["County"]
    assert places(columns) == [{"place": "Paris", "region": "Texas", "wider": "USA"}]
    assert places(columns, region="") == [{"place": "Paris, USA"}]
    assert places({"village": ["Wing"], "land": "arable"}) == [{"village": "Wing"}]


def test_a_name_in_a_cell_and_in_a_column_counts_once():
    columns = {
        "place": ["Niemi, Orimattila, Finland", "Niemi", "Orimattila"],
        "parish": "Orimattila",
    }
    assert places(columns) == [
        {"parish": "Orimattila", "place": "Niemi", "wider": "Finland"},
        {"parish": "Orimattila", "place": "Niemi"},
        {"parish": "Orimattila", "place": "Orimattila"},
    ]
    assert places({"farm": "Aho", "place": ["Niemi, Nastola", "Aho, Niemi, Nastola", None]}) == [
        *[{"place": "Aho, Niemi, Nastola"}] * 2,
        {"farm": "Aho"},
    ]


def test_parts_beyond_the_given_levels_are_kept():
    assert places({"place": ["Niemi, Nastola, Häme, Finland"]}, ["village", "parish"]) == [
        {"village": "Niemi", "parish": "Nastola", "wider": "Häme, Finland"}
    ]
    assert places({"place": ["Nastola, Niemi, Aho"]}, ["parish", "village"]) == [
        {"village": "Niemi", "parish": "Nastola", "place": "Aho"}
    ]


@pytest.mark.parametrize(
    "mark", ['"', "''", "〃", '-"-', "do.", "Do", "d:o", "Ibid.", "ditto", "sama"]
)
def test_a_ditto_mark_repeats_the_cell_above(mark):
    cells = [mark, "Wing", mark, f" {mark} ", None, mark, "Ketton", mark]
    found = [row.get("village") for row in places({"village": cells})]
    assert found == [None, "Wing", "Wing", "Wing", None, None, "Ketton", "Ketton"]


@pytest.mark.parametrize("times", [1, FEW_ROWS])
def test_a_long_file_is_read_as_a_short_one(times):
    rows = ["1,Wing,Rutland", ",do.,Rutland", " , , ", " ,,Rutland", "2,Wing,", ",,", "3,Wing,do."]
    Path("r.csv").write_text("\n".join(["no,village,parish", *rows * times]))
    [file], found = read_records("r.csv", {})
    wing, only_wing = ("Wing", "Rutland"), ("Wing", None)
    of_rows = found["village", "parish"][file.sets[""].index].rows()
    assert of_rows == [wing, wing, (None, "Rutland"), only_wing, only_wing] * times
    assert sorted(found["records"]) == [times, 2 * times, 2 * times]
    assert file.table.dropped == 2 * times


def test_a_ditto_mark_in_a_cell_repeats_that_part():
    cells = ["Wing, Rutland, UK", "Ketton, do., do.", "ibid.", "Boise, Id.", "Sama, Asturias", ",,"]
    found = [row["place"] for row in places({"place": cells})]
    assert found == [cells[0], *["Ketton, Rutland, UK"] * 2, *cells[3:]]


def test_a_word_for_ditto_is_a_town_in_a_country_that_has_one():
    towns = ["Arusha", "Same", "same", "Boston", "Same", "Gijón", "Sama", "Dili", "SAME"]
    countries = ["Tanzania", "do.", "Tansania", "USA", "USA", "Spain", "Spain", "TL", "TL"]
    found = [row["place"].split(",")[0] for row in places({"town": towns, "country": countries})]
    assert found == ["Arusha", "Same", "Same", "Boston", "Boston", "Gijón", "Sama", "Dili", "SAME"]


def test_codes_are_not_ditto_marks():
    found = places({"city": ["Lyon", "Boise", "Nagua"], "country": ["FR", "ID", "DO"]})
    assert [row["place"] for row in found] == ["Lyon, FR", "Boise, ID", "Nagua, DO"]
