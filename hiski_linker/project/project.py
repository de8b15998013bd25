"""A store as a project to check, correct and publish."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any, Unpack

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError, StoreError
from hiski_linker.files.atomic import PathLike
from hiski_linker.files.sources import Source
from hiski_linker.linking.tables import NODES
from hiski_linker.linking.tree import views
from hiski_linker.linking.tree.following import waits
from hiski_linker.progress import Progress, silent
from hiski_linker.project import explanation, queue
from hiski_linker.project.audit import Audit
from hiski_linker.project.catch_up import change_decisions
from hiski_linker.project.comments import shown_comments
from hiski_linker.project.decision_import import Imported, import_sheet
from hiski_linker.project.decision_sheets import read_sheet
from hiski_linker.project.decisions import shown
from hiski_linker.project.editor import Editor, Named
from hiski_linker.project.explanation import Explanation
from hiski_linker.project.moves import moves_table
from hiski_linker.project.naming import Place, Row, written
from hiski_linker.project.queue import STATUSES, Filters
from hiski_linker.project.search import PART_SIMILARITY, EntrySearch
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import Remembered, Store, gazetteers, results, schema
from hiski_linker.store.faults import refusal
from hiski_linker.summaries.names import names_table


class StoredProject:
    """What can be asked of a store alone. `runs.project.Project` adds what needs its records."""

    def __init__(self, store: PathLike) -> None:
        self.store = Store(store)
        self._stored: StoredRun | None = None
        self.name = self.store.location.label
        self.audit = Audit(self.store, self._run, self.protected_files)
        if self.store.is_empty:
            raise refusal(
                self.store.location,
                "does not exist or holds no results. Check the name, or fill it with "
                "`hiski-linker link RECORDS -o OUT --store STORE`.",
            )

    def nodes(self) -> pl.DataFrame:
        """Every place at any depth, as the queue and the explanations give them."""
        return self._now().places

    def places(self) -> pl.DataFrame:
        """Every place at any depth, with its whole name as `place`."""
        columns = [name for name in NODES if name not in ("path", "state")]
        return self.nodes().select(written().alias("place"), *columns)

    def villages(self) -> pl.DataFrame:
        """One row for each distinct village, with its `geo_` columns."""
        with self.store.reading() as db:
            return views.villages_of(results.load(db, schema.villages), self._run(db).nodes)

    def parishes(self) -> pl.DataFrame:
        with self.store.reading() as db:
            names = (results.load(db, table) for table in (schema.villages, schema.parish_names))
            return views.parishes_of(next(names), next(names), self._run(db).nodes)

    def candidates(self) -> pl.DataFrame:
        """Each village's ranked candidates, after its names."""
        with self.store.reading() as db:
            names = results.load(db, schema.villages)
            ranked = views.candidates_of(names, results.load_candidates(db))
        names = names.select("village_id", *views.NAMES)
        return names.join(ranked, on="village_id", maintain_order="right")

    def decisions(self, *, history: bool = False) -> pl.DataFrame:
        """The decisions in force or, with `history`, also those overridden and undone."""
        log = self._now().history.with_columns(waits=pl.col("in_force") & waits())
        more = ("made_by", "undone_at", "undone_by", "in_force", "waits")
        return shown(log, *more) if history else shown(log.filter("in_force"))

    def comments(self) -> pl.DataFrame:
        """What people have written on places, apart from their decisions' notes."""
        return shown_comments(self._now().comments)

    def changes(self) -> pl.DataFrame:
        """The places that the latest run added, dropped or relinked."""
        with self.store.reading() as db:
            changed = results.load(db, schema.changes)
        return changed.with_columns(written()).rename({"path": "place"})

    def moves(self) -> pl.DataFrame:
        """Each pair of places of one row or one person, with its count and its distance."""
        with self.store.reading() as db:
            return moves_table(results.load(db, schema.moves), self._run(db).nodes)

    def names(self) -> pl.DataFrame:
        """One row for each real place: its standard name, its spellings and any contradiction."""
        with self.reading() as (db, stored):
            first = sa.select(schema.node_candidates).where(schema.node_candidates.c.rank == 1)
            best, gazetteer = schema.read_frame(db, first), stored.sources.gazetteer(db)
        return names_table(stored.nodes, best, gazetteer)

    def run(self) -> results.Run:
        """When the latest run finished, and its settings, inputs, software and model."""
        return self._now().run

    def remembered(self) -> Remembered:
        """What the next run repeats. It names the user's folders, so it belongs in no report."""
        return self.store.remembered()

    def gazetteers(self, *, used: bool = False) -> pl.DataFrame:
        """The name, credit and size of each gazetteer for the next run, or `used` by the last."""
        with self.store.reading() as db:
            held = gazetteers.catalogue(db)
        wanted = pl.col("position").is_not_null() if used else ~pl.col("forgotten")
        return held.filter(wanted).select("name", "entries", "credit")

    def forget_gazetteer(self, name: str) -> None:
        """Leave a gazetteer out of later runs. Results stand until then, and decisions for good."""
        held = self.gazetteers()["name"]
        if name not in held:
            raise InputError(
                f"The store has no gazetteer called {name!r}. It has: {', '.join(held) or 'none'}."
            )
        with self.store.writing() as db:
            gazetteers.forget(db, name)

    def explain(
        self,
        village: str | Place | int | None = None,
        parish: str | None = None,
        region: str | None = None,
        key: str | None = None,
        *,
        farm: str | None = None,
    ) -> Explanation:
        """A place's candidates with the evidence for each, and what placed it or its parent."""
        with self.store.reading() as db:
            stored = self._run(db)
            node_id = stored.finder.find(named(village, parish, region, key, farm))
            return explanation.explain(db, stored, node_id)

    def editor(self, author: str | None = None) -> Editor:
        """All the ways in which one person can change the decisions."""
        return Editor(self.store, self._run, author)

    def decide(
        self,
        village: str | Place | int | None = None,
        parish: str | None = None,
        region: str | None = None,
        key: str | None = None,
        *,
        farm: str | None = None,
        author: str | None = None,
        **verdict: Any,
    ) -> Row:
        """Record one decision, and return it. The other keywords are those of `Editor.decide`."""
        made = self.editor(author).decide(named(village, parish, region, key, farm), **verdict)
        return made.decisions.row(0, named=True)

    def undo(self, decision_id: int | None = None) -> pl.DataFrame:
        """Undo a decision, by default anyone's latest action. Returns what went."""
        return self.editor().undo(decision_id, whole=False, anyones=True).decisions

    def import_decisions(
        self,
        sheet: Source,
        *,
        author: str | None = None,
        encoding: str | None = None,
        anyway: bool = False,
        progress: Progress = silent,
    ) -> Imported:
        """Add the decisions of a spreadsheet or a frame: all of them, or on any error none."""
        add = partial(import_sheet, sheet=read_sheet(sheet, encoding), author=author, anyway=anyway)
        return change_decisions(self.store, self._run, add, progress)[0]

    def queue(
        self,
        parish: str | None = None,
        region: str | None = None,
        *,
        limit: int | None = None,
        **filters: Unpack[Filters],
    ) -> pl.DataFrame:
        """The undecided places, or those that the filters ask for, most worth checking first."""
        return queue.of_status(self._matching(parish, region, filters), filters).slice(0, limit)

    def counts(
        self, parish: str | None = None, region: str | None = None, **filters: Unpack[Filters]
    ) -> dict[str, int]:
        """How many of the queue's places have each status, whichever one the filters ask for."""
        found = self._matching(parish, region, filters)["geo_status"]
        return {status: int((found == status).sum()) for status in STATUSES}

    def entry_search(self) -> EntrySearch:
        with self.store.reading() as db:
            return self._run(db).sources.search(db)

    def own_places(self) -> pl.DataFrame:
        """The places that were set by hand and named, as entries of a gazetteer."""
        return self._now().own_places

    def search(
        self, text: str, near: tuple[float, float] | None = None, limit: int = 9
    ) -> pl.DataFrame:
        """The entries most like `text`, favouring those `near` a point.

        One's own points come first, if they have nearly that name.
        """
        found, own = self.entry_search().by_name(text, near, limit), self.own_places()
        if own.height:
            alike = EntrySearch(own).by_name(text, near, -(-limit // 3), PART_SIMILARITY)
            found = pl.concat([alike, found])
        return found.head(limit)

    def warm_up(self) -> None:
        """Load now what the first decision and the first search would otherwise wait for."""
        import_module("hiski_linker.linking.update.again")
        with suppress(StoreError):  # whoever next needs the store is told
            self.search("")

    def protected_files(self) -> list[Source]:
        """The store and its sources, which no output may replace."""
        return [self.store.location.path, *self.store.source_files()]

    def _matching(self, parish: str | None, region: str | None, filters: Filters) -> pl.DataFrame:
        if parish or region:
            filters = {**filters, "within": {"parish": parish, "region": region}}
        sample = self.audit.sample() if filters.get("audit") else None
        rows = queue.matching(self._now(), filters, sample)
        return rows.filter(pl.col("parish").is_null()) if parish == "" else rows

    @contextmanager
    def reading(self) -> Iterator[tuple[sa.Connection, StoredRun]]:
        """The database and its run, both as they were at one moment."""
        with self.store.reading() as db:
            yield db, self._run(db)

    def _now(self) -> StoredRun:
        with self.store.reading() as db:
            return self._run(db)

    def _run(self, db: sa.Connection) -> StoredRun:
        """Call it before changing anything in the transaction, since what it reads is kept."""
        earlier = self._stored
        stored = self._stored = earlier.refreshed(db) if earlier else StoredRun.load(db)
        return stored


def named(
    village: str | Place | int | None,
    parish: str | None,
    region: str | None,
    key: str | None,
    farm: str | None,
) -> Named:
    if isinstance(village, Place | int):
        return village
    return {"farm": farm, "village": village, "parish": parish, "region": region, "key": key}
