"""How likely a name is for any place at all: from its words' frequency and their letters."""

import numpy as np
import polars as pl

from hiski_linker.names.index import Forms, distinct
from hiski_linker.names.smoothing import Level, number
from hiski_linker.names.sounds import LETTER_BITS, short_letters
from hiski_linker.solver.arrays import Floats, expand, group_max, group_sum

ORDER = 5  # long enough to know elements such as -cott and järv-
DISCOUNT, STRENGTH = 0.9, 3.0
FEWEST_LETTERS = 30  # a tiny gazetteer does not show its whole alphabet
FURTHER_WORD = 0.2  # the chance that a name goes on to another word
REPEAT_DISCOUNT = 1.9  # a word's own use, and nearly one more: a place is often listed twice
LETTERS_WEIGHT = 10_000  # as words: a small file says little about which words are common
MOST_TAUGHT = 60_000  # gazetteer names; more would cost time and teach little


def log_name_probability(written: Forms, modern: Forms) -> Floats:
    """Of each written text, learnt from the other written names and from the gazetteer's."""
    table = pl.DataFrame({"word": written.words.str.split(" ")}).with_row_index("form")
    table = table.explode("word")
    form = table["form"].to_numpy()
    vocabulary, word = distinct(table["word"])
    real = written.is_kind("whole", "phrase")[form]
    uses = np.bincount(word[real], minlength=len(vocabulary))
    names = np.flatnonzero(modern.is_kind("whole", "phrase"))
    taught = modern.words.gather(names[:: 1 + len(names) // MOST_TAUGHT]).str.split(" ").explode()
    known = pl.concat([vocabulary.filter(uses > 0), taught]).unique()
    weight = LETTERS_WEIGHT + 2 * uses.sum()
    probability = weight * np.exp(log_word_probability(vocabulary, known).clip(-600))
    probability += np.maximum(uses - REPEAT_DISCOUNT, 0)
    log_word = np.log(probability / (weight + uses.sum()) * FURTHER_WORD)
    log_form = group_sum(form, log_word[word], len(written.text)) - np.log(FURTHER_WORD)
    return group_max(written.text, log_form, len(written.texts))


def log_word_probability(asked: pl.Series, known: pl.Series) -> Floats:
    """Of each word `asked`, learnt from the distinct words `known`, less that word itself."""
    letters = short_letters(pl.concat([asked, known]) + " ")
    word, position = expand(letters.starts, letters.lengths)
    grams = np.zeros(len(word), np.int64)
    for back in range(ORDER):
        earlier = letters.codes.take(position - back, mode="clip").astype(np.int64)
        grams |= earlier * (position - back >= letters.starts[word]) << (LETTER_BITS * back)
    events, event = number(grams)
    split = letters.lengths[: len(asked)].sum()
    counts = np.bincount(event[split:], minlength=len(events)).astype(float)
    outcome = events & ((1 << LETTER_BITS) - 1)
    alphabet = np.count_nonzero(np.bincount(outcome))
    probability = np.full(len(events), 1 / max(alphabet, FEWEST_LETTERS))
    for order in range(1, ORDER + 1):
        context = (events & ((1 << (LETTER_BITS * order)) - 1)) - outcome
        level = Level.of(context, outcome)
        probability = level.refine(probability, counts, STRENGTH, DISCOUNT, own=1)
    return group_sum(word[:split], np.log(probability)[event[:split]], len(asked))
