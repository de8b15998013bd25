"""Columns of one value."""

import polars as pl
from polars.datatypes import DataTypeClass


def filled(value: object, count: int, name: str, kind: DataTypeClass) -> pl.Series:
    """Unlike `pl.repeat` this starts no query, which would take longer than a small job's work."""
    return pl.Series(name, [value], kind).new_from_index(0, count)
