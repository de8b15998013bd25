"""P(written | modern): a stochastic edit model, after Ristad and Yianilos (1998).

A name is kept as it is, or else rewritten step by step along its cheapest alignment.
"""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein
from rapidfuzz.process import cpdist

from hiski_linker.names import alignment as step
from hiski_linker.names.habits import EXAMPLES
from hiski_linker.names.sounds import short_letters
from hiski_linker.names.steps import StepModel, Steps
from hiski_linker.names.texts import Strings, Texts
from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Bools, Floats, Ints, frozen, group_sum, offsets_of, runs_of
from hiski_linker.solver.numbering import number, sum_alike

EXAMPLE_WEIGHT = 0.7  # of each example of a habit, against a link
FAINTEST_COUNT = 0.01
BATCH_PAIRS = 80_000  # bounds the memory that aligning takes
# Two letters that change places are one slip, but two steps: this gives back most of the second.
LOG_SWAPPED = 3.0
MOST_EDITS_WITH_SWAP = 4  # among more, one is chance
UNCHANGED_PRIOR, UNCHANGED_STRENGTH = 0.6, 5.0


@dataclass(frozen=True)
class Spelling:
    """What was learnt: the share of names kept as they are, and how often each step was taken."""

    unchanged: float = UNCHANGED_PRIOR
    steps: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    counts: Floats = field(default_factory=lambda: np.empty(0))

    @cached_property
    def step_model(self) -> StepModel:
        examples = _example_steps()
        steps, position = number(np.append(self.steps, examples))
        own, given = np.split(position, [len(self.steps)])
        weight = EXAMPLE_WEIGHT * np.bincount(given, minlength=len(steps))
        return StepModel(steps, group_sum(own, self.counts, len(steps)), weight)


USUAL = Spelling()


@cache
def _example_steps() -> Ints:
    modern, written = (short_letters(side) for side in zip(*EXAMPLES, strict=True))
    each = np.arange(len(EXAMPLES))
    return step.align(modern, written, each, each)[1]


@frozen
class _Batch:
    """The alignments of some pairs whose names differ. Each has at least one step."""

    pairs: Ints
    steps: Ints  # distinct
    parts: Steps  # the same
    uses: Ints  # positions in `steps`, by pair and then in order
    offsets: Ints  # of each pair's uses

    def sums(self, of_step: Floats) -> Floats:
        return np.add.reduceat(of_step.take(self.uses), self.offsets[:-1])

    def taken(self, chosen: Ints) -> tuple[Ints, Ints]:
        """The distinct steps of some of `pairs`, and the pair of each."""
        which, row = runs_of(self.offsets, chosen)
        use = self.uses[row]
        first = (np.diff(which, prepend=-1) | np.diff(use, prepend=-1)) != 0
        return self.steps[use[first]], self.pairs[chosen[which[first]]]


class Pairs:
    """A growing list of (written, modern) names, each aligned once and scored many times."""

    def __init__(self, written: Texts, modern: Texts) -> None:
        self._written, self._modern = written, modern
        self.written = self.modern = np.empty(0, np.int64)
        self.same, self.same_letters = np.empty((2, 0), bool)  # the second whatever the accents
        self._swaps = np.empty(0, bool)
        self._batches: list[_Batch] = []

    def add(self, written: Ints, modern: Ints) -> Ints:
        """The number of each pair."""
        if not len(written):
            return written
        old = len(self.written)
        keys = np.concatenate([self.written << 32 | self.modern, written << 32 | modern])
        distinct, position = number(keys)
        numbers = np.full(len(distinct), -1)
        numbers[position[:old]] = np.arange(old)
        new = distinct[numbers < 0]
        numbers[numbers < 0] = old + np.arange(len(new))
        parts = np.array_split(new, -(-len(new) // BATCH_PAIRS)) if len(new) else []
        for keys, (same, same_letters, swaps, batch) in zip(
            parts, run_all(self._aligned, parts), strict=True
        ):
            if batch:
                self._batches.append(replace(batch, pairs=len(self.same) + batch.pairs))
            self.written = np.append(self.written, keys >> 32)
            self.modern = np.append(self.modern, keys & 0xFFFFFFFF)
            self.same, self._swaps = np.append(self.same, same), np.append(self._swaps, swaps)
            self.same_letters = np.append(self.same_letters, same_letters)
        return numbers[position[old:]]

    def _aligned(self, keys: Ints) -> tuple[Bools, Bools, Bools, _Batch | None]:
        a, b = self._modern.at(keys & 0xFFFFFFFF), self._written.at(keys >> 32)
        same = a == b
        changed, same_letters, swaps = np.flatnonzero(~same), same.copy(), same & False
        if not len(changed):
            return same, same_letters, swaps, None
        pair, steps = step.align(short_letters(a), short_letters(b), changed, changed)
        own, column = number(steps)
        uses = (np.sort(pair << 32 | column) & 0xFFFFFFFF).astype(np.int32)
        batch = _Batch(changed, own, Steps(own), uses, offsets_of(pair, len(changed)))
        edits = batch.sums(1.0 * ~batch.parts.only_accents)
        same_letters[changed] = edits == 0
        near = changed[(edits >= 2) & (edits <= MOST_EDITS_WITH_SWAP)]
        swaps[near] = _swaps(a[near], b[near])
        return same, same_letters, swaps, batch

    def log_probability(self, spelling: Spelling) -> Floats:
        """log P(written | modern) of each pair."""
        rewritten = np.log1p(-spelling.unchanged) + LOG_SWAPPED * self._swaps
        model = spelling.step_model

        def score(batch: _Batch) -> None:
            rewritten[batch.pairs] += batch.sums(model.log_probability(batch.parts))

        run_all(score, self._batches, side_by_side=len(rewritten) > BATCH_PAIRS)
        return np.where(self.same, np.log(spelling.unchanged), rewritten)

    def fit(self, links: Floats, certain: Floats) -> Spelling:
        """Learn from each pair's expected links. `certain` ones count again, past the discount."""
        kept = links[self.same].sum() + UNCHANGED_STRENGTH * UNCHANGED_PRIOR
        parts: list[tuple[Ints, Ints]] = [(np.empty(0, np.int64), np.empty(0, np.int64))]
        is_likely = links + certain > FAINTEST_COUNT / 10
        parts += [batch.taken(np.flatnonzero(is_likely[batch.pairs])) for batch in self._batches]
        steps, pair = map(np.concatenate, zip(*parts, strict=True))
        seen, position = number(steps)
        # A step is learnt once from each name, or a false link's spellings would vouch for it.
        alike = sum_alike(np.minimum(links, 1)[pair], self.modern[pair] << 32 | position)
        weight = np.minimum(links, 1)[pair] / np.maximum(alike, 1) + certain[pair]
        counts = group_sum(position, weight, len(seen))
        unchanged = float(kept / (links.sum() + UNCHANGED_STRENGTH))
        return Spelling(unchanged, seen[counts > FAINTEST_COUNT], counts[counts > FAINTEST_COUNT])


def _swaps(a: Strings, b: Strings) -> Bools:
    """Whether in each pair of names two letters changed places: Ashelworth for Ashleworth."""
    pairs = a.tolist(), b.tolist()
    edits, with_swaps = (cpdist(*pairs, scorer=kind.distance) for kind in (Levenshtein, OSA))
    return np.asarray(with_swaps < edits)
