"""The table that every gazetteer is read into. A blank is null."""

from typing import Any

import polars as pl

POINT: dict[str, Any] = {"lat": pl.Float64, "lon": pl.Float64}

PLAIN_ENTRIES: dict[str, Any] = {
    "id": pl.String,
    "name": pl.String,
    **POINT,
    "type": pl.String,
    "alt_names": pl.List(pl.String),
}

DATED_NAME = pl.Struct({"name": pl.String, "start": pl.Int64, "end": pl.Int64})

ENTRIES: dict[str, Any] = {
    **PLAIN_ENTRIES,
    "population": pl.Int64,
    # The areas that hold it, narrowest first, as kind:value parted by |. An area is known by its
    # own part with all that follow. The value is a name (municipality:Kuopio|county:Savo), or
    # after # a code (admin2:#091|admin1:#01|country:#FI). A country's code is ISO 3166's.
    "within": pl.String,
    "is_area": pl.Boolean,  # it is the first area of its own `within`, or its `outline`
    "outline": pl.Binary,  # a polygon in WGS 84, as WKB
    # The `within` of each area that an old land took in, or that today's area once did.
    "made_of": pl.List(pl.String),
    "radius_km": pl.Float64,  # holds nine in ten of an area's places, or the doubt in a rough point
    "start": pl.Int64,  # the years in which it existed
    "end": pl.Int64,
    "dated_names": pl.List(DATED_NAME),  # those of its names that have a period of their own
}
"""Ids are unique, and every entry has a name, a point and a list of alternate names."""


def as_entries(table: pl.DataFrame) -> pl.DataFrame:
    """Exactly the ENTRIES columns, blank where the table lacks one."""
    return table.select(
        pl.col(name) if name in table else pl.lit(None, kind).alias(name)
        for name, kind in ENTRIES.items()
    )
