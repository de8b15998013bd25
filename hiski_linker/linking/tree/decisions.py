"""People's decisions and known points, matched to this run's nodes and entries."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import ENTRY, REACH_RADII
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.tables import DECISIONS, NAMED_POINT, PLACE
from hiski_linker.linking.tree.paths import node_of
from hiski_linker.solver.arrays import Bools, Floats, Ints, Rows, frozen
from hiski_linker.solver.geometry import great_circle_km, to_space

FOLLOWED_KM = 2.0  # a decision follows its entry to one of the same name this near
UNMOVED_KM, MOVED_KM = 0.05, 10.0  # by rounding, and by a correction of its point
_RENUMBERED_AREAS = r"^(iso|fips|region):"  # ids in stores of 0.2.0, whose built-in areas had them


@frozen
class Verdicts(Rows):
    node: Ints
    entry: Ints  # the gazetteer's row, or -1
    points: Floats  # or NaN
    entry_id: np.ndarray  # and its name, as the person saw them
    entry_name: np.ndarray

    @classmethod
    def of(cls, table: pl.DataFrame) -> "Verdicts":
        node, entry, *names = (
            table[c].to_numpy() for c in ("node", "entry", "entry_id", "entry_name")
        )
        return cls(node, entry, table.select("lat", "lon").to_numpy().astype(float), *names)


@frozen
class Decided:
    settled: Verdicts  # at most one a node, in order; no point means "not in the gazetteer"
    rejected: Verdicts
    same: Ints  # (pairs, 2): a node, and the other whose answer it takes

    @cached_property
    def nodes(self) -> Ints:
        """Those that are settled or have a rejection."""
        return np.append(self.settled.node, self.rejected.node)

    @cached_property
    def placed(self) -> Verdicts:
        return self.settled.take(~np.isnan(self.settled.points[:, 0]))

    def renumbered(self, number: Ints) -> "Decided":
        """Those on the nodes that have a new `number`. It is -1 for the others."""
        parts = (replace(part, node=number[part.node]) for part in (self.settled, self.rejected))
        settled, rejected = (part.take(part.node >= 0) for part in parts)
        same = number[self.same]
        return Decided(settled, rejected, same[(same >= 0).all(axis=1)])

    def rejects(self, candidates: Candidates, gazetteer: Prepared) -> Bools:
        """Which candidates a person has ruled out. The other entries of a place go with it."""
        node, entry = self.rejected.node, self.rejected.entry
        if not len(node):
            return np.zeros(len(candidates.node), bool)
        refused = (node << 32 | gazetteer.place[entry])[entry >= 0]
        keys = candidates.node << 32 | gazetteer.place[candidates.entry]
        return np.isin(keys, refused) & (candidates.entry >= 0)


_NONE = np.empty(0, np.int64)
_NOBODY = Verdicts(_NONE, _NONE, np.empty((0, 2)), *np.empty((2, 0), object))
NOTHING_DECIDED = Decided(_NOBODY, _NOBODY, np.empty((0, 2), np.int64))


def match_decisions(
    decisions: pl.DataFrame | None, nodes: pl.DataFrame, gazetteer: Prepared
) -> Decided:
    if (decisions is None or decisions.is_empty()) and not nodes["known_lat"].count():
        return NOTHING_DECIDED
    given = pl.DataFrame(schema=DECISIONS) if decisions is None else decisions
    given = given.with_columns(
        node=pl.lit(None, pl.Int64), other=pl.lit(None, pl.Int64), entry=pl.lit(-1, pl.Int64)
    )
    if len(given):
        main = nodes["same_as"].fill_null(nodes["node_id"])
        others = given.select(**{name: f"same_{name}" for name in PLACE})
        given = given.with_columns(
            node=main.gather(node_of(given, nodes)), other=main.gather(node_of(others, nodes))
        )
        given = _in_gazetteer(given.drop_nulls("node"), gazetteer)
    known = nodes.drop_nulls("known_lat").select(
        node="node_id", lat="known_lat", lon="known_lon", entry=pl.lit(-1, pl.Int64)
    )
    verdict = pl.col("verdict")
    is_same = verdict.eq_missing("same")
    standing = given.filter(verdict != "reject", ~is_same | (pl.col("other") != pl.col("node")))
    standing = pl.concat([known, standing], how="diagonal").unique("node", keep="last").sort("node")
    return Decided(
        Verdicts.of(standing.filter(~is_same)),
        Verdicts.of(given.filter(verdict == "reject", _of_gazetteer())),
        standing.filter(is_same).select("node", "other").to_numpy().astype(np.int64),
    )


def _of_gazetteer() -> pl.Expr:
    """Whether a decision names an entry. A person's own point is none, whatever it is called."""
    is_own = pl.col("entry_id").str.starts_with(NAMED_POINT).fill_null(False)
    return pl.col("entry_name").is_not_null() & ~is_own


