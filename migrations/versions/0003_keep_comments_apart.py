"""Keep notes as comments with their own authors, and let a decision wait for its `same_as` place.

An edited note used to be a copy of its decision. The copies become one decision again, and each
text goes to whoever wrote it.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl
import sqlalchemy as sa
from alembic import op

from hiski_linker.linking.tree.paths import node_of

revision = "0003"
down_revision = "0002"

PLACE = ("path", "level", "key")
# All that a copy shares with its decision.
SAID = (*PLACE, "verdict", "entry_id", "lat", "lon", "same_path", "author", "decided_at")

Row = dict[str, Any]


def upgrade() -> None:
    comments = op.create_table(
        "comments",
        sa.Column("revision", sa.BigInteger, primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.BigInteger) for name in ("comment_id", "decision_id", "node_id")),
        *(sa.Column(n, sa.Text) for n in (*PLACE, "namesakes", "text", "author", "written_at")),
    )
    op.add_column("decisions", sa.Column("same_id", sa.BigInteger))
    op.add_column("decisions", sa.Column("same_namesakes", sa.Text))
    op.add_column("audit_links", sa.Column("note_author", sa.Text))
    op.execute("UPDATE audit_links SET note_author = author WHERE note IS NOT NULL")
    db = op.get_bind()
    decisions = sa.Table("decisions", sa.MetaData(), autoload_with=db)
    copies = defaultdict(list)
    for row in db.execute(decisions.select().order_by("decision_id")).mappings():
        copies[tuple(row[name] for name in SAID)].append(dict(row))
    kept = [_merged(rows) for rows in copies.values()]
    threads = (
        thread for pair in zip(kept, copies.values(), strict=True) for thread in _texts(*pair)
    )
    written = [row | {"comment_id": n} for n, thread in enumerate(threads, 1) for row in thread]
    if written:
        db.execute(comments.insert(), [row | {"revision": n} for n, row in enumerate(written, 1)])
    if kept:
        db.execute(decisions.delete())
        db.execute(decisions.insert(), _with_same_ids(db, kept))
    with op.batch_alter_table("decisions") as table:
        table.drop_column("note")


def _standing(copies: list[Row]) -> list[Row]:
    return [row for row in copies if row["undone_at"] is None] or copies[:1]


def _merged(copies: list[Row]) -> Row:
    """It keeps the number that it last had, and is part of the action that first made it."""
    first, last = _standing(copies)[0], _standing(copies)[-1]
    return first | {
        "decision_id": last["decision_id"],
        "revision": max(row["revision"] for row in copies),
    }


def _texts(decision: Row, copies: list[Row]) -> Iterator[list[Row]]:
    """For each writer, the versions of what they wrote. The last is the one that stands."""
    first, standing = copies[0], _standing(copies)
    by_writer = defaultdict(list)
    for row in copies:
        by_writer[first["author"] if row["note"] == first["note"] else row["made_by"]].append(row)
    for writer, rows in by_writer.items():
        texts = [row["note"] for row in rows]
        last = next((row["note"] for row in reversed(rows) if row in standing), None)
        is_note = writer == decision["author"]
        about = {
            name: None if is_note else decision[name] for name in (*PLACE, "node_id", "namesakes")
        }
        about |= {"decision_id": decision["decision_id"] if is_note else None, "author": writer}
        if any(texts):
            # When a note was edited is not known.
            yield [
                about
                | {
                    "text": text,
                    "written_at": first["decided_at"] if text == first["note"] else None,
                }
                for text in (texts if texts[-1] == last else [*texts, last])
            ]


def _with_same_ids(db: sa.Connection, decisions: list[Row]) -> list[Row]:
    same = [row for row in decisions if row["verdict"] == "same"]
    if same:
        names = dict.fromkeys(PLACE, pl.String)
        read = db.execute(sa.select(sa.table("nodes", *map(sa.column, ("node_id", *PLACE)))))
        nodes = pl.DataFrame(list(map(tuple, read)), {"node_id": pl.Int64, **names}, orient="row")
        others = pl.DataFrame([{n: row[f"same_{n}"] for n in PLACE} for row in same], names)
        for row, node_id in zip(same, node_of(others, nodes), strict=True):
            row["same_id"] = node_id
    return decisions
