"""The places and the entries that the rows of a sheet of decisions mean."""

from collections.abc import Iterator

import numpy as np
import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.linking.tables import PLACE, SEPARATOR
from hiski_linker.linking.tree.following import ENDS, contradicted, set_aside, waits
from hiski_linker.linking.tree.paths import namesakes
from hiski_linker.project import decisions as verdicts
from hiski_linker.project.decision_sheets import Sheet
from hiski_linker.project.naming import (
    COLUMNS,
    Names,
    Place,
    Row,
    as_place,
    several,
)
from hiski_linker.project.points import SAME_POINT_KM, check_plausible
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.solver.geometry import great_circle_km
from hiski_linker.store import decisions


def completed_rows(
    db: sa.Connection, stored: StoredRun, sheet: Sheet, author: str | None, anyway: bool
) -> pl.DataFrame:
    """As NOTED decisions, each with its `row` and its place's `identity`."""
    columns = {**verdicts.NOTED, "row": pl.Int64}
    rows = pl.DataFrame(_completed(db, sheet, stored, author, anyway), columns)
    rows = _less_contradicted(db, stored, sheet, rows)
    others = rows.select(**{name: f"same_{name}" for name in PLACE})
    return rows.with_columns(
        decisions.place_key(),
        namesakes=pl.when(pl.col("node_id").is_null()).then(namesakes(rows, stored.nodes)),
        same_namesakes=pl.when(pl.col("same_id").is_null()).then(namesakes(others, stored.nodes)),
    )


def _less_contradicted(
    db: sa.Connection, stored: StoredRun, sheet: Sheet, rows: pl.DataFrame
) -> pl.DataFrame:
    """A row with its time was decided in a store, on a place that may since have gained a level."""
    dated = sheet.rows.drop_nulls("decided_at").to_dicts()
    as_written = [{"row": row["row"], **as_place(_names(row, sheet))._asdict()} for row in dated]
    places = pl.DataFrame(as_written, {"row": pl.Int64, **PLACE})
    then = rows.join(places, "row", "semi").update(places, on="row", include_nulls=True)
    if then.is_empty():
        return rows
    refused = contradicted(then, stored.nodes, stored.sources.gazetteer(db))
    waiting = set_aside(then, refused, stored.nodes).filter(pl.col("node_id").is_null())
    moved = waiting.join(rows.drop_nulls("node_id"), "row", "semi").drop(*COLUMNS)
    moved = moved.join(sheet.rows.select(pl.col("row").cast(pl.Int64), *COLUMNS), "row")
    return rows.update(moved, on="row", include_nulls=True, maintain_order="left")


def _completed(
    db: sa.Connection, sheet: Sheet, stored: StoredRun, author: str | None, anyway: bool
) -> Iterator[Row]:
    """Each row with its place's path, its entry's details and its signature."""
    corrected = _corrected_points(stored.history)
    rows = [
        row | (_own_place(row) or corrected.get(row["entry_id"], {}))
        for row in sheet.rows.iter_rows(named=True)
    ]
    known = {row["entry_id"]: _entry_of(row) for row in rows if row["verdict"] == "place"}
    ids = {row["entry_id"] for row in rows if row["entry_id"]} - known.keys()
    known |= verdicts.entries_by_id(db, stored, list(ids))
    # An entry that this store decided on under an earlier gazetteer keeps its old id.
    earlier = set(map(_entry_key, stored.history.drop_nulls("entry_name").iter_rows(named=True)))
    asked = [_names(row, sheet) for row in rows]
    targets = stored.finder.matches([_target(row) for row in rows])
    awaited = _awaited(stored.history)
    for row, names, found, same in zip(rows, asked, _matches(stored, asked), targets, strict=True):
        if row["decided_at"]:  # an exported decision that waits names no other place
            found = [] if as_place(names) in awaited else found
            same = [] if as_place(_target(row)) in awaited else same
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


def _corrected_points(history: pl.DataFrame) -> dict[str, Row]:
    """By their former ids, the named points that have been corrected since a sheet was written."""
    former = history.with_columns(former=pl.col("entry_as_made").struct.field("entry_id"))
    corrected = former.filter(pl.col("former") != pl.col("entry_id"))
    return {row["former"]: _entry_of(row) for row in corrected.iter_rows(named=True)}


def _awaited(history: pl.DataFrame) -> set[Place]:
    return {
        Place.of(row, prefix)
        for row in history.filter("in_force", waits()).iter_rows(named=True)
        for end, prefix in ENDS.items()
        if row[end] is None
    }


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
    return {f"same_{name}": other[name] for name in PLACE} | {"same_id": other.get("node_id")}


def _own_place(row: Row) -> Row:
    is_point = row["verdict"] == "place"
    return verdicts.own_place((row["lat"], row["lon"]), row["entry_name"]) if is_point else {}


def _entry_of(row: Row) -> Row:
    return {name: row[name] for name in ("entry_id", "entry_name", "lat", "lon")}


def _entry_key(row: Row) -> tuple:
    return row["entry_id"], row["entry_name"], round(row["lat"], 3), round(row["lon"], 3)


def _entry(row: Row, known: dict[str, Row], earlier: set[tuple]) -> Row:
    if row["verdict"] in ("absent", "same", "comment"):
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
