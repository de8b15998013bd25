"""What a person can decide about a place, checked and put in the form that the store keeps."""

import getpass
import hashlib

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.files.exports import excel
from hiski_linker.linking.tables import MAX_NAME_LETTERS, NAMED_POINT, PLACE
from hiski_linker.linking.tree.views import has_own_point
from hiski_linker.project.naming import COLUMNS, Row, written
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import comments, decisions
from hiski_linker.store.decisions import now
from hiski_linker.store.schema import SIGNED

PLACED = ("node_id", *PLACE, *COLUMNS)
"""What a decision takes from its node."""

MAX_NOTE_LETTERS = excel.MAX_LETTERS  # so that every decision can be exported
NOTED = {**SIGNED, "note": pl.String}
# The page's numbers have been through text. This is about ten metres.
SAME_DEGREES = 1e-4


def shown(log: pl.DataFrame, *more: str) -> pl.DataFrame:
    """Rows of the history, less the store's own bookkeeping.

    `place` is filled where the columns of the levels do not say it all.
    """
    return log.select(
        *("decision_id", "level", "region", "parish", "village", "key", "verdict"),
        *("entry_id", "entry_name", "lat", "lon", "note", "author", "decided_at", "farm"),
        pl.when(pl.col("level").is_null()).then(written()).alias("place"),
        written("same_path").alias("same_as"),
        *("same_level", "same_key", "path", *more),
    )


def own_place(point: tuple[float, float], name: str | None) -> Row:
    """A place set by hand. Its id comes from its name and point, so it is the same in any store."""
    lat, lon = point
    name = " ".join(_text(name or "").split()) or None
    if len(name or "") > MAX_NAME_LETTERS:
        raise InputError(f"The name is longer than {MAX_NAME_LETTERS} letters. Shorten it.")
    digest = hashlib.sha256(f"{name} {lat:.5f} {lon:.5f}".encode()).hexdigest()
    return {
        "entry_id": name and NAMED_POINT + digest[:8],
        "entry_name": name,
        "lat": lat,
        "lon": lon,
    }


def entries_by_id(db: sa.Connection, stored: StoredRun, ids: list[str]) -> dict[str, Row]:
    """What a decision keeps of each of these entries: enough to stand without the gazetteer."""
    columns = ("id", "name", "lat", "lon")
    sources = [stored.sources.entries(db), stored.own_places]
    found = pl.concat(rows.select(columns).filter(pl.col("id").is_in(ids)) for rows in sources)
    kept = found.select("lat", "lon", entry_id="id", entry_name="name")
    return {row["entry_id"]: row for row in kept.iter_rows(named=True)}


def require_entry(known: dict[str, Row], entry_id: str) -> Row:
    if entry_id not in known:
        raise InputError(
            f"The gazetteer has no entry with the id {entry_id!r}. "
            "`explain` lists the ids of a place's candidates."
        )
    return known[entry_id]


def entry_seen(db: sa.Connection, stored: StoredRun, entry: str | Row) -> Row:
    """The entry with an id. Given its row, it must still have that `name`, `lat` and `lon`."""
    entry_id = str(entry["id"] if isinstance(entry, dict) else entry).strip()
    now = require_entry(entries_by_id(db, stored, [entry_id]), entry_id)
    if isinstance(entry, dict):
        has_moved = any(abs(entry[axis] - now[axis]) > SAME_DEGREES for axis in ("lat", "lon"))
        if has_moved or entry["name"] != now["entry_name"]:
            raise InputError(
                f"The entry {entry_id!r} is no longer the {entry['name']} that you saw, so nothing "
                "was saved. Look again."
            )
    return now


def confirmations(places: pl.DataFrame) -> pl.DataFrame:
    """Decisions that keep places as they are: at their entries, or at their points."""
    has_entry = pl.col("geo_id").is_not_null()
    return places.filter(has_own_point()).select(
        *PLACED,
        verdict=pl.when(has_entry).then(pl.lit("accept")).otherwise(pl.lit("place")),
        entry_id="geo_id",
        entry_name=pl.when(has_entry).then("geo_name"),
        lat="geo_lat",
        lon="geo_lon",
    )


def add(db: sa.Connection, made: pl.DataFrame, by: str | None) -> pl.DataFrame:
    """Save NOTED decisions as one action, and return them with their numbers."""
    made = made.with_columns(decision_id=pl.Series(decisions.add(db, made, by), dtype=pl.Int64))
    notes = made.select("decision_id", "author", text="note", written_at="decided_at")
    comments.add(db, notes.with_columns(comment_id=pl.lit(None, pl.Int64)).drop_nulls("text"))
    return made


def signature(note: str | None, author: str | None, decided_at: str | None = None) -> Row:
    return {"note": note_text(note), "author": signer(author), "decided_at": decided_at or now()}


def note_text(note: str | None) -> str | None:
    if len(note or "") > MAX_NOTE_LETTERS:
        raise InputError(f"The note is longer than {MAX_NOTE_LETTERS:,} letters. Shorten it.")
    text = _text(note or "")
    return text if text.strip() else None


def signer(author: str | None) -> str | None:
    return _text(author or "").strip() or login()


def login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None


def _text(typed: str) -> str:
    """Less what no database holds: a NUL, or a terminal's bytes that were not its encoding's."""
    return typed.replace("\0", "").encode(errors="replace").decode()
