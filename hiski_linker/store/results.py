"""The latest run: its settings and model, and its nodes and their candidates."""

import uuid
from dataclasses import asdict, dataclass
from importlib.metadata import version
from platform import python_version
from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.linking.tables import NODES, Linkage, Settings
from hiski_linker.linking.tree.views import numbered_names
from hiski_linker.store import schema
from hiski_linker.store.decisions import now
from hiski_linker.store.dialects import insert_frame, replace_rows
from hiski_linker.store.schema import node_candidates, nodes, read_frame

# What a result depends on, and so what a citation of the run names.
SOFTWARE = ("hiski-linker", "NumPy", "SciPy", "Polars", "RapidFuzz")

# Well under the number of parameters that any database allows in one statement.
IDS_AT_ONCE = 900


@dataclass(frozen=True)
class Run:
    run_id: str
    finished_at: str
    settings: Settings
    about: dict[str, Any]
    versions: dict[str, str]
    model: dict[str, Any]


def replace_all(db: sa.Connection, linkage: Linkage, about: dict[str, Any], revision: int) -> None:
    db.execute(schema.run.delete())
    db.execute(schema.replaced.delete())
    row = {
        "run_id": uuid.uuid4().hex,
        "finished_at": now(),
        "revision": revision,
        "settings": asdict(linkage.settings),
        "about": about,
        "versions": {name: version(name) for name in SOFTWARE} | {"Python": python_version()},
        "model": linkage.model,
    }
    db.execute(schema.run.insert(), row)
    villages, parishes = numbered_names(linkage.nodes)
    replace_rows(db, nodes, linkage.nodes)
    replace_rows(db, node_candidates, linkage.candidates)
    replace_rows(db, schema.ties, linkage.ties)
    replace_rows(db, schema.villages, villages)
    replace_rows(db, schema.parish_names, parishes)


def replace_nodes(
    db: sa.Connection, solved: pl.DataFrame, candidates: pl.DataFrame, revision: int
) -> None:
    """Put in the nodes that were solved again to take in the decisions up to `revision`."""
    for table, rows in (
        (nodes, solved.with_columns(revision=revision)),
        (node_candidates, candidates),
    ):
        for batch in solved.iter_slices(IDS_AT_ONCE):
            db.execute(table.delete().where(table.c.node_id.in_(batch["node_id"].to_list())))
        insert_frame(db, table, rows)
    db.execute(schema.run.update(), {"revision": revision})


def run_id(db: sa.Connection) -> str:
    return db.execute(sa.select(schema.run.c.run_id)).scalar_one()


def revision(db: sa.Connection) -> int:
    """The revision of the decisions that the results take in."""
    return db.execute(sa.select(schema.run.c.revision)).scalar_one()


def load_run(db: sa.Connection) -> Run:
    row = db.execute(sa.select(schema.run)).one()
    settings = Settings(**row.settings)
    return Run(row.run_id, row.finished_at, settings, row.about, row.versions, row.model)


def load_nodes(db: sa.Connection, since: int | None = None) -> pl.DataFrame:
    """All the nodes, or those solved again `since` a revision."""
    query = sa.select(*nodes.c[*NODES])
    query = query if since is None else query.where(nodes.c.revision > since)
    return read_frame(db, query).sort("node_id")


def load_candidates(db: sa.Connection, node_id: int | None = None) -> pl.DataFrame:
    query = sa.select(node_candidates)
    query = query if node_id is None else query.where(node_candidates.c.node_id == node_id)
    return read_frame(db, query).sort("node_id", "rank")


def candidates_of(db: sa.Connection, node_ids: pl.Series) -> pl.DataFrame:
    query, node_id = sa.select(node_candidates), node_candidates.c.node_id
    batches = (node_ids[at : at + IDS_AT_ONCE] for at in range(0, len(node_ids) or 1, IDS_AT_ONCE))
    return pl.concat(read_frame(db, query.where(node_id.in_(ids.to_list()))) for ids in batches)


def load(db: sa.Connection, table: sa.Table) -> pl.DataFrame:
    return read_frame(db, sa.select(table).order_by(*table.primary_key))
