"""A run's places, to be linked to one set of gazetteers, and perhaps again to a fuller one."""

import hashlib
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from hiski_linker.files.digests import code_digest
from hiski_linker.files.gazetteers import geonames
from hiski_linker.files.gazetteers.preparing import Merged, prepare_gazetteers
from hiski_linker.gazetteer.cache import cached, key_of
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.linking.link import link_places
from hiski_linker.linking.tables import Settings
from hiski_linker.runs.gazetteers import prepared_already
from hiski_linker.runs.inputs import Inputs
from hiski_linker.runs.known_points import Linked, link_with_known_points
from hiski_linker.runs.needs import Needs, needs_of
from hiski_linker.runs.options import Request
from hiski_linker.runs.within import area_ids


@dataclass(frozen=True)
class Attempt:
    merged: Merged
    linked: Linked

    def needs(self) -> Needs:
        return needs_of(self.linked.geo, self.merged.prepared, self.linked.linkage.settings.within)


@dataclass
class Linker:
    request: Request
    inputs: Inputs
    ties: Callable[[], pl.DataFrame]
    model: dict[str, Any] | None
    decisions: pl.DataFrame | None
    is_stored: bool
    _within: tuple[str, ...] = ()  # the areas' ids
    _merged: Merged | None = None
    _last: Attempt | None = None

    def find_areas(self, used: Sequence[NamedGazetteer]) -> None:
        """Those of `--within`, less auto's downloads, which might bring them namesakes."""
        if texts := self.request.settings.within:
            self._within = area_ids(texts, self._prepare(_before_downloads(used)).prepared)

    def link(self, used: Sequence[NamedGazetteer]) -> Attempt:
        """Asked again with the same gazetteers, it does no work."""
        merged = self._prepare(used)
        if self._last is None or self._last.merged.key != merged.key:
            self._last = self._attempt(merged, self.decisions)
        return self._last

    def needs(self, used: Sequence[NamedGazetteer]) -> Needs:
        """With no downloads or decisions. They are cached, so that a second run links only once."""
        used = _before_downloads(used)
        merged, inputs = self._prepare(used), self.inputs
        is_decided = self.decisions is not None and self.decisions.height > 0
        tables = inputs.places, self.ties(), inputs.listed, inputs.neighbours
        code = [code_digest(package) for package in ("linking", "runs")]
        settings = asdict(self._settings(merged))
        return cached(
            key_of("needs", merged.key, [*map(_digest, tables)], settings, self.model, code),
            lambda: (self._attempt(merged, None) if is_decided else self.link(used)).needs(),
            lambda needs, folder: (folder / "needs.json").write_text(json.dumps(asdict(needs))),
            lambda folder: Needs(**json.loads((folder / "needs.json").read_bytes())),
        )

    def _prepare(self, used: Sequence[NamedGazetteer]) -> Merged:
        at_hand = prepared_already(self.request) + ([self._merged] if self._merged else [])
        self._merged = prepare_gazetteers(used, self.request.progress, at_hand)
        return self._merged

    def _settings(self, merged: Merged) -> Settings:
        ids = pl.Series(self._within, dtype=pl.String)
        if (
            len(ids) and (merged.prepared.rows_of_ids(ids) < 0).any()
        ):  # a download gave it another id
            self._within = area_ids(self.request.settings.within, merged.prepared)
        return replace(self.request.settings, within=self._within)

    def _attempt(self, merged: Merged, decisions: pl.DataFrame | None) -> Attempt:
        solve = partial(
            link_places,
            gazetteer=merged.prepared,
            settings=self._settings(merged),
            ties=self.ties(),
            listed=self.inputs.listed,
            neighbours=self.inputs.neighbours,
            model=self.model,
            keeps_state=self.is_stored,
            progress=self.request.progress,
        )
        linked = link_with_known_points(
            self.inputs, lambda places, decided: solve(places, decisions=decided), decisions
        )
        return Attempt(merged, linked)


def _before_downloads(used: Sequence[NamedGazetteer]) -> Sequence[NamedGazetteer]:
    return [each for each in used if not geonames.is_auto(each)] or used


def _digest(table: pl.DataFrame | None) -> str | None:
    if table is None:
        return None
    packed = io.BytesIO()
    table.rechunk().write_parquet(packed, compression="uncompressed", statistics=False)
    return hashlib.sha256(packed.getbuffer()).hexdigest()
