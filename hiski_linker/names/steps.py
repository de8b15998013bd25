"""The probability of each step of an alignment, from counts of the steps of linked names.

A step first chooses a kind of edit. That choice is log-linear: each context below multiplies each
kind by how much more often it was seen there than expected. The letter that the edit writes is then
estimated in a rich context, backing off to poorer ones.
"""

import numpy as np

from hiski_linker.names.alignment import (
    AFTER,
    BEFORE,
    COPY,
    CURRENT,
    DELETE,
    EDITED,
    INSERT,
    LAST_OPERATION,
    OPERATION,
    OUT,
    REMAINING,
    field,
)
from hiski_linker.names.smoothing import Level
from hiski_linker.names.sounds import VOWEL, sounds
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_sum, weighted_sums
from hiski_linker.solver.numbering import combine

DISCOUNT = 0.9  # an edit seen once proves little, or every false link would vouch for itself
KIND_STRENGTH = 1.5  # expected counts that a context needs to be half believed
LETTER_STRENGTH = 4.0
SWEEPS = 2

# The prior probability of each kind of step, and the number of letters that share it.
KINDS = {
    "copy": (0.84, 1),
    "delete": (0.04, 1),
    "change the accent": (0.005, 1),
    "write a like letter": (0.05, 4),
    "write another letter": (0.02, 20),
    "double": (0.015, 1),
    "insert a vowel": (0.015, 6),
    "insert a consonant": (0.015, 16),
}
_PRIOR, _LETTERS = np.array(list(KINDS.values()), np.float32).T
_NEEDS_LETTER = np.array([False, True, True, True, True, False, False, False])


class StepModel:
    """For a fixed list of distinct steps."""

    def __init__(self, steps: Ints) -> None:
        known = sounds()
        operation, out, current, before, after, last, remaining, edited = (
            field(steps, mask)
            for mask in (OPERATION, OUT, CURRENT, BEFORE, AFTER, LAST_OPERATION, REMAINING, EDITED)
        )
        inserts = operation == INSERT
        tests = [
            operation == COPY,
            operation == DELETE,
            ~inserts & (known.unaccented[out] == known.unaccented[current]),
            ~inserts & (known.family[out] == known.family[current]),
            ~inserts,
            out == before,
            known.family[out] == VOWEL,
        ]
        self.kind = np.select(tests, range(len(tests)), len(tests))
        self.at_end = current == 0
        writes = (operation % 2 == 1) & (out != before * inserts)
        family = known.family[current] * (self.kind < 4)
        vowel, after_vowel, before_vowel = (
            known.family[x] == VOWEL for x in (current, before, after)
        )
        place = combine(remaining, before == 0)
        out, current, before, after = combine(
            np.concatenate([out, current, before, after])
        ).reshape(4, -1)
        pair = combine(before, current)
        self.contexts = [
            combine(last, self.at_end),
            combine(place, last, edited, vowel, before == current),
            combine(vowel, after_vowel, before_vowel, last, self.at_end),
            combine(current, place),
            combine(before, last, self.at_end),
            pair,
            combine(current, after),
            combine(pair, remaining, last),
            combine(pair, after),
        ]
        self.writes = only = np.flatnonzero(writes)
        kind, out = self.kind[only], out[only]
        anchor = combine(kind, np.where(inserts, before, current)[only])
        setting = combine(kind, pair[only], last[only] > 0)
        rich = combine(setting, after[only], remaining[only])
        alone = combine(kind, family[only])
        self.letter_levels = [Level.of(context, out) for context in (alone, anchor, setting, rich)]

    def log_probability(self, counts: Floats, given: Floats) -> Floats:
        """`given` counts come from the prior, and are not discounted."""
        letter = 1 / _LETTERS[self.kind[self.writes]]
        for level in self.letter_levels:
            letter = level.refine(
                letter, counts[self.writes], LETTER_STRENGTH, DISCOUNT, given[self.writes]
            )
        odds = self._prior(self.at_end)
        for context, factors in zip(self.contexts, self._factors(counts, given), strict=True):
            odds *= factors.take(context, axis=0)
        probability = odds[np.arange(len(odds)), self.kind] / (odds @ np.ones(len(KINDS), "f"))
        probability[self.writes] *= letter
        return np.log(probability)

    def _prior(self, at_end: Bools) -> Floats:
        return np.stack([_PRIOR, _PRIOR * ~_NEEDS_LETTER]).take(at_end.astype(int), axis=0)

    def _factors(self, counts: Floats, given: Floats) -> list[Floats]:
        """For each context, (values, kinds) factors, by iterative proportional fitting."""
        seen = np.flatnonzero(counts + given)
        counts, given, kind = counts[seen], given[seen], self.kind[seen]
        weight, ones = (counts + given).astype("f"), np.ones(len(KINDS), "f")
        odds = self._prior(self.at_end[seen])
        factors = [np.ones((context.max() + 1, len(KINDS)), "f") for context in self.contexts]
        for _ in range(SWEEPS):
            for context, factor in zip(self.contexts, factors, strict=True):
                value = context[seen]
                cell = value * len(KINDS) + kind
                observed = np.maximum(group_sum(cell, counts, factor.size) - DISCOUNT, 0)
                observed += group_sum(cell, given, factor.size)
                expected = weighted_sums(value, weight / (odds @ ones), odds, len(factor))
                # The discount takes as much from what is expected as from what is seen.
                expected *= 1 - DISCOUNT / (1 + expected)
                new = (observed.reshape(factor.shape) + KIND_STRENGTH) / (
                    expected / factor + KIND_STRENGTH
                )
                odds *= (new / factor).astype("f").take(value, axis=0)
                factor[:] = new
        return factors
