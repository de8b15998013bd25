"""Link places to a gazetteer by any method, and solve one parish again after a decision."""

import json
from dataclasses import replace
from typing import Any

import polars as pl
from threadpoolctl import threadpool_limits

from hiski_linker.adapters.villages import clique
from hiski_linker.adapters.villages.decisions import Decided, match_decisions
from hiski_linker.adapters.villages.hierarchy import (
    Hierarchy,
    build_hierarchy,
    check_parish_sizes,
    with_regions,
)
from hiski_linker.adapters.villages.joint import run as joint
from hiski_linker.adapters.villages.joint.farms import FarmFindings
from hiski_linker.adapters.villages.joint.resolve import solve_again
from hiski_linker.adapters.villages.joint.snapshot import restore
from hiski_linker.adapters.villages.linkage import GEO, NAMES, Linkage, Settings
from hiski_linker.adapters.villages.model import from_json
from hiski_linker.adapters.villages.neighbours import NO_NEIGHBOURS, add_neighbours
from hiski_linker.adapters.villages.parish_list import match_parishes
from hiski_linker.adapters.villages.tables import tabulate
from hiski_linker.adapters.villages.verdicts import ENTRY_RADIUS_KM, choices
from hiski_linker.progress import Progress, silent
from hiski_linker.solver.arrays import Ints


def link_places(
    places: pl.DataFrame,
    entries: pl.DataFrame,
    settings: Settings = Settings(),  # noqa: B008 (it is frozen)
    *,
    listed: pl.DataFrame | None = None,
    neighbours: pl.DataFrame | None = None,
    decisions: pl.DataFrame | None = None,
    model: dict[str, Any] | None = None,
    progress: Progress = silent,
) -> tuple[pl.DataFrame, Linkage]:
    """The GEO columns for each row of `places`, and all that was found. See `linkage`."""
    entries = _by_id(entries)
    hierarchy = build_hierarchy(places, match_parishes(with_regions(places), listed, entries))
    hierarchy, pairs, unknown = add_neighbours(hierarchy, neighbours, listed, entries)
    decided = match_decisions(decisions, hierarchy, entries)
    linkage, farms = _link(hierarchy, entries, pairs, decided, settings, model, progress)
    linkage = replace(linkage, unknown_neighbours=unknown)
    geo = linkage.villages.select(*GEO)
    rows = geo[hierarchy.rows["village_id"]]
    if farms:
        rows = _with_farms(rows, geo, farms, hierarchy, entries, settings.threshold)
    return _with_known_points(rows, places, hierarchy), linkage


def resolve_parish(linkage: Linkage, entries: pl.DataFrame, decisions: pl.DataFrame) -> Linkage:
    """One parish's rows of a linkage, solved again with the decisions now in force."""
    entries, parish = _by_id(entries), linkage.parishes
    villages = linkage.villages.sort("village_id")
    state = json.loads(parish["state"].item())
    kept = restore(state, entries) if state.get("share") else None
    hierarchy = _hierarchy_of(parish, villages, state)
    decided = match_decisions(decisions, hierarchy, entries)
    model = linkage.model or None
    found = kept and solve_again(kept, hierarchy, entries, decided, from_json(model))
    if found:
        tables = tabulate(found, hierarchy, entries, decided, linkage.settings.threshold)
        solved = Linkage(*tables, linkage.model, linkage.settings)
    else:
        settings = linkage.settings
        solved, _ = _link(hierarchy, entries, NO_NEIGHBOURS, decided, settings, model, silent)
    old_village = pl.lit(villages["village_id"]).gather(pl.col("village_id")).alias("village_id")
    old_parish = pl.lit(parish["parish_id"].item(), pl.Int64).alias("parish_id")
    return replace(
        linkage,
        villages=solved.villages.with_columns(old_village, old_parish),
        parishes=solved.parishes.with_columns(old_parish, state=parish["state"]),
        candidates=solved.candidates.with_columns(old_village),
    )


def _link(
    hierarchy: Hierarchy,
    entries: pl.DataFrame,
    neighbours: Ints,
    decided: Decided,
    settings: Settings,
    model: dict[str, Any] | None,
    progress: Progress,
) -> tuple[Linkage, FarmFindings | None]:
    if settings.method == "joint":
        check_parish_sizes(hierarchy, joint.MOST_VILLAGES, "Check the parish column.")
        given = None if model is None else from_json(model)
        # Our matrices are small: more threads only spin, and would make sums depend on their count.
        with threadpool_limits(1, "blas"):
            run = joint.link_jointly(
                hierarchy, entries, neighbours, decided, given, settings.max_edits, progress
            )
        found, farms, model = run.findings, run.farms, model or run.model
    else:
        check_parish_sizes(hierarchy, clique.MOST_VILLAGES, "Use --method joint.")
        progress("Linking villages", 0, 0)
        found, farms, model = clique.link_by_clique(hierarchy, entries, decided, settings), None, {}
    tables = tabulate(found, hierarchy, entries, decided, settings.threshold)
    return Linkage(*tables, model, settings), farms


def _by_id(entries: pl.DataFrame) -> pl.DataFrame:
    """So that the order of the gazetteer's rows changes nothing."""
    return (entries if entries["id"].is_sorted() else entries.sort("id")).rechunk()


def _with_farms(
    rows: pl.DataFrame,
    villages: pl.DataFrame,
    farms: FarmFindings,
    hierarchy: Hierarchy,
    entries: pl.DataFrame,
    threshold: float,
) -> pl.DataFrame:
    """A row whose farm is linked takes the farm's point, unless a person decided its village."""
    parents, belief = villages[hierarchy.farms["village_id"]], farms.belief
    geo = choices(farms.options, belief.located, belief.none, parents, entries, "farm", threshold)
    own = geo.select(pl.all().gather(hierarchy.rows["farm_id"]))
    use = (own["geo_status"] == "linked").fill_null(False) & (rows["geo_status"] != "manual")
    return rows.select(pl.when(use).then(own[name]).otherwise(name).alias(name) for name in GEO)


def _with_known_points(
    rows: pl.DataFrame, places: pl.DataFrame, hierarchy: Hierarchy
) -> pl.DataFrame:
    """A row keeps the point that it came with, even where its village has others."""
    known = places["lat"].is_not_null()
    if not known.any():
        return rows
    level = "parish" if hierarchy.parishes_only else "village"
    values = ("manual", level, places["lat"], places["lon"], ENTRY_RADIUS_KM, None, None, None)
    return rows.select(
        pl.when(known).then(pl.lit(value)).otherwise(name).alias(name)
        for name, value in zip(GEO, values, strict=True)
    )


def _hierarchy_of(parish: pl.DataFrame, villages: pl.DataFrame, state: dict[str, Any]) -> Hierarchy:
    """One parish of an earlier run, numbered from 0."""
    first = pl.lit(0, pl.Int64)
    return Hierarchy(
        pl.DataFrame(),
        pl.DataFrame(),
        villages.with_columns(village_id=pl.int_range(pl.len()), parish_id=first).select(
            "village_id", "parish_id", *NAMES, "records", lat="known_lat", lon="known_lon"
        ),
        parish.select(
            *("region", "parish", "listed_as", "recorded_lat", "recorded_lon"),
            parish_id=first,
            region_id=first if state.get("region_modes") else pl.lit(None, pl.Int64),
            tied=bool(state.get("share")),
        ),
        state["parishes_only"],
    )
