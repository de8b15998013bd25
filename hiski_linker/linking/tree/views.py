"""The tree as the documented tables of villages, parishes and candidates.

A village is a node of that level, or any other on which rows end, but for a village's farms. A
parish is a node of that level, or one of no level that has children. Villages with no parish share
a nameless one for each region.
"""

from typing import Any

import polars as pl

from hiski_linker.linking.tables import CANDIDATES, GEO, SEPARATOR

NAMES: dict[str, Any] = dict.fromkeys(("region", "parish", "village", "key"), pl.String)

VILLAGE_NAMES: dict[str, Any] = {
    **dict.fromkeys(("village_id", "parish_id"), pl.Int64),
    **NAMES,
    **dict.fromkeys(("records", "node_id"), pl.Int64),
}
PARISH_NAMES: dict[str, Any] = {
    "parish_id": pl.Int64,
    **dict.fromkeys(("region", "parish"), pl.String),
    **dict.fromkeys(("villages", "records", "node_id"), pl.Int64),
}
VILLAGE_RESULTS = (*GEO, "absent_probability", "witness", "known_lat", "known_lon")
PARISH_RESULTS = (*GEO, "extent_km", "listed_as", "recorded_lat", "recorded_lon", "contradicted")

_DEPTH = {"farm": 0, "village": 1, "parish": 2, "region": 3, "country": 4}
_NAMED = ("farm", "village", "parish", "region")


def level_names(nodes: pl.DataFrame) -> pl.DataFrame:
    """Each node's `farm`, `village`, `parish` and `region`, and the nodes of the last three.

    A node of no level counts as a village, and each such node above it as one level wider.
    """
    level = nodes["level"].replace_strict(_DEPTH, default=None, return_dtype=pl.Int64)
    names = nodes["path"].str.split(SEPARATOR)
    under_village = (level.gather(nodes["parent_id"]) <= _DEPTH["village"]).fill_null(False)
    at, depth = nodes["node_id"], level.fill_null((~under_village).cast(pl.Int64))
    steps = []
    for step in range(len(_NAMED)):
        steps.append((depth, at, names.list.get(step, null_on_oob=True)))
        at = nodes["parent_id"].gather(at)
        depth = level.gather(at).fill_null(depth + 1)

    def first(name: str, field: int) -> pl.Expr:
        return pl.coalesce(pl.when(step[0] == _DEPTH[name]).then(step[field]) for step in steps)

    return nodes.select(
        "node_id",
        "key",
        **{name: first(name, 2) for name in _NAMED},
        **{f"{name}_node": first(name, 1) for name in _NAMED[1:]},
    )


def numbered_names(nodes: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """VILLAGE_NAMES and PARISH_NAMES: the part of the two tables that no decision changes."""
    named = level_names(nodes).hstack(nodes.select("level", "name", "parent_id", "own_records"))
    main = nodes["same_as"].fill_null(nodes["node_id"])
    # A farm that has no village stands as one.
    ending = named.filter(pl.col("own_records") > 0).select(
        "own_records", node_id=pl.coalesce("village_node", "node_id")
    )
    village_rows = named.join(
        ending.group_by("node_id").agg(records=pl.sum("own_records")), on="node_id"
    ).with_columns(
        village=pl.coalesce("village", "farm"),
        home=pl.lit(main).gather(pl.coalesce("parish_node", "region_node")),
    )
    has_children = pl.col("node_id").is_in(nodes["parent_id"].drop_nulls().implode())
    is_parish = (pl.col("level") == "parish") | (pl.col("level").is_null() & has_children)
    homes = pl.concat([main.gather(named.filter(is_parish)["node_id"]), village_rows["home"]])
    counts = village_rows.group_by(node_id="home").agg(pl.sum("records"), villages=pl.len())
    unlevelled = pl.col("level").is_null()
    parish_rows = (
        homes.unique()
        .sort(nulls_last=True)
        .to_frame("node_id")
        .join(named, on="node_id", how="left", maintain_order="left")
        .join(counts, on="node_id", how="left", nulls_equal=True, maintain_order="left")
        .with_columns(
            pl.col("villages", "records").fill_null(0),
            parish_id=pl.int_range(pl.len()),
            parish=pl.when(unlevelled).then("name").otherwise("parish"),
            region=pl.when(unlevelled).then(pl.coalesce("parish", "region")).otherwise("region"),
        )
    )
    numbers = parish_rows.select("parish_id", home="node_id")
    village_rows = (
        village_rows.join(numbers, on="home", nulls_equal=True)
        .sort("parish_id", "node_id")
        .with_columns(village_id=pl.int_range(pl.len()))
    )
    return _as(village_rows, VILLAGE_NAMES), _as(parish_rows, PARISH_NAMES)


def villages(nodes: pl.DataFrame) -> pl.DataFrame:
    return villages_of(numbered_names(nodes)[0], nodes)


def parishes(nodes: pl.DataFrame) -> pl.DataFrame:
    return parishes_of(*numbered_names(nodes), nodes)


def candidates(nodes: pl.DataFrame, ranked: pl.DataFrame) -> pl.DataFrame:
    return candidates_of(numbered_names(nodes)[0], ranked)


def villages_of(names: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    return _with_results(names, nodes.select("node_id", *VILLAGE_RESULTS))


def parishes_of(members: pl.DataFrame, names: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """A parish's radius is that of its centre. `linked` counts its villages with a point."""
    radius_km = pl.coalesce("centre_radius_km", "geo_radius_km")
    results = nodes.with_columns(geo_radius_km=radius_km).select("node_id", *PARISH_RESULTS)
    linked = members.filter(nodes.select(has_own_point()).to_series().gather(members["node_id"]))
    counted = names.join(
        linked.group_by("parish_id").len("linked"), "parish_id", "left", maintain_order="left"
    ).select(
        *("parish_id", "region", "parish", "villages"),
        pl.col("linked").fill_null(0).cast(pl.Int64),
        *("records", "node_id"),
    )
    return _with_results(counted, results).with_columns(pl.col("contradicted").fill_null(False))


def candidates_of(names: pl.DataFrame, ranked: pl.DataFrame) -> pl.DataFrame:
    joined = names.select("village_id", "node_id").join(ranked, on="node_id")
    own = (name for name in CANDIDATES if name != "node_id")
    return joined.select("village_id", *own, "node_id").sort("village_id", "rank")


def has_own_point() -> pl.Expr:
    """Of a node: it was linked or placed, and does not borrow a wider place's point."""
    status = pl.col("geo_status")
    return (status == "linked") | ((status == "manual") & pl.col("geo_probability").is_not_null())


def _with_results(names: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    joined = names.join(results, on="node_id", how="left", maintain_order="left")
    status = pl.col("geo_status").fill_null("not_found")
    return joined.with_columns(status).select(pl.exclude("node_id"), "node_id")


def _as(rows: pl.DataFrame, columns: dict[str, Any]) -> pl.DataFrame:
    return rows.select(*columns).cast(pl.Schema(columns))
