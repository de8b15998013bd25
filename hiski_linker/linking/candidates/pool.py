"""The matches in play: found anywhere at the start, and later around where the parents lie."""

from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.names import SAMPLE
from hiski_linker.gazetteer.sites import apart_km, cell_centres, cell_keys
from hiski_linker.linking.candidates.anywhere import (
    MOST_NAMESAKES,
    add_alike_names,
    add_near_names,
    namesakes,
)
from hiski_linker.linking.candidates.nearby import (
    Surroundings,
    search_among,
    search_circles,
    surroundings,
)
from hiski_linker.linking.candidates.spelling import (
    NO_MATCHES,
    Commonness,
    Matcher,
    Matches,
    Scores,
)
from hiski_linker.linking.geography.field import Field
from hiski_linker.linking.geography.placements import MISSING, POSITION, Placements, spread_of
from hiski_linker.linking.geography.prominence import (
    FAR,
    NEAR,
    RADIUS_SCALES,
    UNLISTED_NAMES,
    Weights,
)
from hiski_linker.linking.geography.ties import tied_positions
from hiski_linker.linking.geography.within import Within
from hiski_linker.linking.model import Model
from hiski_linker.linking.state import Circles, Pool, State, Task
from hiski_linker.linking.tree.arrays import VILLAGE, Tree
from hiski_linker.names.background import Background
from hiski_linker.names.normalise import words
from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    Ints,
    expand,
    group_rank,
    group_sum,
    offsets_of,
)
from hiski_linker.solver.numbering import number

USUALLY_LOST = 0.3  # what is believed of each name before the first solve
SEARCHED_MASS = 0.1  # a placement this likely is searched around
LIKE_SCALE = 1.5  # a bell this much wider has names that the earlier search did not see
SURE_BELIEF = 0.95  # a name this sure is not sought again across the whole field
FIELD_ENTRIES, FIELD_CELL_KM = 6000, 200.0
LOCAL_KM = 200.0  # what names are usual is judged on this scale
LOCAL_SAMPLE = 20_000
COMMONEST_NAME = 0.01  # of lost places, however many bear the name in the gazetteer
SHOWN_NAMESAKES = 5  # kept to the end however unlikely, for people to see
SHOWN_ODDS = 10.0  # a name less alike than this is no namesake
NEAR_KM = 10.0  # within this, the nearer of two namesakes is hardly more worth showing


def first_pool(task: Task, tree: Tree, model: Model, weights: Weights, lost: Floats) -> Pool:
    matcher = task.matcher
    pairs = add_near_names(matcher, tree, task.max_edits)
    nothing = Circles(np.empty(0, np.int64), np.empty((0, 3)), np.empty(0))
    pool = Pool(NO_MATCHES, NO_MATCHES, NO_MATCHES, nothing, Commonness(*np.empty((2, 0))), None)
    if task.log_lost is None or np.isnan(task.log_lost).any():
        taught = _sample(task, SAMPLE if len(task.gazetteer.points) < SAMPLE else LOCAL_SAMPLE)
        pool = replace(
            pool,
            background=Background(matcher.written.forms, matcher.written.words, taught, task.alone),
            commonness=_commonness(matcher, model, weights, None),
        )
    anywhere = namesakes(scores_of(task, pool, model, lost), pairs, tree)
    # An entry that a person accepted teaches spelling, however unlike its name is.
    accepted = task.decided.settled.filter(pl.col("entry") >= 0)
    which, written = matcher.written.forms.of_owners(accepted["node"].to_numpy())
    row, modern = matcher.modern.of_owners(accepted["entry"].to_numpy()[which])
    live = anywhere.merged(matcher.matches(written[row], modern))
    return replace(pool, live=live, anywhere=anywhere)


