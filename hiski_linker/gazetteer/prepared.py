"""A gazetteer made ready for linking."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Prepared:
    entries: pl.DataFrame  # in order of id


def prepare(entries: pl.DataFrame) -> Prepared:
    return Prepared(entries.sort("id").rechunk())
