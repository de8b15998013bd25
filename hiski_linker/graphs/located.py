"""What `locate_users`, `locate_photos` and `solve` give back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from hiski_linker.files.atomic import PathLike
from hiski_linker.files.exports.formats import check_export, write_table
from hiski_linker.files.sources import Source
from hiski_linker.files.tables.frames import like
from hiski_linker.files.tables.table import Table


@dataclass(frozen=True)
class Located:
    """One row for each item, and `notes` for people on what was read and learnt."""

    rows: pl.DataFrame
    notes: list[str]
    sources: tuple[Source, ...] = field(repr=False)
    separator: str = ","

    @cached_property
    def table(self) -> Any:
        """The rows, as the kind of frame that was passed in."""
        return like(self.sources[0], self.rows)

    def write(self, path: PathLike, **citation: Any) -> None:
        """Write the rows in the format that the extension names."""
        check_export(path, self.sources, rows=self.rows.height, **citation)
        # The tabs of a SNAP file are no reason to put tabs in a file named .csv.
        separator = ";" if self.separator == ";" else ","
        write_table(self.rows, path, separator=separator, verbatim=("id",), **citation)


def in_order(ids: Iterable[pl.Series]) -> pl.Series:
    """The distinct ids, whatever order they came in: 2 before 10."""
    distinct = pl.concat([part.alias("id") for part in ids]).unique().to_frame()
    return distinct.sort(pl.col("id").str.len_bytes(), "id")["id"]


def numbered(ids: pl.Series, among: pl.Series) -> Any:
    """The position of each id, as an array."""
    return ids.cast(pl.Enum(among)).to_physical().to_numpy().astype(int)


def with_id_type(rows: pl.DataFrame, table: Table, headers: tuple[str, ...]) -> pl.DataFrame:
    """Ids that came as integers go back as integers, so that they join to the user's frame."""
    dtype = table.frame.schema.get(table.find(headers) or table.columns[0])
    if dtype is None or not dtype.is_integer():
        return rows
    ids = rows["id"].cast(dtype, strict=False)
    return rows.with_columns(ids) if ids.cast(pl.String).equals(rows["id"]) else rows


def read_note(table: Table) -> str:
    dropped = f", less {table.dropped:,} title or empty" if table.dropped else ""
    return " ".join([f"Rows read from {table.name}: {table.height:,}{dropped}.", *table.notes])
