"""P(written | modern): a stochastic edit model, after Ristad and Yianilos (1998).

A name is kept as it is, or else rewritten step by step. A step first decides whether to insert a
letter, and if not, whether to copy, replace or delete the letter at hand. Each choice is estimated
in a rich context, backing off to poorer ones and at last to kinds of edit that suit any script.
"""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from hiski_linker.names import alignment as step
from hiski_linker.names.habits import EXAMPLES
from hiski_linker.names.smoothing import Level, number
from hiski_linker.names.sounds import VOWEL, short_letters, sounds
from hiski_linker.solver.arrays import Floats, Ints

DISCOUNT = 0.9  # an edit seen once proves nothing, or every false link would vouch for itself
STRENGTH = 6.0  # counts that a context needs to weigh as much as the one it backs off to
KIND_STRENGTH = 60.0
EXAMPLE_WEIGHT = 0.7
UNCHANGED_PRIOR, UNCHANGED_STRENGTH = 0.6, 5.0

# Kinds of outcome, with the prior probability of each and the number of letters that share it.
_INSERTIONS = {"none": (0.955, 1), "double": (0.015, 1), "vowel": (0.015, 6), "other": (0.015, 16)}
_CHANGES = {
    "copy": (0.88, 1),
    "delete": (0.04, 1),
    "accent": (0.005, 1),
    "alike": (0.055, 4),
    "other": (0.02, 20),
}
_NEAR = step.LAST_OPERATION | step.REMAINING
_INSERTION_CONTEXTS = (
    step.REMAINING,
    step.BEFORE | step.REMAINING,
    step.BEFORE | step.CURRENT | _NEAR,
    step.BEFORE | step.CURRENT | step.AFTER | step.EDITED | _NEAR,
)
_CHANGE_CONTEXTS = (
    step.CURRENT,
    step.CURRENT | _NEAR,
    step.CURRENT | step.BEFORE | _NEAR,
    step.CURRENT | step.BEFORE | step.AFTER | step.EDITED | _NEAR,
)


@dataclass(frozen=True)
class Spelling:
    """What was learnt: the share of names kept as they are, and how often each step was taken."""

    unchanged: float = UNCHANGED_PRIOR
    steps: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    counts: Floats = field(default_factory=lambda: np.empty(0))


class Pairs:
    """A growing list of (written, modern) names, each aligned once and scored many times."""

    def __init__(self, written: pl.Series, modern: pl.Series, known_steps: Ints) -> None:
        self._written, self._modern = written, modern
        self.written = self.modern = np.empty(0, np.int64)
        self.same = np.empty(0, bool)
        examples = (short_letters(pl.Series(side)) for side in zip(*EXAMPLES, strict=True))
        each = np.arange(len(EXAMPLES))
        self._example_steps = step.align(next(examples), next(examples), each, each)[1]
        self._steps = np.union1d(known_steps, self._example_steps)
        self._uses = csr_array((0, len(self._steps)))
        self._estimator: _Estimator | None = None

    def add(self, written: Ints, modern: Ints) -> Ints:
        """The number of each pair."""
        old = len(self.written)
        keys = np.concatenate([self.written << 32 | self.modern, written << 32 | modern])
        distinct, position = number(keys)
        numbers = np.full(len(distinct), -1)
        numbers[position[:old]] = np.arange(old)
        new = distinct[numbers < 0]
        numbers[numbers < 0] = old + np.arange(len(new))
        if len(new):
            self._align(new >> 32, new & 0xFFFFFFFF)
        return numbers[position[old:]]

    def _align(self, written: Ints, modern: Ints) -> None:
        a, b = self._modern.gather(modern), self._written.gather(written)
        same = (a == b).to_numpy()
        changed = np.flatnonzero(~same)
        pair, steps = step.align(short_letters(a), short_letters(b), changed, changed)
        old = self._uses
        self._steps, position = number(np.concatenate([self._steps, steps]))
        width = len(self._steps)
        renumbered = csr_array((old.data, position[old.indices], old.indptr), (old.shape[0], width))
        uses = (np.ones(len(pair)), (changed[pair], position[old.shape[1] :]))
        self._uses = vstack([renumbered, csr_array(uses, (len(same), width))], format="csr")
        self.written, self.modern = np.append(self.written, written), np.append(self.modern, modern)
        self.same = np.append(self.same, same)
        self._estimator = None

    def log_probability(self, spelling: Spelling) -> Floats:
        """log P(written | modern) of each pair."""
        if self._estimator is None:
            self._estimator = _Estimator(self._steps)
        counts, given = np.zeros((2, len(self._steps)))
        counts[np.searchsorted(self._steps, spelling.steps)] = spelling.counts
        np.add.at(given, np.searchsorted(self._steps, self._example_steps), EXAMPLE_WEIGHT)
        rewritten = self._uses @ self._estimator.log_probability(counts, given)
        rewritten += np.log1p(-spelling.unchanged)
        return np.where(self.same, np.log(spelling.unchanged), rewritten)

    def fit(self, links: Floats, certain: Floats) -> Spelling:
        """Learn from each pair's expected links. `certain` ones count again, past the discount."""
        kept = links[self.same].sum() + UNCHANGED_STRENGTH * UNCHANGED_PRIOR
        counts = (np.minimum(links, 1) + certain) @ self._uses
        seen = counts > 0.01
        return Spelling(kept / (links.sum() + UNCHANGED_STRENGTH), self._steps[seen], counts[seen])


