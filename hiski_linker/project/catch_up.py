"""Keep a store's results in step with its decisions."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.linking.tables import DECISIONS, PLACE
from hiski_linker.linking.tree.following import waits
from hiski_linker.progress import Progress, silent
from hiski_linker.project.naming import label
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import Store, decisions, replaced, results
from hiski_linker.store.replaced import Results

# About a second's solving, which is as long as other people's decisions should have to wait.
MOST_SOLVED_UNDER_LOCK = 20
# After others have got in first this often, a large change is solved under the lock after all.
MOST_TRIES = 2

T = TypeVar("T")


def catch_up(db: sa.Connection, heeded: list[int]) -> None:
    """Solve again wherever the decisions have changed since a run read those numbered `heeded`."""
    if results.revision(db) != decisions.revision(db):
        stored = StoredRun.load(db)
        then = stored.history.filter(pl.col("decision_id").is_in(heeded), ~waits())
        _replace(db, stored, replaced.digest(then), _solver(db, stored, _stale(stored))())


def change_decisions(
    store: Store,
    run: Callable[[sa.Connection], StoredRun],
    change: Callable[[sa.Connection, StoredRun], T],
    progress: Progress = silent,
) -> tuple[T, StoredRun, pl.DataFrame]:
    """Make a change and bring the results into step, in one transaction.

    Decisions that were in force before get back the results that they had, since solving a part of
    the tree never quite repeats a whole run.
    A change to many places is first only tried, so that they are solved without the write lock.
    Returns what `change` did, the run as it was before, and the nodes that were solved again.
    """
    ahead: dict[tuple[str, int], Results] = {}
    while True:
        with store.writing() as db:
            before = run(db)
            outcome = change(db, before)
            after = before.refreshed(db)
            _refuse_circles(after)
            was, now = replaced.digest(before.in_force), replaced.digest(after.in_force)
            moment = (before.run.run_id, before.revision)
            solved = replaced.earlier(db, now) or ahead.get(moment)
            if solved is None:
                stale = [] if now == was else _stale(after)
                solve = _solver(db, after, stale)
                if len(stale) <= MOST_SOLVED_UNDER_LOCK or len(ahead) == MOST_TRIES:
                    solved = solve()
            if solved is not None:
                _replace(db, after, was, solved)
                return outcome, before, solved[0]
            db.rollback()
        progress("Solving places again", 0, 0)
        ahead[moment] = solve()


def _replace(db: sa.Connection, stored: StoredRun, was: str, solved: Results) -> None:
    """`was` is the digest of the decisions that the stored results heed."""
    ids = solved[0]["node_id"]
    replaced.keep(db, was, stored.nodes[ids], results.candidates_of(db, ids))
    results.replace_nodes(db, *solved, stored.revision)


def _stale(stored: StoredRun) -> list[int]:
    """The nodes whose decisions or named points changed, and those that are the same as one."""
    changed = pl.max_horizontal("revision", "point_revision")
    newer = stored.history.filter(changed > stored.solved_revision)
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


def _solver(db: sa.Connection, stored: StoredRun, stale: list[int]) -> Callable[[], Results]:
    """With all that it needs read, so that it can be called after the transaction."""
    from hiski_linker.linking.update.again import solve_again

    linkage = stored.linkage(db)
    if not stale:
        return lambda: (linkage.nodes.clear(), linkage.candidates)
    in_force = stored.in_force.select(*DECISIONS)
    gazetteer, model = stored.sources.gazetteer(db), stored.sources.model
    return partial(solve_again, linkage, gazetteer, model, in_force, stale)
