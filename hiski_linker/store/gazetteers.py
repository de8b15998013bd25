"""Gazetteers in the store. Each is known by its name, and a later one of that name replaces it."""

import hashlib
import io
from dataclasses import dataclass
from typing import Protocol

import polars as pl
import sqlalchemy as sa

from hiski_linker.store.dialects import insert_frame
from hiski_linker.store.schema import entries, gazetteers, read_frame


class Gazetteer(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def credit(self) -> str | None: ...
    @property
    def entries(self) -> pl.DataFrame: ...


@dataclass(frozen=True)
class StoredGazetteer:
    name: str
    credit: str | None
    entries: pl.DataFrame
    sha256: str = ""


def catalogue(db: sa.Connection) -> pl.DataFrame:
    """Each gazetteer's id, name, credit, number of entries and checksum, oldest first."""
    columns = (column for column in gazetteers.columns if column.name != "parquet")
    return read_frame(db, sa.select(*columns).order_by(gazetteers.c.gazetteer_id))


def load(db: sa.Connection) -> list[StoredGazetteer]:
    rows = db.execute(sa.select(gazetteers).order_by(gazetteers.c.gazetteer_id))
    return [
        StoredGazetteer(row.name, row.credit, pl.read_parquet(row.parquet), row.sha256)
        for row in rows
    ]


def save(db: sa.Connection, gazetteer: Gazetteer) -> None:
    held = catalogue(db)
    namesake = held.filter(pl.col("name") == gazetteer.name)
    if isinstance(gazetteer, StoredGazetteer) and gazetteer.sha256 in namesake["sha256"]:
        return
    copy = io.BytesIO()
    gazetteer.entries.rechunk().write_parquet(copy, compression="lz4", statistics=False)
    sha256 = hashlib.sha256(copy.getbuffer()).hexdigest()
    if sha256 in namesake["sha256"]:
        return
    if namesake.height:
        number = namesake["gazetteer_id"][0]
        remove(db, number)
    else:
        number = max(held["gazetteer_id"], default=0) + 1
    row = {
        "gazetteer_id": number,
        "name": gazetteer.name,
        "credit": gazetteer.credit,
        "entries": gazetteer.entries.height,
        "sha256": sha256,
        "parquet": copy.getvalue(),
    }
    db.execute(gazetteers.insert(), row)
    rows = gazetteer.entries.with_columns(
        pl.col("alt_names").list.join("|").replace("", None), gazetteer_id=number
    )
    insert_frame(db, entries, rows)


def remove(db: sa.Connection, gazetteer_id: int) -> None:
    for table in (entries, gazetteers):
        db.execute(table.delete().where(table.c.gazetteer_id == gazetteer_id))
