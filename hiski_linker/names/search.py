"""Exact search for the names within a few Damerau-Levenshtein edits of each query.

Two names k edits apart become equal when at most k letters are deleted from each, and so do their
beginnings. So we hash every such deletion, join on the hashes, and verify what the join finds.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, DamerauLevenshtein
from rapidfuzz.process import cpdist

from hiski_linker.names.letters import Letters
from hiski_linker.solver.arrays import Bools, Floats, Ints, expand, offsets_of

MAX_EDITS = 4  # beyond this most names are near most others
PREFIX = 11  # letters hashed: bounds the deletions of a long name, yet tells most names apart
BATCH_HASHES = 1 << 19  # fits the processor's cache
BATCH_PAIRS = 1 << 21  # bounds memory when short names have thousands of neighbours
_POSITION_KEYS = np.random.default_rng(0).integers(1 << 32, size=PREFIX, dtype=np.uint32) | 1


def near_names(queries: pl.Series, names: pl.Series, max_edits: int) -> tuple[Ints, Ints, Ints]:
    """Every (query index, name index, edits) with edits <= max_edits, by query and then name."""
    found: list[Ints] = [np.empty(0, np.int64)]
    if len(queries) and len(names):
        index = _QueryIndex(Letters.of(queries), max_edits)
        lengths = queries.str.len_chars().to_numpy().astype(np.int64)
        reach = range(min(lengths.min() - max_edits, PREFIX), lengths.max() + max_edits + 1)
        found += [index.join(*batch) for batch in _deletions(Letters.of(names), max_edits, reach)]
    pairs = np.sort(np.concatenate(found))
    query, name = pairs >> 32, pairs & 0xFFFFFFFF
    edits = _edits(queries.to_numpy(), names, query, name, max_edits)
    near = edits <= max_edits
    return query[near], name[near], edits[near]


class _QueryIndex:
    """The queries' deletions in a hash table, behind a bit table that turns most probes away."""

    def __init__(self, queries: Letters, max_edits: int) -> None:
        batches = list(_deletions(queries, max_edits))
        hashes = np.concatenate([hashes.ravel() for _, _, hashes in batches])
        owner = np.concatenate([np.tile(owners, len(h)) for owners, _, h in batches])
        pattern = np.concatenate([np.repeat(p, len(owners)) for owners, p, _ in batches])
        order = np.argsort(hashes)
        self.hashes, self.owner, self.pattern = hashes[order], owner[order], pattern[order]
        self.may_be_near = _may_be_near(max_edits)
        bits = min(len(hashes).bit_length(), 26)
        self.bucket_shift, self.seen_shift = 32 - bits, 32 - min(max(bits + 3, 18), 28)
        self.buckets = offsets_of(self.hashes >> self.bucket_shift, 1 << bits)
        self.seen = np.zeros(1 << (32 - self.seen_shift), bool)
        self.seen[hashes >> self.seen_shift] = True

    def join(self, owners: Ints, patterns: Ints, hashes: Ints) -> Ints:
        """The distinct pairs that share a deletion, each as query << 32 | name."""
        hits = np.flatnonzero(self.seen.take(hashes.ravel() >> self.seen_shift))
        wanted = hashes.ravel()[hits]
        bucket = wanted >> self.bucket_shift
        hit, row = expand(self.buckets[bucket], self.buckets[bucket + 1] - self.buckets[bucket])
        same = np.flatnonzero(self.hashes[row] == wanted[hit])
        row = row[same]
        pattern, column = np.divmod(hits[hit[same]], len(owners))
        near = self.may_be_near[self.pattern[row], patterns[pattern]]
        pairs = np.sort(self.owner[row[near]] << 32 | owners[column[near]])
        return pairs[np.diff(pairs, prepend=-1) > 0]


def _deletions(
    names: Letters, max_edits: int, wanted: range = range(PREFIX + 1)
) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Batches of names of one length, their deletion patterns, and (patterns, names) hashes."""
    lengths = np.minimum(names.lengths, PREFIX)
    for length in (n for n in np.flatnonzero(np.bincount(lengths)).tolist() if n in wanted):
        patterns = _patterns(length, max_edits)
        row_of = {pattern: row for row, pattern in enumerate(patterns)}
        members = np.flatnonzero(lengths == length)
        size = BATCH_HASHES // len(patterns)
        for start in range(0, len(members), size):
            owners = members[start : start + size]
            letters = names.grid(owners, length) * np.uint32(0x9E3779B1)
            letters ^= letters >> 15
            # tails[d, i]: the hash of the letters from i on, once d before them are deleted.
            tails = np.zeros((max_edits + 1, length + 1, len(owners)), np.uint32)
            for deleted in range(max_edits + 1):
                for i in range(length - 1, deleted - 1, -1):
                    term = letters[i] * _POSITION_KEYS[i - deleted]
                    tails[deleted, i] = tails[deleted, i + 1] + term
            steps = tails[1:, 1:] - tails[:-1, :-1]
            hashes = np.empty((len(patterns), len(owners)), np.uint32)
            hashes[0] = tails[0, 0]
            for row, pattern in enumerate(patterns[1:], 1):
                step = steps[len(pattern) - 1, pattern[-1]]
                np.add(hashes[row_of[pattern[:-1]]], step, out=hashes[row])
            yield owners, _first_pattern(max_edits)[length] + np.arange(len(patterns)), hashes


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
    queries: NDArray[np.object_], names: pl.Series, query: Ints, name: Ints, max_edits: int
) -> Ints:
    """True distances, or more than `max_edits` where they exceed it."""
    used = np.zeros(len(names), bool)
    used[name] = True
    texts = np.empty(len(names), object)
    texts[used] = names.filter(used).to_numpy()
    edits = np.empty(len(query), np.int8)
    for start in range(0, len(query), BATCH_PAIRS):
        batch = slice(start, start + BATCH_PAIRS)
        a, b = queries[query[batch]], texts[name[batch]]
        # The restricted distance is far quicker. It is the true one up to 2, and never over
        # one and a half times it.
        limit = max_edits * 3 // 2
        quick = cpdist(a.tolist(), b.tolist(), scorer=OSA.distance, score_cutoff=limit, workers=-1)
        doubt = np.flatnonzero((quick > 2) & (quick <= limit))
        quick[doubt] = cpdist(
            a[doubt].tolist(), b[doubt].tolist(), scorer=DamerauLevenshtein.distance, workers=-1
        )
        edits[batch] = quick
    return edits
