"""The names most like a given one, at any distance."""

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from hiski_linker.solver.arrays import Ints, group_rank

BATCH_PAIRS = 1 << 23
SLACK = 2  # letters further than the nearest name


def most_alike(queries: pl.Series, names: pl.Series, count: int) -> tuple[Ints, Ints]:
    """Up to `count` (query, name) pairs for each query, by the fewest letters not shared."""
    found, known = [np.empty((2, 0), np.int64)], names.to_list()
    size = 1 + BATCH_PAIRS // (1 + len(known))
    for start in range(0, len(queries) if known else 0, size):
        asked = queries[start : start + size].to_list()
        apart = cdist(
            asked, known, scorer=Indel.distance, dtype=np.uint8, score_cutoff=100, workers=-1
        )
        near = np.flatnonzero(apart <= apart.min(axis=1, keepdims=True) + SLACK)
        query, name = np.divmod(near, len(known))
        kept = group_rank(query, -apart.ravel()[near].astype(float)) < count
        found.append(np.stack([start + query[kept], name[kept]]))
    query, name = np.concatenate(found, axis=1)
    return query, name
