"""The answers that one node takes from another, and those that the records' rows get."""

import numpy as np
import polars as pl

from hiski_linker.linking.answers.choose import ENTRY_RADIUS_KM
from hiski_linker.linking.tables import GEO
from hiski_linker.linking.tree.arrays import Tree
from hiski_linker.linking.tree.decisions import Decided
from hiski_linker.solver.arrays import marked


def with_same_places(nodes: pl.DataFrame, decided: Decided) -> pl.DataFrame:
    """A place that a person called the same as another is a spelling of it."""
    if not len(decided.same):
        return nodes
    main = nodes["same_as"].fill_null(nodes["node_id"]).scatter(*decided.same.T)
    for _ in range(len(decided.same).bit_length() + 1):  # follows chains, doubling each time
        main = main.gather(main)
    # A place cannot be the same as one that lies inside it.
    above, parent = main, nodes["parent_id"]
    while above.count():
        above = parent.gather(above)
        main = main.zip_with(above.ne_missing(nodes["node_id"]), nodes["node_id"])
    return nodes.with_columns(same_as=pl.when(main != nodes["node_id"]).then(main))


def with_borrowed_answers(
    answers: pl.DataFrame, tree: Tree, same_as: pl.Series, decided: Decided
) -> pl.DataFrame:
    """Another spelling has its node's answer. A house that is not found has its town's, as does a
    part that only repeats the next."""
    count = len(same_as)
    if not (same_as.count() or tree.is_house.any() or (tree.repeats >= 0).any()):
        return answers.head(count)
    found, level = (answers[name].head(count) for name in ("geo_status", "geo_level"))
    is_lost = found.is_in(["not_found", "ambiguous"]).to_numpy()
    in_town = tree.is_house[:count] & level.eq_missing("village").to_numpy()
    source = np.where(in_town, tree.parent[:count], tree.repeats[:count])
    source = np.where(is_lost & (source >= 0), source, np.arange(count))
    source = source[same_as.fill_null(pl.int_range(count, eager=True)).to_numpy()]
    by_hand = pl.Series(marked(decided.same[:, 0], count))
    status = pl.col("geo_status")
    return answers[source].with_columns(
        geo_status=pl.when(by_hand).then(pl.lit("manual")).otherwise(status),
        geo_probability=pl.when(~by_hand | status.is_in(["linked", "manual"])).then(
            "geo_probability"
        ),
    )


def answering_nodes(nodes: pl.DataFrame) -> pl.Series:
    """For each node, the one whose answer its rows get: a farm's village, unless it is finer."""
    if "farm" not in nodes["level"].to_list():
        return nodes["node_id"]
    status, parent = pl.col("geo_status"), pl.col("parent_id")
    is_farm = (pl.col("level") == "farm") & (pl.col("level").gather(parent) == "village")
    is_finer = (status == "linked") & (status.gather(parent) != "manual")
    is_finer |= (status == "manual") & (pl.col("geo_level") == "farm")
    return nodes.select(pl.when(is_farm & ~is_finer).then(parent).otherwise("node_id")).to_series()


def geo_of_places(nodes: pl.DataFrame, ends: pl.Series, places: pl.DataFrame) -> pl.DataFrame:
    shown = pl.lit(answering_nodes(nodes)).gather(ends)
    geo = nodes[list(GEO)].select_seq(pl.all().gather(shown)).hstack([ends.alias("node_id")])
    if ends.has_nulls():
        geo = geo.with_columns(pl.col("geo_status").fill_null("not_found"))
    return _with_known_points(geo, nodes, places)


def is_overruled(nodes: pl.DataFrame, ends: pl.Series, places: pl.DataFrame) -> pl.Series:
    """Whether a person has decided each place, which outranks any point that it came with."""
    point, known = pl.concat_arr("geo_lat", "geo_lon"), pl.concat_arr("known_lat", "known_lon")
    # Another spelling of a place, or a house in it, takes the point that the place came with.
    is_lent = pl.col("known_lat").is_null() & point.is_in(known.implode())
    is_known = (point.eq_missing(known) | is_lent) & pl.col("geo_id").is_null()
    is_known &= pl.col("geo_probability").is_not_null()
    decided = nodes.select((pl.col("geo_status") == "manual") & ~is_known).to_series()
    is_farm = places["farm"].is_not_null() & places["village"].is_not_null()
    in_decided = is_farm & decided.gather(nodes["parent_id"].gather(ends))
    return (decided.gather(ends) | in_decided).fill_null(False)


def _with_known_points(
    geo: pl.DataFrame, nodes: pl.DataFrame, places: pl.DataFrame
) -> pl.DataFrame:
    """A row keeps the point that it came with, even where its place has others. A point does not
    make an area smaller."""
    if not places["lat"].count():
        return geo
    known = pl.lit(places["lat"].is_not_null() & ~is_overruled(nodes, geo["node_id"], places))
    status, level = pl.col("geo_status"), pl.col("geo_level")
    is_area = status.is_in(["linked", "manual"]) & ~level.is_in(["village", "farm"])
    is_area &= pl.lit(places["village"].is_null())
    values = {
        "geo_status": pl.lit("manual"),
        "geo_level": pl.when(is_area | (status == "manual"))
        .then(level)
        .otherwise(pl.lit("village")),
        "geo_lat": pl.lit(places["lat"]),
        "geo_lon": pl.lit(places["lon"]),
        "geo_radius_km": pl.when(is_area).then("geo_radius_km").otherwise(ENTRY_RADIUS_KM),
        "geo_probability": pl.lit(1.0),
        "geo_id": pl.lit(None),
        "geo_name": pl.lit(None),
        "geo_within": pl.when(status == "manual").then("geo_within"),
    }
    return geo.with_columns(
        pl.when(known).then(value).otherwise(name).alias(name) for name, value in values.items()
    )
