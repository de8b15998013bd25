"""Which node a place is. A place is known by its path, and followed when a level comes or goes.

A place is followed only where it fits one node, and no other place fits that node as well.
"""

import json
from collections import Counter, defaultdict
from typing import NamedTuple

import polars as pl

from hiski_linker.linking.tables import PLACE, SEPARATOR
from hiski_linker.names.normalise import identity

_KEY_MARK = "\t"  # `identity` leaves none in a name


class _Place(NamedTuple):
    names: tuple[str, ...]
    level: str | None


_Pairs = list[tuple[_Place, _Place]]


def plain_names(path: pl.Expr) -> pl.Expr:
    """A path as a list of names, less the differences that mean nothing."""
    return path.fill_null("").str.split(SEPARATOR).list.eval(identity(pl.element()))


def identity_key(prefix: str = "") -> pl.Expr:
    """One text for all the ways of writing a path and key. The level parts nodes that share it."""
    path = plain_names(pl.col(f"{prefix}path")).list.join(SEPARATOR)
    return pl.concat_str(path, identity(pl.col(f"{prefix}key")), separator=_KEY_MARK).alias("place")


def node_of(places: pl.DataFrame, nodes: pl.DataFrame) -> pl.Series:
    """The `node_id` of each row of `places`, or null. They have the PLACE columns.

    They may also have a column from `namesakes`, so that a place is not followed to a node that
    is, or takes in, another place of the run that it comes from.
    """
    rivals = pl.col("namesakes") if "namesakes" in places else pl.lit(None, pl.String)
    asked = places.select(pl.col(*PLACE).cast(pl.String), rivals=rivals)
    spelt = nodes.select("node_id", pl.col(*PLACE).cast(pl.String)).unique(
        list(PLACE), keep="first"
    )
    alike = asked.join(spelt, list(PLACE), "left", nulls_equal=True, maintain_order="left")
    if alike["node_id"].count() == alike["path"].count():  # as nearly always, and far quicker
        return alike["node_id"]
    asked = asked.select(identity_key(), "level", "rivals", own=_own_name())
    known = _sharing_names(nodes, asked)
    asked = asked.join(
        known.unique(["place", "level"], keep="first").drop("own"),
        on=["place", "level"],
        how="left",
        nulls_equal=True,
        maintain_order="left",
    )
    lost = asked.filter(pl.col("node_id").is_null().any().over("own"))
    fitting = known.join(lost, on="own", how="semi").partition_by("own", as_dict=True)
    groups = lost.partition_by("own", as_dict=True)
    found = {own: _follow(groups[own], candidates) for own, candidates in fitting.items() if own[0]}
    followed = [
        node_id if node_id is not None else found.get((own,), {}).get(_parsed(place, level))
        for place, level, own, node_id in asked.select("place", "level", "own", "node_id").rows()
    ]
    return pl.Series("node_id", followed, pl.Int64)


def namesakes(places: pl.DataFrame, nodes: pl.DataFrame) -> pl.Series:
    """For each place, as JSON: all the nodes that have its own name and key."""
    asked = places.select(own=_own_name())
    listed = (
        _sharing_names(nodes, asked)
        .group_by("own")
        .agg(namesakes=pl.struct("place", "level").struct.json_encode().str.join(","))
        .with_columns(namesakes="[" + pl.col("namesakes") + "]")
    )
    return asked.join(listed, on="own", how="left", maintain_order="left")["namesakes"]


def _own_name() -> pl.Expr:
    name = identity(pl.col("path").str.split_exact(SEPARATOR, 0).struct[0])
    return pl.when(name != "").then(name + _KEY_MARK + identity(pl.col("key")))


def _sharing_names(nodes: pl.DataFrame, asked: pl.DataFrame) -> pl.DataFrame:
    named = nodes.select("node_id", *PLACE, own=_own_name()).join(asked, on="own", how="semi")
    return named.select("node_id", identity_key(), "level", "own").sort("node_id")


def _parsed(place: str, level: str | None) -> _Place:
    return _Place(tuple(place.partition(_KEY_MARK)[0].split(SEPARATOR)), level)


def _follow(asked: pl.DataFrame, nodes: pl.DataFrame) -> dict[_Place, int]:
    """Match places to nodes, all of one own name, by ever weaker signs."""
    ids = {_parsed(place, level): node_id for node_id, place, level, _ in nodes.rows()}
    wanted = {_parsed(*row) for row in asked.select("place", "level").rows()}
    rivals = {
        _parsed(**rival)
        for listed in asked["rivals"].drop_nulls().unique()
        for rival in json.loads(listed)
    }
    new = ids.keys() - wanted - rivals
    # A village and a parish with one path become one node when their levels are no longer stated.
    paths = {place.names for place in wanted}
    old = (wanted | {rival for rival in rivals if rival.names not in paths}) - ids.keys()
    found: dict[_Place, int] = {}
    for pairs_of in (_same_paths, _longer_or_shorter, _same_paths_at_any_level):
        pairs = pairs_of(old, new)
        choices, claims = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
        found |= {a: ids[b] for a, b in pairs if choices[a] == claims[b] == 1}
        old, new = old - choices.keys(), new - claims.keys()
    return found


def _same_paths(old: set[_Place], new: set[_Place]) -> _Pairs:
    return [pair for pair in _same_paths_at_any_level(old, new) if _levels_agree(*pair)]


def _same_paths_at_any_level(old: set[_Place], new: set[_Place]) -> _Pairs:
    by_path = defaultdict(list)
    for place in new:
        by_path[place.names].append(place)
    return [(place, other) for place in old for other in by_path[place.names]]


def _longer_or_shorter(old: set[_Place], new: set[_Place]) -> _Pairs:
    return _shortened(old, new) + [(long, short) for short, long in _shortened(new, old)]


def _shortened(short: set[_Place], long: set[_Place]) -> _Pairs:
    """Pairs of a short path and a long one that holds it, unless it holds one between them too."""
    by_first_names = defaultdict(list)
    for place in short:
        by_first_names[place.names[1:2]].append(place)
    pairs = []
    for whole in long:
        starts = {(), *((name,) for name in whole.names[1:])}
        near = (part for start in starts for part in by_first_names[start])
        held = [part for part in near if _is_shorter(part, whole) and _levels_agree(part, whole)]
        pairs += [(part, whole) for part in held if not any(_is_shorter(part, b) for b in held)]
    return pairs


def _levels_agree(old: _Place, new: _Place) -> bool:
    return None in (old.level, new.level) or old.level == new.level


def _is_shorter(short: _Place, long: _Place) -> bool:
    """Whether one path is the other with some names left out."""
    rest = iter(long.names)
    return len(short.names) < len(long.names) and all(name in rest for name in short.names)
