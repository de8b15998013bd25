"""Edges and candidate locations of any items."""

import polars as pl

from hiski_linker.files.sources import Source
from hiski_linker.files.tables import headers
from hiski_linker.files.tables.coordinates import require_points
from hiski_linker.files.tables.headers import words
from hiski_linker.files.tables.read import read_table
from hiski_linker.files.tables.table import Table

SOURCE = words("source, from, src, user, user id, user1, user a, item1, node1, id1, from node id")
TARGET = words("target, to, dst, friend, friend id, user2, user b, item2, node2, id2, to node id")
EDGE_TYPE = words("type, edge type, kind, relation")
ITEM = words("item, item id, id, node")
PRIOR = words("prior, weight, probability")
LABEL = ("candidate", *headers.NAME)
YES, NO = words("true, yes, 1, x"), words("false, no, 0")


def read_edges(source: Source, encoding: str | None = None) -> tuple[Table, pl.DataFrame]:
    """The table, and its `source`, `target` and `type`. Unknown headers go by position."""
    table = read_table(
        source, "the edges", expect=SOURCE + TARGET, names=("source", "target"), encoding=encoding
    )
    kind = table.find(EDGE_TYPE)
    named = [column for column in (table.find(SOURCE), table.find(TARGET)) if column]
    ends = named if len(named) == 2 else [column for column in table.columns if column != kind]
    if len(ends) < 2 or (len(ends) > 2 and not set(named) <= set(ends[:2])):
        raise table.lacks("pair of columns for an edge's ends", "Head them 'source' and 'target'.")
    one, other = (table.ids(column, "Give both ends of the edge") for column in ends[:2])
    return table, pl.DataFrame({"source": one, "target": other, "type": table.text(kind)})


def read_candidates(
    source: Source, planar: bool, crs: str | None = None, encoding: str | None = None
) -> tuple[Table, pl.DataFrame]:
    """The table, and its `id`, `lat`, `lon`, `prior`, `name` and `fixed`.

    On a plane, `lat` and `lon` are y and x. A row with neither a point nor a prior gets prior 0.
    """
    expected = (*ITEM, *PRIOR, *headers.COORDINATES)
    table = read_table(source, "the candidates", expect=expected, encoding=encoding)
    ids = table.ids(table.require(ITEM), "Name the item")
    points = _planar_points(table) if planar else require_points(table, crs)
    prior = points["lat"].is_not_null().cast(pl.Float64)
    if column := table.find(PRIOR):
        given = table.numbers(column)
        table.refuse(given < 0, column, "is negative. A prior is a weight of 0 or more.")
        prior = given.fill_null(prior)
        blank = given.is_null() & (prior > 0)
        mixed = blank & ids.is_in(ids.filter(given.is_not_null()).implode())
        table.refuse(mixed, column, "is among priors. Give all of an item's priors, or none.")
    column = table.find(("fixed",))
    fixed = table.text(column).str.to_lowercase()
    table.refuse(~fixed.is_in(YES + NO), column or "", "is neither true nor false.")
    name = table.text(table.find(LABEL))
    return table, points.with_columns(
        id=ids, prior=prior, name=name, fixed=fixed.is_in(YES).fill_null(False)
    )


def _planar_points(table: Table) -> pl.DataFrame:
    y, x = (table.numbers(table.require((axis,))) for axis in "yx")
    blank = y.is_null() | x.is_null()
    return pl.DataFrame({"lat": y.set(blank, None), "lon": x.set(blank, None)})
