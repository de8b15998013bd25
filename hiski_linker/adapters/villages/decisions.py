"""People's decisions and known points, matched to this run's villages, parishes and entries."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.hierarchy import Hierarchy, identities
from hiski_linker.adapters.villages.linkage import DECISIONS, NAMES
from hiski_linker.names.normalise import identity
from hiski_linker.solver.arrays import Bools
from hiski_linker.solver.geometry import great_circle_km

SAME_PLACE_KM = 2.0  # entries this near that match one name are one place
UNMOVED_KM, MOVED_KM = 0.05, 10.0  # by rounding, and by a correction of its point


@dataclass(frozen=True)
class Decided:
    """Each has `owner` (a village or parish id), `entry_id`, `entry_name`, `lat` and `lon`."""

    villages: pl.DataFrame  # at most one row each; no point means "not in the gazetteer"
    parishes: pl.DataFrame
    rejected: pl.DataFrame
    rejected_for_parishes: pl.DataFrame

    def rejected_leaves(self, villages: int) -> pl.DataFrame:
        """All rejections, with the parishes numbered after the villages."""
        own_names = self.rejected_for_parishes.with_columns(pl.col("owner") + villages)
        return pl.concat([self.rejected, own_names])

    def is_empty(self) -> bool:
        return all(frame.is_empty() for frame in vars(self).values())


def match_decisions(
    decisions: pl.DataFrame | None, hierarchy: Hierarchy, entries: pl.DataFrame
) -> Decided:
    given = pl.DataFrame(schema=DECISIONS) if decisions is None else decisions
    keyed = hierarchy.villages.select("village_id", "parish_id", *identities(*NAMES))
    given = given.with_columns(identities(*NAMES))
    given = _in_gazetteer(
        given.filter(pl.col("parish_is").is_in(keyed["parish_is"].implode())), entries
    )

    def about(found: pl.DataFrame, owner: str, *names: str) -> list[pl.DataFrame]:
        """Those that settle an owner, and those that reject an entry for it."""
        keys = [f"{name}_is" for name in names]
        found = found.join(
            keyed.select(*keys, owner=owner).unique(), on=keys, maintain_order="left"
        )
        columns, rejects = (
            ("owner", "entry_id", "entry_name", "lat", "lon"),
            pl.col("verdict") == "reject",
        )
        return [found.filter(which).select(columns) for which in (~rejects, rejects)]

    # Where the records name parishes alone, a decision on a parish is one on its rows.
    of_villages = given if hierarchy.parishes_only else given.filter(level="village")
    settled, rejected = about(of_villages, "village_id", *NAMES)
    parishes, refused = about(given.filter(level="parish"), "parish_id", "region", "parish")
    known = hierarchy.villages.drop_nulls("lat").select("lat", "lon", owner="village_id")
    settled = pl.concat([known, settled], how="diagonal")
    settled, parishes = (f.unique("owner", keep="last").sort("owner") for f in (settled, parishes))
    return Decided(settled, parishes, rejected, refused)


def _in_gazetteer(decisions: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """Follow each entry into today's gazetteer by two of its id, name and point.

    One alone will not do: ids are reused, and names have namesakes.
    """
    decisions = decisions.with_row_index("row")
    entries = entries.select("id", "name", "alt_names", new_lat="lat", new_lon="lon")
    pairs = pl.concat(
        decisions.join(entries, left_on=f"entry_{key}", right_on=key, coalesce=False)
        for key in ("name", "id")
    )
    same_id, same_name = (pl.col(key).eq_missing(pl.col(f"entry_{key}")) for key in ("id", "name"))
    still_called = same_name | pl.col("alt_names").list.contains(pl.col("entry_name"))
    km = pl.col("km")
    by_name = same_name & (km <= SAME_PLACE_KM)
    by_id = same_id & (still_called & (km <= MOVED_KM) | (km <= UNMOVED_KM))
    found = (
        pairs.with_columns(km=_apart_km(pairs, ("lat", "lon"), ("new_lat", "new_lon")))
        .filter(by_name | by_id)
        .sort(~by_name, ~same_id, "km", "id")
        .unique("row", keep="first")
        .select("row", entry_id="id", entry_name="name", lat="new_lat", lon="new_lon")
    )
    return decisions.update(found, on="row").sort("row").drop("row")


def is_rejected(candidates: pl.DataFrame, rejected: pl.DataFrame) -> Bools:
    """Of rows with `owner`, `name`, `lat` and `lon`. An entry's twins are rejected with it."""
    refused = rejected.select("owner", "entry_name", refused_lat="lat", refused_lon="lon")
    pairs = candidates.with_row_index("row").join(refused, on="owner")
    pairs = pairs.filter(identity(pl.col("name")) == identity(pl.col("entry_name")))
    near = _apart_km(pairs, ("lat", "lon"), ("refused_lat", "refused_lon")) <= SAME_PLACE_KM
    return np.isin(np.arange(len(candidates)), pairs["row"].filter(near).to_numpy())


def _apart_km(frame: pl.DataFrame, a: tuple[str, str], b: tuple[str, str]) -> pl.Series:
    return pl.Series(great_circle_km(frame.select(a).to_numpy(), frame.select(b).to_numpy()))
