"""One place, at once."""

import re

import pandas as pd
import polars as pl
import pytest

import hiski_linker


def test_a_text_gives_an_answer():
    answer = hiski_linker.geocode("Perth, Scotland")
    assert (answer.status, answer.name, round(answer.lat)) == ("linked", "Perth", 56)
    assert [hiski_linker.geocode(text).lat for text in ("", "unknown")] == [None, None]


def test_lists_and_series_keep_their_order_and_blanks():
    texts, names = ["Åbo", None, "Perth, Scotland", "Åbo"], ["Turku", None, "Perth", "Turku"]
    for given in (texts, tuple(texts), pl.Series(texts)):
        assert hiski_linker.geocode(given)["geo_name"].to_list() == names
    found = hiski_linker.geocode(pd.Series(texts, index=[*"wxyz"]))
    assert found["geo_name"].dropna().to_dict() == {"w": "Turku", "y": "Perth", "z": "Turku"}
    assert hiski_linker.geocode([]).columns == hiski_linker.geocode(texts).columns
    with pytest.raises(hiski_linker.InputError, match="use link"):
        hiski_linker.geocode(pl.DataFrame({"place": texts}))


def test_find_gives_the_answer_and_its_rivals(run):
    perth, nothing = run("find", "Perth", "Qqxzy, Wisconsin").out.split("\n\n")
    assert "Australia" in perth
    assert "Scotland" in perth
    assert "Probably not in the gazetteer. It lies in Wisconsin" in nothing


def test_find_lists_no_entry_of_the_answers_own_place_as_its_rival(run):
    for said in run("find", "Durham, England", "Turku", "Perth").out.split("\n\n"):
        assert 50 < sum(map(float, re.findall(r"([\d.]+)%", said))) < 100.5


def test_dir_shows_the_public_names():
    public = {name for name in dir(hiski_linker) if not name.startswith("_")}
    assert public == set(hiski_linker.__all__) >= {"geocode", "link", "Project"}
