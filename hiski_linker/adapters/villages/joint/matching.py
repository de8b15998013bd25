"""How strongly its spelling says that a written name is a gazetteer entry, and no lost place."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.joint.places import Weights, affix_weights
from hiski_linker.adapters.villages.model import SPELLING_CLASSES, SURPRISES, Model
from hiski_linker.names.background import Background
from hiski_linker.names.index import Forms, positions
from hiski_linker.names.spelling import Pairs
from hiski_linker.solver.arrays import Floats, Ints, Rows, group_sum
from hiski_linker.solver.numbering import number

# How likely each kind of form of a written name is to be what the gazetteer calls the place.
WRITTEN_FORMS = {
    "whole": 1.0,
    "phrase": 1.0,
    "reordered": 0.3,
    "translated": 0.3,
    "first": 0.15,
    "last": 0.25,
    "ending": 0.03,
}
NAMESAKE_SHARE = 0.7  # of lost places, the share that bear a name which the gazetteer has elsewhere
NAMESAKE_DISCOUNT = 0.6  # a name that occurs once will seldom occur again
UNLISTED_NAMES = 200.0  # a name is not common just because the gazetteer is short
COMMONEST_NAME = 0.01  # of lost places, however many bear the name in the gazetteer
USUALLY_LOST = 0.3  # what is believed of each name before the first solve


@dataclass(frozen=True)
class Matches(Rows):
    written: Ints  # rows of the written forms
    modern: Ints  # rows of the gazetteer's forms
    pair: Ints  # their texts' number in `Pairs`

    def merged(self, *others: "Matches") -> "Matches":
        """All of them, each once."""
        matches = self.plus(*others)
        keys, position = number(matches.written << 32 | matches.modern)
        example = np.empty(len(keys), np.int64)
        example[position] = np.arange(len(position))
        return matches.take(example)


class Matcher:
    def __init__(self, written: Forms, modern: Forms, model: Model) -> None:
        self.written, self.modern = written, modern
        self.pairs = Pairs(written.texts, modern.texts, model.spelling.steps)
        self.background = Background(written, modern)
        self.lost = np.full(len(written.offsets) - 1, USUALLY_LOST)

    def matches(self, written: Ints, modern: Ints) -> Matches:
        # Kivijärvi and Kiviniemi share a stem, and are not one name.
        kept = ~(self.written.is_kind("ending")[written] & self.modern.is_kind("ending")[modern])
        written, modern = written[kept], modern[kept]
        pair = self.pairs.add(self.written.text[written], self.modern.text[modern])
        return Matches(written, modern, pair)

    def affix_pairs(self, matches: Matches) -> tuple[Ints, Ints, Ints]:
        """The matches where both names left words out, and the numbers of those words."""
        written, modern = self.written, self.modern
        both = np.flatnonzero(written.shortened[matches.written] & modern.shortened[matches.modern])
        left, right = written.left_out[1], modern.left_out[1]
        return both, left[matches.written[both]], right[matches.modern[both]]


class Scores:
    """A matcher's pairs under one model.

    A lost place has a novel name, or one that the gazetteer has elsewhere. All probabilities of a
    written name are kept as multiples of its probability as a novel name.
    """

    def __init__(self, matcher: Matcher, model: Model, weights: Weights) -> None:
        self.matcher, self.model, self.weights = matcher, model, weights
        written, modern, pairs = matcher.written, matcher.modern, matcher.pairs
        self.log_probability = pairs.log_probability(model.spelling)
        log_novel = matcher.background.log_probability(matcher.lost)[pairs.written]
        self.pair_ratio = np.exp((self.log_probability - log_novel).clip(-100, 100))
        self._form = affix_weights(written, WRITTEN_FORMS | model.written_forms)[written.affix]
        bearers = modern.bearers[pairs.modern]
        usage = group_sum(modern.text, weights.form, len(modern.texts))[pairs.modern]
        frequency = np.minimum(usage / (weights.total + UNLISTED_NAMES), COMMONEST_NAME)
        each = NAMESAKE_SHARE * self.pair_ratio * frequency / bearers
        self._of_one_bearer = each * np.minimum(bearers - NAMESAKE_DISCOUNT, 1)
        namesakes = group_sum(
            pairs.written, each * (bearers - NAMESAKE_DISCOUNT), len(written.texts)
        )
        by_name = group_sum(written.name, self._form * namesakes[written.text], 0)
        self.as_lost = 1 - NAMESAKE_SHARE + by_name[written.name]  # for each written form
        self.form_ratio = self._form * written.share / self.as_lost

    def odds(self, matches: Matches) -> Floats:
        """P(written | entry) · the entry's weight / P(written | lost), as far as it is trusted."""
        odds = self.pair_ratio[matches.pair] * self.form_ratio[matches.written]
        odds *= self.weights.form[matches.modern]
        if self.model.affix_pairs:
            odds *= self._affix_pair_weights(matches)
        return odds * np.array(self.model.trust)[self.classes(matches)]

    def _affix_pair_weights(self, matches: Matches) -> Floats:
        learnt, matcher = self.model.affix_pairs, self.matcher
        sides = pl.Series(list(learnt)).str.split_exact("=", 1).struct.unnest()
        a = positions(sides[:, 0], matcher.written.left_out[0])
        b = positions(sides[:, 1], matcher.modern.left_out[0])
        both, left, right = matcher.affix_pairs(matches)
        row = positions(
            pl.Series(left << 32 | right), pl.Series(np.where((a < 0) | (b < 0), -1, a << 32 | b))
        )
        weights = np.ones(len(matches.pair))
        weights[both] = np.array([*learnt.values(), 1])[row]
        return weights

    def rough_odds(self, matches: Matches) -> Floats:
        """As `odds`, but quick, and against a novel name alone: never much too low."""
        return (
            self.pair_ratio[matches.pair]
            * self._form[matches.written]
            * self.weights.form[matches.modern]
        )

    def classes(self, matches: Matches) -> Ints:
        written, modern, pairs = self.matcher.written, self.matcher.modern, self.matcher.pairs
        shortened = written.shortened[matches.written] * 1 + modern.shortened[matches.modern]
        surprise = 1 + np.searchsorted(SURPRISES, -self.log_probability[matches.pair])
        return shortened * SPELLING_CLASSES + surprise * ~pairs.same[matches.pair]

    def if_hidden(self, hidden: Matches) -> Floats:
        """How each written form's odds would grow, were the entries of these matches not there."""
        name = self.matcher.written.name
        less = self._of_one_bearer[hidden.pair] * self._form[hidden.written]
        less = group_sum(name[hidden.written], less, name.max(initial=0) + 1)[name]
        return self.as_lost / np.maximum(self.as_lost - less, 1 - NAMESAKE_SHARE)
