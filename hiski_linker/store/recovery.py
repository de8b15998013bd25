"""After a failed write, a SQLite file is whole by itself, and so is any copy of it.

SQLite would leave the rolling back to whoever next opens the file beside its journal.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path


def is_over_limit(path: Path) -> bool:
    """Whether the file ends beyond what this process may write, so that it could not roll back."""
    if sys.platform == "win32" or not path.exists():
        return False
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    return limit != resource.RLIM_INFINITY and path.stat().st_size > limit


def roll_back(path: Path) -> bool:
    """Restore the file from any journal that a failed write left. False if that fails too."""
    if not path.with_name(f"{path.name}-journal").exists():
        return True
    try:
        _ask(path, "PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorname == "SQLITE_BUSY"  # then the journal is another writer's
    return True


def is_damaged(path: Path) -> bool:
    try:
        return _ask(path, "PRAGMA integrity_check(1)") != "ok"
    except sqlite3.Error as error:
        return error.sqlite_errorname.startswith("SQLITE_CORRUPT")


def _ask(path: Path, question: str) -> object:
    with closing(sqlite3.connect(path, timeout=0)) as db:
        return db.execute(question).fetchone()[0]
