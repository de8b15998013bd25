"""Many texts as two arrays, so that a file of them can be memory-mapped and read in part."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hiski_linker.solver.arrays import Ints, expand

_END = "\0"


@dataclass(frozen=True)
class Texts:
    utf8: NDArray[np.uint8]  # each text followed by _END
    offsets: Ints

    @classmethod
    def of(cls, texts: pl.Series) -> "Texts":
        """A null becomes ''."""
        ended = texts.fill_null("").str.replace_all(_END, "", literal=True) + _END
        joined = ended.str.join("").cast(pl.Binary).item()
        lengths = ended.str.len_bytes().to_numpy()
        return cls(np.frombuffer(joined, np.uint8), np.append(0, np.cumsum(lengths, dtype=int)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def gather(self, rows: Ints) -> pl.Series:
        starts = self.offsets[rows]
        return _split(self.utf8[expand(starts, self.offsets[rows + 1] - starts)[1]])

    def all(self) -> pl.Series:
        return _split(self.utf8)


def _split(utf8: NDArray[np.uint8]) -> pl.Series:
    joined = pl.Series([utf8.tobytes()]).cast(pl.String)
    return joined.str.split(_END).explode().head(-1)
