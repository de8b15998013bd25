"""The results that each change to the decisions replaced, so that undoing it is exact."""

import hashlib

import polars as pl
import sqlalchemy as sa

from hiski_linker.linking.tables import DECISIONS, PLACE
from hiski_linker.store.memory import as_parquet
from hiski_linker.store.schema import replaced

# An undo is a change too, so this lets a person take back a hundred actions in a row.
CHANGES_KEPT = 200

Results = tuple[pl.DataFrame, pl.DataFrame]
"""Some nodes, and their candidates."""


def digest(in_force: pl.DataFrame) -> str:
    """The same for decisions that say the same, whatever their numbers, notes and authors."""
    said = in_force.select("node_id", *(name for name in DECISIONS if name not in PLACE))
    return hashlib.sha256(said.sort(pl.all()).write_csv().encode()).hexdigest()


def keep(db: sa.Connection, decided: str, nodes: pl.DataFrame, candidates: pl.DataFrame) -> None:
    """Keep rows that are about to be replaced. `decided` is the digest of what they heed."""
    number = (db.scalar(sa.select(sa.func.max(replaced.c.number))) or 0) + 1
    rows = {"nodes": as_parquet(nodes), "candidates": as_parquet(candidates)}
    db.execute(replaced.insert(), {"number": number, "decided": decided, **rows})
    db.execute(replaced.delete().where(replaced.c.number <= number - CHANGES_KEPT))


def earlier(db: sa.Connection, decided: str) -> Results | None:
    """All that was replaced since those decisions were last in force, as it then was."""
    last = sa.select(sa.func.max(replaced.c.number)).where(replaced.c.decided == decided)
    since = sa.select(replaced).where(replaced.c.number >= last.scalar_subquery())
    found: Results | None = None
    for row in db.execute(since.order_by(replaced.c.number)).all():
        nodes, candidates = pl.read_parquet(row.nodes), pl.read_parquet(row.candidates)
        if found is not None:
            nodes = pl.concat([found[0], nodes.join(found[0], "node_id", "anti")])
            candidates = pl.concat([found[1], candidates.join(found[0], "node_id", "anti")])
        found = nodes, candidates
    return found
