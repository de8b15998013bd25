"""The deletion index finds every name that it promises to."""

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from hiski_linker.names.deletions import DeletionIndex
from hiski_linker.names.search import PREFIX
from hiski_linker.names.texts import Texts

LETTERS = "abäж東"


@st.composite
def edited(draw, name):
    at, letter = draw(st.integers(0, len(name) - 2)), draw(st.sampled_from(LETTERS))
    a, b = name[at : at + 2]
    pairs = [a + b, b + a, a, b, letter + b, a + letter, letter + a + b, a + b + letter]
    return name[:at] + draw(st.sampled_from(pairs)) + name[at + 2 :]


@st.composite
def lengthened(draw, name):
    at = draw(st.integers(0, len(name)))
    return name[:at] + draw(st.sampled_from(LETTERS)) + name[at:]


NAMES = st.lists(st.text(LETTERS, min_size=2, max_size=18), min_size=1, max_size=20)
SHORT_NAMES = st.lists(st.text(LETTERS, min_size=2, max_size=PREFIX - 2), min_size=1, max_size=20)


def missed(names, queries, most_deleted):
    index = DeletionIndex.of(Texts.of(pl.Series(names)), np.ones(len(names), bool))
    query, name = index.near(pl.Series(queries), most_deleted)
    found = set(query[query == name].tolist())
    return [pair for row, pair in enumerate(zip(names, queries, strict=True)) if row not in found]


@given(NAMES, st.data())
def test_a_name_within_one_edit_is_found(names, data):
    assert missed(names, [data.draw(edited(name)) for name in names], 1) == []


@given(SHORT_NAMES, st.data())
def test_a_name_two_edits_off_is_found_if_one_of_them_added_a_letter(names, data):
    assert missed(names, [data.draw(edited(name).flatmap(lengthened)) for name in names], 2) == []


def test_names_that_are_unlike_or_not_sought_are_not_read():
    names = Texts.of(pl.Series(["krzywda", "zalesia", "zalesie", "zalesie"]))
    index = DeletionIndex.of(names, np.array([True, True, True, False]))
    assert index.near(pl.Series(["zalessie"]), 1)[1].tolist() == [2]
