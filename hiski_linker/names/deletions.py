"""An index of names less any one letter, which finds near names without reading the others.

It finds every name within one edit of a query. A query that may lose two letters also finds those
two edits off where one of the edits added a letter, as old spellings mostly did. In a query
longer than PREFIX it may miss some of those.
"""

import numpy as np
from numpy.typing import NDArray

from hiski_linker.names.letters import Letters
from hiski_linker.names.search import PREFIX, hashed, position_keys
from hiski_linker.names.texts import Strings, Texts, slices
from hiski_linker.solver.arrays import Bools, Ints, frozen, runs_of

BUCKET_KEYS = 4
_LOW = np.uint64(0xFFFFFFFF)


@frozen
class DeletionIndex:
    keys: NDArray[np.uint64]  # sorted: a deletion's hash, and then its name's number
    # Where the keys with each value of the leading bits start. A binary search would touch ten
    # times as many pages of the file.
    offsets: Ints

    @classmethod
    def of(cls, names: Texts, sought: Bools) -> "DeletionIndex":
        # No name has more letters than bytes, and what stays unwritten takes no memory.
        keys, count = np.empty(min(len(names.utf8), (PREFIX + 1) * len(names)), np.uint64), 0
        for batch in slices(len(names)):
            rows = batch.start + np.flatnonzero(sought[batch])
            part = _keys(names.at(rows), rows, 1)
            keys[count : count + len(part)] = part
            count += len(part)
        keys[:count].sort()
        bits = (count // BUCKET_KEYS).bit_length()
        firsts = np.arange(1 << bits, dtype=np.uint64) << np.uint64(64 - bits)
        offsets = np.append(keys[:count].searchsorted(firsts), count)
        return cls(keys[:count], offsets.astype(np.uint32))

    def near(self, queries: Strings, most_deleted: int) -> tuple[Ints, Ints]:
        """Distinct (query, name) pairs, sorted. Some are further apart, and need checking."""
        asked = _keys(queries, np.arange(len(queries)), most_deleted)
        bucket = (asked >> 32) * np.uint64(len(self.offsets) - 1) >> 32
        which, row = runs_of(self.offsets, bucket.astype(np.int64))
        is_hit = self.keys[row] ^ asked[which] <= _LOW
        pairs = asked[which[is_hit]] << 32 | self.keys[row[is_hit]] & _LOW
        pairs = np.sort(pairs.astype(np.int64))
        pairs = pairs[pairs != np.append(-1, pairs[:-1])]
        return pairs >> 32, pairs & 0xFFFFFFFF


def _keys(names: Strings, numbers: Ints, most_deleted: int) -> NDArray[np.uint64]:
    letters = Letters.of(names)
    grid = letters.grid(np.arange(len(names)), PREFIX)
    # Past a name's end there is nothing to delete.
    deleted = position_keys(PREFIX, most_deleted) == 0
    is_inside = (deleted * np.arange(1, PREFIX + 1)).max(axis=1)[:, None] <= letters.lengths
    keys = hashed(grid, most_deleted).astype(np.uint64) << np.uint64(32)
    return (keys | numbers.astype(np.uint64))[is_inside]
