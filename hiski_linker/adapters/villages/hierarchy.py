"""The records' distinct regions, parishes, villages and farms, numbered in order of name."""

from dataclasses import dataclass

import polars as pl

from hiski_linker.adapters.villages.linkage import NAMES
from hiski_linker.errors import InputError
from hiski_linker.names.normalise import identity

LEVELS = (*NAMES, "farm")


@dataclass(frozen=True)
class Hierarchy:
    rows: pl.DataFrame  # village_id and farm_id (or null) of each place given
    farms: pl.DataFrame  # farm_id, village_id, farm
    villages: pl.DataFrame  # village_id, parish_id, NAMES, records, lat, lon
    # parish_id, region_id (or null), region, parish, listed, listed_as, recorded_lat, recorded_lon,
    # and whether its villages are `tied` to lie together
    parishes: pl.DataFrame
    parishes_only: bool  # with no village or farm named anywhere, the parish is what gets linked


def identities(*levels: str) -> list[pl.Expr]:
    """`parish_is` and so on: equal where two cells name the same place."""
    return [identity(pl.col(level)).alias(f"{level}_is") for level in levels]


def with_regions(places: pl.DataFrame) -> pl.DataFrame:
    """A row with no region takes that of its parish, where the records give it only one."""
    region, parish = identity(pl.col("region")), identity(pl.col("parish"))
    stated = region.filter(region != "")
    only = pl.when(stated.n_unique() == 1).then(stated.first()).over(parish)
    return places.with_columns(
        region=pl.when((region == "") & (parish != "")).then(only).otherwise(region)
    )


def build_hierarchy(places: pl.DataFrame, matched: pl.DataFrame) -> Hierarchy:
    """`matched` gives, by `region_is` and `parish_is`, each listed parish's row, name and point."""
    keyed = (
        places.with_row_index("row")
        .with_columns(identities(*LEVELS))
        .with_columns(pl.when(pl.col(f"{level}_is") != "").then(level) for level in LEVELS)
        .with_columns(home=identity(pl.lit(with_regions(places)["region"])))
        .join(matched.rename({"region_is": "home"}), on=["home", "parish_is"], how="left")
        # The commonest way of writing a name is the one shown.
        .sort("records", *LEVELS, "lat", "lon", descending=[True] + [False] * 7)
    )
    unlisted = pl.col("listed").is_null()
    keyed = keyed.with_columns(
        parish_id=_number(*(pl.when(unlisted).then(n) for n in ("home", "parish_is")), "listed")
    ).with_columns(
        village_id=_number("parish_id", "region_is", "parish_is", "village_is", "key_is")
    )
    keyed = keyed.with_columns(
        farm_id=pl.when(pl.col("farm_is") != "")
        .then(pl.struct("village_id", "farm_is"))
        .rank("dense")
        .cast(pl.Int64)
        - 1
    )
    villages = keyed.group_by("village_id").agg(
        pl.first("parish_id", *NAMES), pl.sum("records"), pl.col("lat", "lon").drop_nulls().first()
    )
    parishes = keyed.group_by("parish_id").agg(
        pl.first("listed", "listed_as", "recorded_lat", "recorded_lon"),
        pl.col("region", "parish").get(pl.col("region").is_not_null().arg_max()),
    )
    # A region with one parish could say nothing of it.
    region = identity(pl.col("region"))
    region = pl.when((region != "") & region.is_duplicated()).then(region)
    farms = keyed.drop_nulls("farm_id").group_by("farm_id").agg(pl.first("village_id", "farm"))
    # Villages with no parish lie together only by their region, or if the file names no parish.
    tied = pl.any_horizontal(pl.col("parish", "region").is_not_null()) | (pl.len() == 1)
    return Hierarchy(
        keyed.sort("row").select("village_id", "farm_id"),
        farms.sort("farm_id"),
        villages.sort("village_id"),
        parishes.sort("parish_id").with_columns(
            region_id=region.rank("dense").cast(pl.Int64) - 1, tied=tied
        ),
        parishes_only=villages["village"].null_count() == len(villages) and farms.is_empty(),
    )


def _number(*keys: str | pl.Expr) -> pl.Expr:
    return pl.struct(*keys).rank("dense").cast(pl.Int64) - 1


def check_parish_sizes(hierarchy: Hierarchy, limit: int, remedy: str) -> None:
    named = hierarchy.villages.drop_nulls("parish")
    sizes = named.group_by("parish_id").agg(pl.len(), pl.first("parish")).sort("parish_id")
    for _, villages, parish in sizes.filter(pl.col("len") > limit).iter_rows():
        raise InputError(
            f"The parish {parish!r} has {villages:,} villages, and the limit is {limit:,}. {remedy}"
        )
