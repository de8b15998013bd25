"""Keep a store's results in step with its decisions."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.linking.tables import DECISIONS, PLACE
from hiski_linker.progress import Progress, silent
from hiski_linker.project.naming import label
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import Store, decisions, results

# About a second's solving, which is as long as other people's decisions should have to wait.
MOST_SOLVED_UNDER_LOCK = 20
# After others have got in first this often, a large change is solved under the lock after all.
MOST_TRIES = 2

T = TypeVar("T")
Solved = tuple[pl.DataFrame, pl.DataFrame]


def catch_up(db: sa.Connection) -> None:
    """Solve again wherever a decision was made or undone since the results."""
    if results.revision(db) != decisions.revision(db):
        stored = StoredRun.load(db)
        results.replace_nodes(db, *_solver(db, stored, _stale(stored))(), stored.revision)


def change_decisions(
    store: Store,
    run: Callable[[sa.Connection], StoredRun],
    change: Callable[[sa.Connection, StoredRun], T],
    progress: Progress = silent,
) -> tuple[T, StoredRun, pl.DataFrame]:
    """Make a change and bring the results into step, in one transaction.

    A change to many places is first only tried, so that they are solved without the write lock.
    Returns what `change` did, the run as it was before, and the nodes that were solved again.
    """
    ahead: dict[tuple[str, int], Solved] = {}
    while True:
        with store.writing() as db:
            before = run(db)
            outcome = change(db, before)
            after = before.refreshed(db)
            _refuse_circles(after)
            stale, moment = _stale(after), (before.run.run_id, before.revision)
            solve = _solver(db, after, stale)
            if moment in ahead or len(stale) <= MOST_SOLVED_UNDER_LOCK or len(ahead) == MOST_TRIES:
                solved = ahead.get(moment) or solve()
                results.replace_nodes(db, *solved, after.revision)
                return outcome, before, solved[0]
            db.rollback()
        progress("Solving places again", 0, 0)
        ahead[moment] = solve()


def _stale(stored: StoredRun) -> list[int]:
    """The nodes whose decisions changed since their results, and those that are the same as one."""
    newer = stored.history.filter(pl.col("revision") > stored.solved_revision)
    stale, targets = set(newer["identity"]), _targets(stored)
    while followers := {place for place, same in targets.items() if same in stale} - stale:
        stale |= followers
    touched = stored.history.filter(pl.col("identity").is_in(stale))
    return touched["node_id"].drop_nulls().unique().sort().to_list()


def _targets(stored: StoredRun) -> dict[str, str]:
    same = stored.history.filter("in_force", verdict="same")
    return dict(same.select("identity", decisions.place_key("same_")).rows())


def _refuse_circles(stored: StoredRun) -> None:
    """However it came about: by a decision, an import, or an undo that revived an old one."""
    targets = _targets(stored)
    while ends := targets.keys() - targets.values():
        targets = {place: same for place, same in targets.items() if place not in ends}
    for row in (
        stored.history.filter(pl.col("identity").is_in(list(targets)))
        .tail(1)
        .select(*PLACE)
        .to_dicts()
    ):
        raise InputError(
            f"That would make {label(row)} the same as a place that is in turn the same as it. "
            "Decide where one of them is, and make the others the same as that one."
        )


def _solver(db: sa.Connection, stored: StoredRun, stale: list[int]) -> Callable[[], Solved]:
    """With all that it needs read, so that it can be called after the transaction."""
    from hiski_linker.linking.again import solve_again

    linkage = stored.linkage(db)
    if not stale:
        return lambda: (linkage.nodes.clear(), linkage.candidates)
    in_force = stored.in_force.select(*DECISIONS)
    return partial(solve_again, linkage, stored.sources.gazetteer(db), in_force, stale)
