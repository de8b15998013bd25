"""How people name a place, and which node they mean."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl
from rapidfuzz import fuzz, process

from hiski_linker.errors import InputError
from hiski_linker.linking.tables import PLACE, SEPARATOR
from hiski_linker.linking.tree.paths import node_of, plain_names
from hiski_linker.linking.tree.views import level_names
from hiski_linker.names.normalise import identity

# Enough to choose from, in a message that still fits a screen.
NAMES_SHOWN = 8

COLUMNS = ("farm", "village", "parish", "region")
"""The levels that have a column in the records and an option in the commands, finest first."""

Row = dict[str, Any]
Names = Mapping[str, str | None]
"""Some of COLUMNS and `key`, and `place` with its `level`. None fits any name, and "" a blank."""


class Place(NamedTuple):
    """What a place is known by from run to run."""

    path: str
    """Its name and those of its wider places, finest first, one to a line."""
    level: str | None = None
    key: str | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any], prefix: str = "") -> "Place":
        return cls(*(row[prefix + name] for name in PLACE))


def label(row: Mapping[str, Any]) -> str:
    """Such as "Niemi [2], Orimattila, Uusimaa"."""
    name, *wider = row["path"].split(SEPARATOR)
    own = f"{name or '(no name)'} [{row['key']}]" if row["key"] else name or "(no name)"
    return ", ".join((own, *wider))


def written(path: str = "path") -> pl.Expr:
    """A path as one cell would have it."""
    return pl.col(path).str.replace_all(SEPARATOR, ", ", literal=True)


def as_place(names: Names) -> Place:
    """The place that these names spell out, whether or not a run has it."""
    if whole := names.get("place"):
        parts, level = whole.split(","), names.get("level")
    else:
        parts = [names.get(name) or "" for name in COLUMNS]
        level = next((name for name in COLUMNS if names.get(name)), None)
    path = SEPARATOR.join(" ".join(part.split()) for part in parts if part.strip())
    return Place(path, level or None, names.get("key") or None)


class Finder:
    """The names of a run's nodes."""

    def __init__(self, nodes: pl.DataFrame) -> None:
        self.names = level_names(nodes).select(*COLUMNS)
        self._nodes = nodes.select("node_id", "name", *PLACE).hstack(self.names)
        self.plain_names = nodes.select(identity(pl.col("name"))).to_series()

    def find(self, asked: Place | int | Names) -> int:
        """The one node so named, or an error that says how to name it."""
        if isinstance(asked, int):
            if asked not in range(self._nodes.height):
                raise InputError(f"The store has no place with the node_id {asked}.")
            return asked
        if isinstance(asked, Place):
            node_id = node_of(pl.DataFrame([asked], PLACE, orient="row"), self._nodes).item()
            if node_id is None:
                raise InputError(f"The latest run has no place {label(asked._asdict())}.")
            return node_id
        if not as_place(asked).path:
            raise InputError("Name a village or any other place, or a parish with --parish.")
        [found] = self.matches([asked])
        if len(found) > 1:
            raise InputError(several(asked, found, 'with --{}, or "" for a blank'))
        if not found:
            raise InputError(self._none(asked))
        return found[0]["node_id"]

    def matches(self, asked: Sequence[Names]) -> list[list[Row]]:
        """The nodes that fit each: by the levels of its names, or else by their order."""
        texts = pl.DataFrame(asked, dict.fromkeys((*COLUMNS, "key", "place", "level"), pl.String))
        plain = texts.select(pl.when(pl.all().is_not_null()).then(identity(pl.all())))
        queries = plain.to_dicts()
        own = {name for query in queries for name in _own_names(query)}
        near = self._nodes.with_columns(own=self.plain_names).filter(pl.col("own").is_in(own))
        near = near.with_columns(
            identity(pl.col(*COLUMNS, "key")).name.prefix("plain_"),
            parts=plain_names(pl.col("path")),
        )
        namesakes: dict[str, list[Row]] = {}
        for node in near.iter_rows(named=True):
            namesakes.setdefault(node["own"], []).append(node)
        return [
            _fitting(query, [node for own in _own_names(query) for node in namesakes.get(own, ())])
            for query in queries
        ]

    def _none(self, names: Names) -> str:
        place = as_place(names)
        message = f"The store has no place {label(place._asdict())}. Name it as the records do."
        like = process.extractOne(
            place.path.partition(SEPARATOR)[0].partition(",")[0].lower(),
            self.plain_names.to_list(),
            scorer=fuzz.ratio,
            score_cutoff=60,
        )
        if not like:
            return message
        nearest = self._nodes.filter(self.plain_names == like[0]).to_dicts()
        return f"{message} The nearest in spelling: {_listed(nearest)}."


