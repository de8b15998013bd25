"""The world's countries in many languages, for every run to know whatever its gazetteer."""

import hashlib
from functools import cache

import polars as pl

from hiski_linker.gazetteer.world import DATA


@cache
def countries_key() -> str:
    """It changes whenever the table does."""
    return hashlib.sha256((DATA / "countries.parquet").read_bytes()).hexdigest()


@cache
def countries() -> pl.DataFrame:
    """ENTRIES in the order of their ids, with England, Scotland, Wales and Northern Ireland."""
    return pl.read_parquet(DATA / "countries.parquet", glob=False)