def _in_gazetteer(decisions: pl.DataFrame, gazetteer: Prepared) -> pl.DataFrame:
    """Follow each entry into today's gazetteer by two of its id, name and point.

    One alone will not do: ids are reused, and names have namesakes.
    """
    named = decisions.with_row_index("row").filter(_of_gazetteer())
    if named.is_empty():
        return decisions
    entry = _concerned(named, gazetteer)
    entries = (
        gazetteer.rows(entry)
        .select(
            "id",
            "name",
            pl.col("alt_names").str.split("|"),
            new_lat="lat",
            new_lon="lon",
            new_entry=pl.Series(entry),
            reach_km=pl.Series(_reach_km(entry, gazetteer)),
        )
        .with_columns(called=pl.concat_list("name", pl.col("alt_names").fill_null([])))
    )
    pairs = pl.concat(
        named.join(each, left_on=left, right_on=right, coalesce=False).drop("called")
        for each, left, right in (
            (entries.explode("called"), "entry_name", "called"),
            (entries, "entry_id", "id"),
        )
    )
    same_id, same_name = (pl.col(key).eq_missing(pl.col(f"entry_{key}")) for key in ("id", "name"))
    still_called = same_name | pl.col("alt_names").list.contains(pl.col("entry_name"))
    km = pl.col("km")
    by_name = same_name & (km <= FOLLOWED_KM)
    by_id = same_id & (still_called & (km <= MOVED_KM) | (km <= UNMOVED_KM))
    was_area = same_id | pl.col("entry_id").str.contains(_RENUMBERED_AREAS)
    as_area = was_area & still_called & (km < pl.col("reach_km"))
    found = (
        pairs.with_columns(km=_km(pairs))
        .filter(by_name | by_id | as_area)
        .sort(~as_area, ~by_name, ~same_id, ~same_name, "km", "id")
        .unique("row", keep="first")
        .select(
            "row", entry="new_entry", entry_id="id", entry_name="name", lat="new_lat", lon="new_lon"
        )
    )
    return decisions.with_row_index("row").update(found, on="row").sort("row").drop("row")


def _concerned(decisions: pl.DataFrame, gazetteer: Prepared) -> Ints:
    """The entries that have a decision's id, lie near its point, or may be its area."""
    points = decisions.select("lat", "lon").drop_nulls().to_numpy()
    _, near = gazetteer.sites.around(to_space(points), FOLLOWED_KM)
    by_id = gazetteer.rows_of_ids(decisions["entry_id"])
    is_renumbered = decisions["entry_id"].str.contains(_RENUMBERED_AREAS).any()
    areas = np.flatnonzero(gazetteer.within.rank > ENTRY) if is_renumbered else by_id[:0]
    return np.unique(np.concatenate([near, by_id[by_id >= 0], areas]))


def _reach_km(entry: Ints, gazetteer: Prepared) -> Floats:
    """0 for what is no area."""
    within = gazetteer.within
    return np.where(within.rank[entry] > ENTRY, REACH_RADII * within.radius_km[entry], 0.0)


def _km(pairs: pl.DataFrame) -> pl.Series:
    points = (pairs.select(f"{new}lat", f"{new}lon").to_numpy() for new in ("", "new_"))
    return pl.Series(great_circle_km(*points))
