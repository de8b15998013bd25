"""The table of neighbouring parishes, as pairs of this run's parishes."""

from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.hierarchy import Hierarchy
from hiski_linker.adapters.villages.parish_list import match_parishes
from hiski_linker.errors import InputError
from hiski_linker.names.normalise import identity
from hiski_linker.solver.arrays import Ints

NO_NEIGHBOURS = np.empty((0, 2), np.int64)


def add_neighbours(
    hierarchy: Hierarchy,
    neighbours: pl.DataFrame | None,
    listed: pl.DataFrame | None,
    entries: pl.DataFrame,
) -> tuple[Hierarchy, Ints, tuple[str, ...]]:
    """A listed neighbour with no records of its own joins the parishes, to lend its point.

    Also returns the pairs, and the names that are no known parish.
    """
    if neighbours is None or neighbours.is_empty():
        return hierarchy, NO_NEIGHBOURS, ()
    names = pl.concat([neighbours["parish"], neighbours["neighbour"]]).to_frame("parish")
    matched = match_parishes(names.with_columns(region=pl.lit("")), listed, entries)
    known = hierarchy.parishes
    extra = matched.join(known, on="listed", how="anti").unique("listed").sort("listed")
    extra = extra.select(
        *("listed", "listed_as", "recorded_lat", "recorded_lon"),
        parish="listed_as",
        tied=True,
        parish_id=pl.int_range(pl.len()) + len(known),
    )
    parishes = pl.concat([known, extra], how="diagonal")
    written = hierarchy.villages.select("parish_id", parish_is=identity(pl.col("parish"))).unique()
    ids = pl.concat(
        [
            written.filter(pl.col("parish_is").is_unique(), pl.col("parish_is") != ""),
            matched.join(parishes, on="listed").select("parish_id", "parish_is"),
        ]
    ).unique("parish_is", keep="first")
    number = identity(pl.all()).replace_strict(ids["parish_is"], ids["parish_id"], default=None)
    pairs = neighbours.select(number).drop_nulls().to_numpy().astype(np.int64)
    if len(pairs) == 0 and len(known) > 1:
        raise InputError(
            "No row of the neighbours table names two known parishes. Write them as the records "
            "do, or give --parishes with their ids and names."
        )
    unknown = names.filter(number.is_null())["parish"].drop_nulls().unique().sort()
    pairs = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0)
    return replace(hierarchy, parishes=parishes), pairs, tuple(unknown)
