"""What a file that is about to be replaced holds. An output replaces only one of its own kind.

A table's kind is told by its columns, so an output that has been through a spreadsheet is still
one, and a user's own table never is.
"""

import csv
import gzip
import json
import re
from collections.abc import Collection
from pathlib import Path

import polars as pl

from hiski_linker.files.sources import GZIP_MARK

RESULTS = ("geo_status", "geo_lat", "geo_lon")
# The columns that make a kind, whatever others a release or the records add. The first that fits
# holds, and any other table is a kind of its own.
_KINDS = (
    ("verdict", "author", "decided_at"),
    ("rank", "probability", "spelling", "geography"),
    RESULTS,
)
_HEAD_BYTES = 2**22  # holds the header of the widest table


def same_kind(earlier: Collection[str], new: Collection[str]) -> bool:
    return _kind(earlier) == _kind(new)


def _kind(columns: Collection[str]) -> frozenset[str]:
    names = frozenset(re.sub(r"^.*_(?=geo_)", "", column) for column in columns)
    return next((frozenset(kind) for kind in _KINDS if names.issuperset(kind)), names)


def head(path: Path) -> str:
    """The start of a text file. Only its ASCII is to be relied on."""
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES)
    if start.startswith(GZIP_MARK):
        with gzip.open(path) as stream:
            start = stream.read(_HEAD_BYTES)
    return start.decode("utf-8-sig", errors="replace")


def delimited_columns(path: Path) -> list[str]:
    lines = head(path).splitlines()
    return max((next(csv.reader(lines, delimiter=separator)) for separator in ",;\t|"), key=len)


def parquet_columns(path: Path) -> list[str]:
    with path.open("rb") as file:
        return list(pl.read_parquet_schema(file))


def feature_columns(path: Path) -> list[str] | None:
    """The properties of the first feature, or None if there is none to lose."""
    text = head(path)
    rest = re.split(r'"features"\s*:\s*\[\s*', text, maxsplit=1)[1]
    if rest.startswith("]"):
        return None
    return list(json.JSONDecoder().raw_decode(rest)[0]["properties"])