class _Estimator:
    def __init__(self, steps: Ints) -> None:
        known = sounds()
        operation, out, current, before = (
            step.field(steps, mask)
            for mask in (step.OPERATION, step.OUT, step.CURRENT, step.BEFORE)
        )
        inserts = operation == step.INSERT
        self.changes = ~inserts & (current > 0)
        setting = steps & (_NEAR | step.EDITED)
        setting |= step.pack((before == 0) + 2 * (before == current), step.BEFORE)
        kind = np.select([~inserts, out == before, known.family[out] == VOWEL], [0, 1, 2], 3)
        self.insertion = _Choice(
            steps, _INSERTIONS, kind, setting, _INSERTION_CONTEXTS, out * inserts
        )
        tests = [
            operation == step.COPY,
            operation == step.DELETE,
            known.unaccented[out] == known.unaccented[current],
            known.family[out] == known.family[current],
        ]
        setting |= step.pack(known.family[current] == VOWEL, step.CURRENT)
        only = self.changes
        kind = np.select(tests, [0, 1, 2, 3], 4)[only]
        self.change = _Choice(
            steps[only], _CHANGES, kind, setting[only], _CHANGE_CONTEXTS, out[only]
        )

    def log_probability(self, counts: Floats, given: Floats) -> Floats:
        probability = self.insertion.probability(counts, given)
        only = self.changes
        probability[only] *= self.change.probability(counts[only], given[only])
        return np.log(probability)


class _Choice:
    """One of a step's two choices."""

    def __init__(
        self,
        steps: Ints,
        kinds: dict[str, tuple[float, int]],
        kind: Ints,
        setting: Ints,
        contexts: tuple[int, ...],
        outcome: Ints,
    ) -> None:
        self.prior, self.letters = np.array(list(kinds.values()))[kind].T
        self.by_kind = [Level.of(setting & step.LAST_OPERATION, kind), Level.of(setting, kind)]
        self.by_letter = [Level.of(steps & context, outcome) for context in contexts]

    def probability(self, counts: Floats, given: Floats) -> Floats:
        probability = self.prior
        for level in self.by_kind:
            probability = level.refine(probability, counts, KIND_STRENGTH, 0, given)
        probability = probability / self.letters
        for level in self.by_letter:
            probability = level.refine(probability, counts, STRENGTH, DISCOUNT, given)
        return probability
