"""Aligning names, and the probabilities of spellings."""

import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiski_linker.names import alignment
from hiski_linker.names.background import letters_of, log_word_probability
from hiski_linker.names.changes import commonest_changes
from hiski_linker.names.sounds import short_letters
from hiski_linker.names.spelling import Pairs, Spelling
from hiski_linker.names.texts import Texts

WORDS = st.text("abkäxж", min_size=1, max_size=9)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=8))
def test_the_steps_of_an_alignment_read_one_name_and_write_the_other(pairs):
    modern, written = (short_letters(pl.Series(side)) for side in zip(*pairs, strict=True))
    each = np.arange(len(pairs))
    pair, steps = alignment.align(modern, written, each, each)
    for number, names in enumerate(pairs):
        own = steps[pair == number]
        reads = own[alignment.field(own, alignment.OPERATION) != alignment.INSERT]
        codes = alignment.field(reads, alignment.CURRENT), alignment.field(own, alignment.OUT)
        assert tuple("".join(chr(c - 1) for c in side if c) for side in codes) == names


def scorer(*pairs):
    modern, written = (pl.Series(side) for side in zip(*pairs, strict=True))
    scored = Pairs(Texts.of(written), Texts.of(modern))
    return scored, scored.add(np.arange(len(pairs)), np.arange(len(pairs)))


@pytest.mark.parametrize(
    ("modern", "usual", "unusual"),
    [
        ("pukkala", "puckala", "purkala"),
        ("tuovila", "tuowila", "tuosila"),
        ("laksola", "laxola", "lamola"),
        ("abington", "abbington", "abrington"),
        ("берёза", "береза", "бермза"),
    ],
)
def test_the_prior_knows_the_usual_habits(modern, usual, unusual):
    pairs, number = scorer((modern, usual), (modern, unusual))
    likely, unlikely = pairs.log_probability(Spelling())[number]
    assert likely > unlikely + 1.5


def test_a_habit_is_learnt_from_links_and_carries_to_new_names():
    names = [
        "".join(parts) for parts in itertools.product(["ta", "ko", "pi"], "m", ["ala", "ori", "es"])
    ]
    pairs, number = scorer(*((name, name.replace("m", "z")) for name in [*names, "sumila"]))
    links = np.zeros(len(number))
    links[number[:-1]] = 1
    before, after = (
        pairs.log_probability(s)[number[-1]] for s in (Spelling(), pairs.fit(links, 0 * links))
    )
    assert after > before + 4


def test_the_spellings_of_a_name_have_no_more_than_all_the_probability():
    written = ["".join(w) for size in range(1, 6) for w in itertools.product("akoc", repeat=size)]
    pairs, number = scorer(*(("kako", name) for name in written))
    assert 0.6 < np.exp(pairs.log_probability(Spelling())[number]).sum() <= 1


def test_a_word_is_no_evidence_for_itself_but_its_like_are():
    known = pl.Series(["hakala", "takala", "makala", "rakala", "zyxwvu"])
    usual, odd = log_word_probability(pl.Series(["hakala", "zyxwvu"]), [letters_of(known)])
    assert odd < 6 * np.log(1 / 20) < usual


def test_changes_are_named_as_people_would():
    modern = pl.Series(["maksa", "oksala", "kukko", "mikko"])
    changes = commonest_changes(modern, pl.Series(["maxa", "oxala", "kucko", "micko"]))
    assert {(change["modern"], change["written"]) for change in changes} == {
        ("ks", "x"),
        ("kk", "ck"),
    }
