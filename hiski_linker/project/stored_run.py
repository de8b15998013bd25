"""A store's run at one moment, held in memory so that a decision reads only what has changed."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from threading import RLock
from typing import TYPE_CHECKING, Any, Self

import polars as pl
import sqlalchemy as sa

from hiski_linker.gazetteer.tables import as_entries
from hiski_linker.linking.tables import CANDIDATES, NAMED_POINT, Linkage
from hiski_linker.linking.tree.following import waits
from hiski_linker.linking.tree.views import has_own_point
from hiski_linker.project.doubts import doubt
from hiski_linker.project.naming import Finder, Row
from hiski_linker.project.search import EntrySearch
from hiski_linker.store import comments, decisions, gazetteers, results, schema

if TYPE_CHECKING:
    from hiski_linker.gazetteer.prepared import Prepared
    from hiski_linker.linking.model import Model


class Sources:
    """What only solving and searching need. Each part is read on first use."""

    def __init__(self, model: dict[str, Any]) -> None:
        self._model = model
        self._lock = RLock()  # a server's threads all ask at its start
        self._search: EntrySearch | None = None
        self._gazetteer: Prepared | None = None
        self._ties: pl.DataFrame | None = None

    @cached_property
    def model(self) -> "Model":
        from hiski_linker.linking.model import Model, from_json

        return from_json(self._model) if self._model else Model()

    def search(self, db: sa.Connection) -> EntrySearch:
        with self._lock:
            if self._search is None:
                self._search = EntrySearch(self.gazetteer(db))
        return self._search

    def entries(self, db: sa.Connection) -> pl.DataFrame:
        return self.search(db).entries

    def gazetteer(self, db: sa.Connection) -> "Prepared":
        from hiski_linker.files.gazetteers.preparing import prepare_gazetteers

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
    decided: pl.DataFrame
    """The history of the decisions, without their notes."""
    revision: int
    written: pl.DataFrame
    """Every version of every note and comment."""
    checksums: tuple[str, ...]
    """Of the run's gazetteers."""
    finder: Finder
    sources: Sources

    @classmethod
    def load(cls, db: sa.Connection) -> Self:
        nodes = results.load_nodes(db)
        solved, history = results.revision(db), decisions.history(db)
        run, revision = results.load_run(db), decisions.revision(db)
        checksums = tuple(gazetteers.catalogue(db).drop_nulls("position")["sha256"])
        written, finder = comments.versions(db), Finder(nodes)
        return cls(
            run, nodes, solved, history, revision, written, checksums, finder, Sources(run.model)
        )

    def refreshed(self, db: sa.Connection) -> "StoredRun":
        """The store as this transaction sees it."""
        solved, revision = results.revision(db), decisions.revision(db)
        versions = comments.revision(db)
        # Another thread may have seen a later moment than this transaction does.
        is_earlier = revision < self.revision or versions < self.written.height
        if results.run_id(db) != self.run.run_id or is_earlier:
            return StoredRun.load(db)
        stored = self
        if revision != self.revision:
            stored = replace(self, decided=decisions.history(db, self.decided), revision=revision)
        if versions != self.written.height:
            stored = replace(stored, written=comments.versions(db, self.written))
        if solved != self.solved_revision:
            newer = results.load_nodes(db, since=self.solved_revision)
            nodes = pl.concat([self.nodes.join(newer, "node_id", "anti"), newer]).sort("node_id")
            stored = replace(stored, nodes=nodes, solved_revision=solved)
        return stored

    @cached_property
    def history(self) -> pl.DataFrame:
        """Every decision, oldest first, with its `note`."""
        notes = comments.standing(self.written).select("decision_id", note="text")
        return self.decided.join(notes, "decision_id", "left", maintain_order="left")

    @cached_property
    def in_force(self) -> pl.DataFrame:
        """The decisions in force, less those that wait."""
        return self.history.filter("in_force", ~waits())

    @cached_property
    def own_places(self) -> pl.DataFrame:
        """The named places set by hand that are still in use, as ENTRIES."""
        used = self.history.filter(
            "in_force",
            pl.col("entry_id").str.starts_with(NAMED_POINT),
            pl.col("verdict") != "reject",
        )
        places = used.unique("entry_id", keep="first", maintain_order=True).select(
            *("lat", "lon"),
            id="entry_id",
            name="entry_name",
            type=pl.lit("placed by hand"),
            alt_names=pl.lit([], pl.List(pl.String)),
        )
        return as_entries(places)

    @cached_property
    def comments(self) -> pl.DataFrame:
        """Those on places, as they now read."""
        return comments.standing(self.written.filter(pl.col("decision_id").is_null()))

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

    def linkage(self, db: sa.Connection) -> Linkage:
        """What solving again starts from, which takes no candidates."""
        run, none = self.run, partial(pl.DataFrame, schema=CANDIDATES)
        return Linkage(self.nodes, none, run.model.copy, run.settings, self.sources.ties(db))
