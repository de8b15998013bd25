"""Exact search for the names within a few Damerau-Levenshtein edits of each query.

Two names k edits apart become equal when at most k letters are deleted from each, and so do their
beginnings. So we hash every such deletion, join on the hashes, and verify what the join finds.
"""

from functools import cache
from itertools import combinations
from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import DamerauLevenshtein
from rapidfuzz.process import cpdist

from hiski_linker.names.letters import Letters
from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Bools, Floats, Ints, expand, offsets_of
from hiski_linker.solver.numbering import number

MAX_EDITS = 4  # beyond this most names are near most others
PREFIX = 11  # letters hashed: bounds the deletions of a long name, yet tells most names apart
BATCH_HASHES = 1 << 19  # fits the processor's cache
BATCH_NAMES = 100  # times their length squared: short names have thousands of neighbours each
# So small that their products with letters add up exactly as floats.
_KEYS = Random(0).sample(range(1 << 28), PREFIX)


def near_names(queries: pl.Series, names: pl.Series, max_edits: int) -> tuple[Ints, Ints, Ints]:
    """Every (query index, name index, edits) with edits <= max_edits, by query and then name."""
    found: list[Ints] = [np.empty((2, 0), np.int64)]
    if len(queries) and len(names):
        asked, letters, texts = Letters.of(queries), Letters.of(names), queries.to_numpy()
        index = _QueryIndex(asked, max_edits)

        def search(owners: Ints) -> Ints:
            query, column = index.join(*_deletions(letters, owners, max_edits))
            edits = _edits(texts, query, names.gather(owners), column, max_edits)
            near = edits <= max_edits
            return np.stack([query[near] << 32 | owners[column[near]], edits[near]])

        shortest, longest = asked.lengths.min() - max_edits, asked.lengths.max() + max_edits
        found += run_all(search, _batches(letters, max_edits, shortest, longest))
    pairs, edits = np.concatenate(found, axis=1)
    order = np.argsort(pairs)
    return pairs[order] >> 32, pairs[order] & 0xFFFFFFFF, edits[order].astype(np.int8)


class _QueryIndex:
    """The queries' deletions in a hash table, behind a bit table that turns most probes away."""

    def __init__(self, queries: Letters, max_edits: int) -> None:
        parts = []
        for owners in _batches(queries, max_edits):
            patterns, grid = _deletions(queries, owners, max_edits)
            parts.append((grid.ravel(), np.tile(owners, len(grid)), patterns.repeat(len(owners))))
        hashes, owner, pattern = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(hashes)
        self.hashes, self.owner, self.pattern = hashes[order], owner[order], pattern[order]
        self.may_be_near = _may_be_near(max_edits)
        bits = min(len(hashes).bit_length(), 26)
        self.bucket_shift, self.seen_shift = 32 - bits, 32 - min(max(bits + 3, 18), 28)
        self.buckets = offsets_of(self.hashes >> self.bucket_shift, 1 << bits)
        self.seen = np.zeros(1 << (32 - self.seen_shift), bool)
        self.seen[hashes >> self.seen_shift] = True

    def join(self, patterns: Ints, hashes: Ints) -> tuple[Ints, Ints]:
        """The distinct pairs of a query and a column of `hashes` that share a deletion."""
        hits = np.flatnonzero(self.seen.take(hashes.ravel() >> self.seen_shift))
        wanted = hashes.ravel()[hits]
        bucket = wanted >> self.bucket_shift
        hit, row = expand(self.buckets[bucket], self.buckets[bucket + 1] - self.buckets[bucket])
        same = np.flatnonzero(self.hashes[row] == wanted[hit])
        row, hit = row[same], hit[same]
        pattern, column = np.divmod(hits, hashes.shape[1])
        near = np.flatnonzero(self.may_be_near[self.pattern[row], patterns[pattern][hit]])
        pairs = np.sort(self.owner[row[near]] << 32 | column[hit[near]])
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        return pairs >> 32, pairs & 0xFFFFFFFF


