"""Add a sheet's decisions to a store. Importing twice adds nothing, and newer decisions stand."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.linking.paths import namesakes
from hiski_linker.linking.tables import SEPARATOR
from hiski_linker.project import decisions as verdicts
from hiski_linker.project.decision_sheets import Sheet
from hiski_linker.project.naming import COLUMNS, NAMES_SHOWN, Names, Row, as_place, label, several
from hiski_linker.project.points import check_plausible
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.solver.geometry import great_circle_km
from hiski_linker.store import decisions
from hiski_linker.store.schema import SIGNED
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
    db: sa.Connection, stored: StoredRun, sheet: Sheet, author: str | None, anyway: bool
) -> Imported:
    rows = pl.DataFrame(_completed(db, sheet, stored, author, anyway), {**SIGNED, "row": pl.Int64})
    waits = pl.col("node_id").is_null()
    rows = rows.with_columns(
        decisions.place_key(), namesakes=pl.when(waits).then(namesakes(rows, stored.nodes))
    )
    matter = ["identity", "verdict", "entry_id", "lat", "lon", "same_path", "note"]
    rows = rows.unique(matter, maintain_order=True)
    _refuse_contradictions(sheet.name, rows)
    meetings = _meetings(rows, stored.history.filter("in_force"))
    there = pl.col("row").is_in(meetings.filter(_agree() & _same("note"))["row"].implode())
    older = meetings.filter(pl.col("decided_at") < pl.col("decided_at_other"))["row"]
    outdated = ~there & pl.col("row").is_in(older.implode())
    new = rows.filter(~there & ~outdated).select(*SIGNED)
    added = decisions.add(db, new, verdicts.signer(author))
    unknown = dict.fromkeys(map(label, rows.filter(waits).iter_rows(named=True)))
    return Imported(len(added), len(rows.filter(there)), len(rows.filter(outdated)), (*unknown,))


def unimported(db: sa.Connection, stored: StoredRun, sheet: Sheet) -> str | None:
    """What to say of a sheet's first row that the store has never had, in force or undone."""
    rows = pl.DataFrame(_completed(db, sheet, stored, None, True), {**SIGNED, "row": pl.Int64})
    pairs = _meetings(rows.with_columns(decisions.place_key()), stored.history)
    held = pairs.filter(_agree(), pl.col("note").is_null() | _same("note"))
    for number in rows.join(held, "row", "anti")["row"].sort().head(1):
        return (
            f"{sheet.name}, row {number}: the store lacks this decision or its note. "
            "Bring it in with `hiski-linker decide --import`."
        )
    return None


def _completed(
    db: sa.Connection, sheet: Sheet, stored: StoredRun, author: str | None, anyway: bool
) -> Iterator[Row]:
    """Each row with its place's path, its entry's details and its signature."""
    rows = [row | _own_place(row) for row in sheet.rows.iter_rows(named=True)]
    known = {row["entry_id"]: _entry_of(row) for row in rows if row["verdict"] == "place"}
    ids = {row["entry_id"] for row in rows if row["entry_id"]} - known.keys()
    known |= verdicts.entries_by_id(db, stored, list(ids))
    # An entry that this store decided on under an earlier gazetteer keeps its old id.
    earlier = set(map(_entry_key, stored.history.drop_nulls("entry_name").iter_rows(named=True)))
    asked = [_names(row, sheet) for row in rows]
    targets = stored.finder.matches([_target(row) for row in rows])
    for row, names, found, same in zip(rows, asked, _matches(stored, asked), targets, strict=True):
        try:
            place = _on_blank_village(row, stored) or _place(row, names, found)
            # A row with its time was decided in a store, and its point was checked there.
            is_new_point = row["verdict"] == "place" and not row["decided_at"]
            if is_new_point and found and not anyway:
                point, entries = (row["lat"], row["lon"]), stored.sources.entries(db)
                check_plausible(point, stored, place["node_id"], entries)
            signed = verdicts.signature(row["note"], row["author"] or author, row["decided_at"])
            yield row | place | _entry(row, known, earlier) | _same_as(row, same) | signed
        except InputError as error:
            raise InputError(f"{sheet.name}, row {row['row']}: {error}") from None


