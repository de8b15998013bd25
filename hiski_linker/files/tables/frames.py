"""Frames at the library's edge: pandas and Polars in, and the same kind out."""

import sys
from contextlib import suppress
from typing import Any

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.sources import Source
from hiski_linker.files.tables.headers import unique_headers


def is_pandas(source: Source) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame)


def to_polars(source: Source, name: str) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.collect() if isinstance(source, pl.LazyFrame) else source
    if not is_pandas(source):
        raise InputError(
            f"{name} must be a path, or a pandas or Polars frame, not {type(source).__name__}."
        )
    # A named index is data too: often the ids, or the parishes after a groupby.
    named = [at for at, level in enumerate(source.index.names) if level and level not in source]
    if named:
        source = source.reset_index(named, allow_duplicates=True)
    headers = unique_headers(map(str, source.columns))
    return pl.DataFrame(
        _from_pandas(source.iloc[:, index]).alias(header) for index, header in enumerate(headers)
    )


def _from_pandas(column: Any) -> pl.Series:
    with suppress(ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
        converted = pl.Series(pl.from_pandas(column.rename("")))
        if not isinstance(converted.dtype, pl.BaseExtension):
            return converted
    # Mixed types, geometries, periods, or no PyArrow.
    cells = zip(column, column.isna(), strict=True)
    return pl.Series([None if blank else str(cell) for cell, blank in cells], dtype=pl.String)


def like(source: Source, frame: pl.DataFrame) -> Any:
    """`frame` as the kind of frame that `source` is. A path gives Polars."""
    if not is_pandas(source):
        return frame
    try:
        return frame.to_pandas()
    except ImportError:
        return sys.modules["pandas"].DataFrame(frame.to_dict(as_series=False))
