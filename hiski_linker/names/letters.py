"""Names as arrays of letters."""

from collections.abc import Iterable

import numpy as np

from hiski_linker.solver.arrays import Ints, frozen


@frozen
class Letters:
    """Many names laid end to end. No letter is 0."""

    codes: Ints
    starts: Ints
    lengths: Ints

    @classmethod
    def of(cls, names: Iterable[str]) -> "Letters":
        """The names' Unicode code points, each plus one."""
        texts = list(names)
        text = "".join(texts) + " "  # something to read past the last name
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        codes = np.frombuffer(text.encode("utf-32-le"), np.uint32) + 1
        return cls(codes, np.cumsum(lengths) - lengths, lengths)

    def grid(self, chosen: Ints, width: int) -> Ints:
        """(width, chosen) letters of the chosen names, with 0 past their ends."""
        position = np.arange(width)[:, None]
        letters = self.codes.take(self.starts[chosen] + position, mode="clip")
        return letters * (position < self.lengths[chosen])
