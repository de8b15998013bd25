"""Which stored gazetteer a given one replaces. A file's name alone never decides it."""

import polars as pl
import pytest

import hiski_linker
from hiski_linker import Project

RECORDS = pl.DataFrame({"village": ["Niemi"]})
NORTH = "id,name,lat,lon\n1,Niemi,66,27\n2,Vaara,66.1,27\n"
SOUTH = "id,name,lat,lon\n1,Niemi,61,27\n2,Mäki,61.1,27\n3,Koski,61.2,27\n"


@pytest.fixture
def give(tmp_path):
    def call(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        hiski_linker.link(RECORDS, tmp_path / name, store=tmp_path / "p.db")
        return dict(Project(tmp_path / "p.db").gazetteers().select("name", "entries").rows())

    return call


def test_a_namesake_file_of_other_places_joins_and_each_can_be_given_again(give):
    give("north/places.csv", NORTH)
    both = {"places.csv": 2, "places.csv (2)": 3}
    assert give("south/places.csv", SOUTH) == both
    assert give("south/places.csv", SOUTH) == both
    assert give("north/places.csv", NORTH) == both


def test_a_file_replaces_its_earlier_self_however_it_was_edited(give):
    give("places.csv", NORTH)
    assert give("places.csv", SOUTH) == {"places.csv": 3}


def test_a_file_that_was_moved_and_corrected_replaces_it_too(give):
    give("old/places.csv", SOUTH)
    assert give("new/places.csv", SOUTH.replace("Koski", "Kaski")) == {"places.csv": 3}


def test_a_gazetteer_does_not_replace_the_short_list_that_corrects_it(give):
    give("mine.csv", "id,name,lat,lon\n1,Niemi,61.01,27\n")
    assert give("all.csv", SOUTH) == {"mine.csv": 1, "all.csv": 3}


def test_a_gazetteers_columns_are_remembered_and_need_not_suit_the_next(give, tmp_path):
    own = NORTH.replace("name", "N1")
    (tmp_path / "own.csv").write_text(own, "utf-8")
    options = {"store": tmp_path / "p.db", "gazetteer_columns": {"name": "N1"}}
    hiski_linker.link(RECORDS, tmp_path / "own.csv", **options)
    assert give("own.csv", own + "3,Oja,66.2,27\n") == {"own.csv": 3}
    assert give("south.csv", SOUTH) == {"own.csv": 3, "south.csv": 3}
