"""The tables that go into and come out of linking. A blank is null throughout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from hiski_linker.gazetteer.tables import POINT

MAX_NAME_LETTERS = 200  # the longest real place names have under 100
USUAL_EDITS = 2  # how far a search of the whole gazetteer looks, unless told
SURE = 0.95  # a link this likely is taken without a look
NAMED_POINT = "hand-"  # begins the id of a point that a person named

LEVELS = ("farm", "village", "parish", "region", "country")
SEPARATOR = "\n"  # between the names of a path, none of which holds one

PLACES: dict[str, Any] = {
    **dict.fromkeys(("region", "parish", "village", "farm"), pl.String),
    "place": pl.String,  # a whole cell of any number of parts, finest first, under those levels
    "part_levels": pl.String,  # if the file states them: each part's level or "", parted by commas
    "wider": pl.String,  # more such parts, above those levels: a country, say
    "key": pl.String,
    "visit": pl.Int64,  # with --in-order, numbers each run of rows that name the same place
    "records": pl.Int64,
    **POINT,  # one that the user already knows
    "first_year": pl.Int64,
    "last_year": pl.Int64,
}
"""The distinct places of the records, as written."""

TIES: dict[str, Any] = {
    "kind": pl.String,  # date, order, or the header of a --tie column
    "one": pl.Int64,  # rows of PLACES, never the same
    "other": pl.Int64,
    "days": pl.Int64,  # between the two rows' dates, or null
    "count": pl.Int64,  # of pairs of record rows
}
"""Which places stand in rows that are tied: next to each other by date, group or position."""

LISTED_PARISHES: dict[str, Any] = {
    "id": pl.String,
    "name": pl.String,
    "region": pl.String,
    **POINT,
    "alt_names": pl.List(pl.String),
}
"""The user's table of parishes. Only the name is required."""

NEIGHBOURS: dict[str, Any] = {"parish": pl.String, "neighbour": pl.String}

PLACE: dict[str, Any] = {
    "path": pl.String,  # its name and those of its wider places, as written, finest first
    "level": pl.String,  # one of LEVELS if its column gave it one
    "key": pl.String,
}
"""What a place is known by from run to run. `names.normalise.identity` says which are one."""

DECISIONS: dict[str, Any] = {
    **PLACE,
    "verdict": pl.String,  # accept, reject, absent, place or same
    "entry_id": pl.String,  # accept and reject; and place, if the person named it
    "entry_name": pl.String,  # kept with the point, so that a decision outlives its gazetteer
    **POINT,
    **{f"same_{name}": kind for name, kind in PLACE.items()},  # the place whose answer it takes
}
"""The decisions in force, oldest first: any rejections, and at most one other, for each place."""

GEO: dict[str, Any] = {
    "geo_status": pl.String,
    "geo_level": pl.String,  # one of LEVELS: what the point stands for
    "geo_lat": pl.Float64,
    "geo_lon": pl.Float64,
    "geo_radius_km": pl.Float64,
    "geo_probability": pl.Float64,
    "geo_id": pl.String,
    "geo_name": pl.String,
    "geo_within": pl.String,
}

NODES: dict[str, Any] = {
    "node_id": pl.Int64,  # its row
    "parent_id": pl.Int64,
    "name": pl.String,
    **PLACE,
    "same_as": pl.Int64,  # another spelling of that node, whose answer and children it shares
    "records": pl.Int64,  # rows that end at it or below it
    "own_records": pl.Int64,  # rows that end at it
    "first_year": pl.Int64,
    "last_year": pl.Int64,
    "known_lat": pl.Float64,  # a point that the records themselves give
    "known_lon": pl.Float64,
    "listed_as": pl.String,  # its name in the user's table of parishes, if matched
    "recorded_lat": pl.Float64,
    "recorded_lon": pl.Float64,
    # The rest is what was found. A node is `linked` to an entry, an area, or the position that its
    # children reveal; its radius then holds nine in ten of whatever lies in it.
    **GEO,
    "absent_probability": pl.Float64,  # that the gazetteer lacks the place
    "witness": pl.Float64,  # 0 to 1: how much it did to place its parent
    "centre_radius_km": pl.Float64,  # of a node with children: the doubt in its point alone
    "extent_km": pl.Float64,  # and nine in ten of its children lie this near that point
    "contradicted": pl.Boolean,  # its children lie far from its recorded point
    "state": pl.Binary,  # private, and may be null: what solving it again starts from
}
"""One row for each distinct path in the records, and for each wider path above it."""

CANDIDATES: dict[str, Any] = {
    "node_id": pl.Int64,
    "rank": pl.Int64,  # from 1
    "id": pl.String,
    "name": pl.String,
    "alt_names": pl.String,  # separated by |
    "type": pl.String,
    **POINT,
    "within": pl.String,  # as geo_within
    "distance_km": pl.Float64,  # from the parent's centre
    "probability": pl.Float64,  # of this entry alone, before those of one place are pooled
    # Both in log10. Their sum is log10(probability / absent_probability). Null for baselines.
    "spelling": pl.Float64,
    "geography": pl.Float64,
    "evidence": pl.String,  # JSON, or null: that same sum by factor. See `evidence.in_words`.
}


@dataclass(frozen=True)
class Settings:
    method: str = "joint"
    max_edits: int | None = None  # None: two anywhere, and any number near the parent
    threshold: float = 0.5
    within: Sequence[str] = ()  # the ids of the areas where the places lie


@dataclass(frozen=True)
class Linkage:
    """What a run found. One that only writes its table needs neither `model` nor `candidates`."""

    nodes: pl.DataFrame
    list_candidates: Callable[[], pl.DataFrame]
    describe_model: Callable[[], dict[str, Any]]
    settings: Settings
    ties: pl.DataFrame  # TIES, but between nodes
    unknown_neighbours: tuple[str, ...] = ()  # names in that table that are no known parish
    # Those given, with their `following.ENDS`, and the node at which any is `contradicted_at`.
    decisions: pl.DataFrame | None = None

    @cached_property
    def model(self) -> dict[str, Any]:
        """Plain JSON data, and empty for the baselines. Its "spellings" are for people to read:
        a list of {"modern", "written", "count", "example"}, the commonest first."""
        return self.describe_model()

    @cached_property
    def candidates(self) -> pl.DataFrame:
        return self.list_candidates()
