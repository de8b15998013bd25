"""Add a sheet's decisions to a store. Importing twice adds nothing, and newer decisions stand."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import sqlalchemy as sa

from hiski_linker.adapters.villages.linkage import NAMES
from hiski_linker.errors import InputError
from hiski_linker.project.decision_sheets import Sheet
from hiski_linker.project.decisions import SIGNED, Row, entries_by_id, require_entry, signature
from hiski_linker.project.stored_run import NAMES_SHOWN, Names, Place, StoredRun, label, several
from hiski_linker.solver.geometry import great_circle_km
from hiski_linker.store import decisions
from hiski_linker.wording import counted

# A spreadsheet that shows two decimals and is saved so moves a point by less than this.
SAME_POINT_KM = 1.0


@dataclass(frozen=True)
class Imported:
    added: int
    already_there: int
    outdated: int
    """Left out, because the store has a later decision on the same matter."""
    unknown: tuple[str, ...]
    """Places that the stored run lacks. Their decisions are kept for a later run."""

    def __str__(self) -> str:
        lines = [f"Imported {counted(self.added, 'decision')}."]
        if self.already_there:
            lines.append(f"Already in the store: {self.already_there:,}.")
        if self.outdated:
            lines.append(
                f"Left out, as older than the store's own: {self.outdated:,}. "
                "Clear a row's decided_at to import it all the same."
            )
        if self.unknown:
            lines.append(
                f"The stored run lacks {counted(len(self.unknown), 'place')} of the sheet, such as "
                f"{'; '.join(self.unknown[:NAMES_SHOWN])}. Such decisions wait for a run that has "
                "the place: check the spelling."
            )
        return "\n".join(lines)


def import_sheet(
    db: sa.Connection, stored: StoredRun, sheet: Sheet, author: str | None
) -> Imported:
    history = decisions.history(db)
    rows = pl.DataFrame(
        _completed(sheet, stored, stored.entries(db), history, author),
        {**SIGNED, "row": pl.Int64, "known": pl.Boolean},
    ).with_columns(decisions.place_key(pl.col("level")))
    rows = rows.unique(["place", "verdict", "entry_id", "lat", "lon", "note"], maintain_order=True)
    _refuse_contradictions(sheet.name, rows)
    meetings = _meetings(rows, history.filter("in_force"))
    there = pl.col("row").is_in(meetings.filter(_agree() & _same("note"))["row"].implode())
    older = meetings.filter(pl.col("decided_at") < pl.col("decided_at_other"))["row"]
    outdated = ~there & pl.col("row").is_in(older.implode())
    added = decisions.add(db, rows.filter(~there & ~outdated).select(*SIGNED))
    unknown = dict.fromkeys(map(label, rows.filter(~pl.col("known")).iter_rows(named=True)))
    return Imported(len(added), len(rows.filter(there)), len(rows.filter(outdated)), (*unknown,))


def _completed(
    sheet: Sheet,
    stored: StoredRun,
    entries: pl.DataFrame,
    history: pl.DataFrame,
    author: str | None,
) -> Iterator[Row]:
    """Each row with its place's full names, its entry's details and its signature."""
    known = entries_by_id(entries, sheet.rows["entry_id"].drop_nulls().to_list())
    # An entry that this store decided on under an earlier gazetteer keeps its old id.
    earlier = set(map(_entry_key, history.drop_nulls("entry_name").iter_rows(named=True)))
    rows = sheet.rows.to_dicts()
    places = stored.matches([_names(row, sheet) for row in rows])
    for row, found in zip(rows, places, strict=True):
        try:
            signed = signature(row["note"], row["author"] or author, row["decided_at"])
            yield row | _place(row, found) | _entry(row, known, earlier) | signed
        except InputError as error:
            raise InputError(f"{sheet.name}, row {row['row']}: {error}") from None


def _names(row: Row, sheet: Sheet) -> Names:
    """A level that the sheet has no column for may be anything, as long as one place fits."""
    levels = set(sheet.levels) - ({"village", "key"} if row["level"] == "parish" else set())
    levels.add(row["level"])
    return {name: (row[name] or "") if name in levels else None for name in NAMES}


def _place(row: Row, found: list[Place]) -> Row:
    if len(found) > 1:
        raise InputError(several(row, found, "in a column headed {}"))
    return {**found[0].names, "level": found[0].level, "known": True} if found else {"known": False}


def _entry_key(row: Row) -> tuple:
    return row["entry_id"], row["entry_name"], round(row["lat"], 3), round(row["lon"], 3)


def _entry(row: Row, known: dict[str, Row], earlier: set[tuple]) -> Row:
    if row["verdict"] == "absent":
        return dict.fromkeys(("entry_id", "entry_name", "lat", "lon"))
    if row["verdict"] == "place":
        return dict.fromkeys(("entry_id", "entry_name"))
    stands_alone = row["entry_name"] is not None and row["lat"] is not None
    if stands_alone and (row["entry_id"] not in known or _entry_key(row) in earlier):
        return {}
    entry = require_entry(known, row["entry_id"])
    if stands_alone and _km(row, entry) > SAME_POINT_KM:
        # Either the id was edited, or the sheet comes from a gazetteer that numbers differently.
        raise InputError(
            f"the entry {entry['entry_id']!r} of this store is {entry['entry_name']}, "
            f"{_km(row, entry):,.0f} km from the row's point. Clear lat and lon to mean that "
            f"entry, or clear entry_id to mean the {row['entry_name']} at the row's point."
        )
    return entry


def _km(one: Row, other: Row) -> float:
    return float(great_circle_km(*(np.array([[p["lat"], p["lon"]]]) for p in (one, other)))[0])


def _same(column: str) -> pl.Expr:
    return pl.col(column).eq_missing(pl.col(f"{column}_other"))


def _agree() -> pl.Expr:
    # Spreadsheets keep 15 digits, and five decimals is a metre.
    near = ((pl.col(axis) - pl.col(f"{axis}_other")).abs() < 1e-5 for axis in ("lat", "lon"))
    return _same("verdict") & _same("entry_id") & pl.all_horizontal(near).fill_null(True)


def _meetings(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The pairs of decisions on the same matter, of which only one can be in force."""
    no_rejection = (pl.col("verdict") != "reject") & (pl.col("verdict_other") != "reject")
    pairs = rows.join(others, on="place", suffix="_other")
    return pairs.filter(no_rejection | (_same("entry_id") & _same("entry_name")))


def _refuse_contradictions(name: str, rows: pl.DataFrame) -> None:
    clashes = _meetings(rows, rows).filter(~_agree()).sort("row", "row_other")
    for clash in clashes.head(1).iter_rows(named=True):
        raise InputError(
            f"{name}, rows {clash['row']} and {clash['row_other']}: the decisions on "
            f"{label(clash)} contradict each other. Delete one of them."
        )
