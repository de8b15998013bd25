"""The records' places as a table of nodes: one for each distinct path, parents first."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain, pairwise

import numpy as np
import polars as pl

from hiski_linker.columns import filled
from hiski_linker.errors import InputError
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.reading.order import Parts, widest_first
from hiski_linker.linking.reading.whole_names import WholeNames
from hiski_linker.linking.tables import NODES, SEPARATOR
from hiski_linker.linking.tree.parishes import match_parishes
from hiski_linker.linking.tree.paths import plain_names
from hiski_linker.names.marks import may_name_a_place, split_parts
from hiski_linker.names.normalise import identity
from hiski_linker.solver.arrays import Ints, offsets_of, runs_of
from hiski_linker.solver.numbering import number

MOST_PARTS = 20  # of one place; real ones have under ten
AGREEING_DEGREES = 0.25  # the houses of one parish, or the streets of one city
_OF_PARISHES = {"listed": pl.Int64} | {
    name: NODES[name] for name in ("listed_as", "recorded_lat", "recorded_lon", "same_as")
}
_WIDEST_FIRST = ("region", "parish", "village", "farm")
_SPLIT = split_parts(pl.col("cell")).alias("name")
_OWN, _IS_NAME = identity(pl.col("name")).alias("own"), may_name_a_place(pl.col("own"))


def build_nodes(
    places: pl.DataFrame, listed: pl.DataFrame | None, known: WholeNames
) -> tuple[pl.DataFrame, pl.Series]:
    """The NODES columns that come from the records, and the node at which each place ends."""
    steps = _steps(places, partial(widest_first, known=known))
    key = [identity(pl.col("key"))] if steps["key"].count() else []
    ranks = steps.select_seq(pl.struct("own", "level", *key).rank("dense"))
    row, depth, own = (each.to_numpy() for each in (steps["row"], steps["depth"], *ranks))
    ends, node, parents = np.full(len(places), -1), np.empty_like(row), [row[:0]]
    for each in range(depth.max(initial=-1) + 1):
        at = np.flatnonzero(depth == each)
        keys, position = number(ends[row[at]] << 32 | own[at])
        node[at] = ends[row[at]] = sum(map(len, parents)) + position
        parents.append(keys >> 32)
    nodes = _nodes_of(steps.hstack([pl.Series("node_id", node)]), np.concatenate(parents))
    return _with_one_node_a_parish(nodes, listed, known.gazetteer), _or_null("node_id", ends)


def _or_null(name: str, nodes: Ints) -> pl.Series:
    return pl.Series(name, nodes).scatter(np.flatnonzero(nodes < 0), None)


def find_ends(places: pl.DataFrame, nodes: pl.DataFrame) -> pl.Series:
    """The node of an earlier run at which each place ends, or null."""
    as_written, turned = (
        _ends(_steps(places, way), len(places), nodes) for way in (_as_written, set)
    )
    return as_written.fill_null(turned)


def count_named(places: pl.DataFrame) -> int:
    """How many have a name. A blank has none, nor has "unknown"."""
    return _steps(places, _as_written)["row"].n_unique()


def _ends(steps: pl.DataFrame, count: int, nodes: pl.DataFrame) -> pl.Series:
    # A key belongs to a village, so its farms are found through it.
    ends = filled(None, count, "node_id", pl.Int64)
    known = nodes.select(
        "node_id", "level", path=_plain(pl.col("path")), key=identity(pl.col("key"))
    )
    known = known.with_columns(above=pl.col("key").gather(nodes["parent_id"]).fill_null(""))
    wanted = steps.group_by("row").agg(
        pl.last("level"),
        path=pl.col("name").reverse().str.join(SEPARATOR),
        key=identity(pl.last("key")),
        above=identity(pl.col("key").shift().last()),
    )
    wanted = wanted.with_columns(_plain(pl.col("path")))
    found = wanted.join(known, ["path", "level", "key", "above"], nulls_equal=True)
    return ends.scatter(found["row"], found["node_id"])


def _plain(path: pl.Expr) -> pl.Expr:
    return plain_names(path).list.join(SEPARATOR)


def _as_written(cells: set[Parts]) -> set[Parts]:
    return set()


def _steps(places: pl.DataFrame, turned: Callable[[set[Parts]], set[Parts]]) -> pl.DataFrame:
    """A row for each name of each place, the widest at `depth` 0.

    `turned` picks the cells that are written widest first.
    """
    parts = [_parts(places, "wider", _as_written)] if places["wider"].count() else []
    parts += [
        places.with_row_index("row")
        .select(pl.col("row").cast(int), name=level, level=pl.lit(level))
        .with_columns(_OWN)
        .filter(pl.col("own") != "")
        for level in _WIDEST_FIRST
        if places[level].count()
    ]
    parts += [_parts(places, "place", turned)] if places["place"].count() or not parts else []
    steps = pl.concat(parts).sort("row", maintain_order=True) if parts[1:] else parts[0]
    row = steps["row"].to_numpy()
    offsets = offsets_of(row, len(places))
    depth, count = np.arange(len(row)) - offsets[row], np.diff(offsets)[row]
    for last in np.flatnonzero(count > MOST_PARTS)[-1:].tolist():
        raise InputError(
            f"The place that starts with {steps['name'][last]!r} has more than the limit of "
            f"{MOST_PARTS} parts. Check that its column holds places."
        )
    given = places["key", "records", "lat", "lon", "first_year", "last_year"][row]
    is_last = depth == count - 1
    own_records = pl.Series("own_records", given["records"].to_numpy() * is_last)
    steps = steps.hstack([*given, own_records, pl.Series("depth", depth)])
    if not (places["key"].count() or places["lat"].count()):
        return steps
    # A key and a known point belong to the row's village column, and not to its farm.
    has_village = places["village"].is_not_null().gather(row)
    is_keyed = steps["level"].eq_missing("village").zip_with(has_village, pl.Series(is_last))
    return steps.with_columns(
        pl.when(is_keyed, identity(pl.col("key")) != "").then("key"),
        pl.when(is_keyed).then(pl.col("lat", "lon")),
    )


def _parts(
    places: pl.DataFrame, column: str, turned: Callable[[set[Parts]], set[Parts]]
) -> pl.DataFrame:
    """Of that column's cells: the `row`, `name`, `level` and `own` of each, the widest first."""
    cells: dict[tuple[str | None, str | None], int] = {}  # in order, a cell comes with each visit
    cell = [cells.setdefault(each, len(cells)) for each in places[column, "part_levels"].rows()]
    texts = pl.DataFrame({"cell": [text or "" for text, _ in cells]}, {"cell": pl.String})
    split = texts.select_seq(_SPLIT)["name"].to_list()
    table = pl.DataFrame({"name": [*chain(*split)]}, {"name": pl.String}).with_columns_seq(_OWN)
    parts = table.with_columns_seq(is_name=_IS_NAME).rows()
    ends = pairwise(accumulate(map(len, split), initial=0))
    by_cell = [parts[start:end] for start, end in ends]
    named = [tuple(own for _, own, is_name in each if is_name) for each in by_cell]
    is_turned, found = turned({names for names in named if len(names) > 1}), []
    for (_, stated), each, names in zip(cells, by_cell, named, strict=True):
        levels = stated.split(",") if stated and column == "place" else []
        levels = levels if len(levels) == len(each) else [""] * len(each)
        steps = zip(each if names in is_turned else each[::-1], levels[::-1], strict=True)
        found += [(name, level or None, own) for (name, own, is_name), level in steps if is_name]
    row, step = runs_of(np.cumsum([0, *map(len, named)]), np.array(cell, np.int64))
    table = pl.DataFrame(found, dict.fromkeys(("name", "level", "own"), pl.String), orient="row")
    return table[step].insert_column(0, pl.Series("row", row))


