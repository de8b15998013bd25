"""How likely a name is for any place at all: from its words' frequency and their letters."""

from itertools import accumulate

import numpy as np
import polars as pl

from hiski_linker.names.index import ALL, Forms, distinct
from hiski_linker.names.smoothing import Level
from hiski_linker.names.sounds import LETTER_BITS, short_letters
from hiski_linker.solver.arrays import Floats, expand, group_max, group_sum
from hiski_linker.solver.numbering import combine, number

ORDER = 4  # knows elements such as -cott; a longer one learns whole names by heart
DISCOUNT, STRENGTH = 0.9, 3.0  # a run of letters seen once is hardly likelier for it
ODD_LETTER = 0.05  # a lost place is spelt as oddly as any other: no letter is impossible
FEWEST_LETTERS = 30  # a tiny gazetteer does not show its whole alphabet
FURTHER_WORD = 0.1  # the chance that a name goes on to another word
REPEAT_DISCOUNT = 4.0  # one place is often listed a few times, with its hall and its parts
# Letters count as this many words, and two for each of the file's: most lost names are new ones.
LETTERS_WEIGHT, LETTERS_PER_USE = 10_000, 2.0
UNSEEN_USES = 3.0  # a word may be this much commoner than the gazetteer happens to show


class Background:
    """P0 of each written form, learnt from the other written names and from the gazetteer's."""

    def __init__(
        self, written: Forms, words: pl.Series, taught: pl.Series, alone: bool = False
    ) -> None:
        """`words` are each written form's, and `taught` those of some of the gazetteer's names.

        Names that are each `alone` teach nothing of one another.
        """
        table = pl.DataFrame({"word": words.str.split(" ")}).with_row_index("form")
        table = table.explode("word")
        self._written, self._form = written, table["form"].to_numpy()
        vocabulary, self._word = distinct(table["word"])
        self._real = written.is_kind(self._form, "whole", "phrase")
        used = np.bincount(self._word[self._real], minlength=len(vocabulary)) > 0
        taught = taught.str.split(" ").explode()
        known = pl.concat([vocabulary.filter(used & (not alone)), taught]).unique()
        spelt = np.exp(log_word_probability(vocabulary, known).clip(-600))
        # Letters alone make short words far commoner than the gazetteer shows them to be.
        counts = taught.value_counts()
        seen = vocabulary.replace_strict(counts[:, 0], counts[:, 1], default=0).to_numpy()
        self._spelt = spelt * np.minimum(
            (seen + UNSEEN_USES) / (spelt * len(taught) + UNSEEN_USES), 1
        )

    def log_probability(self, lost: Floats) -> Floats:
        """`lost` is the chance that each owner is a place that the gazetteer lacks."""
        written, words = self._written, len(self._spelt)
        weight = lost[written.owner[self._form]] * self._real
        uses = group_sum(self._word, weight, words)
        # A word's own use is no evidence for it.
        others = np.maximum(uses - group_max(self._word, weight, words) - REPEAT_DISCOUNT, 0)
        letters = LETTERS_WEIGHT + LETTERS_PER_USE * uses.sum()
        log_word = np.log((letters * self._spelt + others) / (letters + uses.sum()) * FURTHER_WORD)
        log_form = group_sum(self._form, log_word[self._word], len(written.text))
        # A translation need not look like the file's language, and is no rarer for that.
        as_written = np.where(written.is_kind(ALL, "whole", "phrase"), log_form, -np.inf)
        original = group_max(written.owner, as_written, len(lost))[written.owner]
        log_form = np.where(
            written.is_kind(ALL, "translated"), np.maximum(log_form, original), log_form
        )
        by_text = group_max(written.text, log_form - np.log(FURTHER_WORD), len(written.texts))
        return by_text[written.text]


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
    outcome, *before = (
        combine(events >> (LETTER_BITS * back) & ((1 << LETTER_BITS) - 1)) for back in range(ORDER)
    )
    probability = np.full(len(events), 1 / max(outcome.max(initial=0) + 1, FEWEST_LETTERS))
    for context in accumulate(before, combine, initial=np.zeros_like(outcome)):
        level = Level.of(context, outcome)
        probability = level.refine(probability, counts, STRENGTH, DISCOUNT, own=1)
    probability += ODD_LETTER * (1 / FEWEST_LETTERS - probability)
    return group_sum(word[:split], np.log(probability)[event[:split]], len(asked))
