"""The tree's tables from the village model, until the tree model takes its place."""
# mypy: ignore-errors

from collections.abc import Sequence

import polars as pl

from hiski_linker.adapters.villages import link as old
from hiski_linker.adapters.villages import linkage as flat
from hiski_linker.linking.paths import node_of
from hiski_linker.linking.tables import CANDIDATES, GEO, NODES, SEPARATOR, TIES, Linkage, Settings
from hiski_linker.linking.views import level_names
from hiski_linker.names.normalise import identity
from hiski_linker.progress import silent

_WIDEST_FIRST = ("region", "parish", "village", "farm")


def link_places(
    places,
    gazetteer,
    settings=Settings(),  # noqa: B008
    *,
    ties=None,
    listed=None,
    neighbours=None,
    decisions=None,
    model=None,
    progress=silent,
):
    if "place" in places:
        parts = pl.col("place").str.split(",")
        places = places.with_columns(
            pl.coalesce(
                level, parts.list.get(i, null_on_oob=True).str.strip_chars().replace("", None)
            )
            for i, level in enumerate(("village", "parish", "region"))
        )
    nodes, ends = _tree(places)
    nodes, candidates, geo, found = _solved(
        nodes, places, ends, gazetteer, settings, decisions, model, listed, neighbours, progress
    )
    no_ties = pl.DataFrame(schema=TIES)
    return geo, Linkage(nodes, candidates, found.model, settings, no_ties, found.unknown_neighbours)


def solve_again(linkage, gazetteer, decisions, changed: Sequence[int]):
    nodes = linkage.nodes
    names = level_names(nodes).with_columns(home=pl.coalesce("parish_node", "region_node", -1))
    near = names["home"].is_in(names["home"].gather(list(changed)).implode())
    places = names.hstack(nodes.select(records="own_records", lat="known_lat", lon="known_lon"))
    places = places.filter(near, pl.col("records") > 0)
    if places.is_empty():
        return nodes.clear(), pl.DataFrame(schema=CANDIDATES)
    listed = nodes.filter(near, pl.col("listed_as").is_not_null()).select(
        "name",
        id=pl.lit(None, pl.String),
        region=pl.lit(None, pl.String),
        lat="recorded_lat",
        lon="recorded_lon",
        alt_names=pl.lit([], pl.List(pl.String)),
    )
    solved, candidates, _, _ = _solved(
        *(nodes, places, places["node_id"], gazetteer, linkage.settings, decisions),
        *(linkage.model or None, listed if listed.height else None, None, silent),
    )
    return solved.filter(near), candidates


def _tree(places):
    rows, ids, ends = [], {}, []
    plain = places.select(identity(pl.col(name)) for name in (*_WIDEST_FIRST, "key"))
    for place, same in zip(places.to_dicts(), plain.to_dicts(), strict=True):
        parent, path = None, []
        levels = [level for level in _WIDEST_FIRST if same[level]]
        for level in levels:
            path.insert(0, " ".join(place[level].split()))
            keyed = level in ("village", "farm") or level == levels[-1]
            known = (parent, level, same[level], same["key"] if keyed else "")
            if known not in ids:
                ids[known] = len(rows)
                rows.append(
                    {"node_id": len(rows), "parent_id": parent, "name": path[0], "level": level}
                    | {"path": SEPARATOR.join(path), "key": place["key"] if keyed else None}
                    | {"records": 0, "own_records": 0}
                )
            parent = ids[known]
            rows[parent]["records"] += place["records"]
        if parent is not None:
            rows[parent]["own_records"] += place["records"]
            if place["lat"] is not None:
                rows[parent] |= {"known_lat": place["lat"], "known_lon": place["lon"]}
        ends.append(parent)
    return pl.DataFrame(rows, NODES), pl.Series("node_id", ends, pl.Int64)


def _solved(nodes, places, ends, gazetteer, settings, decided, model, listed, neighbours, progress):
    names = level_names(nodes).hstack(nodes.select("level"))
    if not names["village"].count() and names["farm"].count():
        as_villages = {"village": "farm", "farm": pl.lit(None, pl.String)}
        places = places.with_columns(**as_villages)
        names = names.with_columns(pl.col("level").replace("farm", "village"), **as_villages)
    if decided is not None:
        decided = decided.drop("level", "key").with_columns(node_of(decided, nodes))
        decided = decided.join(names, on="node_id", maintain_order="left")
        decided = decided.filter(pl.col("verdict") != "same").select(*flat.DECISIONS)
    geo, found = old.link_places(
        places.select(*flat.PLACES),
        gazetteer.entries.select(*flat.ENTRIES),
        flat.Settings(**vars(settings)),
        listed=listed,
        neighbours=neighbours,
        decisions=decided,
        model=model,
        progress=progress,
    )
    by_hand = (pl.col("geo_status") == "manual") & (pl.col("geo_radius_km") == 1)
    sure = pl.when(by_hand).then(1.0).otherwise("geo_probability").alias("geo_probability")
    geo = geo.with_columns(sure, geo_within=pl.lit(None, pl.String), node_id=ends)

    def with_ids(rows, levels, *keys):
        def plain(frame):
            return frame.with_columns(identity(pl.col(key)) for key in keys)

        own = plain(names.filter(pl.col("level").is_in(levels))).select("node_id", *keys)
        return plain(rows).join(own, on=keys).drop("key", "records", "state", strict=False)

    only = not names["village"].count()
    villages = with_ids(found.villages, ["parish" if only else "village"], *flat.NAMES)
    parishes = with_ids(found.parishes, ["parish"], "region", "parish").with_columns(
        centre_radius_km="geo_radius_km",
        geo_radius_km="extent_km",
        geo_probability=pl.when(pl.col("geo_status") != "manual")
        .then("geo_probability")
        .when(geo_radius_km=1)
        .then(1.0),
    )
    nodes = nodes.with_columns(geo_status=pl.lit("not_found"))
    for rows in (geo, parishes, villages.with_columns(sure).drop("known_lat", "known_lon")):
        rows = rows.select(name for name in NODES if name in rows).unique("node_id")
        nodes = nodes.update(rows, on="node_id", include_nulls=True)
    candidates = found.candidates.join(villages.select("village_id", "node_id"), on="village_id")
    candidates = candidates.with_columns(within=None, evidence=None).select(*CANDIDATES)
    candidates = candidates.cast(CANDIDATES).sort("node_id", "rank")
    return nodes.sort("node_id"), candidates, geo.select(*GEO, "node_id"), found
