"""Solve the part of a run's tree that some decisions touch, with the learnt parameters fixed.

The part is solved from the start, by the run's own stages. Its ancestors and the nodes tied to it
keep their placements, and the other links of the file stay in view as rivals and as its field.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.answers import rank
from hiski_linker.linking.answers.radii import Around
from hiski_linker.linking.answers.rows import with_borrowed_answers, with_same_places
from hiski_linker.linking.answers.status import answer
from hiski_linker.linking.candidates.spelling import Matcher
from hiski_linker.linking.geography.placements import BEYOND, NAMED, NO_PARENT, Placements
from hiski_linker.linking.geography.prominence import RADIUS_SCALES
from hiski_linker.linking.geography.ties import labelled, without_silent
from hiski_linker.linking.link import find
from hiski_linker.linking.model import Model
from hiski_linker.linking.reading.whole_names import WholeNames
from hiski_linker.linking.state import Others, Task
from hiski_linker.linking.tables import LEVELS, Linkage
from hiski_linker.linking.tree.arrays import PARISH, VILLAGE, roots_of
from hiski_linker.linking.tree.decisions import match_decisions
from hiski_linker.linking.tree.grow import Unread, grow_tree
from hiski_linker.linking.tree.views import has_own_point
from hiski_linker.linking.update.scope import scope_of
from hiski_linker.linking.update.snapshots import read_snapshots
from hiski_linker.solver.arrays import Floats, Ints
from hiski_linker.solver.geometry import to_space


def solve_again(
    linkage: Linkage,
    gazetteer: Prepared,
    model: Model,
    decisions: pl.DataFrame,
    changed: Sequence[int],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The nodes whose answers depend on the `changed` ones, and their candidates."""
    stored, settings = linkage.nodes, linkage.settings
    decided = match_decisions(decisions, stored, gazetteer)
    nodes = with_same_places(stored, decided)
    known = WholeNames(gazetteer)
    rows = Unread.of(nodes, known)
    ties = labelled(linkage.ties)
    inside, around = scope_of(rows.parent, nodes, decided, changed, without_silent(ties, model))
    kept, number = np.append(inside, around), np.full(len(nodes) + 1, -1)
    number[kept] = np.arange(len(kept))
    part, is_fixed = rows.take(kept), number[kept] >= len(inside)
    part.listed_as[is_fixed], part.recorded[is_fixed] = None, np.nan
    part = replace(part, parent=number[part.parent], is_fixed=is_fixed, is_open=is_fixed)
    tree, names = grow_tree(part, known)
    own = decided.renumbered(np.where(number < len(inside), number, -1))
    matcher = Matcher(names, len(tree), gazetteer)
    ties = replace(ties, one=number[ties.one], other=number[ties.other])
    nearer = np.minimum(ties.one, ties.other)
    children = np.bincount(rows.parent + 1, minlength=len(nodes) + 1)[1:]
    may_have_position = (rows.level > VILLAGE) & (children > (rows.level != PARISH))
    task = Task(
        *(gazetteer, matcher, own, settings),
        ties=ties.take((nearer >= 0) & (nearer < len(inside))),
        fixed=_placements(nodes[around], len(inside), gazetteer),
        others=_others(nodes, rows.parent, inside, kept, len(tree), gazetteer),
        other_positions=int(np.delete(may_have_position, inside).sum()),
        log_novel=_log_novel(nodes[inside], matcher.written.forms.offsets),
        alone=tree.is_one_path and len(inside) == len(nodes),
    )
    found, state, _ = find(task, tree, names, model, len(inside))
    is_link = (nodes["extent_km"].is_null() & nodes["geo_status"].eq_missing("linked")).to_numpy()
    points = nodes["geo_lat", "geo_lon"].to_numpy()[is_link & (number[:-1] < 0)]
    fixed = _around(nodes[around], len(inside), points, gazetteer)
    answers = answer(found, gazetteer, own, settings.threshold, fixed)
    candidates = rank.candidate_table(found, answers, gazetteer, len(inside))
    candidates = candidates.with_columns(node_id=kept[candidates["node_id"].to_numpy()])
    same_as = pl.Series(number).gather(nodes["same_as"].gather(inside)).alias("same_as")
    answers = pl.concat([answers.head(len(inside)), nodes[around][answers.columns]])
    answers = with_borrowed_answers(answers, found.tree, same_as, own)
    return stored[inside].with_columns(*answers, state), candidates


