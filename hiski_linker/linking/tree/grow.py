"""From the table of nodes to the tree that is solved, and the names to look for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from hiski_linker.linking.reading.parts import Reading, read_parts
from hiski_linker.linking.reading.short_paths import with_wider_places_lent
from hiski_linker.linking.reading.whole_names import KIND_WORDS, WholeNames
from hiski_linker.linking.tables import LEVELS
from hiski_linker.linking.tree.arrays import FARM, FREE, PARISH, REGION, VILLAGE, Tree
from hiski_linker.names.forms import MOST_DROPPED_WORDS
from hiski_linker.names.marks import is_church_village, names_nothing
from hiski_linker.names.normalise import sound_key, unspaced, words
from hiski_linker.names.vocabulary import AREA_WORDS, TOWN_WORDS, any_of
from hiski_linker.solver.arrays import Bools, Floats, Ints, Rows, frozen, marked

_LEVEL = {level: number for number, level in enumerate(LEVELS)} | {None: FREE}
_NAMES = {"owner": int, "words": str, "most_dropped": int, "dotted": bool, "share": float}


@frozen
class Unread(Rows):
    """Nodes whose names are yet to be read. The other fields are those of `Tree`."""

    name: np.ndarray  # or None
    listed_as: np.ndarray  # likewise: its name in the user's table of parishes
    parent: Ints
    level: Ints
    years: Floats
    recorded: Floats
    ends_rows: Bools
    is_fixed: Bools
    is_open: Bools

    @classmethod
    def named(cls, names: list[str | None], parent: Ints, level: int = FREE) -> "Unread":
        count = len(names)
        return cls(
            *(np.array(names, object), np.full(count, None), parent, np.full(count, level)),
            *np.full((2, count, 2), np.nan),
            *np.zeros((3, count), bool),
        )

    @classmethod
    def of(cls, nodes: pl.DataFrame, known: WholeNames) -> "Unread":
        """Another spelling of a node has no name and no children here."""
        main = nodes["same_as"].to_numpy()
        is_main = np.isnan(main)
        main = np.append(np.where(is_main, np.arange(len(main)), main), -1).astype(np.int64)
        parent = main[with_wider_places_lent(nodes, known).fill_null(-1).to_numpy()]
        columns = nodes["first_year", "last_year", "recorded_lat", "recorded_lon"]
        numbers = np.array([column.to_numpy() for column in columns], float).T
        name, listed_as = (
            np.where(is_main, nodes[each].to_numpy(), np.array(None))
            for each in ("name", "listed_as")
        )
        return cls(
            name,
            listed_as,
            np.where(is_main, parent, -1),
            np.array([_LEVEL[level] for level in nodes["level"].to_list()], np.int64),
            numbers[:, :2],
            np.where(is_main[:, None], numbers[:, 2:], np.nan),
            nodes["own_records"].to_numpy() > 0,
            *np.zeros((2, len(nodes)), bool),
        )


class _Name(NamedTuple):
    """What a text says by itself."""

    words: str
    less_kind: str  # and less its kind words
    says_area: int
    dotted: bool  # it ends as an abbreviation does
    has_letters: bool
    names_nothing: bool
    is_church_village: bool


_TEXT, _WORDS = pl.col("text"), pl.col("words")
_IS_AREA = _WORDS.str.contains(rf"\b{any_of(AREA_WORDS)}\b|shire$").cast(int)
_IS_TOWN = _WORDS.str.contains(rf"\b{any_of(TOWN_WORDS)}\b")
_SAID = {
    "words": _WORDS,
    "less_kind": _WORDS.str.replace_all(KIND_WORDS, ""),
    "says_area": (_IS_AREA - _IS_TOWN) * _WORDS.str.contains(" |shire$"),
    "dotted": _TEXT.str.contains(r"\p{L}[.:](\p{L}|$)"),
    "has_letters": _TEXT.str.contains(r"\p{L}"),
    "names_nothing": names_nothing(_TEXT),
    "is_church_village": is_church_village(_WORDS),
}


def grow_tree(rows: Unread, known: WholeNames) -> tuple[Tree, pl.DataFrame]:
    """The tree, and the _NAMES to look for."""
    is_wider, written = (rows.level == PARISH) | (rows.level == REGION), len(rows.name)
    parts = pl.Series(rows.name.tolist(), dtype=pl.String)
    readings = read_parts(parts, rows.parent.tolist(), rows.level == FREE, is_wider, known)
    for node in np.flatnonzero(rows.is_fixed):  # it is not sought, but a child may take its name
        readings[node] = Reading(readings[node].names, [], [])
    listed = {node: [text.partition("(")[0]] for node, text in enumerate(rows.listed_as) if text}
    texts = {text for each in readings for text in (*each.names, *each.whole, *each.wider)}
    said = _said({"", *texts, *chain(*listed.values())})
    rows = _with_wider_places(rows, readings, said)
    readings += [Reading([name], [], []) for name in rows.name[written:]]
    first = [said[each.names[0] if each.names else ""] for each in readings]
    own, less_kind = (np.array([name[field] for name in first], object) for field in (0, 1))
    bracketed, is_building, repeats = (
        np.array([each[3:] for each in readings], bool).reshape(-1, 3).T
    )
    has_parent = (rows.parent >= 0) & (own != "")
    # As in Mirzec, parish of Mirzec.
    repeats |= has_parent & (rows.level == FREE) & (own == less_kind[rows.parent])
    is_village = _named_as_their_villages(rows, own, has_parent)
    is_house = is_building & ~marked(rows.parent, len(own) + 1)[:-1]
    tree = Tree(
        parent=np.where(is_village, -1, rows.parent),
        level=np.where(is_house, FARM, rows.level),
        bracketed=bracketed,
        is_house=is_house,
        is_landmark=np.arange(len(own)) >= written,
        repeats=np.where(repeats | is_village, rows.parent, -1),
        says_area=np.array([name.says_area for name in first], np.int64),
        **{
            name: getattr(rows, name)
            for name in ("ends_rows", "years", "recorded", "is_fixed", "is_open")
        },
    )

    def names_of(node: int) -> Iterator[tuple[_Name, int]]:
        """Each with the words that it may lose."""
        reading, more = readings[node], listed.get(node, ())
        for text in (*reading.names, *more, *reading.whole):
            name = said[text]
            # A number is a name only as an area's code.
            if not name.names_nothing and (name.has_letters or node >= written):
                yield name, MOST_DROPPED_WORDS * (text in reading.names or text in more)

    return tree, _names(names_of, np.flatnonzero(~tree.is_fixed & ~is_village), tree.parent)


def _said(texts: set[str]) -> dict[str, _Name]:
    table = pl.DataFrame({"text": list(texts)}).with_columns_seq(words=words(_TEXT))
    said = table.select_seq(**_SAID)
    return dict(zip(table["text"].to_list(), map(_Name._make, said.rows()), strict=True))


def _with_wider_places(rows: Unread, readings: list[Reading], said: dict[str, _Name]) -> Unread:
    """ "Wing near Uppingham" hangs from a node for Uppingham, which like parts share."""
    parent, number, names = rows.parent.tolist(), dict[tuple[int, str], int](), list[str | None]()
    years = rows.years.tolist()
    for node, reading in enumerate(readings):
        for name in reversed(reading.wider):
            wider = number.setdefault((parent[node], said[name].words), len(parent))
            if wider == len(parent):
                parent.append(parent[node])
                names.append(name)
                years.append(years[node])
            parent[node] = wider
            years[wider] = (
                np.fmin(years[wider], years[node])[0],
                np.fmax(years[wider], years[node])[1],
            )
    added = Unread.named(names, np.full(len(names), -1))
    return replace(
        rows.plus(added), parent=np.array(parent, np.int64), years=np.reshape(years, (-1, 2))
    )


def _named_as_their_villages(rows: Unread, own: np.ndarray, has_parent: Bools) -> Bools:
    """Such a farm is that village, and is left out of the model."""
    is_farm = has_parent & (rows.level == FARM) & (rows.level[rows.parent] == VILLAGE)
    if not is_farm.any():
        return is_farm
    sound = pl.select(sound_key(unspaced(pl.lit(pl.Series(own.tolist()))))).to_series().to_numpy()
    return np.asarray(is_farm & (sound == sound[rows.parent]))


def _names(
    names_of: Callable[[int], Iterator[tuple[_Name, int]]], nodes: Ints, parent: Ints
) -> pl.DataFrame:
    rows = []
    for node in nodes.tolist():
        own: dict[str, tuple[int, bool]] = {}
        by_parish: Iterable[tuple[_Name, int]] = ()
        for name, dropped in names_of(node):
            if not name.is_church_village:
                own.setdefault(name.words, (dropped, name.dotted))
            elif parent[node] >= 0:  # it goes by its parish's name
                by_parish = names_of(parent[node])
        for name, dropped in by_parish:
            own.setdefault(name.words, (dropped, name.dotted))
        share = 1 if len(own) < 2 else 1 / max(sum(dropped > 0 for dropped, _ in own.values()), 1)
        for text, (dropped, dotted) in own.items():
            rows.append((node, text, dropped, dotted, share))
    return pl.DataFrame(rows, _NAMES, orient="row")
