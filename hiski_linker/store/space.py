"""A SQLite file keeps the room of what was deleted from it, until it is written anew."""

import sqlite3
from contextlib import closing
from pathlib import Path

from hiski_linker.store.recovery import roll_back

LEAST_FREE_BYTES = 2**18


def shrink(path: Path) -> None:
    """If over half of it is free. A store that is busy, or on a full disk, is left as it is."""
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as db:
            free, pages, size = (
                db.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("freelist_count", "page_count", "page_size")
            )
            if 2 * free > pages and free * size > LEAST_FREE_BYTES:
                db.execute("VACUUM")
    except sqlite3.Error:
        roll_back(path)