def _nodes_of(steps: pl.DataFrame, parent: Ints) -> pl.DataFrame:
    nodes = _grouped(steps) if len(steps) > len(parent) else steps.drop("row", "own", "depth")
    nodes = nodes.rename({"lat": "known_lat", "lon": "known_lon"}).sort("node_id")
    paths = nodes["name"].to_list()
    for node, above in enumerate(parent.tolist()):
        if above >= 0:
            paths[node] += SEPARATOR + paths[above]
    return nodes.hstack([_or_null("parent_id", parent), pl.Series("path", paths, pl.String)])


def _grouped(steps: pl.DataFrame) -> pl.DataFrame:
    # The commonest way of writing a name is the one shown.
    ordered = steps.sort("records", "name", "key", "lat", "lon", descending=[True] + [False] * 4)
    # Rows of one text with points far apart are different places, and say nothing of the others.
    known = pl.first("lat", "lon")
    if steps["lat"].count():
        agree = (pl.max(axis) - pl.min(axis) < AGREEING_DEGREES for axis in ("lat", "lon"))
        known = pl.when(*agree).then(pl.col("lat", "lon").drop_nulls().first())
    return ordered.group_by("node_id").agg(
        pl.first("name", "level", "key"),
        pl.sum("records", "own_records"),
        *(pl.min("first_year"), pl.max("last_year"), known),
    )


