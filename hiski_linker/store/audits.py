"""Audits. The latest one counts, and the earlier ones are kept as a record."""

from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.store.decisions import now
from hiski_linker.store.dialects import insert_frame
from hiski_linker.store.memory import as_parquet
from hiski_linker.store.schema import SAMPLE, audit_links, audits, read_frame

CHECK = ("verdict", "note", "author", "checked_at", "note_author")

_LATEST = sa.select(sa.func.max(audits.c.audit_id)).scalar_subquery()
_LINKS = sa.select(*audit_links.c[*SAMPLE]).order_by(*audit_links.primary_key)


def latest(db: sa.Connection) -> dict[str, Any] | None:
    about = (column for column in audits.columns if column.name != "parquet")
    row = db.execute(sa.select(*about).where(audits.c.audit_id == _LATEST)).one_or_none()
    return None if row is None else row._asdict()


def population(db: sa.Connection) -> pl.DataFrame:
    """All the links from which the latest audit was drawn."""
    query = sa.select(audits.c.parquet).where(audits.c.audit_id == _LATEST)
    return pl.read_parquet(db.execute(query).scalar_one())


def sample(db: sa.Connection) -> pl.DataFrame:
    return read_frame(db, _LINKS.where(audit_links.c.audit_id == _LATEST))


def checks(db: sa.Connection) -> pl.DataFrame:
    """The checked links of every audit, the oldest first."""
    return read_frame(db, _LINKS.where(audit_links.c.checked_at.is_not(None)))


def ever_drawn(db: sa.Connection) -> pl.DataFrame:
    return read_frame(db, _LINKS)


def add(db: sa.Connection, about: dict[str, Any], links: pl.DataFrame, drawn: pl.DataFrame) -> None:
    number = (db.scalar(sa.select(_LATEST)) or 0) + 1
    sizes = {"places": links.height, "records": links["records"].sum()}
    row = {"audit_id": number, "drawn_at": now(), "parquet": as_parquet(links), **about, **sizes}
    db.execute(audits.insert(), row)
    insert_frame(db, audit_links, drawn.with_columns(audit_id=number))


def check(db: sa.Connection, rows: list[dict[str, Any]]) -> None:
    """Each row has the CHECK columns, and as `link` a number of the latest sample."""
    which = (audit_links.c.audit_id == _LATEST) & (audit_links.c.number == sa.bindparam("link"))
    if rows:
        db.execute(audit_links.update().where(which), rows)
