"""How likely a name is for any place at all: from its words' frequency and their letters."""

from collections.abc import Sequence
from copy import copy

import numpy as np
import polars as pl

from hiski_linker.names.index import ALL, Forms
from hiski_linker.names.smoothing import Events, LetterCounts, Table, smoothed
from hiski_linker.names.sounds import LETTER_BITS, short_letters
from hiski_linker.names.texts import hashes
from hiski_linker.solver.arrays import Bools, Floats, Ints, expand, frozen, group_max, group_sum
from hiski_linker.solver.numbering import number

ORDER = 4  # knows elements such as -cott; a longer one learns whole names by heart
STRENGTH = 3.0  # as how many letters a shorter context counts
ODD = 0.05  # of lost places' letters, and of their names: those unlike all that are known
ALPHABET = 30
FURTHER_WORD = 0.1  # the chance that a name goes on to another word
REPEAT_DISCOUNT = 4.0  # one place is often listed a few times, with its hall and its parts
# Letters count as this many words, and two for each of the file's: most lost names are new ones.
LETTERS_WEIGHT, LETTERS_PER_USE = 10_000, 2.0
UNSEEN_USES = 3.0  # a word may be this much commoner than the gazetteer happens to show


@frozen
class UsualNames:
    """What some of the gazetteer's names look like."""

    letters: LetterCounts
    uses: Table  # of each word, by its hash

    @classmethod
    def of(cls, names: pl.Series) -> "UsualNames":
        words = names.str.split(" ").explode()
        return cls(letters_of(words), Table.of_sums(_hashes(words), np.ones(len(words))))


class Background:
    """P0 of each written form, learnt from the other written names and from the gazetteer's."""

    def __init__(
        self, written: Forms, words: pl.Series, usual: Sequence[UsualNames], alone: bool = False
    ) -> None:
        """`words` are each written form's. Names that are each `alone` teach nothing."""
        phrases, numbers = words.to_list(), dict[str, int]()
        counts = [phrase.count(" ") + 1 for phrase in phrases]
        self._written, self._form = written, np.arange(len(words)).repeat(counts)
        word = (numbers.setdefault(each, len(numbers)) for each in " ".join(phrases).split(" "))
        self._word = np.fromiter(word, np.int64, len(self._form))
        vocabulary = pl.Series(list(numbers), dtype=pl.String)
        # Without this, a name of another language would seem likelier as any entry, misspelt.
        length = group_sum(self._form, np.array([*map(len, numbers)])[self._word], len(words))
        self._log_odd = np.log(ODD) - np.log(ALPHABET) * (length + 1)
        self._real = written.is_kind(self._form, "whole", "phrase")
        used = np.bincount(self._word[self._real], minlength=len(vocabulary)) > 0
        self._grams, self._keys = _Grams.of(vocabulary), _hashes(vocabulary)
        self._own = [] if alone else [self._grams.counts(used)]
        self._spelt = self._as_spelt(usual)

    def among(self, usual: Sequence[UsualNames]) -> "Background":
        """The same names, judged by these of the gazetteer's."""
        other = copy(self)
        other._spelt = self._as_spelt(usual)
        return other

    def _as_spelt(self, usual: Sequence[UsualNames]) -> Floats:
        letters = [*self._own, *(each.letters for each in usual)]
        spelt = np.exp(self._grams.log_probability(letters).clip(-600))
        # Letters alone make short words far commoner than the gazetteer shows them to be.
        seen = sum(each.uses.at(self._keys)[:, 0] for each in usual)
        expected = spelt * sum(each.uses.rows.sum() for each in usual)
        return np.asarray(spelt * np.minimum((seen + UNSEEN_USES) / (expected + UNSEEN_USES), 1))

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
        log_form = np.logaddexp(log_form - np.log(FURTHER_WORD), self._log_odd)
        return group_max(written.text, log_form, len(written.texts))[written.text]


def letters_of(words: pl.Series) -> LetterCounts:
    """Each distinct word counts once."""
    distinct = words.unique()
    return _Grams.of(distinct).counts(np.ones(len(distinct), bool))


def log_word_probability(words: pl.Series, known: Sequence[LetterCounts]) -> Floats:
    """Of each word, learnt from the `known` words less that word itself."""
    return _Grams.of(words).log_probability(known)


@frozen
class _Grams:
    events: Events  # the distinct runs of letters
    # For each letter.
    word: Ints
    gram: Ints  # the run that ends at it

    @classmethod
    def of(cls, words: pl.Series) -> "_Grams":
        letters = short_letters(each + " " for each in words.to_list())
        word, position = expand(letters.starts, letters.lengths)
        grams = np.zeros(len(word), np.int64)
        for back in range(ORDER):
            earlier = letters.codes.take(position - back, mode="clip").astype(np.int64)
            grams |= earlier * (position - back >= letters.starts[word]) << (LETTER_BITS * back)
        distinct, gram = number(grams)
        before, last = np.divmod(distinct, 1 << LETTER_BITS)
        contexts = [before % (1 << LETTER_BITS * back) for back in range(ORDER)]
        return cls(Events.of(contexts, last), word, gram)

    def counts(self, is_counted: Bools) -> LetterCounts:
        seen = group_sum(self.gram, is_counted[self.word], 0)
        return LetterCounts.of(self.events, seen, 0 * seen)

    def log_probability(self, known: Sequence[LetterCounts]) -> Floats:
        evenly = np.full(self.events.cell.shape[1], 1 / ALPHABET)
        probability = smoothed(self.events, known, evenly, STRENGTH, own=1)
        probability += ODD * (evenly - probability)
        return group_sum(self.word, np.log(probability)[self.gram], 0)


def _hashes(words: pl.Series) -> Ints:
    return hashes(words) >> 1
