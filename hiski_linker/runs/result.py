"""What `link` and `locate_parishes` return."""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from hiski_linker.adapters.villages.linkage import GEO, Linkage
from hiski_linker.errors import InputError
from hiski_linker.files.atomic import PathLike, atomic_path, check_distinct
from hiski_linker.files.exports import prepare, staged_table
from hiski_linker.files.frames import is_pandas, like
from hiski_linker.files.records import join_back
from hiski_linker.files.sources import Source
from hiski_linker.runs.inputs import Inputs

if TYPE_CHECKING:
    from hiski_linker.gazetteer.named import NamedGazetteer


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A finished run. Its tables are pandas frames if the records were one, and else Polars."""

    linkage: Linkage
    inputs: Inputs
    geo: pl.DataFrame  # the geo_ columns for each of `inputs.places`
    gazetteers: list["NamedGazetteer"]
    notes: list[str]
    _records: list[Source]
    _protected: list[Source]  # the files that no output may replace
    _of_parishes: bool

    @cached_property
    def table(self) -> Any:
        """The records followed by the geo_ columns. From `locate_parishes`, the parishes."""
        first = self._records[0]
        if self._of_parishes or not all(map(is_pandas, self._records)):
            return like(first, self.inputs.files[0].table.as_headed(self._rows().collect()))
        import pandas

        # The user's own frame is extended, so that its index and its types stay as they were.
        own = pandas.concat(self._records).drop(columns=list(GEO), errors="ignore")
        geo = like(first, self._rows().select(*GEO).collect())
        return own.assign(**{name: geo[name].array for name in GEO})

    @cached_property
    def villages(self) -> Any:
        """One row for each distinct village, with its count of records and its link."""
        return like(self._records[0], self.linkage.villages)

    @cached_property
    def parishes(self) -> Any:
        """One row for each parish: its centre, its extent, and how it met the parish table."""
        return like(self._records[0], self.linkage.parishes.drop("state"))

    @cached_property
    def candidates(self) -> Any:
        """The entries that each village might be, ranked. `village_id` leads to `villages`."""
        return like(self._records[0], self.linkage.candidates)

    @property
    def model(self) -> dict[str, Any]:
        """What the run learnt, as plain JSON data. Pass it to another run as `model`."""
        return self.linkage.model

    def write(
        self, path: PathLike, *, source_title: str | None = None, source_year: int | None = None
    ) -> None:
        """Write `table` in the format that the extension names, whole or not at all."""
        with self._staged(path, source_title, source_year):
            pass

    def save_model(self, path: PathLike) -> None:
        """Write `model` as JSON."""
        check_distinct(path, self._protected)
        with atomic_path(path) as scratch:
            self._dump_model(scratch)

    def _dump_model(self, path: Path) -> None:
        if not self.model:
            raise InputError("Only the joint method has a model to save.")
        path.write_text(json.dumps(self.model, ensure_ascii=False) + "\n", encoding="utf-8")

    def _staged(
        self, path: PathLike, source_title: str | None = None, source_year: int | None = None
    ) -> AbstractContextManager[None]:
        check_distinct(path, self._protected)
        files, separator = self.inputs.files, self.inputs.files[0].table.separator
        citation: dict[str, Any] = {"source_title": source_title, "source_year": source_year}
        if self._of_parishes:
            return staged_table(self._rows(), path, separator=separator, **citation)
        rows = join_back(files, prepare(self.geo, path, separator))
        roles = ("village", "place", "farm", "parish", "parish_code")
        return staged_table(
            rows,
            path,
            separator=separator,
            verbatim=rows.collect_schema(),
            headers=files[0].table.headers,
            titles=[file.columns[role] for role in roles for file in files if role in file.columns],
            **citation,
        )

    def _rows(self) -> pl.LazyFrame:
        if not self._of_parishes:
            return join_back(self.inputs.files, self.geo)
        named = self.linkage.parishes.lazy().filter(pl.col("parish").is_not_null())
        first = ["parish", "region", *GEO]
        return named.select(*first, pl.exclude(*first, "parish_id", "state"))

    def __repr__(self) -> str:
        villages, parishes = self.linkage.villages.height, self.linkage.parishes.height
        return f"<Result: {villages:,} villages in {parishes:,} parishes>"
