"""Put a run into a store: its results replace the last, and the decisions find their places."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.linking.paths import node_of
from hiski_linker.linking.tables import PLACE, Linkage
from hiski_linker.linking.views import level_names
from hiski_linker.project.catch_up import catch_up
from hiski_linker.project.changes import COMPARED, Changes, between_runs
from hiski_linker.project.naming import COLUMNS
from hiski_linker.store import Remembered, Store, decisions, gazetteers, memory, results, schema
from hiski_linker.store.dialects import replace_rows


def save_run(
    store: Store,
    used: Iterable[NamedGazetteer],
    linkage: Linkage,
    about: dict[str, Any],
    *,
    remembered: Remembered | None = None,
    moves: pl.DataFrame | None = None,
) -> Changes:
    """One transaction. The linkage heeds `store.decisions()`, and later ones are solved here."""
    with store.writing() as db:
        old = schema.read_frame(db, sa.select(*schema.nodes.c[*COMPARED]).order_by("node_id"))
        changed = between_runs(old, linkage.nodes.clear() if old.is_empty() else linkage.nodes)
        for name in store.replaced:
            gazetteers.forget(db, name)
        gazetteers.save_used(db, used)
        _follow_places(db, linkage.nodes)
        results.replace_all(db, linkage, about, store.revision_read)
        replace_rows(db, schema.changes, changed)
        replace_rows(db, schema.moves, pl.DataFrame() if moves is None else moves)
        memory.save(db, remembered or Remembered())
        catch_up(db, store.decisions_read)
    return Changes(**Counter(changed["change"]), first_run=old.is_empty())


def _follow_places(db: sa.Connection, nodes: pl.DataFrame) -> None:
    """Give each decision its node in the new run, and that node's path if it was followed there."""
    log = decisions.with_namesakes(db, decisions.history(db))
    if log.is_empty():
        return
    # The run matched only those in force, and the rest of a place's history goes with them.
    in_force = log.filter("in_force")
    heeded = in_force.select("identity", node_of(in_force, nodes)).unique("identity")
    log = log.with_columns(node_of(log, nodes)).update(
        heeded, on="identity", include_nulls=True, maintain_order="left"
    )
    named = nodes.select(*PLACE).hstack(level_names(nodes).select(*COLUMNS))
    log = _renamed(log, log["node_id"], named, "")
    targets = log.select(pl.col(f"same_{name}").alias(name) for name in PLACE)
    log = _renamed(log, node_of(targets, nodes), nodes.select(*PLACE), "same_")
    waits = pl.col("node_id").is_null()
    replace_rows(db, schema.decisions, log.with_columns(pl.when(waits).then("namesakes")))


def _renamed(log: pl.DataFrame, ids: pl.Series, named: pl.DataFrame, prefix: str) -> pl.DataFrame:
    found = named.select(pl.all().gather(ids).name.prefix(prefix))
    now, then = (rows.select(decisions.place_key(prefix)).to_series() for rows in (found, log))
    moved = ids.is_not_null() & (now != then)
    return log.with_columns(new.zip_with(moved, log[new.name]) for new in found)
