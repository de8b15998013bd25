"""The village, parish and candidate tables, whichever method gave the beliefs."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import Decided
from hiski_linker.adapters.villages.hierarchy import Hierarchy
from hiski_linker.adapters.villages.linkage import CANDIDATES, PARISHES, VILLAGES
from hiski_linker.adapters.villages.options import Options
from hiski_linker.adapters.villages.verdicts import ENTRY_RADIUS_KM, PLACED_MASS, Centres, choices
from hiski_linker.solver.arrays import Floats, group_rank
from hiski_linker.solver.geometry import great_circle_km

MOST_LISTED = 10  # candidates of a village
CONTRADICTION_KM, CONTRADICTION_EXTENTS = 25.0, 1.5  # a recorded point beyond both is reported


@dataclass(frozen=True)
class Findings:
    """What a method found. Options belong to villages alone."""

    options: Options
    belief: Floats
    absent: Floats
    witness: Floats
    spelling: Floats  # log10 odds of each option from its name alone, or NaN
    parishes: Centres
    located: Floats  # for each parish: that it has a place, though maybe one of several
    regions: Centres  # of each parish's region
    usual_extent_km: float
    snapshots: pl.DataFrame | None = None  # for each parish, what a decision solves again from


def tabulate(
    found: Findings, hierarchy: Hierarchy, entries: pl.DataFrame, decided: Decided, threshold: float
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    parishes = _parishes(found, hierarchy.parishes, decided.parishes)
    state = pl.DataFrame({"parishes_only": [hierarchy.parishes_only] * len(parishes)})
    state = state if found.snapshots is None else state.hstack(found.snapshots)
    parishes = parishes.with_columns(state=state.to_struct().struct.json_encode().cast(pl.Binary))
    parent = parishes[hierarchy.villages["parish_id"]].with_columns(geo_radius_km="extent_km")
    level = "parish" if hierarchy.parishes_only else "village"
    geo = choices(found.options, found.belief, found.absent, parent, entries, level, threshold)
    villages = pl.concat([hierarchy.villages, geo], how="horizontal").with_columns(
        absent_probability=found.absent,
        witness=found.witness.round(3),
        known_lat="lat",
        known_lon="lon",
    )
    villages = _with_decisions(villages, parent, decided.villages, level)
    counts = villages.group_by("parish_id").agg(
        pl.sum("records"), villages=pl.len(), linked=pl.col("geo_level").eq(level).sum()
    )
    parishes = parishes.join(counts, on="parish_id", maintain_order="left")
    if hierarchy.parishes_only:
        own = villages.filter(pl.col("geo_id").is_not_null()).unique("parish_id", keep="first")
        parishes = parishes.update(own.select("parish_id", "^geo_.*$"), on="parish_id")
    return (
        villages.select(*VILLAGES).cast(VILLAGES),  # type: ignore[arg-type]
        parishes.select(*PARISHES).cast(PARISHES).sort("parish_id"),  # type: ignore[arg-type]
        _candidates(found, parent, entries),
    )


def _parishes(found: Findings, parishes: pl.DataFrame, decided: pl.DataFrame) -> pl.DataFrame:
    """Each takes the first of: a decided point, its villages', its recorded one, its region's."""
    own, wide, count = found.parishes, found.regions, len(parishes)
    named = parishes["parish"].is_not_null().to_numpy()
    manual = np.isin(np.arange(count), decided["owner"].to_numpy())
    given = np.full((count, 2), np.nan)
    given[decided["owner"].to_numpy()] = decided.select("lat", "lon").to_numpy()
    recorded = parishes.select("recorded_lat", "recorded_lon").to_numpy().astype(float)
    has = [~np.isnan(points[:, 0]) for points in (given, own.points, recorded, wide.points)]
    # Villages with no parish named stand for their region, if they have one.
    has[1] &= (named | parishes["region"].is_not_null().to_numpy() & ~has[3]) & ~manual
    source = np.select(has, range(4), 4)
    rows = np.arange(count)

    def first(*values: Floats | float) -> Floats:
        return np.stack([np.broadcast_to(v, count) for v in (*values, np.nan)])[source, rows]

    lat, lon = (
        first(*(p[:, i] for p in (given, own.points, recorded, wide.points))) for i in (0, 1)
    )
    usual_km = found.usual_extent_km
    around_given = np.hypot(great_circle_km(given, own.points), own.extent_km)
    extent_km = first(
        np.nan_to_num(around_given, nan=usual_km), own.extent_km, usual_km, wide.extent_km
    )
    off_km = great_circle_km(recorded, own.points)
    status = np.select(
        [manual, named & (source < 3), named & (found.located > PLACED_MASS)],
        ["manual", "linked", "ambiguous"],
        "not_found",
    )
    table = parishes.with_columns(
        geo_status=status,
        geo_level=pl.Series(["parish", "parish", "parish", "region", None]).gather(
            np.where(named, source, source.clip(3))
        ),
        geo_lat=np.where(source % 2, lat.round(5), lat),
        geo_lon=np.where(source % 2, lon.round(5), lon),
        geo_radius_km=first(ENTRY_RADIUS_KM, own.radius_km, usual_km / 2, wide.extent_km)
        .round(1)
        .clip(0.1),
        geo_probability=np.select([manual, source == 2], [1, np.nan], own.mass.clip(0, 1).round(4)),
        extent_km=extent_km.round(1),
        contradicted=off_km > np.maximum(CONTRADICTION_KM, CONTRADICTION_EXTENTS * own.extent_km),
    )
    entry = decided.select(parish_id="owner", geo_id="entry_id", geo_name="entry_name")
    return table.join(entry, on="parish_id", how="left", maintain_order="left").fill_nan(None)


def _with_decisions(
    villages: pl.DataFrame, parent: pl.DataFrame, decided: pl.DataFrame, level: str
) -> pl.DataFrame:
    if decided.is_empty():
        return villages
    placed = pl.col("lat").is_not_null()
    above = parent[decided["owner"]].select("^geo_.*$")
    answers = pl.concat([decided, above], how="horizontal").select(
        village_id="owner",
        geo_status=pl.lit("manual"),
        geo_level=pl.when(placed).then(pl.lit(level)).otherwise("geo_level"),
        geo_lat=pl.coalesce("lat", "geo_lat"),
        geo_lon=pl.coalesce("lon", "geo_lon"),
        geo_radius_km=pl.when(placed).then(ENTRY_RADIUS_KM).otherwise("geo_radius_km"),
        geo_probability=pl.when(pl.col("entry_name").is_not_null()).then(1.0),
        geo_id="entry_id",
        geo_name="entry_name",
    )
    return villages.update(answers, on="village_id", include_nulls=True).sort("village_id")


def _candidates(found: Findings, parent: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    rank = group_rank(found.options.owner, np.log(found.belief + 1e-300)) + 1
    kept = rank <= MOST_LISTED
    options, belief = found.options.take(kept), found.belief[kept]
    centre = parent.select(pl.when(geo_level="parish").then(pl.col("geo_lat", "geo_lon")))
    odds = np.log10(belief + 1e-300) - np.log10(found.absent[options.owner] + 1e-300)
    table = entries[options.entry].with_columns(
        pl.col("alt_names").list.join("|").replace("", None),
        village_id=options.owner,
        rank=rank[kept],
        distance_km=great_circle_km(options.points, centre.to_numpy()[options.owner]).round(2),
        probability=belief,
        spelling=found.spelling[kept],
        geography=np.where(belief > 1e-100, odds - found.spelling[kept], np.nan),
    )
    return table.select(*CANDIDATES).fill_nan(None).sort("village_id", "rank")
