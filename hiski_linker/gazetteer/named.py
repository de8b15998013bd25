"""A gazetteer as the readers, the store and a run all know it."""

from typing import Protocol

import polars as pl


class AnyGazetteer(Protocol):
    """One read from a file, or one from the store."""

    @property
    def name(self) -> str: ...
    @property
    def credit(self) -> str | None: ...
    @property
    def entries(self) -> pl.DataFrame: ...