def _sample(task: Task, most: int) -> pl.Series:
    sample = task.gazetteer.names.sample
    return sample.gather(np.arange(0, len(sample), 1 + len(sample) // most))


def scores_of(task: Task, pool: Pool, model: Model, lost: Floats) -> Scores:
    known = (
        np.full(len(task.matcher.written.share), np.nan) if task.log_lost is None else task.log_lost
    )
    # Among queries that are each alone, none makes another's words common.
    log_novel = (
        pool.background.log_probability(lost * (not task.alone)) if pool.background else known
    )
    scores = Scores.of(task.matcher, model, log_novel, pool.commonness)
    return replace(scores, log_lost=np.where(np.isnan(known), scores.log_lost, known))


def search_again(state: State, field: Field) -> Pool:
    """Look around the parents, and let the names in doubt see the whole gazetteer again."""
    task, tree, pool = state.task, state.tree, state.pool
    matcher, model = task.matcher, state.model
    belief = group_sum(state.links.node, state.links.belief, len(tree))
    searched, circles, members = _new_circles(state, belief)
    found = search_circles(matcher, state.weights, model, circles, members, task.max_edits)
    wide = state.placements.take(np.isinf(state.placements.scale_km))
    is_sought = np.isin(tree.parent, wide.node[wide.mass > SEARCHED_MASS]) & (belief < SURE_BELIEF)
    in_field = np.flatnonzero(
        is_sought & state.written.is_named & ~tree.is_fixed & tree.is_settlement
    )
    if len(in_field) and len(field.mass):
        near = _best_in_field(field, model)
        found = found.plus(search_among(matcher, model, near, in_field, task.max_edits))
    if len(in_field) and len(task.within):
        areas = Within(task.gazetteer, task.within).circles()
        each: list[Ints] = [in_field] * len(task.within)
        found = found.plus(
            search_circles(matcher, state.weights, model, areas, each, task.max_edits)
        )
    nearby = pool.nearby.plus(found)
    settled = (tree.level <= VILLAGE) & state.is_placed[tree.parent]
    again = pool.anywhere.take(~settled[matcher.written.forms.owner[pool.anywhere.written]])
    pool = replace(pool, live=pool.live.merged(nearby, again), nearby=nearby, searched=searched)
    if pool.background is None or task.alone:
        return pool
    if len(task.gazetteer.points) >= SAMPLE and len(field.mass):
        names = task.gazetteer.name.gather(local_entries(state, field, LOCAL_SAMPLE))
        taught = names.to_frame("name").select(words(pl.col("name"))).to_series()
        taught = pl.concat([taught, _sample(task, LOCAL_SAMPLE // 2)])
        pool = replace(
            pool, background=Background(matcher.written.forms, matcher.written.words, taught)
        )
    return replace(pool, commonness=_commonness(matcher, model, state.weights, field))


def with_alike_names(state: State, texts: Ints) -> Pool:
    """These texts lean on an unlikely spelling, so see what else in the file's land they may be."""
    field, matcher = Field.of(state), state.task.matcher
    if not len(texts) or state.pool.background is None or state.task.alone:
        return state.pool
    add_alike_names(matcher, texts, local_entries(state, field, SAMPLE))
    return replace(state.pool, commonness=_commonness(matcher, state.model, state.weights, field))


def local_entries(state: State, field: Field, most: int) -> Ints:
    """An even sample of the entries in the land that the file's links cover."""
    gazetteer = state.task.gazetteer
    if len(gazetteer.points) < SAMPLE:
        return np.flatnonzero(gazetteer.within.rank == ENTRY)
    size_km = LOCAL_KM / 2
    keys, cell = number(cell_keys(field.space, size_km))
    keys = keys[np.argsort(-group_sum(cell, field.mass, len(keys)), kind="stable")[:200]]
    entry = gazetteer.tiers[0].around(cell_centres(keys, size_km), np.full(len(keys), size_km / 2))[
        1
    ]
    entry = np.unique(entry[:: 1 + len(entry) // most])
    return entry[gazetteer.within.rank[entry] == ENTRY]


def with_namesakes_shown(state: State, scores: Scores) -> Matches:
    """Bring back each name's best-spelt entries anywhere, and of equals the nearest."""
    matcher, matches, placed = state.task.matcher, state.pool.anywhere, state.placements
    node = matcher.written.forms.owner[matches.written]
    centre = placed.space[placed.best(len(state.tree))[state.tree.parent[node]]]
    entry = matcher.modern.owner[matches.modern]
    odds = scores.of_texts(matches.written, matches.pair)
    merit = odds / (NEAR_KM**2 + apart_km(state.task.gazetteer.space(entry), centre) ** 2)
    shown = (group_rank(node, merit) < SHOWN_NAMESAKES) & (odds > SHOWN_ODDS)
    return state.pool.live.merged(matches.take(shown))


def _commonness(
    matcher: Matcher, model: Model, weights: Weights, field: Field | None
) -> Commonness:
    gazetteer = matcher.gazetteer
    texts, text = number(matcher.pairs.modern)
    which, rows = gazetteer.names.of_texts(texts, MOST_NAMESAKES)
    entry = matcher.modern.owner[rows]
    which, rows, entry = (each[~gazetteer.is_added[entry]] for each in (which, rows, entry))
    classes, types = gazetteer.classes, weights.types[NEAR]
    usage = matcher.modern_weights(rows, model) * types[classes.type[gazetteer.entry_class[entry]]]
    plain_weight = types[classes.type]
    share = np.full(len(rows), 1 / (plain_weight @ classes.count + UNLISTED_NAMES))
    if field and len(field.mass) and len(gazetteer.points) >= SAMPLE:
        local = field.around(gazetteer.space(entry), LOCAL_KM, plain_weight, UNLISTED_NAMES)
        share = (local + share) / (field.mass.sum() + 1)
    frequency = np.minimum(group_sum(which, usage * share, len(texts)), COMMONEST_NAME)
    frequency *= gazetteer.names.recurrence[texts]
    bearers = np.maximum(np.bincount(which, minlength=len(texts)), 1)
    one = frequency / np.maximum(bearers * gazetteer.names.recurrence[texts], 1)
    return Commonness(frequency, one).take(text)


def _best_in_field(field: Field, model: Model) -> Surroundings:
    keys = np.unique(cell_keys(field.space[field.mass > 0.5 * field.mass.max()], FIELD_CELL_KM))
    centres, count = cell_centres(keys, FIELD_CELL_KM), len(keys)
    circles = centres, np.full(count, FIELD_CELL_KM / 2), np.full(count, FAR)
    entry = np.unique(surroundings(field.weights, *circles).entry)
    gazetteer = field.weights.gazetteer
    nobody = np.full(len(entry), field.root.max() + 1)
    parts = field.parts(gazetteer.space(entry), nobody, np.full(len(entry), 20.0))
    chance = parts @ model.field_shares * field.weights.by_class[FAR, gazetteer.entry_class[entry]]
    best = np.argsort(-chance, kind="stable")[:FIELD_ENTRIES]
    return Surroundings(np.zeros(len(best), np.int64), entry[best], chance[best])


def _new_circles(
    state: State, belief: Floats
) -> tuple[Circles, tuple[Floats, Floats, Ints], list[Ints]]:
    """Around each likely placement; for a node in doubt, all over its parent; and around ties."""
    tree, placed = state.tree, state.placements
    placed = placed.take(np.isfinite(placed.scale_km) & (tree.children[placed.node] > 0))
    placed = placed.take(_is_worth_searching(placed, len(tree)))
    doubtful = np.flatnonzero(tree.may_have_position & ~state.is_placed[:-1])
    above = state.placements.take(state.placements.best(len(tree))[tree.parent[doubtful]])
    above = replace(above, node=doubtful, kind=np.full(len(doubtful), MISSING))
    placed = placed.plus(above.take(np.isfinite(above.scale_km) & (above.mass > 0.5)))
    circles = Circles(placed.node, placed.space, np.hypot(placed.scale_km, placed.spread_km))
    is_new = _is_new(circles, state.pool.searched)
    placed, circles = placed.take(is_new), circles.take(is_new)
    channels = spread_of(
        placed, tree, state.weights, state.model, np.zeros(len(placed.node))
    ).channel
    sought = np.flatnonzero(state.written.is_named & (tree.parent >= 0))
    sought = sought[np.argsort(tree.parent[sought], kind="stable")]
    offsets = offsets_of(tree.parent[sought], len(tree))
    members: list[Ints] = [
        np.append(sought[offsets[node] : offsets[node + 1]], [node] * bool(own)).astype(np.int64)
        for node, own in zip(
            placed.node,
            (placed.kind == POSITION) & state.written.is_named[placed.node],
            strict=True,
        )
    ]
    centres, radius_km = tied_positions(state)
    tied = np.flatnonzero(~np.isnan(radius_km) & (belief < SURE_BELIEF) & state.written.is_named)
    # Nodes whose ties point to one cell are sought together.
    scale_km = 2 ** np.log2(radius_km[tied] / RADIUS_SCALES).round().clip(2)
    keys, first, cell = np.unique(
        np.column_stack([cell_keys(centres[tied], scale_km[:, None]), scale_km.astype(int)]),
        axis=0,
        return_index=True,
        return_inverse=True,
    )
    members += np.split(tied[np.argsort(cell, kind="stable")], offsets_of(cell, 0)[1:])[:-1]
    bells = (
        np.vstack([circles.centre, centres[tied[first]]]),
        np.append(circles.scale_km, scale_km[first]),
        np.append(channels, np.full(len(keys), NEAR)),
    )
    return state.pool.searched.plus(circles), bells, members


def _is_worth_searching(placed: Placements, nodes: int) -> Bools:
    """A position counts by its share among its node's: it may be unlikely only until searched."""
    is_position = placed.kind == POSITION
    among = group_sum(placed.node, placed.mass * is_position, nodes)[placed.node] + 1e-300
    return np.where(is_position & (among > 1e-4), placed.mass / among, placed.mass) > SEARCHED_MASS


def _is_new(circles: Circles, searched: Circles) -> Bools:
    searched = searched.take(np.argsort(searched.node, kind="stable"))
    offsets = offsets_of(searched.node, circles.node.max(initial=0) + 1)
    new, old = expand(offsets[circles.node], np.diff(offsets)[circles.node])
    ratio = circles.scale_km[new] / searched.scale_km[old]
    near = apart_km(circles.centre[new], searched.centre[old]) < searched.scale_km[old]
    return group_sum(new, near & (ratio > 1 / 2) & (ratio < LIKE_SCALE), len(circles.node)) == 0
