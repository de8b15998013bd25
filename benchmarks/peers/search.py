"""Other ways to find the names within two edits. Each returns how many pairs it found."""

import numpy as np
from rapidfuzz.distance import OSA, DamerauLevenshtein
from rapidfuzz.process import cdist

MAX_EDITS = 2
MATRIX_CELLS = 400_000_000  # of one byte: the whole matrix would not fit in memory


def symspell(queries: list[str], names: list[str]) -> int:
    from symspellpy import SymSpell, Verbosity
    from symspellpy.editdistance import DistanceAlgorithm, EditDistance

    compiled = EditDistance(DistanceAlgorithm.DAMERAU_OSA_FAST)
    index = SymSpell(MAX_EDITS, distance_comparer=compiled)
    for name in names:
        index.create_dictionary_entry(name, 1)
    return sum(len(index.lookup(query, Verbosity.ALL)) for query in queries)


def scan(queries: list[str], names: list[str], *, restricted: bool) -> int:
    """Compare every pair, on all cores, by the restricted distance (OSA) or the true one."""
    scorer = OSA.distance if restricted else DamerauLevenshtein.distance
    size, pairs = MATRIX_CELLS // len(names), 0
    for start in range(0, len(queries), size):
        batch = queries[start : start + size]
        edits = cdist(batch, names, scorer=scorer, score_cutoff=MAX_EDITS, dtype="u1", workers=-1)
        pairs += int(np.count_nonzero(edits <= MAX_EDITS))
    return pairs
