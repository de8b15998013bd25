"""Records: reduced to their distinct places, and joined back to the results, in Polars alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import polars as pl

from hiski_linker.adapters.villages.linkage import GEO
from hiski_linker.errors import InputError
from hiski_linker.files.levels import (
    USUAL,
    Columns,
    check_place_levels,
    choose_columns,
    read_levels,
)
from hiski_linker.files.sources import Source, as_list
from hiski_linker.files.table import ROW, Table
from hiski_linker.files.tables import read_table

_COUNT = f"{ROW} count"


@dataclass(frozen=True)
class RecordFile:
    table: Table
    columns: dict[str, str]  # the header that serves in each role
    cells: pl.DataFrame  # each distinct combination of those columns' cells
    places: pl.DataFrame  # row for row: its levels, key, parish code, point and count of records

    @property
    def own_columns(self) -> list[str]:
        return [column for column in self.table.columns if column not in GEO]

    def joined(self, geo: pl.DataFrame) -> pl.LazyFrame:
        """Every row in its order, followed by the row of `geo` that belongs to its place."""
        keys = _keys(self.columns)
        rows = self.table.rows.select(*self.own_columns, **keys)
        return rows.join(
            self.cells.select(**keys).hstack(geo).lazy(),
            on=list(keys),
            how="left",
            nulls_equal=True,
            maintain_order="left",
        ).drop(keys)


def read_records(
    sources: Source,
    named: Columns,
    place_levels: Sequence[str],
    *,
    crs: str | None = None,
    encoding: str | None = None,
) -> list[RecordFile]:
    check_place_levels(place_levels)
    if not as_list(sources):
        raise InputError("There are no records. Give at least one file or frame.")
    expect = [*chain(*USUAL.values(), GEO), *(str(header) for header in named.values() if header)]
    files = []
    for source in as_list(sources):
        table = read_table(source, "The table of records", expect=expect, encoding=encoding)
        columns = choose_columns(table, named)
        _check_geo_columns(table)
        if table.height == 0:
            raise InputError(f"{table.name} has no rows below its header. Check the file.")
        cells = (
            table.rows.group_by(*dict.fromkeys(columns.values()))
            .agg(pl.col(ROW).min(), pl.len().cast(pl.Int64).alias(_COUNT))
            .collect()
        )
        places, remarks = read_levels(table.having(cells), columns, place_levels, crs)
        notes = [
            f"{table.name}: rows {remark}: {cells[_COUNT].filter(which).sum():,}, "
            f"such as row {cells.select(pl.col(ROW).filter(which).min()).item():,}."
            for remark, which in remarks.items()
            if which.any()
        ]
        table = replace(table, notes=(*table.notes, *notes))
        files.append(RecordFile(table, columns, cells, places.with_columns(records=cells[_COUNT])))
    return files


def join_back(files: Sequence[RecordFile], geo: pl.DataFrame) -> pl.LazyFrame:
    """All the files' rows, geocoded. `geo` has a row for each of their places, file after file."""
    parts, start = [], 0
    for file in files:
        parts.append(file.joined(geo.slice(start, file.places.height)))
        start += file.places.height
    if len(parts) == 1:
        return parts[0]
    # Where files disagree on a column's type, text is the one type that changes no cell.
    schemas = [part.collect_schema() for part in parts]
    types = {(name, dtype) for schema in schemas for name, dtype in schema.items()}
    mixed = {name for name, dtype in types if any(s.get(name, dtype) != dtype for s in schemas)}
    rows = pl.concat(
        (
            part.cast(dict.fromkeys(mixed & set(schema), pl.String))
            for part, schema in zip(parts, schemas, strict=True)
        ),
        how="diagonal",
    )
    return rows.select(pl.exclude(*GEO), *GEO)


def _keys(columns: dict[str, str]) -> dict[str, pl.Expr]:
    return {f"{ROW} {role}": pl.col(header) for role, header in columns.items()}


def _check_geo_columns(table: Table) -> None:
    """An earlier output has all the geo_ columns, and they are renewed. Others are the user's."""
    is_output = set(GEO) <= set(table.columns)
    for column in table.columns:
        if column.strip().lower() in GEO and not (is_output and column in GEO):
            raise InputError(
                f"{table.name} has a column {column!r} of its own, and the results would take "
                "that name. Rename or remove the column."
            )
