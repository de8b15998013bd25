"""An open store. Every change is one transaction, and nothing is created before the first."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.adapters.villages.linkage import DECISIONS, Linkage
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.store import decisions, dialects, faults, gazetteers, migrate, results
from hiski_linker.store.location import locate


class Store:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.location = locate(location)
        self._engine = dialects.make_engine(self.location)
        self._revision_read = 0
        self.replaced: dict[str, str] = {}
        """The names of the stored gazetteers that this run replaces, and of their successors."""
        self.is_empty = self._upgrade_if_old() is None

    def _upgrade_if_old(self) -> str | None:
        path = self.location.path
        if path and path.is_dir():
            raise faults.refusal(self.location, "is a folder. Name a file, such as project.db.")
        if path and not path.exists():
            return None
        # SQLite takes a file of one byte for an empty database, and would overwrite it.
        if path and path.stat().st_size == 1:
            raise faults.refusal(self.location, faults.NOT_OURS)
        with self.reading() as db:
            version = migrate.version(db, self.location)
        if version not in (None, migrate.HEAD):
            with self.writing():
                pass
        return version

    def reading(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that sees the store as it was at one moment."""
        return self._transaction(write=False)

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that no other writer overlaps, on a schema that is up to date."""
        path = self.location.path
        is_new, is_ours = path is not None and not path.exists(), False
        try:
            with self._transaction(write=True) as db:
                is_ours = is_new  # only with the lock: another run may be creating it too
                migrate.upgrade(db, self.location)
                yield db
        except BaseException:
            if path and is_ours and path.exists() and path.stat().st_size == 0:
                path.unlink()
            raise
        self.is_empty = False

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[sa.Connection]:
        connected = False
        try:
            with self._engine.connect() as db:
                connected = True
                dialects.begin(db, write=write)
                yield db
                db.commit()
        except (sa.exc.DBAPIError, self._engine.dialect.loaded_dbapi.Error) as error:
            cause = getattr(error, "orig", error)
            # Not chained: a traceback would print the driver's words unfiltered.
            raise faults.describe(self.location, cause, connected=connected) from None

    def gazetteers(self, given: Sequence[NamedGazetteer] = ()) -> list[NamedGazetteer]:
        """The stored gazetteers, less those that a `given` one replaces: see `replaced`."""
        if self.is_empty:
            return []
        with self.reading() as db:
            kept = gazetteers.load_kept(db)
        self.replaced = gazetteers.successors(given, kept)
        return [old for old in kept if old.name not in self.replaced]

    def decisions(self) -> pl.DataFrame:
        """The decisions in force. `save_run` takes it that its results heed just these."""
        if self.is_empty:
            return pl.DataFrame(schema=DECISIONS)
        with self.reading() as db:
            self._revision_read = decisions.revision(db)
            return decisions.history(db).filter("in_force").select(*DECISIONS)

    def save_run(
        self,
        used: Iterable[NamedGazetteer],
        linkage: Linkage,
        about: dict[str, Any],
        then: Callable[[sa.Connection], object],
    ) -> None:
        """Add or replace the gazetteers and replace the results, keeping the decisions.

        `then` runs last in the same transaction, to apply decisions made during the run.
        """
        with self.writing() as db:
            for name in self.replaced:
                gazetteers.forget(db, name)
            gazetteers.save_used(db, used)
            results.replace_all(db, linkage, about, self._revision_read)
            then(db)


def open_store(location: str | os.PathLike[str]) -> Store:
    """Open a store for a run: a SQLite file by its path, or any database by its URL."""
    store = Store(location)
    if store.location.path:
        _check_writable(store, store.location.path)
    return store


def _check_writable(store: Store, path: Path) -> None:
    """Fail now, and not when the run has done its work."""
    if not path.parent.is_dir():
        raise faults.refusal(store.location, "is in a folder that does not exist. Create it first.")
    if not all(os.access(part, os.W_OK) for part in (path, path.parent) if part.exists()):
        raise faults.refusal(store.location, faults.READ_ONLY)