def _given(query: Names) -> list[tuple[str, str]]:
    """The names that are not blank, finest first, each after its level."""
    levels = ("place",) if query["place"] else COLUMNS
    return [(level, name) for level in levels if (name := query[level])]


def _own_names(query: Names) -> set[str]:
    """A name may hold commas, or be a whole path."""
    parts = "".join(name for _, name in _given(query)[:1]).split(",")
    return {",".join(parts[:count]).strip() for count in range(1, len(parts) + 1)}


def _fitting(query: Names, nodes: list[Row]) -> list[Row]:
    if not _given(query):
        return []
    nodes = [node for node in nodes if query["key"] in (None, node["plain_key"])]
    nodes = [node for node in nodes if query["level"] in (None, node["level"])] or nodes
    for fits in (_by_levels, _by_whole_path, _by_order):
        if found := [node for node in nodes if fits(query, node)]:
            # A key that parts rows which end at a parish does not part the parish itself.
            unkeyed = [n for n in found if not n["key"] and n["level"] in ("parish", "region")]
            return unkeyed if len({node["path"] for node in found}) == len(unkeyed) == 1 else found
    return []


def _by_levels(query: Names, node: Row) -> bool:
    finest = next((name for name in COLUMNS if node[name]), None)
    agree = all(query[name] in (None, node[f"plain_{name}"]) for name in COLUMNS)
    return agree and finest == _given(query)[0][0]


def _by_whole_path(query: Names, node: Row) -> bool:
    return _may_be(query, node) and _parts(query) == _split(node["parts"])


def _by_order(query: Names, node: Row) -> bool:
    rest = iter(_split(node["parts"]))
    return _may_be(query, node) and all(part in rest for part in _parts(query))


def _may_be(query: Names, node: Row) -> bool:
    """A village's name may stand for a place of any level, but no stated level for another."""
    if node["level"] is None or query["place"]:
        return True
    (finest, _), *wider = _given(query)
    blanks = (node[name] for name in ("parish", "region") if query[name] == "")
    stated = all(name == node[f"plain_{level}"] and level != node["level"] for level, name in wider)
    return finest in ("village", node["level"]) and stated and not any(blanks)


def _parts(query: Names) -> list[str]:
    return _split([name for _, name in _given(query)])


def _split(names: list[str]) -> list[str]:
    return [part.strip() for name in names for part in name.split(",") if part.strip()]


def several(names: Names, found: list[Row], how: str) -> str:
    """Tell the user which level parts these places, and `how` to give it."""
    parting = (name for name in ("parish", "region", "key") if len({n[name] for n in found}) > 1)
    needed = next(parting, None)
    remedy = f"its {needed} {how.format(needed)}" if needed else "it whole, as it is listed here"
    asked = label(as_place(names)._asdict())
    return (
        f"{len(found)} places are called {asked}: {_listed(found)}. Say which by giving {remedy}."
    )


def _listed(nodes: list[Row]) -> str:
    shown = "; ".join(label(node) for node in nodes[:NAMES_SHOWN])
    return shown + ("; and others" if len(nodes) > NAMES_SHOWN else "")
