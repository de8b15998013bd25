"""A table that has been read, and that can say where in its file a cell is at fault."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import polars as pl

from hiski_linker.columns import filled
from hiski_linker.errors import InputError
from hiski_linker.files.tables.headers import header_key, unique_headers

if TYPE_CHECKING:
    from hiski_linker.files.records.gedcom.events import Tree
    from hiski_linker.files.records.lives import Lives

ROW = "\0row"
"""The column of row numbers, as a spreadsheet shows them. No file has a header like it."""

# How R, databases and Excel write a missing value.
MISSING = ("", "NA", "NULL", "\\N", "#N/A")
FEW_ROWS = 10_000
_TRIMMED = pl.first().cast(pl.String).str.strip_chars()
_TEXT = pl.when(~_TRIMMED.is_in(MISSING)).then(_TRIMMED)


@dataclass(frozen=True)
class Table:
    """`rows` is lazy, so that a big text file is held as its bytes and not as cells."""

    name: str
    rows: pl.LazyFrame
    height: int
    headers: Mapping[str, str]  # each column's header as written
    separator: str = ","
    dropped: int = 0  # title rows and wholly empty rows
    notes: tuple[str, ...] = ()
    verbatim: bool = False  # the records came as a table, so its cells go back as they were
    # The columns that the format itself gives a meaning, by the options of link: place, date...
    roles: dict[str, str] = field(default_factory=dict)
    hidden: tuple[str, ...] = ()  # columns that are there for `roles`, and are not written out
    arrivals: pl.Series | None = None  # true in rows whose village is where a move ended
    tree: "Tree | None" = None  # the family tree whose events the rows are
    lives: "Lives | None" = None  # the people of any family tree

    @classmethod
    def of(cls, frame: pl.DataFrame, name: str) -> Self:
        headers = unique_headers(frame.columns)
        named = frame.rename(dict(zip(frame.columns, headers, strict=True)))
        return cls(name, named.lazy().with_row_index(ROW, 1), frame.height, headers)

    @cached_property
    def schema(self) -> pl.Schema:
        return self.rows.collect_schema()

    @cached_property
    def columns(self) -> list[str]:
        return [name for name in self.schema if name != ROW]

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The cells as they were. Those of a text file are all strings."""
        return self.collect(self.rows.drop(ROW))

    def collect(self, rows: pl.LazyFrame) -> pl.DataFrame:
        return collect(rows, self.height)

    def having(self, rows: pl.DataFrame) -> Self:
        """The same source cut down to `rows`, which keep their ROW column."""
        table = replace(self, rows=rows.lazy(), height=rows.height)
        vars(table).update(frame=rows.drop(ROW), schema=rows.schema)
        return table

    def as_headed(self, frame: pl.DataFrame) -> pl.DataFrame:
        """`frame` with the headers as they were written, if a frame can have them."""
        headers = [self.headers.get(name, name) for name in frame.columns]
        if len(set(headers)) < len(headers):
            return frame
        return frame.rename(dict(zip(frame.columns, headers, strict=True)))

    def find(self, usual: Sequence[str], given: str | None = None, option: str = "") -> str | None:
        """The column called `given`, which must exist, or else the first with a usual header."""
        remedy = f", or name the right one with {option}" if option else ""
        if given in self.columns:
            return given
        for header in usual if given is None else [given]:
            key = header_key(header)
            found = [column for column in self.columns if key and header_key(column) == key]
            # "id" is preferred to "@id", and "Village" to "Village (modern)".
            plain = [c for c in found if self.headers.get(c, c).strip().lower() == header.lower()]
            found = plain or found
            if len(found) > 1:
                raise InputError(
                    f"{self.name}: the columns {' and '.join(map(repr, found))} could both be "
                    f"{header!r}. Rename the one that is not{remedy}."
                )
            if found:
                return found[0]
        if given is not None:
            raise self.lacks(f"column {given!r}", "Check the spelling.")
        return None

    def require(self, usual: Sequence[str]) -> str:
        """As `find`, but a missing column is an error."""
        column = self.find(usual)
        if column is None:
            raise self.lacks(f"{usual[0]} column", f"Head that column {usual[0]!r}.")
        return column

    def lacks(self, what: str, remedy: str) -> InputError:
        shown = ", ".join(repr(column[:40]) for column in self.columns[:30])
        return InputError(f"{self.name} has no {what}. Its columns are: {shown}. {remedy}")

    def text(self, column: str | None) -> pl.Series:
        """A column as trimmed text, with null for blanks. No column gives all nulls."""
        if column is None:
            return filled(None, self.height, "", pl.String)
        self.check_text(column)
        cells = self.frame[column]
        if cells.dtype.is_float():
            # A column of codes turns into floats as soon as one of them is missing.
            cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return cells.to_frame().select_seq(_TEXT).to_series()

    def check_text(self, column: str) -> None:
        if not can_be_text(kind := self.schema[column]):
            raise InputError(f"{self.name}: column {column!r} holds {kind}. Convert it to text.")

    def ids(self, column: str, remedy: str) -> pl.Series:
        """As `text`, but a blank is an error."""
        text = self.text(column)
        self.refuse(text.is_null(), column, f"is not an id. {remedy}, or delete the row.")
        return text.str.normalize()  # macOS writes å as two characters

    def numbers(self, column: str) -> pl.Series:
        """A column as finite numbers, with null for blanks. A decimal comma is understood."""
        cells = self.frame[column]
        if cells.dtype.is_numeric():
            values = cells.cast(pl.Float64)
        else:
            cells = self.text(column)
            values = cells.cast(pl.Float64, strict=False)
            if values.null_count() > cells.null_count():
                values = plain_number(cells).cast(pl.Float64, strict=False)
        wrong = cells.is_not_null() & (values.is_null() | values.is_infinite())
        self.refuse(wrong, column, "is not a number. Write it like 61.25, or leave it blank.")
        return values.fill_nan(None)

    def refuse(self, wrong: pl.Series, column: str, problem: str) -> None:
        """Raise for the first row where `wrong` holds. `problem` follows the cell's value."""
        if not wrong.any():
            return
        row, value = self.rows.select(ROW, column).filter(wrong).sort(ROW).collect().row(0)
        shown = "a blank" if value is None else repr(str(value)[:60])
        raise InputError(f"{self.name}, row {row}, column {column!r}: {shown} {problem}")


