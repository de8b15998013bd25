"""The table of neighbouring parishes, as pairs of nodes."""

from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.tree.arrays import PARISH
from hiski_linker.linking.tree.grow import Unread
from hiski_linker.linking.tree.parishes import match_parishes
from hiski_linker.names.normalise import identity
from hiski_linker.solver.arrays import Ints

NO_NEIGHBOURS = np.empty((0, 2), np.int64)


def add_neighbours(
    rows: Unread,
    nodes: pl.DataFrame,
    neighbours: pl.DataFrame | None,
    listed: pl.DataFrame | None,
    gazetteer: Prepared,
) -> tuple[Unread, Ints, tuple[str, ...]]:
    """A listed neighbour with no records of its own joins the tree's `rows`, to lend its point.

    Also returns the pairs, and the names that are no known parish.
    """
    if neighbours is None or neighbours.is_empty():
        return rows, NO_NEIGHBOURS, ()
    names = pl.concat([neighbours["parish"], neighbours["neighbour"]]).to_frame("parish")
    matched = match_parishes(names.with_columns(region=pl.lit("")), listed, gazetteer)
    known = nodes.filter(pl.col("level").eq_missing("parish") | pl.col("listed").is_not_null())
    known = known.select(
        "listed", node=pl.coalesce("same_as", "node_id"), parish_is=identity(pl.col("name"))
    )
    extra = matched.join(known, on="listed", how="anti").unique("listed").sort("listed")
    extra = extra.with_columns(node=pl.int_range(pl.len()) + len(rows.name))
    added = Unread.named(extra["listed_as"].to_list(), np.full(len(extra), -1), PARISH)
    recorded = extra["recorded_lat", "recorded_lon"].to_numpy()
    added = replace(added, listed_as=added.name, recorded=recorded, is_open=~added.is_open)
    by_row = pl.concat([part.select("listed", "node") for part in (known, extra)]).drop_nulls()
    written = known.select("node", "parish_is").unique().filter(pl.col("parish_is").is_unique())
    ids = pl.concat([written, matched.join(by_row, on="listed").select("node", "parish_is")])
    ids = ids.unique("parish_is", keep="first")
    number = identity(pl.all()).replace_strict(ids["parish_is"], ids["node"], default=None)
    pairs = neighbours.select(number).drop_nulls().to_numpy().astype(np.int64)
    if len(pairs) == 0 and len(known) > 1:
        raise InputError(
            "No row of the neighbours table names two known parishes. Write them as the records "
            "do, or give --parishes with their ids and names."
        )
    unknown = names.filter(number.is_null())["parish"].drop_nulls().unique().sort()
    pairs = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0)
    return rows.plus(added), pairs, tuple(unknown)
