"""Keep a store's results in step with its decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import polars as pl
import sqlalchemy as sa

from hiski_linker.adapters.villages.linkage import DECISIONS, Linkage
from hiski_linker.progress import Progress, silent
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import Store, decisions, results

# About a second's solving, which is as long as other people's decisions should have to wait.
MOST_SOLVED_UNDER_LOCK = 20

T = TypeVar("T")


@dataclass(frozen=True)
class Stale:
    """A parish whose results predate its decisions."""

    stored: StoredRun
    parish_id: int
    in_force: pl.DataFrame

    @property
    def key(self) -> tuple:
        """All that its new results depend on."""
        return self.stored.run.run_id, self.parish_id, *self.in_force.rows()

    def load(self, db: sa.Connection) -> Linkage:
        return results.load_parish(db, self.stored.run, self.parish_id)


Solved = dict[tuple, Linkage]


def catch_up(db: sa.Connection) -> None:
    """Solve again each parish where a decision was made or undone since its results."""
    if results.revision(db) != decisions.revision(db):
        _renew(db, _stale(db, StoredRun(db)), {})


def change_decisions(
    store: Store,
    run: Callable[[sa.Connection], StoredRun],
    change: Callable[[sa.Connection, StoredRun], T],
    progress: Progress = silent,
) -> T:
    """Make a change and bring the results into step, in one transaction.

    A change to many parishes is first only tried, so that they are solved without the write lock.
    """
    with store.writing() as db:
        stored = run(db)
        outcome = change(db, stored)
        stale = _stale(db, stored)
        if len(stale) <= MOST_SOLVED_UNDER_LOCK:
            _renew(db, stale, {})
            return outcome
        db.rollback()
    solved = _solve_ahead(store, stale, progress)
    with store.writing() as db:
        stored = run(db)
        outcome = change(db, stored)
        _renew(db, _stale(db, stored), solved)
    return outcome


def _stale(db: sa.Connection, stored: StoredRun) -> list[Stale]:
    history = stored.with_parish_ids(decisions.history(db))
    changed = history.filter(pl.col("revision") > results.revision(db))["parish_id"].unique()
    in_force = history.filter("in_force")
    return [
        Stale(stored, parish_id, in_force.filter(parish_id=parish_id).select(*DECISIONS))
        for parish_id in changed.sort()
    ]


def _solve_ahead(store: Store, stale: Sequence[Stale], progress: Progress) -> Solved:
    solved = {}
    for done, parish in enumerate(stale):
        progress("Solving parishes again", done, len(stale))
        with store.reading() as db:
            if results.run_id(db) != parish.stored.run.run_id:
                break
            before, entries = parish.load(db), parish.stored.entries(db)
        solved[parish.key] = _solve(before, entries, parish.in_force)
    return solved


def _renew(db: sa.Connection, stale: Sequence[Stale], solved: Solved) -> None:
    for parish in stale:
        linkage = solved.get(parish.key) or _solve(
            parish.load(db), parish.stored.entries(db), parish.in_force
        )
        results.replace_parish(db, parish.parish_id, linkage)
    results.set_revision(db, decisions.revision(db))


def _solve(before: Linkage, entries: pl.DataFrame, in_force: pl.DataFrame) -> Linkage:
    from hiski_linker.adapters.villages.link import resolve_parish

    return resolve_parish(before, entries, in_force)