def _with_one_node_a_parish(
    nodes: pl.DataFrame, listed: pl.DataFrame | None, gazetteer: Prepared
) -> pl.DataFrame:
    """Join the spellings of one listed parish, and a parish with and without its only region."""
    if listed is None and "parish" not in nodes["level"].to_list():
        return nodes.hstack([filled(None, len(nodes), *each) for each in _OF_PARISHES.items()])
    is_region = nodes["level"].gather(nodes["parent_id"]).eq_missing("region")
    region = pl.when(is_region).then(nodes["name"].gather(nodes["parent_id"]))
    parishes = nodes.with_columns(region=identity(region), parish_is=identity(pl.col("name")))
    parishes = parishes.filter(_is_parish(nodes, listed))
    stated = pl.col("region").filter(pl.col("region") != "")
    only = pl.when(stated.n_unique() == 1).then(stated.first()).otherwise(pl.lit(""))
    parishes = parishes.with_columns(
        region_is=pl.when(pl.col("region") == "").then(only.over("parish_is")).otherwise("region")
    )
    matched = match_parishes(parishes.select(region="region_is", parish="name"), listed, gazetteer)
    unlisted = pl.col("listed").is_null()
    # Outside a region, the wider places of a free path tell parishes of one name apart.
    home = pl.when(pl.col("region_is") == "").then(pl.col("parent_id"))
    one = ["listed", "key", *(pl.when(unlisted).then(c) for c in ("region_is", "parish_is", home))]
    parishes = (
        parishes.join(matched, on=["region_is", "parish_is"], how="left")
        .sort(pl.col("region") == "", -pl.col("records"), "node_id")
        .with_columns(main=pl.first("node_id").over(one))
        .with_columns(pl.sum("records").over("main"))
    )
    main = pl.when(pl.col("main") != pl.col("node_id")).then("main")
    found = parishes.select(
        "node_id",
        "listed",
        "listed_as",
        "recorded_lat",
        "recorded_lon",
        same_as=main,
        all="records",
    )
    nodes = nodes.join(found, on="node_id", how="left", maintain_order="left")
    return nodes.with_columns(
        parent_id=pl.coalesce(pl.col("same_as").gather("parent_id"), "parent_id"),
        records=pl.when(pl.col("same_as").is_null())
        .then(pl.coalesce("all", "records"))
        .otherwise("own_records"),
    ).drop("all")


def _is_parish(nodes: pl.DataFrame, listed: pl.DataFrame | None) -> pl.Expr:
    """Given a table of parishes, a cell's second part may be one: "Niemi, Orimattila"."""
    levelled = pl.col("level").eq_missing("parish")
    if listed is None:
        return levelled
    holds_rows = pl.col("node_id").is_in(
        nodes.filter(pl.col("own_records") > 0)["parent_id"].implode()
    )
    return levelled | pl.col("level").is_null() & holds_rows