def _batches(
    names: Letters, max_edits: int, shortest: int = 0, longest: int = PREFIX
) -> list[Ints]:
    """The names of these lengths, in groups that have equally many letters hashed."""
    lengths = np.minimum(names.lengths, PREFIX)
    found: list[Ints] = []
    for length in range(np.clip(shortest, 0, PREFIX), min(longest, PREFIX) + 1):
        members = np.flatnonzero(lengths == length)
        size = min(BATCH_HASHES // len(_patterns(length, max_edits)), BATCH_NAMES * length**2 + 1)
        found += [members[start : start + size] for start in range(0, len(members), size)]
    return found


def _deletions(names: Letters, owners: Ints, max_edits: int) -> tuple[Ints, Ints]:
    """One batch's deletion patterns, and its (patterns, names) hashes."""
    length = min(int(names.lengths[owners[0]]), PREFIX)
    hashes = hashed(names.grid(owners, length), max_edits)
    return _first_pattern(max_edits)[length] + np.arange(len(hashes)), hashes


def hashed(letters: Ints, max_edits: int) -> Ints:
    """(patterns, names) hashes of (positions, names) letters. A 0 past the end adds nothing."""
    return (position_keys(len(letters), max_edits) @ letters).astype(np.int64).astype(np.uint32)


@cache
def position_keys(length: int, max_edits: int) -> Floats:
    """(patterns, positions): a number for where each letter ends up, and 0 if it is deleted."""
    keys = np.zeros((len(_patterns(length, max_edits)), length))
    for row, pattern in zip(keys, _patterns(length, max_edits), strict=True):
        row[[at for at in range(length) if at not in pattern]] = _KEYS[: length - len(pattern)]
    return keys


@cache
def _patterns(length: int, max_edits: int) -> list[tuple[int, ...]]:
    return [p for count in range(max_edits + 1) for p in combinations(range(length), count)]


@cache
def _first_pattern(max_edits: int) -> Ints:
    """Patterns are numbered through all lengths: where each length's numbers start."""
    return np.cumsum([0] + [len(_patterns(length, max_edits)) for length in range(PREFIX + 1)])


@cache
def _may_be_near(max_edits: int) -> Bools:
    """Whether two deletion patterns can stand for at most `max_edits` edits.

    Two deletions are one edit only if they leave gaps at most one letter apart, as a substitution
    or a transposition does. Where a name was cut, deletions at either's end may be no edits at all.
    """
    lengths = np.repeat(np.arange(PREFIX + 1), np.diff(_first_pattern(max_edits)))
    patterns = [p for length in range(PREFIX + 1) for p in _patterns(length, max_edits)]
    gaps = np.zeros((len(patterns), PREFIX + 3), np.float32)
    for row, pattern in enumerate(patterns):
        for earlier, position in enumerate(pattern):
            gaps[row, position - earlier + 1] += 1
    inner = gaps * (np.arange(PREFIX + 3) != (lengths - gaps.sum(axis=1) + 1)[:, None])
    cut = (lengths == PREFIX)[:, None] | (lengths == PREFIX)
    return np.where(cut, _least_edits(inner), _least_edits(gaps)) <= max_edits


def _least_edits(gaps: Floats) -> Floats:
    beside = np.minimum(gaps + np.roll(gaps, 1, axis=1) + np.roll(gaps, -1, axis=1), 1)
    paired, count = gaps @ beside.T, gaps.sum(axis=1)
    return count[:, None] + count - np.minimum(paired, paired.T)


def _edits(
    queries: NDArray[np.object_], query: Ints, names: pl.Series, name: Ints, max_edits: int
) -> Ints:
    """True distances, or more than `max_edits` where they exceed it."""
    used, name = number(name)
    a, b = queries[query].tolist(), names.gather(used).to_numpy()[name].tolist()
    return cpdist(a, b, scorer=DamerauLevenshtein.distance, score_cutoff=max_edits)
