"""Opposite words: dropping one is cheap, but South Luffenham is not North Luffenham."""

import numpy as np

from hiski_linker.linking.factor import Evidence, Factor
from hiski_linker.names.vocabulary import CONTRAST_SCALES

IS_OF_THE_NAME = True
OPPOSED = 1e-6  # enough to outweigh every other letter being right
TRANSLATED = 6.0  # Magna for Great: neither word was dropped after all


def weigh(evidence: Evidence) -> Factor | None:
    matcher, matches = evidence.scores.matcher, evidence.matches
    written = matcher.written.forms.contrast[matches.written]
    modern = matcher.modern.contrast[matches.modern]
    rows = np.flatnonzero((written > 0) & (modern > 0))
    if not len(rows):
        return None
    opposed = np.zeros(len(rows), bool)
    for mask in CONTRAST_SCALES:
        a, b = written[rows] & mask, modern[rows] & mask
        opposed |= (a > 0) & (b > 0) & (a & b == 0)
    both_dropped = np.all(matcher.lost_words(matches.take(rows)), axis=0)
    agreed = both_dropped & (written[rows] == modern[rows])
    odds = np.ones(len(written))
    odds[rows] = np.select([opposed, agreed], [OPPOSED, TRANSLATED], 1)
    return Factor(evidence.over_matches(odds))


def in_words(log10: float) -> str:
    if log10 > 0:
        return "A word of its name means the same as the record's, as Great does Magna."
    return "A word of its name is the opposite of the record's, as North is of South."
