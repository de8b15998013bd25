"""People's decisions. None is ever deleted or reworded: a later one overrides it, or it is undone.

What is in force is worked out from that history, so undoing a decision revives the one before.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

import polars as pl
import sqlalchemy as sa

from hiski_linker.linking.tables import PLACE
from hiski_linker.linking.tree.paths import identity_key, namesakes
from hiski_linker.store.dialects import insert_frame
from hiski_linker.store.named_points import as_made, with_corrections
from hiski_linker.store.schema import decisions, nodes, read_frame


def timestamp(time: datetime) -> str:
    """Times are text that sorts rightly, and that spreadsheets and databases leave alone."""
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def now() -> str:
    return timestamp(datetime.now(UTC))


def place_key(prefix: str = "") -> pl.Expr:
    """One text for all the ways of writing a place, from its PLACE columns."""
    level = pl.col(f"{prefix}level").fill_null("")
    return pl.concat_str(level, identity_key(prefix), separator=" ").alias(f"{prefix}identity")


def revision(db: sa.Connection) -> int:
    return db.scalar(sa.select(sa.func.max(decisions.c.revision))) or 0


def history(db: sa.Connection, known: pl.DataFrame | None = None) -> pl.DataFrame:
    """Every decision, oldest first, with its place's `identity` and whether it is `in_force`.

    Given the history as `known` earlier in the same run, it reads only what has changed.
    """
    since = 0 if known is None or known.is_empty() else known["revision"].max()
    log = read_frame(db, sa.select(decisions).where(decisions.c.revision > since))
    log = log.with_columns(place_key())
    if known is not None:
        log = pl.concat([as_made(known).drop("in_force").join(log, "decision_id", "anti"), log])
    log = with_corrections(log.sort("decision_id"))
    standing = pl.col("undone_at").is_null()
    rejection = pl.col("verdict") == "reject"
    number = pl.col("decision_id")
    on_place = pl.when(standing & ~rejection).then(number).max().over("identity")
    on_entry = pl.when(standing).then(number).max().over("identity", "entry_id", "entry_name")
    in_force = standing & (number == on_entry) & (rejection | (number == on_place))
    return log.with_columns(in_force=in_force)


def with_namesakes(db: sa.Connection, log: pl.DataFrame) -> pl.DataFrame:
    """Those in the stored run or, for a decision that waits, in the last run that had its place."""
    if log.is_empty():
        return log
    places = read_frame(db, sa.select(*nodes.c["node_id", *PLACE]))
    others = log.select(**{name: f"same_{name}" for name in PLACE})
    return log.with_columns(
        pl.col("namesakes").fill_null(namesakes(log, places)),
        pl.col("same_namesakes").fill_null(namesakes(others, places)),
    )


def add(db: sa.Connection, made: pl.DataFrame, by: str | None) -> list[int]:
    """Append SIGNED decisions as one action, and return the numbers that they get."""
    first = (db.scalar(sa.select(sa.func.max(decisions.c.decision_id))) or 0) + 1
    numbers, action = list(range(first, first + made.height)), revision(db) + 1
    numbered = made.with_columns(
        decision_id=pl.Series(numbers, dtype=pl.Int64),
        made_by=pl.lit(by, pl.String),
        made_in=action,
        revision=action,
    )
    insert_frame(db, decisions, numbered)
    return numbers


def undo(db: sa.Connection, numbers: Sequence[int], by: str | None) -> None:
    _mark(db, numbers, undone_at=now(), undone_by=by)


def redo(db: sa.Connection, numbers: Sequence[int]) -> None:
    _mark(db, numbers, undone_at=None, undone_by=None)


def _mark(db: sa.Connection, numbers: Sequence[int], **change: str | None) -> None:
    one = decisions.update().where(decisions.c.decision_id == sa.bindparam("number"))
    marked = one.values({**change, "revision": revision(db) + 1})
    db.execute(marked, [{"number": number} for number in numbers])
