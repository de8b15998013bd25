"""Which places a run or a decision changed."""

from dataclasses import dataclass

import polars as pl

from hiski_linker.linking.tables import PLACE
from hiski_linker.linking.tree.paths import node_of
from hiski_linker.project.points import apart_km
from hiski_linker.store.schema import ANSWER, CHANGES
from hiski_linker.wording import counted

COMPARED = ("node_id", *PLACE, "own_records", *ANSWER, "geo_radius_km")
"""The columns of NODES that are read here."""


@dataclass(frozen=True)
class Changes:
    """How many of the places on which rows end differ from the store's run before."""

    added: int = 0
    dropped: int = 0
    relinked: int = 0
    first_run: bool = False

    def __str__(self) -> str:
        if self.first_run:
            return ""
        if not (self.added or self.dropped or self.relinked):
            return "No place has changed in the store."
        return (
            f"Changed in the store: {counted(self.added, 'place')} added, {self.dropped:,} dropped "
            f"and {self.relinked:,} relinked. `export changes` lists them."
        )


def between_runs(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """CHANGES. A place that only gained or lost a level is the same place."""
    old, new = old.select(COMPARED), new.select(COMPARED)
    old = old.with_columns(node_of(old, new))
    has_rows = pl.col("own_records") > 0
    kinds = {
        "relinked": relinked(old, new).filter(has_rows),
        "added": new.join(old, "node_id", "anti").filter(has_rows).sort("node_id"),
        "dropped": old.filter(has_rows, pl.col("node_id").is_null()).select(
            *PLACE, "own_records", pl.col(*ANSWER).name.prefix("old_")
        ),
    }
    listed = (rows.with_columns(change=pl.lit(kind)) for kind, rows in kinds.items())
    return pl.concat(listed, how="diagonal").rename({"own_records": "records"}).select(*CHANGES)


def relinked(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The nodes of `new` whose status or entry changed, or whose point left its old radius.

    Their former answers are added, as `old_geo_status` and so on.
    """
    former = old.select("node_id", pl.col(*ANSWER, "geo_radius_km").name.prefix("old_"))
    both = new.join(former, on="node_id", maintain_order="left")
    moved_km = apart_km(both, ("geo_lat", "geo_lon"), ("old_geo_lat", "old_geo_lon"))
    return both.filter(
        (pl.col("geo_status") != pl.col("old_geo_status"))
        | pl.col("geo_id").ne_missing(pl.col("old_geo_id"))
        | (pl.col("geo_lat").is_null() != pl.col("old_geo_lat").is_null())
        | (pl.lit(moved_km) > pl.col("old_geo_radius_km"))
    ).drop("old_geo_radius_km")
