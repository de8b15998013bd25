"""Decisions read from a spreadsheet: one that `export decisions` wrote, or one typed by hand."""

from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

from hiski_linker.files.sources import Source
from hiski_linker.files.tables import headers
from hiski_linker.files.tables.coordinates import find_points
from hiski_linker.files.tables.read import read_table
from hiski_linker.files.tables.table import ROW, Table
from hiski_linker.linking.tables import LEVELS
from hiski_linker.project.naming import COLUMNS
from hiski_linker.store.decisions import timestamp

_HEADERS = {
    "level": ("level",),
    "region": headers.REGION,
    "parish": headers.PARISH,
    "village": headers.VILLAGE,
    "farm": headers.FARM,
    "place": headers.PLACE,
    "key": ("key",),
    "same_as": ("same as",),
    "same_level": ("same level",),
    "same_key": ("same key",),
    "verdict": ("verdict", "decision"),
    "entry_id": ("entry id",),
    "entry_name": ("entry name",),
    "note": ("note", "notes", "comment"),
    "author": ("author",),
    "decided_at": ("decided at",),
}
VERDICTS = ("accept", "reject", "absent", "place", "same", "comment")
_NO_VERDICT = f"is not a verdict. Write one of {', '.join(VERDICTS)}."


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: pl.DataFrame
    """A column for each of the usual headers, `lat` and `lon`, and its number as `row`."""
    levels: tuple[str, ...]
    """Those of COLUMNS and `key` that the sheet has a column for."""


def read_sheet(source: Source, encoding: str | None) -> Sheet:
    usual = [header for group in (*_HEADERS.values(), headers.COORDINATES) for header in group]
    table = read_table(source, "The table of decisions", expect=usual, encoding=encoding)
    table.require(_HEADERS["verdict"])
    columns = {name: table.find(group) for name, group in _HEADERS.items()}
    if not any(columns[name] for name in (*COLUMNS, "place")):
        table.require(headers.VILLAGE)
    rows = pl.DataFrame({name: cell_text(table, column) for name, column in columns.items()})
    points = find_points(table)
    rows = rows.with_columns(lat=None, lon=None) if points is None else rows.hstack(points)
    rows = rows.with_columns(
        pl.col("verdict", "level", "same_level").str.to_lowercase(),
        pl.col("lat", "lon").cast(pl.Float64),
        decided_at=_times(table, columns["decided_at"]),
        row=table.rows.select(ROW).collect()[ROW],
    )
    _check(table, rows, columns)
    return Sheet(table.name, rows, tuple(name for name in (*COLUMNS, "key") if columns[name]))


def cell_text(table: Table, column: str | None) -> pl.Series:
    """Less the apostrophe that keeps exported text from opening as a formula."""
    return table.text(column).str.replace(r"^'(\s*[=+@-])", "${1}")


def _times(table: Table, column: str | None) -> pl.Series:
    written = table.text(column)
    times = pl.Series([_time(text) for text in written], dtype=pl.String)
    remedy = "is not a time. Write it like 2026-01-31 14:05, or leave it blank."
    table.refuse(written.is_not_null() & times.is_null(), column or "", remedy)
    return times


def _time(text: str | None) -> str | None:
    try:
        time = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return timestamp(time if time.tzinfo else time.replace(tzinfo=UTC))


def _check(table: Table, rows: pl.DataFrame, columns: dict[str, str | None]) -> None:
    verdict, level, blank = pl.col("verdict"), pl.col("level"), lambda name: pl.col(name).is_null()
    # An earlier version's export stated the level of a place that had no name at all.
    nameless = pl.all_horizontal(map(blank, (*COLUMNS, "place", "level")))
    no_entry = blank("entry_id") & (blank("entry_name") | blank("lat"))
    faults = (
        ("verdict", blank("verdict") | ~verdict.is_in(VERDICTS), _NO_VERDICT),
        ("level", ~level.is_in(LEVELS), f"is not a level. Write one of {', '.join(LEVELS)}."),
        ("level", (level == "parish") & ~blank("village"), "has a village too. Clear one of them."),
        ("verdict", nameless, "names no place. Fill in its village or its parish."),
        ("verdict", verdict.is_in(["accept", "reject"]) & no_entry, "needs an entry_id. Add one."),
        ("verdict", (verdict == "place") & blank("lat"), "needs a point. Fill in lat and lon."),
        ("verdict", (verdict == "same") & blank("same_as"), "needs a place. Fill in same_as."),
        ("verdict", (verdict == "comment") & blank("note"), "needs a text. Fill in note."),
    )
    for name, wrong, problem in faults:
        table.refuse(rows.select(wrong.fill_null(False)).to_series(), columns[name] or "", problem)
