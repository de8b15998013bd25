"""How likely a name is to be met less some words: by the kind of form, and by those words."""

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.model import Model
from hiski_linker.names.index import SHORTENED, Forms
from hiski_linker.names.vocabulary import (
    AREA_WORDS,
    ARTICLES,
    JOINING_WORDS,
    RIVER_WORDS,
    TOWN_WORDS,
    any_of,
)
from hiski_linker.solver.arrays import Floats, Ints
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
_GENERIC = rf"^(first|last):{_GENERIC_WORD}( {_GENERIC_WORD})*$|^ending:shire$"
_BEFORE_RIVER = rf"^first:.* {any_of((*RIVER_WORDS, *JOINING_WORDS))}( {any_of(ARTICLES)})?$"


def affix_priors(labels: pl.Series, by_kind: dict[str, float]) -> Floats:
    label = pl.col("label")
    usual = label.str.split(":").list.first().replace_strict(by_kind, return_dtype=pl.Float64)
    prior = (
        pl.when(label.str.contains(_GENERIC))
        .then(usual.clip(GENERIC))
        .when(label.str.contains(_BEFORE_RIVER))
        .then(usual * BEFORE_RIVER)
        .otherwise(usual)
    )
    return labels.to_frame("label").select(prior).to_series().to_numpy()


def affix_weights(forms: Forms, rows: Ints | slice, usage: dict[str, float]) -> Floats:
    """Of these forms: the weight learnt for each one's affix, or else its prior."""
    affixes, position = number(forms.affix[rows])
    labels = forms.affixes.gather(affixes)
    prior = pl.Series(affix_priors(labels, usage))
    return labels.replace_strict(usage, default=prior, return_dtype=pl.Float64).to_numpy()[position]


def modern_weights(gazetteer: Prepared, rows: Ints, model: Model) -> Floats:
    """How often a record that means an entry uses each of these forms of its names."""
    names, usage = gazetteer.names, MODERN_FORMS | model.modern_forms
    name = names.forms.name[rows]
    # An area has one usual name in each language, where a town has many spellings.
    is_area = gazetteer.within.rank[names.forms.owner[rows]] > ENTRY
    alternate = np.where(is_area, AREA_ALTERNATE, usage["alternate"] * names.share[name])
    weight = affix_weights(names.forms, rows, usage) * np.where(names.alternate[name], alternate, 1)
    cut = np.flatnonzero((is_area | names.alternate[name]) & names.forms.is_kind(rows, *SHORTENED))
    weight[cut] *= np.where(is_generic(names.forms, rows[cut]), 1, CUT)
    return weight


def left_out(forms: Forms, rows: Ints) -> pl.Series:
    """The words that each of these forms lacks, first or last alike."""
    affixes, position = number(forms.affix[rows])
    return forms.affixes.gather(affixes).str.split(":").list.last().gather(position)


def is_generic(forms: Forms, rows: Ints) -> np.ndarray:
    affixes, position = number(forms.affix[rows])
    return forms.affixes.gather(affixes).str.contains(_GENERIC).to_numpy()[position]
