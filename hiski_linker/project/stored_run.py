"""The parts of a stored run that no decision changes, read once, and finding a place in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import polars as pl
import sqlalchemy as sa
from rapidfuzz import fuzz, process

from hiski_linker.adapters.villages.linkage import NAMES
from hiski_linker.errors import InputError
from hiski_linker.files.duplicates import merge_gazetteers
from hiski_linker.names.normalise import identity
from hiski_linker.project.search import EntrySearch
from hiski_linker.store import decisions, gazetteers, results

# Enough to choose from, in a message that still fits a screen.
NAMES_SHOWN = 8

Names = Mapping[str, str | None]


@dataclass(frozen=True)
class Place:
    """A village, or a parish when `village_id` is None, named as the records name it."""

    names: dict[str, str | None]
    parish_id: int
    village_id: int | None

    @property
    def level(self) -> str:
        return "parish" if self.village_id is None else "village"


def named(village: str | None, parish: str | None, region: str | None, key: str | None) -> Names:
    return {"region": region, "parish": parish, "village": village, "key": key}


def label(names: Names) -> str:
    """Such as "Niemi [2], Orimattila, Uusimaa"."""
    village = " ".join(filter(None, (names["village"], names["key"] and f"[{names['key']}]")))
    return ", ".join(filter(None, (village, names["parish"], names["region"]))) or "(no name)"


def _identities(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(identity(pl.col(name)).alias(f"plain_{name}") for name in NAMES)


class StoredRun:
    def __init__(self, db: sa.Connection) -> None:
        self.run = results.load_run(db)
        self._names = _identities(results.load_names(db))
        # Where the records name no village, each parish is linked as a village would be.
        self.parishes_only = self._names["village"].count() == 0
        self._search: EntrySearch | None = None

    def search(self, db: sa.Connection) -> EntrySearch:
        if self._search is None:
            self._search = EntrySearch(merge_gazetteers(gazetteers.load_used(db)).sort("id"))
        return self._search

    def entries(self, db: sa.Connection) -> pl.DataFrame:
        return self.search(db).entries

    def with_parish_ids(self, decided: pl.DataFrame) -> pl.DataFrame:
        """The decisions that fall in one of this run's parishes, with its `parish_id`."""
        keys = ["plain_region", "plain_parish"]
        parishes = self._names.select(*keys, "parish_id").unique()
        return _identities(decided).join(parishes, on=keys, maintain_order="left")

    def matches(self, asked: Sequence[Names]) -> list[list[Place]]:
        """The places that fit each. None fits any name and "" a blank. No village: a parish."""
        found: list[list[Place]] = [[] for _ in asked]
        numbered = _identities(pl.DataFrame(asked, NAMES)).with_row_index("row")
        for has, alike in numbered.group_by(pl.col(*NAMES).is_not_null()):
            keys = [f"plain_{name}" for name in compress(NAMES, has)]
            rows = alike.select("row", *keys).join(self._names, on=keys).sort("village_id")
            if "plain_village" not in keys and not self.parishes_only:
                rows = rows.unique(["row", "parish_id"], keep="first", maintain_order=True)
                rows = rows.with_columns(village=None, key=None, village_id=None)
            for row in rows.iter_rows(named=True):
                names = {name: row[name] for name in NAMES}
                found[row["row"]].append(Place(names, row["parish_id"], row["village_id"]))
        return found

    def keys_of(self, place: Place) -> pl.Series:
        """The keys of decisions on the place. A listed parish may go by several names."""
        if place.village_id is not None:
            names = self._names.filter(village_id=place.village_id)
        else:
            names = self._names.filter(parish_id=place.parish_id)
            names = names.with_columns(village=pl.lit(""), key=pl.lit(""))
        return names.select(decisions.place_key(pl.lit(place.level))).to_series()

    def find(self, names: Names) -> Place:
        """The one place so named, or an error that says how to name it."""
        if names["village"] is None and names["parish"] is None:
            raise InputError("Name a village, or a parish with --parish.")
        [found] = self.matches([names])
        if len(found) > 1:
            raise InputError(several(names, found, 'with --{}, or "" for a blank'))
        if not found:
            raise InputError(self._none(names))
        return found[0]

    def _none(self, names: Names) -> str:
        level = "parish" if names["village"] is None else "village"
        message = f"The store has no {level} {label(names)}. Name it as the records do."
        written = self._names[level].drop_nulls().unique().sort().to_list()
        like = process.extractOne(
            names[level], written, scorer=fuzz.ratio, processor=str.lower, score_cutoff=60
        )
        if not like:
            return message
        [nearest] = self.matches([{level: like[0]}])
        return f"{message} The nearest in spelling: {_listed(nearest)}."


def several(names: Names, found: list[Place], how: str) -> str:
    """Tell the user which level parts these places, and `how` to give it."""
    differ = [name for name in NAMES if len({place.names[name] for place in found}) > 1]
    needed = next((name for name in ("parish", "region", "key") if name in differ), "parish")
    return (
        f"{len(found)} places are called {label(names)}: {_listed(found)}. "
        f"Say which by giving its {needed} {how.format(needed)}."
    )


def _listed(places: list[Place]) -> str:
    shown = "; ".join(label(place.names) for place in places[:NAMES_SHOWN])
    return shown + ("; and others" if len(places) > NAMES_SHOWN else "")
