"""An entry that lies inside a polygon gets that area in its `within`.

An area is known by its part of `within` with all that follow, so the areas must nest. A polygon
takes its place under the narrowest area that most of its entries share, and above those that lie
wholly inside it. An area that it merely overlaps gives way to it.
"""

import numpy as np
import polars as pl
import shapely

from hiski_linker.gazetteer.entry_types import is_unknown
from hiski_linker.solver.arrays import Ints

# Borders are drawn roughly, so a few entries of the next county do not make a parish straddle it.
SHARED = 0.8
# Few villages are built up over more than this, and few parishes cover less.
VILLAGE_KM2 = 5.0
KM_PER_DEGREE = 111.2
BATCH_POINTS = 500_000


def with_outlined_areas(entries: pl.DataFrame) -> pl.DataFrame:
    """`entries` with unique ids, as they are but for `within` and `is_area`."""
    rows, shapes = _drawn_areas(entries)
    if len(rows):
        entries = _without_small_empty_areas(entries, rows, shapes)
        rows, shapes = _drawn_areas(entries)
    if not len(rows):
        return entries
    holder = _smallest_holder(entries, rows, shapes)
    parent, holder[rows] = holder[rows], np.arange(len(rows))
    depth = np.zeros(len(rows) + 1, dtype=int)  # the last is that of no polygon
    for polygon in reversed(range(len(rows))):
        depth[polygon] = depth[parent[polygon]] + 1
    levels = []
    for level in range(depth.max(), 0, -1):
        here = depth[holder] == level
        levels.append(np.where(here, holder, -1))
        holder = np.where(here, parent[holder], holder)
    polygons = entries[rows].select(
        "name",
        polygon=pl.int_range(pl.len()),
        own="area:#" + pl.col("id").str.replace_all(r"\|", "/"),
    )
    own = np.full(entries.height, -1)
    own[rows] = np.arange(len(rows))
    found = entries.select(pl.col("within").fill_null(""), "is_area", drawn=own)
    for inside in reversed(levels):
        found = found.with_columns(within=_insert(found.with_columns(polygon=inside), polygons))
    return entries.with_columns(found["within"].replace("", None))


def _drawn_areas(entries: pl.DataFrame) -> tuple[Ints, np.ndarray]:
    """Their rows and their polygons, smallest first."""
    rows = np.flatnonzero((entries["outline"].is_not_null() & entries["is_area"]).to_numpy())
    shapes = shapely.from_wkb(entries["outline"].gather(rows).to_numpy())
    order = np.argsort(shapely.area(shapes), kind="stable")
    return rows[order], shapes[order]


def _without_small_empty_areas(
    entries: pl.DataFrame, rows: Ints, shapes: np.ndarray
) -> pl.DataFrame:
    """A small polygon of no known type is a village, unless it holds a place of another name."""
    drawn, holder = entries[rows], _smallest_holder(entries, rows, shapes)
    held = np.flatnonzero(holder >= 0)
    is_other = entries["name"].gather(held) != drawn["name"].gather(holder[held])
    is_empty = np.bincount(holder[held], is_other.to_numpy(), len(rows)) == 0
    km2 = shapely.area(shapes) * KM_PER_DEGREE**2 * np.cos(np.radians(drawn["lat"].to_numpy()))
    types = drawn["type"].fill_null("")
    untyped = types.is_in([*filter(is_unknown, types.unique())]).to_numpy()
    villages = rows[untyped & is_empty & (km2 < VILLAGE_KM2)]
    return entries.with_columns(entries["is_area"].clone().scatter(villages, False))


def _smallest_holder(entries: pl.DataFrame, rows: Ints, shapes: np.ndarray) -> Ints:
    """For each entry, the first of the shapes that holds it, or -1. A polygon's is a later one."""
    holder, own = np.full(entries.height, len(rows)), np.full(entries.height, -1)
    own[rows] = np.arange(len(rows))
    for start in range(0, entries.height, BATCH_POINTS):
        points = shapely.points(entries.slice(start, BATCH_POINTS).select("lon", "lat").to_numpy())
        polygon, point = shapely.STRtree(points).query(shapes, "covers")
        larger = polygon > own[start + point]
        np.minimum.at(holder, start + point[larger], polygon[larger])
    return np.where(holder == len(rows), -1, holder)


def _insert(entries: pl.DataFrame, polygons: pl.DataFrame) -> pl.Series:
    """`within`, with the part of the `polygon` that each entry lies in, if any.

    `drawn` is the polygon that an entry is itself, or -1.
    """
    is_own = pl.col("drawn") == pl.col("polygon")
    groups = entries.group_by("within", "polygon").len()
    parts = pl.col("within").str.split("|")
    areas = (
        groups.filter(pl.col("within") != "")
        .with_columns(at=pl.int_ranges(parts.list.len()), held=pl.col("len").sum().over("polygon"))
        .explode("at")
        .with_columns(part=parts.list.get("at"), area=parts.list.slice("at").list.join("|"))
        .with_columns(
            here=pl.col("len").sum().over("area", "polygon"),
            everywhere=pl.col("len").sum().over("area"),
        )
        .filter(pl.col("polygon") >= 0)
        .with_columns(is_wider=pl.col("here") >= SHARED * pl.col("held"))
    )
    widest = pl.col("area").sort_by(pl.col("area").str.len_bytes()).last()
    tails = areas.filter("is_wider").group_by("polygon").agg(tail=widest)
    is_inside = ~pl.col("is_wider") & (pl.col("here") == pl.col("everywhere"))
    heads = (
        areas.filter(is_inside)
        .group_by("within", "polygon")
        .agg(head=pl.col("part").sort_by("at").str.join("|"))
    )
    # The entries' own columns may name the very area that the polygon draws.
    is_named = pl.col("tail").str.extract("^[^:]*:([^|]*)") == pl.col("name")
    chain = pl.concat_str(
        pl.when(is_named).then(None).otherwise("own"), "tail", separator="|", ignore_nulls=True
    )
    is_member = (pl.col("within") == "") | pl.col("within").str.ends_with(pl.col("tail")).fill_null(
        True
    )
    is_larger = pl.col("is_area") & (pl.col("drawn") < 0) & pl.col("head").is_null()
    return (
        entries.join(polygons, "polygon", "left", maintain_order="left")
        .join(tails, "polygon", "left", maintain_order="left")
        .join(heads, ["within", "polygon"], "left", maintain_order="left")
        .select(
            pl.when(pl.col("polygon") < 0)
            .then("within")
            .when(is_own)
            .then(chain)
            .when(is_member & ~is_larger)
            .then(pl.concat_str("head", chain, separator="|", ignore_nulls=True))
            .otherwise("within")
        )
        .to_series()
    )
