"""Periods: a dated entry, name or area counts for less outside its period."""

import numpy as np

from hiski_linker.linking.evidence import Evidence, Weight

OUTSIDE = 0.02  # never nothing: a gazetteer's dates are often only those of its sources
HALVING_YEARS = 15.0


def weigh(evidence: Evidence) -> Weight | None:
    matcher, matches = evidence.scores.matcher, evidence.matches
    years = matcher.gazetteer.names.years
    if not len(years):
        return None
    start, end = years[matcher.modern.name[matches.modern]].T
    first, last = evidence.state.tree.years[matcher.written.forms.owner[matches.written]].T
    gap = np.nan_to_num(np.maximum(start - last, first - end)).clip(0)
    return Weight(evidence.over_matches(OUTSIDE + (1 - OUTSIDE) * 0.5 ** (gap / HALVING_YEARS)))


def in_words(log10: float) -> str:
    return "The gazetteer dates it, or this name of it, to another time than the records."