def collect(rows: pl.LazyFrame, height: int) -> pl.DataFrame:
    """Streaming saves memory and keeps long formulas in the cache, but is slow to start."""
    return rows.collect(engine="streaming" if height > FEW_ROWS else "in-memory")


def shown_cells(rows: pl.LazyFrame) -> list[list[str]]:
    return [["" if cell is None else str(cell) for cell in row] for row in rows.collect().rows()]


def can_be_text(kind: pl.DataType) -> bool:
    return not kind.is_nested() and kind not in (pl.Binary, pl.Object, pl.Duration)


def plain_number(cells: pl.Series) -> pl.Series:
    """Numbers as people type them (−61,25 or 6 750 000,5) in the form that computers read."""
    return (
        cells.str.normalize("NFKC")
        .str.replace_all(r"(\d) (\d{3})\b", "${1}${2}")
        .str.replace_all(r"(\d) (\d{3})\b", "${1}${2}")
        .str.replace_many(["−", "–", ","], ["-", "-", "."])
    )


def from_grid(name: str, grid: pl.LazyFrame, headers: Mapping[str, str], header_row: int) -> Table:
    """The table below `header_row` of a file, less its empty rows and empty unnamed columns."""
    unnamed = [column for column, header in headers.items() if not header.strip()]
    is_filled = {
        column: pl.col(column).str.contains(r"\S").fill_null(False)
        if dtype == pl.String
        else pl.col(column).is_not_null()
        for column, dtype in grid.collect_schema().items()
    }
    # Where the first cells are filled, Polars then searches no others.
    first, *others = is_filled.values()
    has_cells = pl.when(first).then(True).otherwise(pl.any_horizontal(False, *others))
    total, height, *used = (
        grid.select(
            pl.len().alias(ROW),
            has_cells.sum().alias(ROW * 2),
            *(is_filled[column].any() for column in unnamed),
        )
        .collect()
        .row(0)
    )
    rows = grid.with_row_index(ROW, header_row + 1)
    if height < total:
        rows = rows.filter(has_cells)
    rows = rows.drop(column for column, kept in zip(unnamed, used, strict=True) if not kept)
    return Table(name, rows, height, headers, dropped=max(header_row - 1, 0) + total - height)
