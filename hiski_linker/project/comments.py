"""Notes and comments. Each is signed by whoever wrote it, and nobody else can change it."""

from collections.abc import Sequence

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.linking.tables import PLACE
from hiski_linker.project.decisions import note_text
from hiski_linker.project.naming import Row, written
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import comments, decisions
from hiski_linker.store.schema import COMMENT


def shown_comments(rows: pl.DataFrame) -> pl.DataFrame:
    """In the columns of a sheet of decisions, so that they are imported as those are."""
    return rows.select(
        *("comment_id", written().alias("place"), "level", "key"),
        verdict=pl.lit("comment"),
        note="text",
        author="author",
        decided_at="written_at",
        path="path",
    )


def on_place(place: Row, text: str | None, author: str | None, at: str | None = None) -> Row:
    """A new comment on a node, or on the place of a decision."""
    if note_text(text) is None:
        raise InputError("The comment is empty. Write something.")
    where = {name: place.get(name) for name in (*PLACE, "node_id", "namesakes")}
    return where | _signed(text, author, at)


def on_decision(stored: StoredRun, decision: Row, text: str | None, author: str | None) -> Row:
    """Its author's new note. What anyone else writes is a comment on its place."""
    if decision["author"] != author:
        if note_text(text) is None:
            raise InputError(f"Only {decision['author']} can take that note away.")
        return on_place(decision, text, author)
    earlier = stored.written.filter(decision_id=decision["decision_id"])["comment_id"].max()
    return {"comment_id": earlier, "decision_id": decision["decision_id"], **_signed(text, author)}


def reworded(stored: StoredRun, comment_id: int, text: str | None, author: str | None) -> Row:
    for old in stored.comments.filter(comment_id=comment_id).iter_rows(named=True):
        if old["author"] != author:
            raise InputError(f"Only {old['author']} can change that comment. Add one of your own.")
        return old | _signed(text, author)
    raise InputError(f"There is no comment {comment_id}. `explain` lists those on a place.")


def save(db: sa.Connection, rows: Sequence[Row]) -> pl.DataFrame:
    return shown_comments(comments.add(db, pl.DataFrame(rows, COMMENT)))


def _signed(text: str | None, author: str | None, at: str | None = None) -> Row:
    return {"text": note_text(text), "author": author, "written_at": at or decisions.now()}
