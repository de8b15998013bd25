"""How strongly its spelling says that a written name is a gazetteer entry, and no lost place."""

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.candidates.written import Written
from hiski_linker.linking.model import SPELLING_CLASSES, SURPRISES, Model
from hiski_linker.names.affixes import (
    AREA_ALTERNATE,
    CUT,
    MODERN_FORMS,
    WRITTEN_FORMS,
)
from hiski_linker.names.spelling import Pairs, Spelling
from hiski_linker.solver.arrays import Bools, Floats, Ints, Rows, frozen, group_sum, group_sum_rows
from hiski_linker.solver.numbering import number

NAMESAKE_SHARE = 0.65  # of lost places: those whose name the gazetteer has elsewhere
LEAST_LOG = -600.0  # keeps the longest names' probabilities above zero


@frozen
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


NO_MATCHES = Matches(*np.empty((3, 0), np.int64))


class Matcher:
    """Remembers the alignment of every pair of texts that has been met. It only ever grows."""

    def __init__(self, names: pl.DataFrame, nodes: int, gazetteer: Prepared) -> None:
        written = Written.of(names, nodes, gazetteer.names.mostly_latin)
        self.written, self.gazetteer, self.modern = written, gazetteer, gazetteer.names.forms
        self.pairs = Pairs(written.forms.texts, self.modern.texts)
        self.abbreviations: dict[int, float] = {}  # the least log P(written | modern) of some pairs
        self._scored: tuple[Spelling | None, Floats] = None, np.empty(0)

    def node_of(self, matches: Matches) -> Ints:
        return self.written.forms.owner[matches.written]

    def entry_of(self, matches: Matches) -> Ints:
        return self.modern.owner[matches.modern]

    def may_match(self, written: Ints, modern: Ints) -> Bools:
        """Kivijärvi and Kiviniemi share a stem, and are not one name."""
        is_stem = self.written.forms.is_kind(written, "ending")
        return ~(is_stem & self.modern.is_kind(modern, "ending"))

    def matches(self, written: Ints, modern: Ints, pair: Ints | None = None) -> Matches:
        own, kept = self.written.forms, self.may_match(written, modern)
        written, modern = written[kept], modern[kept]
        if pair is not None:
            return Matches(written, modern, pair[kept])
        return Matches(written, modern, self.pairs.add(own.text[written], self.modern.text[modern]))

    def log_probability(self, model: Model) -> Floats:
        """log P(written | modern) of each pair."""
        spelling, found = self._scored
        if spelling is not model.spelling or len(found) < len(self.pairs.same):
            found, short = self.pairs.log_probability(model.spelling), list(self.abbreviations)
            found[short] = np.maximum(found[short], list(self.abbreviations.values()))
            self._scored = model.spelling, found
        return found

    def modern_weights(self, rows: Ints, model: Model) -> Floats:
        """How often a record that means an entry uses each of these forms of its names."""
        names, usage = self.gazetteer.names, MODERN_FORMS | model.modern_forms
        name = self.modern.name[rows]
        is_alternate = names.alternate[name]
        # An area has one usual name in each language, where a town has many spellings.
        is_area = self.gazetteer.within.rank[self.modern.owner[rows]] > ENTRY
        alternate = np.where(is_area, AREA_ALTERNATE, usage["alternate"] * names.share[name])
        is_cut = (is_area | is_alternate) & self.modern.lose_words(rows)
        weight = self.modern.affixes.weights(self.modern.affix[rows], usage) * np.where(
            is_cut, CUT, 1
        )
        return weight * np.where(is_alternate, alternate, 1)

    def lost_words(self, matches: Matches) -> tuple[Bools, Bools]:
        """Whether the written and the modern name each lost more than a generic word."""
        written = self.written.forms.lose_words(matches.written)
        return written, self.modern.lose_words(matches.modern)


@frozen
class Commonness:
    """The share of places that bear a text. Row 0 is the gazetteer's, row 1 the file's lands'."""

    frequency: Floats  # for each pair's modern text, as far as its bearers vouch for a lost one
    of_one_bearer: Floats
    share: Floats  # for each written form: how far it is judged by that row


@frozen
class Scores:
    """A matcher's pairs under one model.

    A lost place has a novel name, or one that the gazetteer has elsewhere: together, P0.
    """

    matcher: Matcher
    model: Model
    log_probability: Floats  # of each pair
    form: Floats  # the weight of each written form
    log_novel: Floats  # the chance of each written form as a lost place's novel name
    log_lost: Floats  # log P0
    namesakes: Floats  # how much of that is owed to namesakes, for each form
    common: Commonness

    @classmethod
    def of(cls, matcher: Matcher, model: Model, log_novel: Floats, common: Commonness) -> "Scores":
        forms, pairs = matcher.written.forms, matcher.pairs
        log_probability = matcher.log_probability(model)
        form = forms.affixes.priors(forms.affix, WRITTEN_FORMS)
        known = slice(common.frequency.shape[1])  # pairs that came later are few, and far-fetched
        chance = NAMESAKE_SHARE * np.exp(log_probability[known])
        by_text = group_sum_rows(
            pairs.written[known], (chance * common.frequency).T, len(forms.texts)
        )
        ratio = form * (by_text[forms.text].T * common.share).sum(axis=0)
        ratio *= np.exp(-log_novel.clip(LEAST_LOG))
        by_name = group_sum(forms.name, ratio, 0)[forms.name]
        as_lost = 1 - NAMESAKE_SHARE + by_name
        return cls(
            *(matcher, model, log_probability, form * matcher.written.share),
            *(log_novel, log_novel + np.log(as_lost), by_name / as_lost, common),
        )

    def of_texts(self, written: Ints, pair: Ints) -> Floats:
        """P(written | modern) / P0, before the modern form's weight."""
        log_ratio = self.log_probability[pair] - self.log_lost[written]
        return np.exp(log_ratio.clip(-100, 100)) * self.form[written]

    def odds(self, matches: Matches) -> tuple[Floats, Ints]:
        """P(written | entry) / P0, as far as it is trusted; and each match's class."""
        matcher, model = self.matcher, self.model
        odds = self.of_texts(matches.written, matches.pair)
        odds *= matcher.modern_weights(matches.modern, model)
        surprise = 1 + np.searchsorted(SURPRISES, -self.log_probability[matches.pair])
        written_lost, modern_lost = matcher.lost_words(matches)
        rank = matcher.gazetteer.within.rank[matcher.entry_of(matches)]
        # The words that are left over name a place in the area, and not the area.
        odds *= np.where(written_lost, CUT ** rank.astype(float), 1)
        classes = (1 * written_lost + modern_lost) * SPELLING_CLASSES
        classes += surprise * ~matcher.pairs.same[matches.pair]
        return odds * np.array(model.trust)[classes], classes

    def if_hidden(self, hidden: Matches) -> Floats:
        """How each written form's odds would grow, were the entries of these matches not there."""
        name = self.matcher.written.forms.name
        hidden = hidden.take(hidden.pair < self.common.frequency.shape[1])
        each = self.common.of_one_bearer[:, hidden.pair] * self.common.share[:, hidden.written]
        less: Floats = NAMESAKE_SHARE * np.exp(self.log_probability[hidden.pair]) * each.sum(axis=0)
        less *= self.form[hidden.written]
        less *= np.exp(-self.log_lost[hidden.written].clip(LEAST_LOG))
        less = group_sum(name[hidden.written], less, name.max(initial=0) + 1)[name]
        return 1 / np.maximum(1 - np.minimum(less, self.namesakes), 1e-12)
