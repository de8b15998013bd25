"""The closing summary of `link` and `locate parishes`, for a historian to read."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from hiski_linker.files.records import RecordFile
from hiski_linker.runs.result import Result
from hiski_linker.wording import counted

# Enough to recognise a pattern. `locate parishes` lists them all.
NAMES_SHOWN = 5
STATUSES = {
    "linked": "one entry is likely the place",
    "manual": "decided or placed by a person",
    "ambiguous": "no one entry is likely enough",
    "not_found": "probably not in the gazetteer",
}


def summarise(result: Result, options: Mapping[str, Any], *, of_parishes: bool) -> str:
    read = [line for file in result.inputs.files for line in _describe(file, result.inputs.finest)]
    read += [
        f"Gazetteer {used.name}: {counted(used.size, 'place')}."
        + (f" Credit: {used.credit}." if used.credit else "")
        for used in result.gazetteers
    ]
    sections = (
        [*read, *result.notes],
        _statuses(result, of_parishes),
        _parishes(result),
        _next_steps(options),
    )
    text = "\n\n".join(filter(None, map("\n".join, sections)))
    # Names from a file must not steer the terminal.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def _describe(file: RecordFile, finest: str) -> Iterator[str]:
    table, columns = file.table, file.columns
    dropped = f" Dropped {counted(table.dropped, 'title or empty row')}." if table.dropped else ""
    yield f"Read {counted(table.height, 'row')} from {table.name}.{dropped}"
    roles = (f"{role.replace('_', ' ')} = {header!r}" for role, header in columns.items())
    yield f"Columns: {', '.join(roles)}."
    if not columns.keys() & {"village", "place", "farm"}:
        outcome = "parishes are linked" if finest == "parish" else "rows get their parish's centre"
        yield f"There is no village column, so {outcome}. To name one, use --village."
    elif finest == "parish":
        yield "The villages are all blank, so parishes are linked. Check the column."
    elif not file.places["parish"].count() and "parish_code" not in columns:
        yield "There are no parishes, which best tell namesakes apart. To name them, use --parish."
    elif "parish_code" not in columns and (blank := file.places["parish"].is_null()).any():
        rows = counted(int(file.places["records"].filter(blank).sum()), "row")
        yield f"The parish is blank in {rows}. If that means 'as above', fill it in."


def _statuses(result: Result, of_parishes: bool) -> Iterator[str]:
    if of_parishes:
        noun, places = "parish", result.linkage.parishes.drop_nulls("parish")
    else:
        noun, places = result.inputs.finest, result.linkage.villages
    yield f"Of {counted(places.height, noun)}:"
    for status, meaning in STATUSES.items():
        found = places.filter(geo_status=status)
        if found.height or status != "manual":
            label = "placed" if of_parishes and status == "linked" else status.replace("_", " ")
            share = found.height / max(places.height, 1)
            rows = counted(int(found["records"].sum()), "row")
            line = f"  {label:<9} {found.height:>7,} {share:>5.0%} {rows:>15}"
            yield line if of_parishes else f"{line}   {meaning}"
    if not of_parishes and noun != "parish":
        unnamed = places.filter(pl.col("village").is_null(), geo_status="not_found")["records"]
        if len(unnamed):
            yield f"Not found includes {counted(int(unnamed.sum()), 'row')} with no {noun} named."


def _parishes(result: Result) -> Iterator[str]:
    parishes = result.linkage.parishes.drop_nulls("parish")
    unplaced = pl.col("geo_level").ne_missing("parish")  # it may have its region's centre
    doubts = {
        "could not be placed, perhaps for lying outside the gazetteer": unplaced,
        "with villages far from the point in --parishes": pl.col("contradicted"),
    }
    if result.inputs.listed is not None:
        doubts["not matched to a name in --parishes"] = pl.col("listed_as").is_null()
    for doubt, condition in doubts.items():
        names = parishes.filter(condition).sort("records", descending=True, maintain_order=True)
        if names.height:
            more = f" and {names.height - NAMES_SHOWN:,} more" if names.height > NAMES_SHOWN else ""
            shown = ", ".join(names["parish"].head(NAMES_SHOWN))
            yield f"{counted(names.height, 'parish')} {doubt}: {shown}{more}."


def _next_steps(options: Mapping[str, Any]) -> Iterator[str]:
    yield f"Wrote {options['out']}."
    if options["save_model"]:
        yield f"Saved the model as {options['save_model']}."
    if options["store"] is None:
        yield "Next, to check and correct the links: run this again with --store project.db"
        yield "and then: hiski-linker review --store project.db"
    else:
        from hiski_linker.store.location import locate

        store = shlex.quote(locate(options["store"]).label)
        yield f"Next, check the doubtful links: hiski-linker review --store {store}"
        yield "Then run this command again to bring your decisions into the table."
