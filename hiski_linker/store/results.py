"""The latest run: its settings and model, and its parishes, villages and candidates."""

import uuid
from dataclasses import asdict, dataclass
from importlib.metadata import version
from platform import python_version
from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.adapters.villages.linkage import Linkage, Settings
from hiski_linker.store import schema
from hiski_linker.store.decisions import now
from hiski_linker.store.dialects import insert_frame
from hiski_linker.store.schema import candidates, parishes, read_frame, results, villages

# What a result depends on, and so what a citation of the run names.
SOFTWARE = ("hiski-linker", "NumPy", "SciPy", "Polars", "RapidFuzz")

VILLAGE_ROWS = sa.select(
    villages, *(column for column in results.columns if column.name != "village_id")
).join_from(villages, results, results.c.village_id == villages.c.village_id)


@dataclass(frozen=True)
class Run:
    run_id: str
    finished_at: str
    settings: Settings
    about: dict[str, Any]
    versions: dict[str, str]
    model: dict[str, Any]


def replace_all(db: sa.Connection, linkage: Linkage, about: dict[str, Any], revision: int) -> None:
    for table in (schema.run, candidates, results, villages, parishes):
        db.execute(table.delete())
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
    insert_frame(db, villages, linkage.villages)
    _insert_results(db, linkage)


def replace_parish(db: sa.Connection, parish_id: int, linkage: Linkage) -> None:
    for table in (candidates, results):
        db.execute(table.delete().where(table.c.village_id.in_(_villages_of(parish_id))))
    db.execute(parishes.delete().where(parishes.c.parish_id == parish_id))
    _insert_results(db, linkage)


def _insert_results(db: sa.Connection, linkage: Linkage) -> None:
    insert_frame(db, parishes, linkage.parishes)
    insert_frame(db, results, linkage.villages)
    insert_frame(db, candidates, linkage.candidates)


def _villages_of(parish_id: int) -> sa.Select:
    return sa.select(villages.c.village_id).where(villages.c.parish_id == parish_id)


def run_id(db: sa.Connection) -> str:
    return db.execute(sa.select(schema.run.c.run_id)).scalar_one()


def revision(db: sa.Connection) -> int:
    """The revision of the decisions that the results take in."""
    return db.execute(sa.select(schema.run.c.revision)).scalar_one()


def set_revision(db: sa.Connection, revision: int) -> None:
    db.execute(schema.run.update(), {"revision": revision})


def load_run(db: sa.Connection) -> Run:
    row = db.execute(sa.select(schema.run)).one()
    settings = Settings(**row.settings)
    return Run(row.run_id, row.finished_at, settings, row.about, row.versions, row.model)


def load_names(db: sa.Connection) -> pl.DataFrame:
    """The villages without their results, which is all that no decision changes."""
    return read_frame(db, sa.select(villages).order_by(villages.c.village_id))


def load_villages(db: sa.Connection, parish_id: int | None = None) -> pl.DataFrame:
    query = VILLAGE_ROWS
    if parish_id is not None:
        query = query.where(villages.c.parish_id == parish_id)
    return read_frame(db, query.order_by(villages.c.village_id))


def load_parishes(db: sa.Connection) -> pl.DataFrame:
    """Every parish, less the solver's private state."""
    columns = (column for column in parishes.columns if column.name != "state")
    return read_frame(db, sa.select(*columns).order_by(parishes.c.parish_id))


def load_candidates(db: sa.Connection, parish_id: int | None = None) -> pl.DataFrame:
    query = sa.select(candidates).order_by(candidates.c.village_id, candidates.c.rank)
    if parish_id is not None:
        query = query.where(candidates.c.village_id.in_(_villages_of(parish_id)))
    return read_frame(db, query)


def load_parish(db: sa.Connection, run: Run, parish_id: int) -> Linkage:
    """One parish's rows of the three tables."""
    parish = read_frame(db, sa.select(parishes).where(parishes.c.parish_id == parish_id))
    members, ranked = load_villages(db, parish_id), load_candidates(db, parish_id)
    return Linkage(members, parish, ranked, run.model, run.settings)
