"""How likely a name is to be met less some words: by the kind of form, and by those words."""

import numpy as np
import polars as pl

from hiski_linker.names.forms import KINDS, SHORTENED, kinds_among
from hiski_linker.names.texts import Texts, hashes
from hiski_linker.names.vocabulary import (
    AREA_WORDS,
    ARTICLES,
    JOINING_WORDS,
    RIVER_WORDS,
    TOWN_WORDS,
    any_of,
)
from hiski_linker.solver.arrays import Bools, Floats, Ints, frozen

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
# How often records use each kind of form of a gazetteer name, against a one-word main name.
MODERN_FORMS = {
    "whole": 1.0,
    "phrase": 0.6,
    "first": 0.12,
    "last": 0.08,
    "ending": 0.03,
    "alternate": 0.15,
}
AREA_ALTERNATE = 0.4
GENERIC = 0.7  # County, socken and the like come and go freely
CUT = 0.1  # likewise: half of an area's name, or of an alternate, is mostly another place's
BEFORE_RIVER = 0.02  # times its kind's: Stratford upon Avon is hardly ever called Avon

_GENERIC_WORD = any_of((*AREA_WORDS, *TOWN_WORDS, *ARTICLES))
_GENERIC = rf"^((first|last):{_GENERIC_WORD}( {_GENERIC_WORD})*|ending:shire)$"
_BEFORE_RIVER = rf"^first:.* {any_of((*RIVER_WORDS, *JOINING_WORDS))}( {any_of(ARTICLES)})?$"
_LABEL = pl.col("label")
_KIND = _LABEL.str.split(":").list.first().cast(pl.Enum(KINDS)).to_physical()
_IS_GENERIC = _LABEL.str.contains(_GENERIC).alias("is_generic")
_IS_BEFORE_RIVER = _LABEL.str.contains(_BEFORE_RIVER).alias("is_before_river")


@frozen
class Affixes:
    """The words that some forms leave out, each with its kind of form."""

    labels: Texts  # distinct, as "last:hall"
    keys: Ints  # their hashes, sorted
    kind: Ints  # positions in KINDS
    is_generic: Bools
    is_before_river: Bools
    loses_words: Bools  # more than a generic one

    @classmethod
    def of(cls, labels: pl.Series) -> "Affixes":
        """They are in the order of their hashes."""
        table = labels.to_frame("label").select_seq(_KIND, _IS_GENERIC, _IS_BEFORE_RIVER)
        kind, is_generic, is_before_river = (column.to_numpy() for column in table)
        loses_words = kinds_among(SHORTENED)[kind] & ~is_generic
        return cls(Texts.of(labels), hashes(labels), kind, is_generic, is_before_river, loses_words)

    def priors(self, rows: Ints, by_kind: dict[str, float]) -> Floats:
        usual = np.array([by_kind.get(kind, 1.0) for kind in KINDS])
        table = np.array([usual, usual.clip(GENERIC), usual * BEFORE_RIVER])
        return table[
            np.where(self.is_generic[rows], 1, 2 * self.is_before_river[rows]), self.kind[rows]
        ]

    def weights(self, rows: Ints, usage: dict[str, float]) -> Floats:
        """The weight learnt for each, or else its prior."""
        if usage.keys() <= MODERN_FORMS.keys():
            return self.priors(rows, usage)
        keys = hashes(pl.Series(list(usage), dtype=pl.String))
        known = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        learnt, is_known = np.zeros(len(self.keys)), self.keys[known] == keys
        learnt[known[is_known]] = np.fromiter(usage.values(), float)[is_known]
        own = learnt[rows]
        return np.where(own > 0, own, self.priors(rows, usage))
