"""One gazetteer, as the readers, the store and a run all know it."""

import hashlib
import io
import json
import mmap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

from hiski_linker.gazetteer.tables import as_entries

# Fewer entries are read and prepared in the time that it takes to start the program.
CACHED_ENTRIES = 20_000
BUILT_IN = "built-in"  # the name and the origin of the one that comes with the program


@dataclass(frozen=True)
class NamedGazetteer:
    """Its entries stay packed until asked for, which a run with a warm cache never does."""

    name: str
    credit: str | None
    size: int
    sha256: str  # of `parquet`
    parquet: bytes | mmap.mmap  # empty where a store only names the built-in one
    origin: str | None = None  # stands for its file's path, which is private
    unlocated: int = 0  # rows left out for want of a point or a name
    of_other_types: int = 0  # and those left out for their type
    notes: Sequence[str] = ()
    roles: Sequence[str] = ()  # those of --gazetteer-columns whose header it has
    page: str | None = None  # if it is a page of a server's reply: its address, and the next one's
    next_page: str | None = None

    @classmethod
    def of(cls, name: str, credit: str | None, entries: pl.DataFrame, **more: Any) -> Self:
        """`entries` are ENTRIES in the order of their ids, perhaps less any blank columns."""
        packed = io.BytesIO()
        # Each chunk is packed apart, so equal entries have equal bytes only in equal chunks.
        entries.rechunk().write_parquet(packed, compression_level=1, statistics=False)
        sha256 = hashlib.sha256(packed.getbuffer()).hexdigest()
        return cls(name, credit, entries.height, sha256, packed.getvalue(), **more)

    @property
    def is_built_in(self) -> bool:
        return self.origin == BUILT_IN

    @property
    def entries(self) -> pl.DataFrame:
        entries = as_entries(pl.read_parquet(self.parquet[:]))
        return entries.with_columns(pl.col("is_area").fill_null(False))

    def save(self, folder: Path) -> None:
        about = {name: value for name, value in vars(self).items() if name != "parquet"}
        (folder / "about.json").write_text(json.dumps(about), "utf-8")
        (folder / "entries.parquet").write_bytes(self.parquet)

    @classmethod
    def load(cls, folder: Path) -> Self:
        about = json.loads((folder / "about.json").read_bytes())
        with (folder / "entries.parquet").open("rb") as file:
            parquet = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return cls(**about, parquet=parquet)
