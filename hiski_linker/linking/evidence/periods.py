"""Periods: a dated entry, name or area counts for less outside its period."""

import numpy as np

from hiski_linker.linking.factor import Evidence, Factor
from hiski_linker.names.affixes import MODERN_FORMS

OUTSIDE = 0.02  # never nothing: a gazetteer's dates are often only those of its sources
HALVING_YEARS = 15.0  # an old name lingers for about a generation


def weigh(evidence: Evidence) -> Factor | None:
    matcher, matches = evidence.scores.matcher, evidence.matches
    years = matcher.gazetteer.names.years
    if not len(years):
        return None
    start, end = years[matcher.modern.name[matches.modern]].T
    first, last = evidence.state.tree.years[matcher.node_of(matches)].T
    gap = np.fmax(start - last, first - end)
    odds = OUTSIDE + (1 - OUTSIDE) * 0.5 ** (np.nan_to_num(gap).clip(0) / HALVING_YEARS)
    # In its own period, a former name was the main one.
    names, name = matcher.gazetteer.names, matcher.modern.name[matches.modern]
    usage = (MODERN_FORMS | evidence.state.model.modern_forms)["alternate"] * names.share[name]
    odds /= np.where((gap <= 0) & names.alternate[name], np.minimum(usage, 1), 1)
    return Factor(evidence.over_matches(odds))


def in_words(log10: float) -> str:
    if log10 > 0:
        return "It bore this name at the time of the records."
    return "The gazetteer dates it, or this name of it, to another time than the records."
