"""An open store. Every change is one transaction, and nothing is created before the first."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import LinkerError, StoreError
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.linking.tables import DECISIONS
from hiski_linker.store import decisions, dialects, faults, gazetteers, memory, migrate, recovery
from hiski_linker.store.location import locate
from hiski_linker.store.memory import Remembered


class Store:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.location = locate(location)
        self._engine = dialects.make_engine(self.location)
        self.revision_read = 0
        """The revision of the decisions when `decisions` gave them."""
        self.decisions_read: list[int] = []
        """The numbers of those that were in force at that revision."""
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
        if path and recovery.is_over_limit(path):
            raise faults.refusal(self.location, faults.OVER_LIMIT)
        try:
            with self._transaction(write=True) as db:
                is_ours = is_new  # only with the lock: another run may be creating it too
                migrate.upgrade(db, self.location)
                yield db
        except BaseException as error:
            if path and isinstance(error, StoreError) and not recovery.roll_back(path):
                raise faults.refusal(self.location, faults.HALF_WRITTEN) from None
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
        except LinkerError:
            raise
        except Exception as error:
            # SQLite may read a damaged file without complaint, and hand over nonsense.
            path = self.location.path
            if isinstance(error, sa.exc.NoResultFound) or (path and recovery.is_damaged(path)):
                raise faults.refusal(self.location, faults.DAMAGED) from error
            raise

    def gazetteers(self, given: Sequence[NamedGazetteer] = ()) -> list[NamedGazetteer]:
        """The stored gazetteers, less those that a `given` one replaces: see `replaced`."""
        if self.is_empty:
            return []
        with self.reading() as db:
            kept = gazetteers.load_kept(db)
        self.replaced = gazetteers.successors(given, kept)
        return [old for old in kept if old.name not in self.replaced]

    def decisions(self) -> pl.DataFrame:
        """The decisions in force, with their places' `namesakes`, for a run to heed."""
        if self.is_empty:
            return pl.DataFrame(schema=DECISIONS)
        with self.reading() as db:
            self.revision_read = decisions.revision(db)
            in_force = decisions.history(db).filter("in_force")
            self.decisions_read = in_force["decision_id"].to_list()
            named = decisions.with_namesakes(db, in_force)
            return named.select("decision_id", *DECISIONS, "namesakes", "same_namesakes")

    def remembered(self) -> Remembered:
        if self.is_empty:
            return Remembered()
        with self.reading() as db:
            return memory.load(db)

    def source_files(self) -> list[str]:
        """The paths of the files that the project was made from, which no output may replace."""
        options = self.remembered().options
        return [path for name in ("records", "sources") for path in options.get(name, ()) if path]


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
