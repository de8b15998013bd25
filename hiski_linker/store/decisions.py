"""People's decisions. None is ever deleted or edited: a later one overrides it, or it is undone.

What is in force is worked out from that history, so undoing a decision revives the one before.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

import polars as pl
import sqlalchemy as sa

from hiski_linker.adapters.villages.linkage import NAMES
from hiski_linker.names.normalise import identity
from hiski_linker.store.dialects import insert_frame
from hiski_linker.store.schema import decisions, read_frame


def timestamp(time: datetime) -> str:
    """Times are text that sorts rightly, and that spreadsheets and databases leave alone."""
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def now() -> str:
    return timestamp(datetime.now(UTC))


def place_key(level: pl.Expr) -> pl.Expr:
    """One text for all the ways of writing a place, from its level and its NAMES columns."""
    parts = (identity(pl.col(name)) for name in NAMES)
    return pl.concat_str(level, *parts, separator="\n").alias("place")


def revision(db: sa.Connection) -> int:
    return db.scalar(sa.select(sa.func.max(decisions.c.revision))) or 0


def history(db: sa.Connection) -> pl.DataFrame:
    """Every decision, oldest first, with its `place` and whether it is `in_force`."""
    log = read_frame(db, sa.select(decisions).order_by(decisions.c.decision_id))
    standing = pl.col("undone_at").is_null()
    rejection = pl.col("verdict") == "reject"
    number = pl.col("decision_id")
    last_on_place = number == number.filter(standing & ~rejection).max().over("place")
    last_on_entry = number == number.filter(standing).max().over("place", "entry_id", "entry_name")
    in_force = standing & last_on_entry & (rejection | last_on_place)
    return log.with_columns(place_key(pl.col("level"))).with_columns(in_force=in_force)


def shown(log: pl.DataFrame) -> pl.DataFrame:
    """Rows of the history, less the store's own bookkeeping."""
    return log.drop("place", "revision", "in_force", "undone_at")


def add(db: sa.Connection, made: pl.DataFrame) -> list[int]:
    """Append decisions, and return the numbers that they get."""
    first = (db.scalar(sa.select(sa.func.max(decisions.c.decision_id))) or 0) + 1
    numbers = list(range(first, first + made.height))
    numbered = made.with_columns(
        decision_id=pl.Series(numbers, dtype=pl.Int64), revision=revision(db) + 1
    )
    insert_frame(db, decisions, numbered)
    return numbers


def undo(db: sa.Connection, numbers: Sequence[int]) -> None:
    change = {"undone_at": now(), "revision": revision(db) + 1}
    one = decisions.update().where(decisions.c.decision_id == sa.bindparam("number"))
    db.execute(one.values(change), [{"number": number} for number in numbers])
