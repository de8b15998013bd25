"""Gramps' CSV of places, in which each place names the one that encloses it."""

import re
from dataclasses import replace

import polars as pl

from hiski_linker.files.headers import header_key
from hiski_linker.files.table import Table

_HEADERS = ("place", "title", "name", "type", "latitude", "longitude", "code", "enclosedby", "date")
_PATH = "Name and enclosing places"
_MAX_DEPTH = 20  # far more than any country has levels
_ID = r"^\[[^\]]+\]$"
# A header of nine cells, a place's id, and in time an empty line and the next table's header.
_PLACES = re.compile(
    rb'(?:[^\n,;\t]+[,;\t]){8}[^\n]+\n"?\[[^\]\n]+\].*?\n(?=[,;\t]*\r?\n[^\["\r\n,;\t])', re.DOTALL
)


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
    ids, titles, names, parents = (
        table.text(columns.get(role)) for role in ("place", "title", "name", "enclosedby")
    )
    names = names.fill_null(titles)
    # A place has a row for each that has enclosed it. Those below it follow its first row.
    known: dict[str, tuple[str | None, str | None]] = {}
    for keys in (ids, titles):
        for key, name, parent in zip(keys, names, parents, strict=True):
            if key:
                known.setdefault(key.strip("[]"), (name, parent))
    paths = [_path(name, parent, known) for name, parent in zip(names, parents, strict=True)]
    table.refuse(
        pl.Series([len(path) > _MAX_DEPTH for path in paths], dtype=pl.Boolean),
        columns["enclosedby"],
        "leads to a place that encloses itself. Correct that in Gramps, and export again.",
    )
    lost = parents.str.contains(_ID) & ~parents.str.strip_chars("[]").is_in(list(known))
    notes = [f"{table.name}: places enclosed by one that the file lacks: {lost.sum():,}."]
    cells = pl.Series(_PATH, [", ".join(filter(None, path)) for path in paths], pl.String)
    roles = {"place": _PATH}
    if "latitude" in columns and "longitude" in columns:
        roles |= {"lat": columns["latitude"], "lon": columns["longitude"]}
    return replace(
        table,
        rows=table.rows.collect().with_columns(cells).lazy(),
        notes=(*table.notes, *(notes if lost.any() else ())),
        roles=roles,
        hidden=(_PATH,),
    )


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


def _path(
    name: str | None, parent: str | None, known: dict[str, tuple[str | None, str | None]]
) -> list[str | None]:
    path = [name]
    while parent and len(path) <= _MAX_DEPTH:
        # One that is not in the file is either a lost id, or a name that was typed.
        name, parent = known.get(
            parent.strip("[]"), (None if re.match(_ID, parent) else parent, None)
        )
        path.append(name)
    return path
