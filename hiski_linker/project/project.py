"""A store as a project to check, correct and publish."""

from contextlib import suppress
from functools import partial
from importlib import import_module

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError, StoreError
from hiski_linker.files.atomic import PathLike, atomic_path, check_writable
from hiski_linker.files.exports import write_table
from hiski_linker.files.sources import Source
from hiski_linker.progress import Progress, silent
from hiski_linker.project import explanation
from hiski_linker.project.catch_up import change_decisions
from hiski_linker.project.decision_import import Imported, import_sheet
from hiski_linker.project.decision_sheets import read_sheet
from hiski_linker.project.decisions import SIGNED, Row, signature, undoable, verdict_of
from hiski_linker.project.explanation import Explanation
from hiski_linker.project.stored_run import StoredRun, named
from hiski_linker.store import Store, decisions, gazetteers, queue, results
from hiski_linker.store.faults import refusal

TABLES = ("villages", "parishes", "candidates", "decisions")
STATUSES = ("linked", "ambiguous", "not_found", "manual")


class Project:
    """The store that `link(..., store=...)` filled: a SQLite file's path, or a database URL.

    It holds nothing open between calls, and may be shared by threads. Places are named as the
    records name them. A level left out matches any name, "" matches a blank, and a parish given
    without a village means the parish itself.
    """

    def __init__(self, store: PathLike) -> None:
        self._store = Store(store)
        self._stored: StoredRun | None = None
        self.name = self._store.location.label
        self._files = [self._store.location.path]
        if self._store.is_empty:
            raise refusal(
                self._store.location,
                "does not exist or holds no results. Check the name, or fill it with "
                "`hiski-linker link RECORDS --gazetteer GAZETTEER -o OUT --store STORE`.",
            )

    def villages(self) -> pl.DataFrame:
        """One row for each distinct village, with its `geo_` columns."""
        with self._store.reading() as db:
            return results.load_villages(db)

    def parishes(self) -> pl.DataFrame:
        with self._store.reading() as db:
            return results.load_parishes(db)

    def candidates(self) -> pl.DataFrame:
        """Each village's ranked candidates, after its names."""
        with self._store.reading() as db:
            names = results.load_names(db).drop("parish_id", "records")
            return names.join(results.load_candidates(db), on="village_id", maintain_order="right")

    def decisions(self, *, history: bool = False) -> pl.DataFrame:
        """The decisions in force or, with `history`, also those overridden and undone."""
        with self._store.reading() as db:
            log = decisions.history(db)
        return log.drop("place", "revision") if history else decisions.shown(log.filter("in_force"))

    def gazetteers(self) -> pl.DataFrame:
        """The name, credit and number of entries of each gazetteer that the next run will use."""
        with self._store.reading() as db:
            kept = gazetteers.catalogue(db).filter(~pl.col("forgotten"))
        return kept.select("name", "entries", "credit")

    def forget_gazetteer(self, name: str) -> None:
        """Leave a gazetteer out of later runs. Results stand until then, and decisions for good."""
        held = self.gazetteers()["name"]
        if name not in held:
            raise InputError(
                f"The store has no gazetteer called {name!r}. It has: {', '.join(held) or 'none'}."
            )
        with self._store.writing() as db:
            gazetteers.forget(db, name)

    def explain(
        self,
        village: str | None = None,
        parish: str | None = None,
        region: str | None = None,
        key: str | None = None,
    ) -> Explanation:
        """The candidates of one village with the evidence for each, or what placed a parish."""
        with self._store.reading() as db:
            stored = self._run(db)
            place = stored.find(named(village, parish, region, key))
            return explanation.explain(db, stored, place)

    def decide(
        self,
        village: str | None = None,
        parish: str | None = None,
        region: str | None = None,
        key: str | None = None,
        *,
        accept: str | None = None,
        reject: str | None = None,
        absent: bool = False,
        point: tuple[float, float] | None = None,
        note: str | None = None,
        author: str | None = None,
    ) -> Row:
        """Record one decision, solve its parish again, and return the decision.

        Give one of: the id of the entry to `accept` or to `reject`, `absent` for "not in the
        gazetteer", or the place's `point` as latitude and longitude.
        """

        def record(db: sa.Connection, stored: StoredRun) -> Row:
            place = stored.find(named(village, parish, region, key))
            verdict = verdict_of(stored.entries(db), accept, reject, absent, point)
            row = {"level": place.level, **place.names, **verdict, **signature(note, author)}
            made = pl.DataFrame([row], SIGNED)
            return {"decision_id": decisions.add(db, made)[0], **made.row(0, named=True)}

        return change_decisions(self._store, self._run, record)

    def undo(self, decision_id: int | None = None) -> pl.DataFrame:
        """Undo a decision, by default the latest one or the latest import. Returns what went."""

        def retire(db: sa.Connection, _: StoredRun) -> pl.DataFrame:
            undone = undoable(decisions.history(db), decision_id)
            decisions.undo(db, undone["decision_id"].to_list())
            return decisions.shown(undone)

        return change_decisions(self._store, self._run, retire)

    def import_decisions(
        self,
        sheet: Source,
        *,
        author: str | None = None,
        encoding: str | None = None,
        progress: Progress = silent,
    ) -> Imported:
        """Add the decisions of a spreadsheet or a frame: all of them, or on any error none."""
        add = partial(import_sheet, sheet=read_sheet(sheet, encoding), author=author)
        return change_decisions(self._store, self._run, add, progress)

    def queue(
        self,
        parish: str | None = None,
        region: str | None = None,
        *,
        status: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """The undecided villages, or those of one `status`, most worth checking first."""
        if status not in (None, *STATUSES):
            raise InputError(f"There is no status {status!r}. Choose from {', '.join(STATUSES)}.")
        with self._store.reading() as db:
            return queue.load(db, self._parish_id(db, parish, region), status, limit)

    def counts(self, parish: str | None = None, region: str | None = None) -> dict[str, int]:
        """How many named villages have each status."""
        with self._store.reading() as db:
            found = queue.count_by_status(db, self._parish_id(db, parish, region))
        return {status: found.get(status, 0) for status in STATUSES}

    def search(
        self, text: str, near: tuple[float, float] | None = None, limit: int = 9
    ) -> pl.DataFrame:
        """The gazetteer's entries most like `text`, favouring those `near` a point."""
        with self._store.reading() as db:
            search = self._run(db).search(db)
        return search.by_name(text, near, limit)

    def entries_in(
        self, south: float, west: float, north: float, east: float, limit: int
    ) -> pl.DataFrame:
        """The gazetteer's entries in a box of degrees, thinned evenly to at most `limit`."""
        with self._store.reading() as db:
            search = self._run(db).search(db)
        return search.in_view(south, west, north, east, limit)

    def warm_up(self) -> None:
        """Load now what the first decision and the first search would otherwise wait for."""
        import_module("hiski_linker.adapters.villages.link")
        with suppress(StoreError):  # whoever next needs the store is told
            self.search("")

    def export(
        self,
        table: str,
        path: PathLike,
        *,
        source_title: str | None = None,
        source_year: int | None = None,
    ) -> int:
        """Write one of TABLES in the format that the extension names, and count its rows.

        Linked Places needs the title and the year of the source that the names come from.
        """
        if table not in TABLES:
            raise InputError(f"A store has no table {table!r}. Choose from {', '.join(TABLES)}.")
        check_writable(path, self._files)
        rows: pl.DataFrame = getattr(self, table)()
        write_table(rows, path, source_title=source_title, source_year=source_year)
        return rows.height

    def report(self, path: PathLike) -> None:
        """Write one self-contained HTML page on the results."""
        from hiski_linker.project.report.page import report_page

        check_writable(path, self._files)
        if not str(path).lower().endswith((".html", ".htm")):
            raise InputError(f"{path}: a report is a web page. End its name in .html.")
        with self._store.reading() as db:
            page = report_page(db, self._run(db))
        with atomic_path(path) as scratch:
            scratch.write_text(page, encoding="utf-8")

    def _parish_id(self, db: sa.Connection, parish: str | None, region: str | None) -> int | None:
        if parish is None and region is None:
            return None
        return self._run(db).find(named(None, parish, region, None)).parish_id

    def _run(self, db: sa.Connection) -> StoredRun:
        stored = self._stored
        if stored is None or stored.run.run_id != results.run_id(db):
            stored = self._stored = StoredRun(db)
        return stored
