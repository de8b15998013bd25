"""webtrees' CSV of places, in which a row has a place's names from the widest down."""

import re
from dataclasses import replace

import polars as pl

from hiski_linker.files.tables.headers import header_key
from hiski_linker.files.tables.table import Table
from hiski_linker.names.normalise import identity

HEADERS = ("Place0", "Place1", "Place2")
"""Those that tell its header row from a title."""
PLACE = "Place and wider places"


def as_records(table: Table) -> Table:
    """A webtrees table with each row's whole path as its place. Any other is left as it is."""
    names = _names(table)
    if names is None:
        return table
    lat, lon = table.require(["latitude"]), table.require(["longitude"])
    return replace(
        table,
        rows=table.rows.with_columns(_as_cell(names).alias(PLACE)).collect().lazy(),
        roles={"place": PLACE, "lat": lat, "lon": lon},
        hidden=(PLACE,),
    )


def as_gazetteer(table: Table) -> Table:
    """A webtrees table with the columns that any gazetteer might have. The path is the id."""
    names = _names(table)
    if names is None:
        return table
    own, wider = _as_cell(names), _as_cell(names.list.slice(1))
    ids = table.frame.select(key=identity(own), id=own).drop_nulls().sort("id")
    ids = ids.unique("key", keep="first")
    usual = {
        "id": own,
        "name": names.list.first(),
        "parent id": identity(wider).replace_strict(ids["key"], ids["id"], default=None),
        "parent name": wider,
    }
    added = (cells.alias(name) for name, cells in usual.items() if not table.find([name]))
    return replace(table, rows=table.rows.with_columns(added))


def is_webtrees(table: Table) -> bool:
    """Whether `as_records` made it."""
    return PLACE in table.hidden


def _names(table: Table) -> pl.Expr | None:
    """Each row's names, finest first, or None if the table is not webtrees'."""
    columns = {header_key(column): column for column in table.columns}
    if not columns.keys() >= {"level", "place0", "longitude", "latitude"}:
        return None
    levels = {int(key[5:]): columns[key] for key in columns if re.fullmatch(r"place\d+", key)}
    cells = (pl.col(levels[level]).cast(pl.String) for level in sorted(levels, reverse=True))
    return pl.concat_list(cell.str.strip_chars() for cell in cells).list.filter(pl.element() != "")


def _as_cell(names: pl.Expr) -> pl.Expr:
    return names.list.join(", ").replace("", None)
