"""What a person can decide about a place, checked and put in the form that the store keeps."""

import getpass
from typing import Any

import polars as pl

from hiski_linker.adapters.villages.linkage import DECISIONS
from hiski_linker.errors import InputError
from hiski_linker.files.writers import excel
from hiski_linker.store.decisions import now

VERDICTS = ("accept", "reject", "absent", "place")

SIGNED: dict[str, Any] = {**DECISIONS, **dict.fromkeys(("note", "author", "decided_at"), pl.String)}

MAX_NOTE_LETTERS = excel.MAX_LETTERS  # so that every decision can be exported

Row = dict[str, Any]


def verdict_of(
    entries: pl.DataFrame,
    accept: str | None,
    reject: str | None,
    absent: bool,
    point: tuple[float, float] | None,
) -> Row:
    if sum((accept is not None, reject is not None, absent, point is not None)) != 1:
        raise InputError("Give exactly one of --accept ID, --reject ID, --absent and --point.")
    if point is not None:
        return {"verdict": "place", **checked_point(*point)}
    if absent:
        return {"verdict": "absent"}
    verdict, entry_id = ("reject", reject) if accept is None else ("accept", accept)
    entry_id = str(entry_id).strip()
    return {"verdict": verdict, **require_entry(entries_by_id(entries, [entry_id]), entry_id)}


def undoable(history: pl.DataFrame, decision_id: int | None) -> pl.DataFrame:
    """The decision of that number, or else all that were made by the latest action."""
    standing = history.filter(pl.col("undone_at").is_null())
    if standing.is_empty():
        raise InputError("There is no decision to undo.")
    if decision_id is None:
        return standing.filter(pl.col("revision") == pl.col("revision").max())
    if decision_id not in standing["decision_id"].to_list():
        raise InputError(
            f"Decision {decision_id} does not exist, or is undone already. "
            "`decide --list` shows the decisions in force."
        )
    return standing.filter(decision_id=decision_id)


def entries_by_id(entries: pl.DataFrame, ids: list[str]) -> dict[str, Row]:
    """What a decision keeps of each of these entries: enough to stand without the gazetteer."""
    found = entries.filter(pl.col("id").is_in(ids))
    kept = found.select("lat", "lon", entry_id="id", entry_name="name")
    return {row["entry_id"]: row for row in kept.iter_rows(named=True)}


def require_entry(known: dict[str, Row], entry_id: str) -> Row:
    if entry_id not in known:
        raise InputError(
            f"The gazetteer has no entry with the id {entry_id!r}. "
            "`explain` lists the ids of a village's candidates."
        )
    return known[entry_id]


def checked_point(lat: float, lon: float) -> Row:
    if not (-90 <= lat <= 90 and -180 <= lon <= 180):
        raise InputError(
            f"{lat}, {lon} is not a point on the Earth. Give the latitude (-90 to 90) and then "
            "the longitude (-180 to 180), in degrees."
        )
    return {"lat": float(lat), "lon": float(lon)}


def signature(note: str | None, author: str | None, decided_at: str | None = None) -> Row:
    if len(note or "") > MAX_NOTE_LETTERS:
        raise InputError(f"The note is longer than {MAX_NOTE_LETTERS:,} letters. Shorten it.")
    return {"note": note or None, "author": author or login(), "decided_at": decided_at or now()}


def login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
