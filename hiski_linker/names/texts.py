"""Many texts as two arrays, so that a file of them can be memory-mapped and read in part."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hiski_linker.solver.arrays import Ints, expand

BATCH = 100_000  # texts that are worked on at once: they fit the processor's cache
_END = "\0"

Kept = TypeVar("Kept")


class Keep(Protocol):
    """Takes finished arrays, or a dataclass of them, and may give them back memory-mapped."""

    def __call__(self, value: Kept) -> Kept: ...


def in_memory(value: Kept) -> Kept:
    return value


def batch_starts(count: int) -> range:
    """Even nothing has one batch."""
    return range(0, max(count, 1), BATCH)


@dataclass(frozen=True)
class Texts:
    utf8: NDArray[np.uint8]  # each text followed by _END
    offsets: Ints

    @classmethod
    def of(cls, texts: pl.Series) -> "Texts":
        """A null becomes ''."""
        return cls.joined(cls._of_few(texts[at : at + BATCH]) for at in batch_starts(len(texts)))

    @classmethod
    def _of_few(cls, texts: pl.Series) -> "Texts":
        ended = texts.fill_null("").str.replace_all(_END, "", literal=True) + _END
        joined = ended.str.join("").cast(pl.Binary).item()
        lengths = ended.str.len_bytes().to_numpy()
        return cls(np.frombuffer(joined, np.uint8), np.append(0, np.cumsum(lengths, dtype=int)))

    @classmethod
    def joined(cls, parts: Iterable["Texts"]) -> "Texts":
        utf8, offsets = bytearray(), bytearray(8)
        for part in parts:
            offsets += (part.offsets[1:] + len(utf8)).data
            utf8 += part.utf8.data
        return cls(np.frombuffer(utf8, np.uint8), np.frombuffer(offsets, np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def gather(self, rows: Ints) -> pl.Series:
        starts = self.offsets[rows]
        return _split(self.utf8[expand(starts, self.offsets[rows + 1] - starts)[1]])

    def batch(self, start: int) -> pl.Series:
        return _split(self.utf8[self.offsets[start] : self.offsets[min(start + BATCH, len(self))]])

    def all(self) -> pl.Series:
        return _split(self.utf8)


def _split(utf8: NDArray[np.uint8]) -> pl.Series:
    joined = pl.Series([utf8.tobytes()]).cast(pl.String)
    return joined.str.split(_END).explode().head(-1)
