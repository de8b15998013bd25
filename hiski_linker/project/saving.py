"""Put a run into a store: its results replace the last, and the decisions find their places."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.tables import PLACE, Linkage
from hiski_linker.linking.tree.following import ENDS, contradicted, set_aside, with_nodes
from hiski_linker.linking.tree.views import level_names
from hiski_linker.project.catch_up import catch_up
from hiski_linker.project.changes import COMPARED, Changes, between_runs
from hiski_linker.project.naming import COLUMNS
from hiski_linker.store import (
    Remembered,
    Store,
    comments,
    decisions,
    gazetteers,
    memory,
    results,
    schema,
)
from hiski_linker.store.dialects import replace_rows
from hiski_linker.store.named_points import as_made


def save_run(
    store: Store,
    used: Iterable[NamedGazetteer],
    gazetteer: Prepared,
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
        _follow_places(db, linkage, gazetteer)
        results.replace_all(db, linkage, about, store.revision_read)
        replace_rows(db, schema.changes, changed)
        replace_rows(db, schema.moves, pl.DataFrame() if moves is None else moves)
        memory.save(db, remembered or Remembered())
        catch_up(db, store.decisions_read)
    return Changes(**Counter(changed["change"]), first_run=old.is_empty())


def _follow_places(db: sa.Connection, linkage: Linkage, gazetteer: Prepared) -> None:
    """Give each decision and comment its node in the new run, and that node's path if it moved."""
    written = comments.versions(db).with_columns(decisions.place_key())
    on_places = written.drop_nulls("path")
    log, nodes = pl.concat([decisions.history(db), on_places], how="diagonal"), linkage.nodes
    if log.is_empty():
        return
    log = decisions.with_namesakes(db, log)
    # The run matched only those in force, and the rest of a place's history goes with them.
    in_force = with_nodes(log.filter("in_force"), nodes)
    log = with_nodes(log, nodes)
    for end, key in (("node_id", "identity"), ("same_id", "decision_id")):
        heeded = in_force.select(key, end).unique(key)
        log = log.update(heeded, on=key, include_nulls=True, maintain_order="left")
    log = set_aside(log, _contradicted(in_force, linkage, gazetteer), nodes)
    named = nodes.select(*PLACE).hstack(level_names(nodes).select(*COLUMNS))
    for end, prefix in ENDS.items():
        log = _renamed(log, log[end], named.select(*PLACE) if prefix else named, prefix)
        log = log.with_columns(pl.when(pl.col(end).is_null()).then(f"{prefix}namesakes"))
    replace_rows(db, schema.decisions, as_made(log.drop_nulls("decision_id")))
    followed = log.drop_nulls("comment_id").select(written.columns)
    replace_rows(db, schema.comments, pl.concat([written.drop_nulls("decision_id"), followed]))


def _contradicted(in_force: pl.DataFrame, linkage: Linkage, gazetteer: Prepared) -> set[int]:
    """The run judged the decisions that it read. Its results judge those made meanwhile."""
    judged: set[int] = set()
    if linkage.decisions is not None:
        judged = set(linkage.decisions["contradicted_at"].drop_nulls())
        in_force = in_force.join(linkage.decisions, "decision_id", "anti")
    return judged | contradicted(in_force, linkage.nodes, gazetteer)


def _renamed(log: pl.DataFrame, ids: pl.Series, named: pl.DataFrame, prefix: str) -> pl.DataFrame:
    found = named.select(pl.all().gather(ids).name.prefix(prefix))
    now, then = (rows.select(decisions.place_key(prefix)).to_series() for rows in (found, log))
    moved = ids.is_not_null() & (now != then)
    return log.with_columns(new.zip_with(moved, log[new.name]) for new in found)