def _placements(nodes: pl.DataFrame, first: int, gazetteer: Prepared) -> Placements:
    """As the run left them; or where it kept none, from each node's point."""
    nodes = nodes.hstack(read_snapshots(nodes["state"])).with_columns(
        node=pl.int_range(pl.len()) + first
    )
    kept = (
        nodes.select("node", "placements").explode("placements").drop_nulls().unnest("placements")
    )
    plain = nodes.filter(pl.col("placements").is_null(), has_own_point()).select(
        "node",
        kind=pl.lit(NAMED, pl.Int64),
        id="geo_id",
        lat="geo_lat",
        lon="geo_lon",
        scale_km=pl.coalesce("extent_km", "geo_radius_km") / RADIUS_SCALES,
        mass=pl.col("geo_probability").fill_null(0.9),
    )
    table = pl.concat([kept, plain], how="diagonal")
    rest = nodes.select("node").join(table.group_by("node").agg(pl.sum("mass")), "node", "left")
    # A wider place that was never placed leaves its children free.
    is_unknown = pl.col("mass").is_null()
    rest = rest.with_columns(
        kind=pl.lit(BEYOND, pl.Int64),
        scale_km=pl.when(is_unknown).then(-1.0),
        mass=(1 - pl.col("mass").fill_null(0)).clip(1e-9),
    )
    table = pl.concat([table, rest], how="diagonal").sort("node", maintain_order=True)
    scale_km, is_own = table["scale_km"].to_numpy(), (table["kind"] <= 1).to_numpy()
    spread_km = table["spread_km"].fill_null(0).to_numpy()
    scale_km = np.where(scale_km < 0, np.inf, np.hypot(scale_km, spread_km))
    placed = Placements.plain(
        *(table["node"].to_numpy(), NAMED, to_space(table["lat", "lon"].fill_null(0).to_numpy())),
        entry=gazetteer.rows_of_ids(table["id"]),
        scale_km=scale_km,
        miss=table["miss"].to_numpy(),
        mass=table["mass"].to_numpy(),
        source=np.where(is_own, 0, NO_PARENT),
    )
    return replace(placed, kind=np.where(is_own, NAMED, BEYOND))


def _others(
    nodes: pl.DataFrame, parent: Ints, inside: Ints, kept: Ints, past: int, gazetteer: Prepared
) -> Others:
    number = past + np.arange(len(nodes))
    number[kept] = np.arange(len(kept))
    is_village = nodes["level"].eq_missing("village") & nodes["parent_id"].is_not_null()
    is_heard = (nodes["extent_km"].is_null() | is_village) & nodes["same_as"].is_null()
    outside = nodes["node_id", "state", "geo_id", "geo_probability"]
    outside = outside.filter(is_heard.scatter(inside, False))
    lists = outside.hstack(read_snapshots(outside["state"], "links"))["node_id", "links"]
    stateless = outside.filter(pl.col("state").is_null()).drop_nulls("geo_id")
    links = lists.explode("links").drop_nulls().unnest("links")
    links = links.vstack(stateless.select("node_id", id="geo_id", belief="geo_probability"))
    node, entry = links["node_id"].to_numpy(), gazetteer.rows_of_ids(links["id"])
    return Others(
        *(gazetteer.space(entry), entry, links["belief"].to_numpy()),
        *(number[roots_of(parent)[node]], number[np.where(parent[node] < 0, node, parent[node])]),
        *(parent[node] >= 0, is_village.to_numpy()[node]),
    ).take(entry >= 0)


def _log_novel(nodes: pl.DataFrame, offsets: Ints) -> np.ndarray:
    """The run's own figure for each written form, or NaN where it kept none."""
    lists = read_snapshots(nodes["state"], "log_novel")["log_novel"]
    fits = (lists.list.len().fill_null(-1) == np.diff(offsets)[: len(nodes)]).to_numpy()
    found = np.full(offsets[-1], np.nan)
    rows = np.flatnonzero(np.repeat(fits, np.diff(offsets)[: len(nodes)]))
    found[rows] = lists.filter(fits).explode().drop_nulls().to_numpy()
    return found


def _around(nodes: pl.DataFrame, first: int, links: Floats, gazetteer: Prepared) -> Around:
    levels = {level: number for number, level in enumerate(LEVELS)}
    is_area = has_own_point() & pl.col("geo_id").is_not_null() & (pl.col("geo_level") != "village")
    inside = pl.concat_str(
        pl.when(is_area).then("geo_name"), "geo_within", separator=", ", ignore_nulls=True
    )
    points = nodes.select("geo_lat", "geo_lon").to_numpy().astype(float)
    entry, within = gazetteer.rows_of_ids(nodes["geo_id"]), gazetteer.within
    area = np.where(within.rank[entry] > ENTRY, within.own_area[entry], within.area[entry])
    return Around(
        first + np.arange(len(nodes)),
        points,
        nodes["extent_km"].fill_null(nodes["geo_radius_km"]).to_numpy(),
        nodes["geo_level"].replace_strict(levels, default=-1, return_dtype=pl.Int64).to_numpy(),
        nodes.select(inside.replace("", None)).to_series().to_numpy(),
        np.where(entry >= 0, area, -1),
        links,
    )
