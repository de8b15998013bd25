"""A bare name that the file elsewhere writes with its wider place is most likely that place."""

import polars as pl

from hiski_linker.linking.reading.whole_names import WholeNames
from hiski_linker.linking.tree.arrays import roots_of
from hiski_linker.names.normalise import unaccented, words

AGREEING = 2 / 3  # of the rows with that name and a wider place must name the same one


def with_wider_places_lent(nodes: pl.DataFrame, known: WholeNames) -> pl.Series:
    """Each node's parent. A well-known name borrows none: Paris is not Paris, Texas."""
    parent = nodes["parent_id"]
    if parent.null_count() < 2 or (parent.is_null() & nodes["level"].is_null()).sum() < 2:
        return parent
    root = roots_of(parent.fill_null(-1).to_numpy())
    name = unaccented(words(pl.col("name")))
    free = nodes.select("node_id", "parent_id", "records", "level", "name", own=name, root=root)
    free = free.with_columns(above=pl.col("own").gather("parent_id")).filter(
        pl.col("level").is_null()
    )
    bare = free.filter(pl.col("parent_id").is_null()).select("name", "own", bare="node_id")
    pairs = free.drop_nulls("parent_id").drop("name").join(bare, "own")
    pairs = pairs.filter(pl.col("root") != pl.col("bare"), pl.col("above") != pl.col("own"))
    agrees = pl.sum("records").over("bare", "above") >= AGREEING * pl.sum("records").over("bare")
    pairs = pairs.filter(agrees).sort(-pl.col("records"), "node_id").unique("bare", keep="first")
    known.look_up(pairs["name"])
    pairs = pairs.filter(
        pl.Series([not known.is_well_known(each) for each in pairs["name"]], dtype=pl.Boolean)
    )
    # One that lends borrows nothing itself, so that no two lie in each other.
    pairs = pairs.filter(~pl.col("bare").is_in(pl.col("root").implode()))
    return parent.clone().scatter(pairs["bare"], pairs["parent_id"])
