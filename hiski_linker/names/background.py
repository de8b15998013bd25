"""How likely a name is for any place at all: from its words' frequency and their letters."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hiski_linker.names.index import ALL, Forms
from hiski_linker.names.smoothing import Events, LetterCounts, Table, smoothed
from hiski_linker.names.sounds import LETTER_BITS, short_letters
from hiski_linker.names.texts import hashes
from hiski_linker.solver.arrays import Floats, Ints, expand, frozen, group_max, group_sum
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
        own = [] if alone else [letters_of(vocabulary.filter(used))]
        letters = [*own, *(each.letters for each in usual)]
        spelt = np.exp(log_word_probability(vocabulary, letters).clip(-600))
        # Letters alone make short words far commoner than the gazetteer shows them to be.
        keys = _hashes(vocabulary)
        seen = sum(each.uses.at(keys)[:, 0] for each in usual)
        expected = spelt * sum(each.uses.rows.sum() for each in usual)
        self._spelt = spelt * np.minimum((seen + UNSEEN_USES) / (expected + UNSEEN_USES), 1)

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
    events, _, gram = _grams(words.unique())
    seen = np.bincount(gram).astype(float)
    return LetterCounts.of(events, seen, 0 * seen)


def log_word_probability(words: pl.Series, known: Sequence[LetterCounts]) -> Floats:
    """Of each word, learnt from the `known` words less that word itself."""
    events, word, gram = _grams(words)
    evenly = np.full(events.cell.shape[1], 1 / ALPHABET)
    probability = smoothed(events, known, evenly, STRENGTH, own=1)
    probability += ODD * (evenly - probability)
    return group_sum(word, np.log(probability)[gram], len(words))


def _grams(words: pl.Series) -> tuple[Events, Ints, Ints]:
    """The distinct runs of letters, and for each letter its word and the run that ends at it."""
    letters = short_letters(each + " " for each in words.to_list())
    word, position = expand(letters.starts, letters.lengths)
    grams = np.zeros(len(word), np.int64)
    for back in range(ORDER):
        earlier = letters.codes.take(position - back, mode="clip").astype(np.int64)
        grams |= earlier * (position - back >= letters.starts[word]) << (LETTER_BITS * back)
    distinct, gram = number(grams)
    before, last = np.divmod(distinct, 1 << LETTER_BITS)
    contexts = [before % (1 << LETTER_BITS * back) for back in range(ORDER)]
    return Events.of(contexts, last), word, gram


def _hashes(words: pl.Series) -> Ints:
    return hashes(words) >> 1
