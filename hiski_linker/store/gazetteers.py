"""Gazetteers in the store. A new one joins them, unless it is a later edition of one of them.

The ones that the stored results rest on are always there, so that a parish can be solved again.
"""

import hashlib
import io
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl
import sqlalchemy as sa

from hiski_linker.gazetteer.named import AnyGazetteer
from hiski_linker.gazetteer.tables import as_entries
from hiski_linker.store.dialects import insert_frame
from hiski_linker.store.schema import entries, gazetteers, read_frame

# A copy with corrections keeps nearly all of the old entries. Two real sources never agree so well.
SAME_ENTRIES_SHARE = 0.9

_USED = gazetteers.c.position.is_not(None)
_ORDER = (sa.case((_USED, 0), else_=1), gazetteers.c.position, gazetteers.c.gazetteer_id)


@dataclass(frozen=True)
class StoredGazetteer:
    name: str
    credit: str | None
    entries: pl.DataFrame
    sha256: str = ""


def replaces(new: AnyGazetteer, old: AnyGazetteer) -> bool:
    """Whether `new` is a later edition of `old`: it has its name, or nearly all of its entries."""
    return new.name == old.name or any(
        old.entries.select(same).join(new.entries, on=same, how="semi").height
        >= SAME_ENTRIES_SHARE * old.entries.height
        for same in (["id", "name"], ["name", "lat", "lon"])
    )


def catalogue(db: sa.Connection) -> pl.DataFrame:
    """All about each gazetteer but its entries."""
    columns = (column for column in gazetteers.columns if column.name != "parquet")
    return read_frame(db, sa.select(*columns).order_by(*_ORDER))


def load_kept(db: sa.Connection) -> list[StoredGazetteer]:
    """The gazetteers for the next run."""
    return _load(db, ~gazetteers.c.forgotten)


def load_used(db: sa.Connection) -> list[StoredGazetteer]:
    """The gazetteers of the latest run, in its order."""
    return _load(db, _USED)


def _load(db: sa.Connection, which: sa.ColumnElement[bool]) -> list[StoredGazetteer]:
    return [
        StoredGazetteer(row.name, row.credit, _entries(row.parquet), row.sha256)
        for row in db.execute(sa.select(gazetteers).where(which).order_by(*_ORDER))
    ]


def _entries(parquet: bytes) -> pl.DataFrame:
    """A store may be older than some of the columns."""
    return as_entries(pl.read_parquet(parquet)).with_columns(pl.col("is_area").fill_null(False))


def forget(db: sa.Connection, name: str) -> None:
    db.execute(gazetteers.update().where(gazetteers.c.name == name), {"forgotten": True})


def save_used(db: sa.Connection, used: Iterable[AnyGazetteer]) -> None:
    db.execute(gazetteers.update(), {"position": None})
    for position, gazetteer in enumerate(used):
        _save(db, gazetteer)
        this = gazetteers.c.name == gazetteer.name
        db.execute(gazetteers.update().where(this), {"position": position})
    _remove(db, gazetteers.c.forgotten & ~_USED)


def _save(db: sa.Connection, gazetteer: AnyGazetteer) -> None:
    this = gazetteers.c.name == gazetteer.name
    held = db.scalar(sa.select(gazetteers.c.sha256).where(this))
    if isinstance(gazetteer, StoredGazetteer) and gazetteer.sha256 == held:
        return
    copy = io.BytesIO()
    # Linking wants this order, so every later run is spared the sort.
    ordered = gazetteer.entries.sort("id").rechunk()
    ordered.write_parquet(copy, compression="lz4", statistics=False)
    sha256 = hashlib.sha256(copy.getbuffer()).hexdigest()
    row = {"name": gazetteer.name, "credit": gazetteer.credit, "forgotten": False}
    if sha256 == held:
        db.execute(gazetteers.update().where(this), row)
        return
    _remove(db, this)
    number = (db.scalar(sa.select(sa.func.max(gazetteers.c.gazetteer_id))) or 0) + 1
    content = {"entries": gazetteer.entries.height, "sha256": sha256, "parquet": copy.getvalue()}
    db.execute(gazetteers.insert(), {"gazetteer_id": number, **row, **content})
    rows = ordered.with_columns(
        pl.col("alt_names").list.join("|").replace("", None), gazetteer_id=number
    )
    insert_frame(db, entries, rows)


def _remove(db: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    for number in db.scalars(sa.select(gazetteers.c.gazetteer_id).where(which)).all():
        for table in (entries, gazetteers):
            db.execute(table.delete().where(table.c.gazetteer_id == number))
