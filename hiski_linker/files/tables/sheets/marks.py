"""What a sheet shows and the workbook library leaves blank: merged cells, errors and links."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from hiski_linker.errors import InputError


@dataclass(frozen=True)
class Marks:
    """By column. Columns and rows count from 0, and a merge or link has its first and last row."""

    merges: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    links: dict[int, list[tuple[int, int, str]]] = field(default_factory=lambda: defaultdict(list))

    def with_errors(self, text: pl.Series, column: int) -> pl.Series:
        errors = {row: error for row, error in self.errors[column].items() if row < len(text)}
        return text.clone().scatter(list(errors), list(errors.values())) if errors else text

    def filled(self, cells: pl.Series, column: int, above: int, used: pl.Series) -> pl.Series:
        """`cells`, which start below row `above`, with each merged value in all its `used` rows."""
        if not self.merges[column]:
            return cells
        top = np.arange(len(cells))
        for first, last in self.merges[column]:
            if first >= above:  # a header that is two rows high is no value
                top[first - above : last - above + 1] = first - above
        return cells.gather(top).zip_with(used & cells.is_null(), cells)

    def addresses(self, cells: pl.Series, column: int, above: int) -> pl.Series | None:
        """Where each of `cells` links to, unless that is nowhere or just what they say."""
        if not self.links[column]:
            return None
        targets = np.full(len(cells), None)
        for first, last, target in self.links[column]:
            targets[max(first - above, 0) : max(last - above + 1, 0)] = target
        links = pl.Series(targets.tolist(), dtype=pl.String).set(cells.is_null(), None)
        return links if (links != cells.cast(pl.String)).any() else None


def uncalculated(path: Path, sheet: str, cell: str) -> InputError:
    return InputError(
        f"{path}, sheet {sheet!r}, {cell}: the formula has never been calculated, so the file does "
        "not hold its value. Open the workbook in a spreadsheet program, recalculate and save it."
    )
