"""What people wrote: a decision's note by its author, and anyone's comments on a place.

None is ever deleted or reworded. A new version is added, and one with no text withdraws it.
"""

import polars as pl
import sqlalchemy as sa

from hiski_linker.store.dialects import insert_frame
from hiski_linker.store.schema import comments, read_frame


def revision(db: sa.Connection) -> int:
    return db.scalar(sa.select(sa.func.max(comments.c.revision))) or 0


def versions(db: sa.Connection, known: pl.DataFrame | None = None) -> pl.DataFrame:
    """All of them, oldest first. Given those `known` in the same run, it reads only the rest."""
    since = 0 if known is None else known.height  # revisions count from 1, with no gaps
    newer = sa.select(comments).where(comments.c.revision > since).order_by("revision")
    read = read_frame(db, newer)
    return read if known is None else pl.concat([known, read])


def standing(written: pl.DataFrame) -> pl.DataFrame:
    return written.unique("comment_id", keep="last").drop_nulls("text").sort("comment_id")


def add(db: sa.Connection, written: pl.DataFrame) -> pl.DataFrame:
    """Rows with a `comment_id` are new versions. The others get one, and all are returned."""
    last = db.scalar(sa.select(sa.func.max(comments.c.comment_id))) or 0
    is_new = pl.col("comment_id").is_null()
    numbered = written.with_columns(
        pl.col("comment_id").fill_null(is_new.cum_sum().cast(pl.Int64) + last),
        revision=pl.int_range(pl.len()) + revision(db) + 1,
    )
    insert_frame(db, comments, numbered)
    return numbered
