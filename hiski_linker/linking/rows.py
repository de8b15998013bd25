"""The answers that one node takes from another, and those that the records' rows get."""

import numpy as np
import polars as pl

from hiski_linker.linking.choices import ENTRY_RADIUS_KM
from hiski_linker.linking.decisions import Decided
from hiski_linker.linking.tables import GEO
from hiski_linker.linking.tree import FARM, Tree


def with_same_places(nodes: pl.DataFrame, decided: Decided) -> pl.DataFrame:
    """A place that a person called the same as another is a spelling of it."""
    if decided.same.is_empty():
        return nodes
    same = nodes.update(decided.same.select(node_id="node", same_as="other"), on="node_id").sort(
        "node_id"
    )
    main = same["same_as"].fill_null(same["node_id"])
    for _ in range(len(decided.same).bit_length() + 1):  # follows chains, doubling each time
        main = main.gather(main)
    # A place cannot be the same as one that lies inside it.
    above, parent = main, nodes["parent_id"]
    while above.count():
        above = parent.gather(above)
        main = main.zip_with(above.ne_missing(nodes["node_id"]), nodes["node_id"])
    return nodes.with_columns(same_as=pl.when(main != nodes["node_id"]).then(main))


def with_borrowed_answers(
    answers: pl.DataFrame, tree: Tree, nodes: pl.DataFrame, decided: Decided
) -> pl.DataFrame:
    """Another spelling has its node's answer, and a house that is not found has its town's link."""
    count = len(nodes)
    is_house = (tree.level[:count] == FARM) & nodes["level"].is_null().to_numpy()
    is_house &= answers["geo_level"].head(count).eq_missing("village").to_numpy()
    is_house &= (answers["geo_status"].head(count) != "manual").to_numpy()
    source = np.where(is_house, tree.parent[:count], np.arange(count))
    source = source[nodes["same_as"].fill_null(pl.int_range(count, eager=True)).to_numpy()]
    by_hand = pl.Series(np.isin(np.arange(count), decided.same["node"].to_numpy()))
    status = pl.col("geo_status")
    return answers[source].with_columns(
        geo_status=pl.when(by_hand).then(pl.lit("manual")).otherwise(status),
        geo_probability=pl.when(~by_hand | status.is_in(["linked", "manual"])).then(
            "geo_probability"
        ),
    )


def geo_of_places(nodes: pl.DataFrame, ends: pl.Series, places: pl.DataFrame) -> pl.DataFrame:
    """A farm gives its row a finer point if it is linked, and else leaves it its village's."""
    status, parent = pl.col("geo_status"), pl.col("parent_id")
    is_farm = (pl.col("level") == "farm") & (pl.col("level").gather(parent) == "village")
    is_finer = (status == "linked") & (status.gather(parent) != "manual")
    is_finer |= (status == "manual") & (pl.col("geo_level") == "farm")
    shown = nodes.select(pl.when(is_farm & ~is_finer).then(parent).otherwise("node_id")).to_series()
    geo = nodes.select(pl.col(*GEO).gather(shown.gather(ends))).with_columns(
        status.fill_null("not_found"), node_id=ends
    )
    # A row keeps the point that it came with, even where its place has others.
    known = pl.lit(places["lat"].is_not_null())
    level = pl.when(status == "manual").then("geo_level").otherwise(pl.lit("village"))
    within = pl.when(status == "manual").then("geo_within")
    values = (
        "manual",
        level,
        places["lat"],
        places["lon"],
        ENTRY_RADIUS_KM,
        1.0,
        None,
        None,
        within,
    )
    return geo.with_columns(
        pl.when(known)
        .then(value if isinstance(value, pl.Expr) else pl.lit(value))
        .otherwise(name)
        .alias(name)
        for name, value in zip(GEO, values, strict=True)
    )
