"""Keep a store's results in step with its decisions."""

import polars as pl
import sqlalchemy as sa

from hiski_linker.adapters.villages.linkage import DECISIONS
from hiski_linker.api.stored_run import StoredRun
from hiski_linker.progress import Progress, silent
from hiski_linker.store import decisions, results


def catch_up(
    db: sa.Connection, stored: StoredRun | None = None, progress: Progress = silent
) -> None:
    """Solve again each parish where a decision was made or undone since its results."""
    if results.revision(db) == decisions.revision(db):
        return
    from hiski_linker.adapters.villages.link import resolve_parish

    stored = stored or StoredRun(db)
    history = stored.with_parish_ids(decisions.history(db))
    changed = history.filter(pl.col("revision") > results.revision(db))["parish_id"].unique()
    for done, parish_id in enumerate(changed.sort()):
        progress("Solving parishes again", done, len(changed))
        in_force = history.filter("in_force", parish_id=parish_id).select(*DECISIONS)
        before = results.load_parish(db, stored.run, parish_id)
        results.replace_parish(db, parish_id, resolve_parish(before, stored.entries(db), in_force))
    results.set_revision(db, decisions.revision(db))
