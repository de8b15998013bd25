"""The tables that go into and come out of village linking. A blank is null throughout."""

from dataclasses import dataclass
from typing import Any

import polars as pl

MAX_NAME_LETTERS = 200  # the longest real place names have under 100
USUAL_EDITS = 2  # how far a search of the whole gazetteer looks, unless told

NAMES: dict[str, Any] = dict.fromkeys(("region", "parish", "village", "key"), pl.String)
"""A village as the records write it. `names.normalise.identity` says which spellings are one."""

POINT: dict[str, Any] = {"lat": pl.Float64, "lon": pl.Float64}

PLACES: dict[str, Any] = {**NAMES, "farm": pl.String, "records": pl.Int64, **POINT}
"""The distinct rows of the records. A point here is one that the user already knows."""

ENTRIES: dict[str, Any] = {
    "id": pl.String,
    "name": pl.String,
    **POINT,
    "type": pl.String,
    "alt_names": pl.List(pl.String),
}
"""The gazetteer. Ids are unique, and every entry has a name and a point."""

LISTED_PARISHES: dict[str, Any] = {
    "id": pl.String,
    "name": pl.String,
    "region": pl.String,
    **POINT,
    "alt_names": pl.List(pl.String),
}
"""The user's table of parishes. Only the name is required."""

NEIGHBOURS: dict[str, Any] = {"parish": pl.String, "neighbour": pl.String}

DECISIONS: dict[str, Any] = {
    "level": pl.String,  # village, or parish (then village and key are null)
    **NAMES,
    "verdict": pl.String,  # accept, reject, absent or place
    "entry_id": pl.String,  # accept and reject
    "entry_name": pl.String,  # kept with the point, so that a decision outlives its gazetteer
    **POINT,
}
"""The decisions in force, oldest first: any rejections, and at most one other, for each place."""

GEO: dict[str, Any] = {
    "geo_status": pl.String,
    "geo_level": pl.String,
    "geo_lat": pl.Float64,
    "geo_lon": pl.Float64,
    "geo_radius_km": pl.Float64,
    "geo_probability": pl.Float64,
    "geo_id": pl.String,
    "geo_name": pl.String,
}

VILLAGES: dict[str, Any] = {
    "village_id": pl.Int64,
    "parish_id": pl.Int64,  # every village has one: blank parishes have a row too
    **NAMES,
    "records": pl.Int64,
    **GEO,
    "absent_probability": pl.Float64,  # that the gazetteer lacks the place
    "witness": pl.Float64,  # 0 to 1: how much this village did to place its parish
    "known_lat": pl.Float64,  # a point that the records themselves give
    "known_lon": pl.Float64,
}

PARISHES: dict[str, Any] = {
    "parish_id": pl.Int64,
    "region": pl.String,
    "parish": pl.String,
    "villages": pl.Int64,
    "linked": pl.Int64,
    "records": pl.Int64,
    **GEO,  # linked means placed; the radius is that of the centre itself
    "extent_km": pl.Float64,  # nine in ten of its villages lie this near the point
    "listed_as": pl.String,  # its name in the user's table of parishes, if matched
    "recorded_lat": pl.Float64,
    "recorded_lon": pl.Float64,
    "contradicted": pl.Boolean,  # the villages lie far from the recorded point
    "state": pl.Binary,  # private: what `resolve_parish` starts from
}

CANDIDATES: dict[str, Any] = {
    "village_id": pl.Int64,
    "rank": pl.Int64,  # from 1
    "id": pl.String,
    "name": pl.String,
    "alt_names": pl.String,  # separated by |
    "type": pl.String,
    **POINT,
    "distance_km": pl.Float64,  # from the parish's centre
    "probability": pl.Float64,  # of this entry alone, before near twins are pooled
    # Both in log10. Their sum is log10(probability / absent_probability). Null for baselines.
    "spelling": pl.Float64,
    "geography": pl.Float64,
}


@dataclass(frozen=True)
class Settings:
    method: str = "joint"
    max_edits: int | None = None  # None: two anywhere, and any number near the parish
    threshold: float = 0.5


@dataclass(frozen=True)
class Linkage:
    """What a run found.

    `model` is plain JSON data, and empty for the baselines. Its "spellings" are for people to
    read: a list of {"modern", "written", "count", "example"}, the commonest first.
    """

    villages: pl.DataFrame
    parishes: pl.DataFrame
    candidates: pl.DataFrame
    model: dict[str, Any]
    settings: Settings
    unknown_neighbours: tuple[str, ...] = ()  # names in that table that are no known parish