def _names(row: Row, sheet: Sheet) -> Names:
    """A level that the sheet has no column for may be anything, as long as one place fits."""
    names = {name: row[name] or "" for name in sheet.levels}
    return names | {"place": row["place"], "level": row["level"]}


def _target(row: Row) -> Names:
    return {"place": row["same_as"], "level": row["same_level"], "key": row["same_key"]}


def _matches(stored: StoredRun, asked: list[Names]) -> list[list[Row]]:
    """The sheet may come from a run that had a level more or less: such a one is then left out."""
    lacking = {
        name
        for name in COLUMNS[1:]
        if not (stored.finder.names[name].count() and any(names.get(name) for names in asked))
    }
    relaxed = [
        {
            name: text
            for name, text in names.items()
            if name not in lacking - {as_place(names).level}
        }
        for names in asked
    ]
    exact, loose = stored.finder.matches(asked), stored.finder.matches(relaxed)
    return [first or second for first, second in zip(exact, loose, strict=True)]


def _on_blank_village(row: Row, stored: StoredRun) -> Row:
    """What an older store said against a blank village must not fall on its whole parish."""
    is_blank = row["level"] == "village" and not (row["village"] or row["key"] or row["place"])
    if (
        is_blank
        and row["verdict"] in ("absent", "reject")
        and stored.finder.names["village"].count()
    ):
        return {"path": SEPARATOR + as_place(row).path}
    return {}


def _place(row: Row, names: Names, found: list[Row]) -> Row:
    if len(found) > 1:
        raise InputError(several(names, found, "in a column headed {}"))
    return (
        {name: found[0][name] for name in verdicts.PLACED} if found else as_place(names)._asdict()
    )


def _same_as(row: Row, found: list[Row]) -> Row:
    if row["verdict"] != "same":
        return dict.fromkeys(("same_path", "same_level", "same_key"))
    if len(found) > 1:
        raise InputError(several(_target(row), found, "in same_as"))
    other = found[0] if found else as_place(_target(row))._asdict()
    return {f"same_{name}": other[name] for name in ("path", "level", "key")}


def _own_place(row: Row) -> Row:
    is_point = row["verdict"] == "place"
    return verdicts.own_place((row["lat"], row["lon"]), row["entry_name"]) if is_point else {}


def _entry_of(row: Row) -> Row:
    return {name: row[name] for name in ("entry_id", "entry_name", "lat", "lon")}


def _entry_key(row: Row) -> tuple:
    return row["entry_id"], row["entry_name"], round(row["lat"], 3), round(row["lon"], 3)


def _entry(row: Row, known: dict[str, Row], earlier: set[tuple]) -> Row:
    if row["verdict"] in ("absent", "same"):
        return dict.fromkeys(("entry_id", "entry_name", "lat", "lon"))
    if row["verdict"] == "place":
        return {}
    stands_alone = row["entry_name"] is not None and row["lat"] is not None
    if stands_alone and (row["entry_id"] not in known or _entry_key(row) in earlier):
        return {}
    entry = verdicts.require_entry(known, row["entry_id"])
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
    same = _same("verdict") & _same("entry_id") & _same("same_path") & _same("same_key")
    return same & pl.all_horizontal(near).fill_null(True)


def _meetings(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The pairs of decisions on the same matter, of which only one can be in force."""
    no_rejection = (pl.col("verdict") != "reject") & (pl.col("verdict_other") != "reject")
    pairs = rows.join(others, on="identity", suffix="_other")
    return pairs.filter(no_rejection | (_same("entry_id") & _same("entry_name")))


def _refuse_contradictions(name: str, rows: pl.DataFrame) -> None:
    clashes = _meetings(rows, rows).filter(~_agree()).sort("row", "row_other")
    for clash in clashes.head(1).iter_rows(named=True):
        raise InputError(
            f"{name}, rows {clash['row']} and {clash['row_other']}: the decisions on "
            f"{label(clash)} contradict each other. Delete one of them."
        )
