"""Gazetteers in the store. A new one joins them, unless it is a later edition of one of them.

The ones that the stored results rest on are always there, so that a parish can be solved again.
The built-in one comes with the program, so it is only named, with its version as its `sha256`.
"""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.gazetteer.cache import cached, key_of
from hiski_linker.gazetteer.named import BUILT_IN, CACHED_ENTRIES, NamedGazetteer
from hiski_linker.store.dialects import insert_frame
from hiski_linker.store.schema import entries, gazetteers, read_frame

# A copy with corrections keeps nearly all of the old entries. Two real sources never agree so well.
SAME_ENTRIES_SHARE = 0.9
# With the old file's name too, less will do. Neighbouring regions share far fewer places.
SAME_NAME_SHARE = 0.5
# A gazetteer more than so many times as large is no copy, but what a short list corrects.
MOST_GROWTH = 2
# The rows of a larger gazetteer would be most of the store, and of the time to write it.
MOST_ROWS = 200_000

_USED = gazetteers.c.position.is_not(None)
_ORDER = (sa.case((_USED, 0), else_=1), gazetteers.c.position, gazetteers.c.gazetteer_id)
_ABOUT = [column for column in gazetteers.columns if column.name != "parquet"]


def successors(given: Sequence[NamedGazetteer], kept: Sequence[NamedGazetteer]) -> dict[str, str]:
    """The name of each `kept` gazetteer that has a later edition among `given`, and that one's."""
    found = {}
    for new in given:
        same = [old for old in kept if new.sha256 == old.sha256 or _same_file(new, old)]
        for old in same or [old for old in kept if _is_copy(new, old)]:
            found[old.name] = new.name
    return found


def _same_file(new: NamedGazetteer, old: NamedGazetteer) -> bool:
    return new.origin is not None and new.origin == old.origin


def _is_copy(new: NamedGazetteer, old: NamedGazetteer) -> bool:
    if not old.parquet:
        return False
    if new.name == re.sub(r" \(\d+\)$", "", old.name):
        least = SAME_NAME_SHARE * min(new.size, old.size)
    elif SAME_ENTRIES_SHARE <= new.size / old.size <= MOST_GROWTH:
        least = SAME_ENTRIES_SHARE * old.size
    else:
        return False
    before, after = (
        each.entries.select("id", "name", "lat", "lon").with_columns(pl.col("lat", "lon").round(2))
        for each in (old, new)
    )
    # Lists that are each numbered from 1 may agree in a name by chance, but not in its region.
    near = [(pl.col(axis) - pl.col(f"{axis}_right")).abs() < 0.5 for axis in ("lat", "lon")]
    by_id = before.join(after, ["id", "name"]).filter(near)
    return max(by_id.height, before.join(after, ["name", "lat", "lon"], "semi").height) >= least


def catalogue(db: sa.Connection) -> pl.DataFrame:
    """All about each gazetteer but its entries."""
    return read_frame(db, sa.select(*_ABOUT).order_by(*_ORDER))


def built_in_version(db: sa.Connection) -> str | None:
    """That of the latest run, if it used the built-in gazetteer."""
    return db.scalar(sa.select(gazetteers.c.sha256).where(_USED, gazetteers.c.origin == BUILT_IN))


def load_kept(db: sa.Connection) -> list[NamedGazetteer]:
    """The gazetteers for the next run."""
    return _load(db, ~gazetteers.c.forgotten)


def load_used(db: sa.Connection) -> list[NamedGazetteer]:
    """The gazetteers of the latest run, in its order."""
    return _load(db, _USED)


def _load(db: sa.Connection, which: sa.ColumnElement[bool]) -> list[NamedGazetteer]:
    has_copy = gazetteers.c.parquet.is_not(None).label("has_copy")
    rows = db.execute(sa.select(*_ABOUT, has_copy).where(which).order_by(*_ORDER)).all()
    return [_stored(db, row) for row in rows]


def _stored(db: sa.Connection, row: sa.Row[*tuple[Any, ...]]) -> NamedGazetteer:
    """A large one crosses from the database once, and is in the user's cache from then on."""

    def fetch() -> NamedGazetteer:
        this = gazetteers.c.gazetteer_id == row.gazetteer_id
        parquet = db.execute(sa.select(gazetteers.c.parquet).where(this)).scalar_one()
        return NamedGazetteer("", None, row.entries, hashlib.sha256(parquet).hexdigest(), parquet)

    if not row.has_copy:
        found = NamedGazetteer("", None, row.entries, row.sha256, b"")
    elif row.entries < CACHED_ENTRIES:
        found = fetch()
    else:
        key = key_of("stored", row.sha256)
        found = cached(key, fetch, NamedGazetteer.save, NamedGazetteer.load)
    return replace(found, name=row.name, credit=row.credit, origin=row.origin)


def forget(db: sa.Connection, name: str) -> None:
    db.execute(gazetteers.update().where(gazetteers.c.name == name), {"forgotten": True})


def save_used(db: sa.Connection, used: Iterable[NamedGazetteer]) -> None:
    db.execute(gazetteers.update(), {"position": None})
    for position, gazetteer in enumerate(used):
        this = gazetteers.c.name == gazetteer.name
        if gazetteer.sha256 != db.scalar(sa.select(gazetteers.c.sha256).where(this)):
            _remove(db, this)
            _insert(db, gazetteer)
        row = {"credit": gazetteer.credit, "position": position, "forgotten": False}
        db.execute(gazetteers.update().where(this), row | {"origin": gazetteer.origin})
    _remove(db, gazetteers.c.forgotten & ~_USED)


def _insert(db: sa.Connection, gazetteer: NamedGazetteer) -> None:
    number = (db.scalar(sa.select(sa.func.max(gazetteers.c.gazetteer_id))) or 0) + 1
    row = {"gazetteer_id": number, "name": gazetteer.name, "entries": gazetteer.size}
    copy = None if gazetteer.is_built_in else gazetteer.parquet[:]
    db.execute(gazetteers.insert(), row | {"sha256": gazetteer.sha256, "parquet": copy})
    if copy and gazetteer.size <= MOST_ROWS:
        rows = gazetteer.entries.with_columns(
            pl.col("alt_names").list.join("|").replace("", None), gazetteer_id=number
        )
        insert_frame(db, entries, rows)


def _remove(db: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    for number in db.scalars(sa.select(gazetteers.c.gazetteer_id).where(which)).all():
        for table in (entries, gazetteers):
            db.execute(table.delete().where(table.c.gazetteer_id == number))
