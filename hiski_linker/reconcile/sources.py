"""Where candidates come from: a gazetteer alone, or a store with its own."""

from functools import cached_property
from typing import Protocol

import polars as pl

from hiski_linker.linking.lookup import look_up
from hiski_linker.linking.model import Model
from hiski_linker.project.naming import Row
from hiski_linker.project.project import StoredProject
from hiski_linker.project.search import EntrySearch
from hiski_linker.reconcile.entities import Entities
from hiski_linker.reconcile.stored import stored_candidates
from hiski_linker.runs.gazetteers import Gazetteer


class Source(Protocol):
    name: str

    def entities(self) -> Entities: ...

    def candidates(self, paths: list[list[str]]) -> list[list[Row]]:
        """For each path, best first: rows with `id`, `probability`, `sure` and perhaps `name`."""

    def search(self, text: str, limit: int) -> pl.DataFrame: ...


class GazetteerSource:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self.name, self._gazetteer = gazetteer.name, gazetteer.prepared

    def entities(self) -> Entities:
        return Entities(self._gazetteer)

    def candidates(self, paths: list[list[str]]) -> list[list[Row]]:
        return look_up(paths, self._gazetteer, Model())

    def search(self, text: str, limit: int) -> pl.DataFrame:
        return self._search.by_name(text, None, limit)

    @cached_property
    def _search(self) -> EntrySearch:
        return EntrySearch(self._gazetteer)


class StoreSource:
    """Reads the store anew for each request, so a decision counts as soon as it is made."""

    def __init__(self, project: StoredProject) -> None:
        self.name, self._project = "a store", project

    def entities(self) -> Entities:
        with self._project.reading() as (db, stored):
            return Entities(stored.sources.gazetteer(db), stored.own_places)

    def candidates(self, paths: list[list[str]]) -> list[list[Row]]:
        with self._project.reading() as (db, stored):
            gazetteer = stored.sources.gazetteer(db)
            named = stored.finder.matches([{"place": ", ".join(path)} for path in paths])
            known = {
                n: (nodes[0]["node_id"], paths[n])
                for n, nodes in enumerate(named)
                if len(nodes) == 1
            }
            answers = dict(
                zip(known, stored_candidates(db, stored, [*known.values()]), strict=True)
            )
        rest = [number for number in range(len(paths)) if number not in answers]
        found = look_up([paths[n] for n in rest], gazetteer, stored.sources.model)
        for number, rows in zip(rest, found, strict=True):
            # The project knows several places by these names, so the names do not settle it.
            answers[number] = [{**row, "sure": False} for row in rows] if named[number] else rows
        return [answers[number] for number in range(len(paths))]

    def search(self, text: str, limit: int) -> pl.DataFrame:
        return self._project.search(text, None, limit)
