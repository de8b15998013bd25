"""What a store remembers of a run's request, so that the next run repeats it."""

import io
from dataclasses import dataclass, field
from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.store.schema import remembered


@dataclass(frozen=True, eq=False)
class Remembered:
    options: dict[str, Any] = field(default_factory=dict)
    """Keywords of `link` as JSON data, under "records" the files' absolute paths, and under "files"
    each file's digest and its own options."""
    parishes: pl.DataFrame | None = None
    neighbours: pl.DataFrame | None = None
    model: dict[str, Any] | None = None
    """One that the run was given, and not the one that it learnt."""


def load(db: sa.Connection) -> Remembered:
    row = db.execute(sa.select(remembered)).one_or_none()
    if row is None:
        return Remembered()
    return Remembered(row.options, _frame(row.parishes), _frame(row.neighbours), row.model)


def save(db: sa.Connection, kept: Remembered) -> None:
    tables = {"parishes": as_parquet(kept.parishes), "neighbours": as_parquet(kept.neighbours)}
    db.execute(remembered.delete())
    db.execute(remembered.insert(), {"options": kept.options, "model": kept.model, **tables})


def _frame(parquet: bytes | None) -> pl.DataFrame | None:
    return None if parquet is None else pl.read_parquet(parquet)


def as_parquet(frame: pl.DataFrame | None) -> bytes | None:
    if frame is None:
        return None
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()
