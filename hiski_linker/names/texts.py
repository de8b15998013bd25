"""Many texts as two arrays, so that a file of them can be memory-mapped and read in part."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Ints, frozen

BATCH = 30_000  # rows that are worked on at once: their texts fit the processor's cache
FEW_BYTES = 30_000  # Python splits so few in the time that Polars takes to start
_END = "\0"
_JOINED = (pl.first().fill_null("").str.replace_all(_END, "", literal=True) + _END).str.join("")

Strings = NDArray[np.object_]

Kept = TypeVar("Kept")
Done = TypeVar("Done")


class Keep(Protocol):
    """Takes finished arrays, or a dataclass of them, and may give them back memory-mapped."""

    def __call__(self, value: Kept) -> Kept: ...


def in_memory(value: Kept) -> Kept:
    return value


def hashes(texts: pl.Series) -> Ints:
    return texts.hash().to_numpy().view(np.int64)


def slices(count: int, size: int | None = None) -> list[slice]:
    """Batches of so many rows. Even nothing has one."""
    size = size or BATCH
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]


def in_batches(work: Callable[[slice], Done], count: int, size: int | None = None) -> list[Done]:
    return run_all(work, slices(count, size))


@frozen
class Texts:
    utf8: NDArray[np.uint8]  # each text followed by _END
    offsets: Ints

    @classmethod
    def of(cls, texts: pl.Series) -> "Texts":
        """A null becomes ''."""
        if len(texts) > BATCH:
            return cls.joined(cls.of(texts[rows]) for rows in slices(len(texts)))
        utf8 = np.frombuffer(texts.to_frame().select_seq(_JOINED).item().encode(), np.uint8)
        return cls(utf8, np.append(0, np.flatnonzero(utf8 == 0) + 1))

    @classmethod
    def joined(cls, parts: Iterable["Texts"]) -> "Texts":
        utf8, offsets = bytearray(), bytearray(8)
        for part in parts:
            offsets += (part.offsets[1:] + len(utf8)).data
            utf8 += part.utf8.data
        return cls(np.frombuffer(utf8, np.uint8), np.frombuffer(offsets, np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def at(self, rows: Ints) -> Strings:
        """For work in Python or RapidFuzz, which `gather` would only convert for."""
        return np.array(_listed(self._bytes(rows)), object)

    def gather(self, rows: Ints) -> pl.Series:
        return _split(self._bytes(rows))

    def _bytes(self, rows: Ints) -> NDArray[np.uint8]:
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        ends = lengths.cumsum()
        byte = (starts - ends + lengths).repeat(lengths)
        byte += np.arange(len(byte))
        return self.utf8.take(byte)

    def gather_some(self, rows: Ints) -> pl.Series:
        """With null for a blank, and for the row -1."""
        has = (rows >= 0) & (self.offsets[rows + 1] - self.offsets[rows] > 1)
        found = self.gather(rows * has)
        return found if has.all() else found.scatter(np.flatnonzero(~has), None)

    def part(self, rows: slice) -> pl.Series:
        return _split(self.utf8[self.offsets[rows.start] : self.offsets[rows.stop]])

    def all(self) -> pl.Series:
        return _split(self.utf8)


def _listed(utf8: NDArray[np.uint8]) -> list[str]:
    return utf8.tobytes().decode().split(_END)[:-1]


def _split(utf8: NDArray[np.uint8]) -> pl.Series:
    if len(utf8) < FEW_BYTES:
        return pl.Series(_listed(utf8), dtype=pl.String)
    joined = pl.Series([utf8.tobytes()]).cast(pl.String)
    return joined.str.split(_END).explode().head(-1)
