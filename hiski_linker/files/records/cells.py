"""The cells of the columns that a run uses, held as numbers so that ten million rows stay cheap."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from hiski_linker.columns import filled
from hiski_linker.files.records.columns import Choice
from hiski_linker.files.records.dittos import fill_dittos
from hiski_linker.files.records.usual_columns import date_columns
from hiski_linker.files.tables.table import FEW_ROWS, ROW, Table
from hiski_linker.solver.numbering import number

_INDEX = f"{ROW} index"


@dataclass(frozen=True)
class Distinct:
    """The distinct combinations of some columns' cells."""

    table: Table  # each is numbered as the first row that has it
    first: pl.Series  # those numbers
    counts: pl.Series
    index: pl.Series  # for each row of the file, its row of `table`

    def notes(self, remarks: Mapping[str, pl.Series]) -> list[str]:
        return [
            _note(
                self.table, remark, self.counts.filter(which).sum(), self.first.filter(which).min()
            )
            for remark, which in remarks.items()
            if which.any()
        ]


@dataclass(frozen=True)
class Cells:
    table: Table
    frame: pl.DataFrame  # ROW and the columns in use, with ditto marks filled in
    dittos: pl.Series  # the numbers of the rows that had any

    @classmethod
    def read(cls, table: Table, choice: Choice) -> Self:
        used = [column for roles in choice.sets.values() for column in roles.values()]
        for date in {roles["date"] for roles in choice.sets.values() if "date" in roles}:
            used += date_columns(table, date)
        kinds = {column: table.schema[column] for column in (*used, *choice.ties)}
        for column in kinds:
            table.check_text(column)
        texts = [
            column for column, kind in kinds.items() if kind in (pl.String, pl.Categorical, pl.Enum)
        ]
        cells = [pl.col(column).cast(pl.String) for column in texts]
        if table.height > FEW_ROWS:
            cells = [each.cast(pl.Categorical(pl.Categories.random())) for each in cells]
        frame = table.collect(table.rows.select(ROW, *kinds).with_columns(cells))
        places = {roles.get("place") for roles in choice.sets.values()}
        marked = filled(False, frame.height, "", pl.Boolean)
        country_of = {
            column: roles["country"]
            for roles in choice.sets.values()
            for role, column in roles.items()
            if "country" in roles and role != "country"
        }
        # The countries come first, since they may have marks too.
        for column in sorted(texts, key=country_of.__contains__):
            countries = frame[country_of[column]] if column in country_of else None
            whole, marks = fill_dittos(
                frame[column], of_parts=column in places, countries=countries
            )
            if marks.any():
                frame, marked = frame.with_columns(whole), marked | marks
        return cls(table, frame, frame[ROW].filter(marked))

    @property
    def notes(self) -> list[str]:
        remark = "with a ditto mark, which repeats the cell above"
        count = len(self.dittos)
        return [_note(self.table, remark, count, self.dittos[0])] if count else []

    def distinct(self, columns: Iterable[str]) -> Distinct:
        keys = list(dict.fromkeys(columns))
        first = np.zeros(1, np.uint32)
        if self.frame.height > 1:
            firsts = self.frame.lazy().with_row_index(_INDEX).select(pl.min(_INDEX).over(keys))
            first = self.table.collect(firsts).to_series().to_numpy()
        chosen, index = number(first)
        rows = self.frame[chosen, [*keys, ROW]]
        return Distinct(
            self.table.having(rows.cast({pl.Categorical: pl.String})),
            rows[ROW],
            pl.Series(np.bincount(index)),
            pl.Series(index.astype(np.uint32)),
        )


def _note(table: Table, remark: str, count: object, first: object) -> str:
    return f"{table.name}: rows {remark}: {count:,}, such as row {first:,}."
