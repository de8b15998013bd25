"""The search finds just the names that comparing every pair would."""

import random

import jellyfish
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiski_linker.names.search import near_names


def search(queries, names, max_edits):
    found = near_names(pl.Series(queries, dtype=str), pl.Series(names, dtype=str), max_edits)
    return list(zip(*(column.tolist() for column in found), strict=True))


def scan(queries, names, max_edits):
    return [
        (q, n, edits)
        for q, query in enumerate(queries)
        for n, name in enumerate(names)
        if (edits := jellyfish.damerau_levenshtein_distance(query, name)) <= max_edits
    ]


def test_a_letter_may_come_between_transposed_ones():
    assert search(["ca"], ["abc"], 2) == [(0, 0, 2)]


WORDS = st.lists(st.text("abäж東𐌰", max_size=6), max_size=12)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(WORDS, WORDS, st.integers(0, 4))
def test_short_names_in_any_script_match_an_exhaustive_scan(queries, names, max_edits):
    assert search(queries, names, max_edits) == scan(queries, names, max_edits)


def mutate(rng, word):
    letters = list(word)
    for _ in range(rng.randrange(4)):
        at, letter = rng.randrange(len(letters) - 2), rng.choice("abcdefgh")
        a, b, c = letters[at : at + 3]
        letters[at : at + 3] = rng.choice(
            [
                b + a + c,
                a + c + b,
                c + a,
                b + letter + a + c,
                a + b,
                b + c,
                a + letter + c,
                a + b + c + letter,
                letter + a + b + c,
            ]
        )
    return "".join(letters)


@pytest.mark.parametrize("max_edits", range(5))
@pytest.mark.parametrize("length", [7, 9, 10, 11, 12, 13, 15])
def test_names_about_as_long_as_the_hashed_prefix_match_an_exhaustive_scan(length, max_edits):
    rng = random.Random(length)
    word = "".join(rng.choices("abcdefgh", k=length))
    queries, names = ([mutate(rng, word) for _ in range(size)] for size in (60, 150))
    assert search(queries, names, max_edits) == scan(queries, names, max_edits)
