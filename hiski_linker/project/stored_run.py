"""A store's run at one moment, held in memory so that a decision reads only what has changed."""

from dataclasses import dataclass, replace
from functools import cached_property
from threading import RLock
from typing import TYPE_CHECKING, Self

import polars as pl
import sqlalchemy as sa

from hiski_linker.linking.tables import CANDIDATES, Linkage
from hiski_linker.linking.views import has_own_point
from hiski_linker.project.doubts import doubt
from hiski_linker.project.naming import Finder, Row
from hiski_linker.project.search import EntrySearch
from hiski_linker.store import decisions, gazetteers, results, schema

if TYPE_CHECKING:
    from hiski_linker.gazetteer.prepared import Prepared


class Sources:
    """What only solving and searching need. Each part is read on first use."""

    def __init__(self) -> None:
        self._lock = RLock()  # a server's threads all ask at its start
        self._search: EntrySearch | None = None
        self._gazetteer: Prepared | None = None
        self._ties: pl.DataFrame | None = None

    def search(self, db: sa.Connection) -> EntrySearch:
        with self._lock:
            if self._search is None:
                self._search = EntrySearch(self.gazetteer(db))
        return self._search

    def entries(self, db: sa.Connection) -> pl.DataFrame:
        return self.search(db).entries

    def gazetteer(self, db: sa.Connection) -> "Prepared":
        from hiski_linker.files.preparing import prepare_gazetteers

        with self._lock:
            if self._gazetteer is None:
                self._gazetteer = prepare_gazetteers(gazetteers.load_used(db)).prepared
        return self._gazetteer

    def ties(self, db: sa.Connection) -> pl.DataFrame:
        if self._ties is None:
            self._ties = results.load(db, schema.ties)
        return self._ties


@dataclass(frozen=True, eq=False)
class StoredRun:
    run: results.Run
    nodes: pl.DataFrame
    solved_revision: int
    """Of the decisions that `nodes` take in."""
    history: pl.DataFrame
    revision: int
    finder: Finder
    sources: Sources

    @classmethod
    def load(cls, db: sa.Connection) -> Self:
        nodes = results.load_nodes(db)
        solved, history = results.revision(db), decisions.history(db)
        run, revision = results.load_run(db), decisions.revision(db)
        return cls(run, nodes, solved, history, revision, Finder(nodes), Sources())

    def refreshed(self, db: sa.Connection) -> "StoredRun":
        """The store as this transaction sees it."""
        solved, revision = results.revision(db), decisions.revision(db)
        # Another thread may have seen a later moment than this transaction does.
        if results.run_id(db) != self.run.run_id or revision < self.revision:
            return StoredRun.load(db)
        stored = self
        if revision != self.revision:
            stored = replace(self, history=decisions.history(db, self.history), revision=revision)
        if solved != self.solved_revision:
            newer = results.load_nodes(db, since=self.solved_revision)
            nodes = pl.concat([self.nodes.join(newer, "node_id", "anti"), newer]).sort("node_id")
            stored = replace(stored, nodes=nodes, solved_revision=solved)
        return stored

    @cached_property
    def in_force(self) -> pl.DataFrame:
        """The decisions in force on this run's places."""
        return self.history.filter("in_force").drop_nulls("node_id")

    @cached_property
    def places(self) -> pl.DataFrame:
        """The nodes for people: with their names by level, their counts, and any `doubt`."""
        below = self.nodes.group_by(node_id="parent_id").agg(
            children=pl.len(), linked_children=has_own_point().sum()
        )
        rejections = self.in_force.filter(verdict="reject").group_by("node_id").len("rejections")
        counted = self.nodes.drop("state").hstack(self.finder.names)
        for counts in (below, rejections):
            counted = counted.join(counts, "node_id", "left", maintain_order="left")
        numbers = pl.col("children", "linked_children", "rejections").fill_null(0).cast(pl.Int64)
        return counted.with_columns(numbers).with_columns(doubt=doubt())

    def place(self, node_id: int) -> Row:
        return self.places.row(node_id, named=True)

    def wider(self, node_id: int) -> list[Row]:
        """The places that hold it, the nearest first."""
        parent_id = self.nodes["parent_id"][node_id]
        return [] if parent_id is None else [self.place(parent_id), *self.wider(parent_id)]

    def stamp(self, node_id: int) -> int:
        """The revision in which a decision on the place was last made, undone or redone."""
        return max(self.history.filter(node_id=node_id)["revision"], default=0)

    def linkage(self, db: sa.Connection) -> Linkage:
        """What solving again starts from, which takes no candidates."""
        run, none = self.run, pl.DataFrame(schema=CANDIDATES)
        return Linkage(self.nodes, none, run.model, run.settings, self.sources.ties(db))
