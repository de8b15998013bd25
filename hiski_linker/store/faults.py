"""What to tell a person when the database fails."""

from hiski_linker.errors import StoreError
from hiski_linker.store.location import Location

NOT_OURS = (
    "is not a hiski-linker store, and was left untouched. Name a new file or an empty database."
)
READ_ONLY = (
    "cannot be written: it or its folder is read-only. Nothing was changed. "
    "Allow writing there, or use a copy somewhere else."
)
DAMAGED = "is damaged. Restore it from a backup, or name a new file."
OVER_LIMIT = (
    "is larger than this process may write (ulimit -f). Nothing was changed. Raise the limit."
)
HALF_WRITTEN = (
    "could not be written, nor yet put back as it was. Keep the file beside it that ends in "
    "-journal, and make no copy: once the disk works, the next command restores the store."
)
_LOCKED = (
    "is locked by another program. Nothing was changed. "
    "Close that program or let it finish, then try again."
)
_FULL = "cannot grow: the disk is full. Nothing was changed. Free some space, then try again."

# By SQLite's result code or PostgreSQL's SQLSTATE.
_CAUSES = {
    "SQLITE_BUSY": _LOCKED,
    "55P03": _LOCKED,
    "SQLITE_FULL": _FULL,
    "53100": _FULL,
    "SQLITE_READONLY": READ_ONLY,
    "SQLITE_NOTADB": NOT_OURS,
    "SQLITE_CORRUPT": DAMAGED,
    "SQLITE_CANTOPEN": "cannot be opened. Check that you may read and write it and its folder.",
    "SQLITE_IOERR": (
        "could not be read or written: the disk is full or failing. Nothing was changed. "
        "Check the disk, then try again."
    ),
}


def refusal(location: Location, cause: str) -> StoreError:
    return StoreError(f"The store {location.label} {cause}")


def describe(location: Location, error: BaseException, *, connected: bool) -> StoreError:
    """Turn a driver's error into one that names the cause and the remedy."""
    sqlite_code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    code = sqlite_code or getattr(error, "sqlstate", None) or ""
    if code in _CAUSES:
        return refusal(location, _CAUSES[code])
    said = location.without_password(str(error)).strip().partition("\n")[0]
    if not connected:
        cause = f"cannot be reached ({said}). Check the URL, and that the server is running."
    elif code.startswith(("08", "57P")) or (
        not code and type(error).__name__ == "OperationalError"
    ):
        cause = (
            f"stopped answering: the connection was lost ({said}). Nothing was half written. "
            "Try again."
        )
    else:
        cause = f"refused the work ({said}). Nothing was changed."
    return refusal(location, cause)
