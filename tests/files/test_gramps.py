"""Gramps' places are read as the tree that they are."""

import pytest

from hiski_linker import InputError
from hiski_linker.files.tables.read import read_table

ENGLISH = "Place,Title,Name,Type,Latitude,Longitude,Code,Enclosed_by,Date\r\n"
FINNISH = "Paikka,Otsikko,Nimi,Tyyppi,Leveysaste,Pituusaste,Koodi,Osa paikkaa,Päivämäärä\r\n"
PLACES = (
    "[P3],,Niemi,Village,N60.8,E25.7,,[P2],\r\n"
    "[P2],,Viipuri,Parish,,,,[P1],before 1944\r\n"
    "[P2],,Viipuri,Parish,,,,[P0],after 1944\r\n"
    "[P1],,Finland,Country,,,,,\r\n"
    "[P0],Russia,,Country,,,,,\r\n"
)
PEOPLE = (
    "\r\nPerson,Surname,Given,Call,Suffix,Prefix,Title,Gender,Birth date,Note\r\n[I1],A,B,,,,,,,x"
)


@pytest.fixture
def read(tmp_path):
    def call(text):
        (tmp_path / "gramps.csv").write_bytes(text.encode())
        return read_table(tmp_path / "gramps.csv", expect=["place", "paikka"], records=True)

    return call


@pytest.mark.parametrize("header", [ENGLISH, FINNISH])
@pytest.mark.parametrize("rest", ["", "\r\n", PEOPLE])
def test_each_place_has_its_whole_path(read, header, rest):
    table = read(header + PLACES + rest)
    assert table.frame[table.roles["place"]].to_list() == [
        *("Niemi, Viipuri, Finland", "Viipuri, Finland", "Viipuri, Russia", "Finland", "Russia")
    ]
    assert table.frame.drop(table.hidden).columns == header.strip().split(",")
    assert table.frame[table.roles["lat"]][0] == "N60.8"
    assert len(table.notes) == (rest == PEOPLE)


def test_a_lost_parent_is_reported_and_a_loop_refused(read):
    table = read(ENGLISH + "[P3],,Niemi,Village,,,,[P9],\n")
    assert table.frame[table.roles["place"]].to_list() == ["Niemi"]
    assert "that the file lacks: 1" in table.notes[0]
    with pytest.raises(InputError, match=r"row 2, column 'Enclosed_by'.*encloses itself"):
        read(ENGLISH + "[P1],,A,,,,,[P2],\n[P2],,B,,,,,[P1],\n")
