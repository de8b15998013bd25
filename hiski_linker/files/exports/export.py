"""What every writer is given."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hiski_linker.files.tables.table import Table

# A link this likely is called certain: the benchmarks measure precision at the same line.
CERTAIN = 0.9
LINE = ("from_lon", "from_lat", "to_lon", "to_lat")


@dataclass(frozen=True)
class Export:
    rows: pl.LazyFrame
    target: Path  # where the file will be put, and any earlier one still is
    separator: str
    verbatim: frozenset[str]
    headers: Mapping[str, str]
    titles: tuple[str, ...]
    source_title: str | None
    source_year: int | None
    prefix: str  # of the set of geo_ columns that places a row, such as groom_
    sources: tuple[Table, ...]  # what the rows were read from, row for row

    @property
    def schema(self) -> pl.Schema:
        return self.rows.collect_schema()

    @property
    def header_row(self) -> list[str]:
        """For spreadsheets, which allow the blank and repeated headers that the user wrote."""
        return [self.headers.get(name, name) for name in self.schema]

    @property
    def has_lines(self) -> bool:
        return is_lines(self.schema)

    def column(self, *names: str) -> pl.Expr:
        """The first of `names` that the table has, or nulls."""
        full = (self.prefix + name if name.startswith("geo_") else name for name in names)
        return next((pl.col(name) for name in full if name in self.schema), pl.lit(None))

    @property
    def lat(self) -> pl.Expr:
        return self._number("geo_lat", "lat")

    @property
    def lon(self) -> pl.Expr:
        return self._number("geo_lon", "lon")

    @property
    def coordinates(self) -> list[pl.Expr]:
        """The x and y of a row's point, or of both ends of its line."""
        return [self._number(name) for name in LINE] if self.has_lines else [self.lon, self.lat]

    def _number(self, *names: str) -> pl.Expr:
        return self.column(*names).cast(pl.Float64, strict=False).fill_nan(None)

    def flat(self, *kept: type[pl.DataType]) -> pl.LazyFrame:
        """The rows with lists, bytes and the like as text, for formats that have no such cells."""
        return self.rows.select(
            name if dtype in kept else _flat(name, dtype) for name, dtype in self.schema.items()
        )


def is_sure_point() -> pl.Expr:
    """Whether a row's point may go into a format that cannot carry doubt.

    A place that was decided has probability 1 if the point is its own, and otherwise none.
    """
    is_own = pl.col("geo_status").is_in(["linked", "manual"])
    return (is_own & (pl.col("geo_probability") >= CERTAIN)).fill_null(False)


def is_lines(columns: Collection[str]) -> bool:
    """Whether each row is a move between two points, with no point of its own."""
    return set(LINE) <= set(columns) and not any(name.endswith("geo_lat") for name in columns)


def write_lines(lines: pl.LazyFrame, path: Path, opening: str, closing: str) -> None:
    """Stream a column of ready-made text into a file."""
    with path.open("wb") as file:
        file.write(opening.encode())
        file.flush()
        lines.sink_csv(file, include_header=False, quote_style="never")
        file.write(closing.encode())


def as_json(value: pl.Expr) -> pl.Expr:
    return pl.struct(v=value).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")


def _flat(name: str, dtype: pl.DataType) -> pl.Expr:
    cells = pl.col(name)
    if dtype == pl.List(pl.String):
        return cells.list.join("|")
    if dtype.is_nested():
        return pl.when(cells.is_not_null()).then(as_json(cells)).alias(name)
    if dtype == pl.Binary:
        return cells.bin.encode("hex")
    if dtype in (pl.Duration, pl.Time):
        return cells.dt.to_string()
    if dtype in (pl.Categorical, pl.Enum, pl.Null, pl.Decimal, pl.Int128, pl.UInt128):
        return cells.cast(pl.String)
    return cells
