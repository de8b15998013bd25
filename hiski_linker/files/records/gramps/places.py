"""Gramps' CSV of places, in which each place names the one that encloses it."""

import re
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from hiski_linker.files.exports.export import is_sure_point
from hiski_linker.files.records.gedcom.points import MAX_DEPTH
from hiski_linker.files.records.place_kinds import LEVELS
from hiski_linker.files.tables.headers import header_key
from hiski_linker.files.tables.table import Table

_HEADERS = ("place", "title", "name", "type", "latitude", "longitude", "code", "enclosedby", "date")
_PATH, _LEVELS = "Name and enclosing places", "Their types"
_ID = r"^\[[^\]]+\]$"
# A header of nine cells, a place's id, and in time an empty line and the next table's header.
_PLACES = re.compile(
    rb'(?:[^\n,;\t]+[,;\t]){8}[^\n]+\n"?\[[^\]\n]+\].*?\n(?=[,;\t]*\r?\n[^\["\r\n,;\t])', re.DOTALL
)


class _Place(NamedTuple):
    name: str | None
    type: str | None
    parent: str | None


def places_only(data: bytes, name: str) -> tuple[bytes, tuple[str, ...]]:
    """An export goes on with tables of people and families, unless Gramps was told not to."""
    found = _PLACES.match(data)
    if not found:
        return data, ()
    return found[0], (f"{name}: only the table of places was read, not those that follow it.",)


def with_enclosing_places(table: Table) -> Table:
    """A Gramps table with each row's whole path as its place. Any other table is left as it is."""
    columns = _columns(table)
    if columns is None:
        return table
    ids, titles, names, types, parents = (
        table.text(columns.get(role)) for role in ("place", "title", "name", "type", "enclosedby")
    )
    places = list(map(_Place, names.fill_null(titles), types, parents))
    # A place has a row for each that has enclosed it. Those below it follow its first row.
    known: dict[str, _Place] = {}
    for keys in (ids, titles):
        for key, place in zip(keys, places, strict=True):
            if key:
                known.setdefault(key.strip("[]"), place)
    paths = [_path(place, known) for place in places]
    table.refuse(
        pl.Series([len(path) > MAX_DEPTH for path in paths], dtype=pl.Boolean),
        columns["enclosedby"],
        "leads to a place that encloses itself. Correct that in Gramps, and export again.",
    )
    lost = parents.str.contains(_ID) & ~parents.str.strip_chars("[]").is_in(list(known))
    notes = [f"{table.name}: places enclosed by one that the file lacks: {lost.sum():,}."]
    cells = (
        pl.Series(_PATH, [", ".join(p.name for p in path if p.name) for path in paths], pl.String),
        pl.Series(_LEVELS, [",".join(_levels(p) for p in path if p.name) for path in paths]),
    )
    roles = {"place": _PATH, "part_levels": _LEVELS}
    if "latitude" in columns and "longitude" in columns:
        roles |= {"lat": columns["latitude"], "lon": columns["longitude"]}
    return replace(
        table,
        rows=table.rows.collect().with_columns(*cells).lazy(),
        notes=(*table.notes, *(notes if lost.any() else ())),
        roles=roles,
        hidden=(_PATH, _LEVELS),
    )


def with_points(table: Table, geo: pl.DataFrame, overruled: pl.Series) -> Table:
    """With the sure points that it lacks or a decision overrules, for Gramps' import to take.

    `geo` has each row's answer.
    """
    is_sure = geo.select(is_sure_point()).to_series()
    is_free = overruled | table.text(table.roles["lat"]).is_null()
    cells = (
        pl.when(~is_free)
        .then(pl.col(table.roles[axis]).cast(pl.String))
        .when(is_sure)
        .then(geo[f"geo_{axis}"].round(5).cast(pl.String))
        for axis in ("lat", "lon")
    )
    return replace(table, rows=table.rows.collect().with_columns(cells).lazy())


def takes_points(table: Table) -> bool:
    return _PATH in table.hidden and "lat" in table.roles


def _columns(table: Table) -> dict[str, str] | None:
    """By their English headers. Gramps translates those, and then their order tells them."""
    found = {header_key(column): column for column in reversed(table.columns)}
    if "enclosedby" in found and "place" in found and found.keys() & {"name", "title"}:
        return found
    found = dict(zip(_HEADERS, table.columns, strict=False))
    if len(found) < len(_HEADERS):
        return None
    pair = (found["place"], found["enclosedby"])
    if any(table.rows.collect_schema()[column] != pl.String for column in pair):
        return None
    ids, parents = table.rows.select(pl.col(*pair).str.contains(_ID)).head(100).collect()
    return found if table.height and ids.fill_null(False).all() and parents.all() else None


def _levels(place: _Place) -> str:
    """A name may be a whole path, as after a GEDCOM import. Its type is its first part's."""
    return LEVELS.get(header_key(place.type or ""), "") + "," * (place.name or "").count(",")


def _path(place: _Place, known: dict[str, _Place]) -> list[_Place]:
    path = [place]
    while (parent := path[-1].parent) and len(path) <= MAX_DEPTH:
        # One that is not in the file is either a lost id, or a name that was typed.
        typed = _Place(None if re.match(_ID, parent) else parent, None, None)
        path.append(known.get(parent.strip("[]"), typed))
    return path
