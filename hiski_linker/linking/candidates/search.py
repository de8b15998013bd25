"""Where the names that are still in doubt are sought: around their parents, their ties and the
file's other links."""

from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.names import SAMPLE, WORLD_SAMPLE
from hiski_linker.gazetteer.sites import apart_km, cell_centres, cell_keys
from hiski_linker.linking.candidates.commonness import commonness
from hiski_linker.linking.candidates.nearby import (
    NEARBY_SCALES,
    Surroundings,
    search_among,
    search_circles,
    surroundings,
)
from hiski_linker.linking.candidates.spelling import Matches
from hiski_linker.linking.geography.field import Field
from hiski_linker.linking.geography.placements import MISSING, POSITION, Placements, channel_of
from hiski_linker.linking.geography.prominence import FAR, NEAR, RADIUS_SCALES
from hiski_linker.linking.geography.ties import tied_positions
from hiski_linker.linking.geography.within import Within
from hiski_linker.linking.state import Circles, Pool, State
from hiski_linker.linking.tree.arrays import VILLAGE
from hiski_linker.names.background import UsualNames
from hiski_linker.names.normalise import words
from hiski_linker.solver.arrays import (
    Bools,
    Ints,
    group_rank,
    group_sum,
    offsets_of,
    runs_of,
)
from hiski_linker.solver.numbering import number, sum_alike

SEARCHED_MASS = 0.1  # a placement this likely is searched around
LIKE_SCALE = 1.5  # a bell this much wider has names that the earlier search did not see
SURE_BELIEF = 0.95  # a name this sure is sought only around its parent, and not at all if exact
MOST_TRIALS = 1000  # such exact names that are sought all the same, to show their look-alikes
FIELD_ENTRIES, FIELD_CELL_KM = 6000, 200.0  # about a country's towns, and a province's width
FEWEST_FOR_LOCAL = 20  # names in doubt: fewer show too little of where the file lies


def search_nearby(state: State, field: Field) -> Pool:
    """Around parents and ties, and the first time in the field too. A later search serves the
    places whose parents are in doubt, or have moved."""
    task, tree, pool, links = state.task, state.tree, state.pool, state.links
    is_first, is_held = state.stage.search == "first", state.is_placed[tree.parent]
    above = state.likeliest.take(tree.parent[links.node])
    is_near = apart_km(links.space, above.space) < RADIUS_SCALES * above.scale_km
    is_sure, is_exact = (
        group_sum(links.node, links.belief * which, len(tree)) > SURE_BELIEF
        for which in (True, links.is_exact & is_near)
    )
    is_exact &= is_held & ~tree.holds & pool.is_sought
    every = 1 + is_exact.sum() // MOST_TRIALS
    is_trial = (np.arange(len(tree)) % every == 0) & task.learns & is_first
    trials = np.where(is_exact, every * is_trial, 1.0) * pool.is_sought
    searched, found = _around_parents(state, trials > 0)
    in_doubt = pool.is_sought & ~is_sure
    found = found.plus(_around_ties(state, in_doubt))
    if is_first:
        found = found.plus(*_in_field(state, field, in_doubt))
        pool = replace(pool, trials=np.where(pool.is_sought, trials, 1))
    # Look-alikes from afar come back where no parent holds a name, and once with spelling learnt.
    is_free = ~is_held & (tree.parent >= 0)
    is_free |= pool.is_sought & is_first & ((tree.level > VILLAGE) | ~is_held)
    again = pool.anywhere.take(is_free[task.matcher.node_of(pool.anywhere)])
    pool = replace(pool, live=pool.live.merged(found, again), searched=searched)
    if task.alone:
        return pool
    is_wide = len(task.gazetteer.points) >= SAMPLE and pool.is_sought.sum() > FEWEST_FOR_LOCAL
    if pool.background and is_first and is_wide and len(field.mass):
        usual = [_local_names(state, field), task.gazetteer.names.usual]
        pool = replace(pool, background=pool.background.among(usual))
    return replace(pool, commonness=commonness(task.matcher, state.model, state.prominence, state))


def _around_parents(state: State, is_sought: Bools) -> tuple[Circles, Matches]:
    """Around each likely placement, and for a parent in doubt all over its own parent."""
    tree, placed = state.tree, state.placements
    placed = placed.take(np.isfinite(placed.scale_km))
    # A town's widest bell takes in its others.
    place = placed.places()
    placed = replace(placed, mass=sum_alike(np.nan_to_num(placed.mass), place))
    placed = placed.take(group_rank(place, placed.scale_km) == 0)
    placed = placed.take(_is_worth_searching(placed, len(tree)))
    doubtful = np.flatnonzero(tree.may_have_position & ~state.is_placed[:-1])
    above = state.likeliest.take(tree.parent[doubtful])
    above = replace(above, node=doubtful, kind=np.full(len(doubtful), MISSING))
    placed = placed.plus(above.take(np.isfinite(above.scale_km) & (above.mass > 0.5)))
    sought = np.flatnonzero(is_sought & (tree.parent >= 0))
    sought = sought[np.argsort(tree.parent[sought], kind="stable")]
    offsets = offsets_of(tree.parent[sought], len(tree))
    circles = Circles(placed.node, placed.space, np.hypot(placed.scale_km, placed.spread_km))
    has_own = (placed.kind == POSITION) & is_sought[placed.node]
    is_new = _is_new(circles, state.pool.searched) & (has_own | (np.diff(offsets)[placed.node] > 0))
    placed, circles = placed.take(is_new), circles.take(is_new)
    members: list[Ints] = [
        np.append(sought[offsets[node] : offsets[node + 1]], [node] * own).astype(np.int64)
        for node, own in zip(placed.node.tolist(), has_own[is_new].tolist(), strict=True)
    ]
    bells = circles.centre, circles.scale_km, channel_of(placed, tree, state.prominence)
    return state.pool.searched.plus(circles), search_circles(state, bells, members)


def _around_ties(state: State, is_sought: Bools) -> Matches:
    """Nodes whose ties point to one cell are sought together."""
    centres, radius_km = tied_positions(state)
    parent = state.tree.parent
    is_narrower = radius_km < NEARBY_SCALES * state.likeliest.scale_km[parent]
    tied = np.flatnonzero(
        ~np.isnan(radius_km) & is_sought & (is_narrower | ~state.is_placed[parent])
    )
    scale_km = 2 ** np.log2(radius_km[tied] / RADIUS_SCALES).round().clip(2)
    keys = np.column_stack([cell_keys(centres[tied], scale_km[:, None]), scale_km.astype(int)])
    _, first, cell = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    by_cell = tied[np.argsort(cell, kind="stable")]
    members: list[Ints] = [*np.split(by_cell, offsets_of(cell, 0)[1:])[:-1]]
    return search_circles(
        state, (centres[tied[first]], scale_km[first], np.full(len(first), NEAR)), members
    )


def _in_field(state: State, field: Field, is_sought: Bools) -> list[Matches]:
    task, tree, found = state.task, state.tree, []
    wide = state.placements.take(np.isinf(state.placements.scale_km))
    is_free = np.isin(tree.parent, wide.node[wide.mass > SEARCHED_MASS])
    nodes = np.flatnonzero(is_sought & is_free & tree.is_settlement)
    if len(nodes) and len(field.mass):
        near = _best_in_field(state, field)
        found.append(search_among(state, near, nodes))
    if len(nodes) and len(task.within):
        areas = Within(task.gazetteer, task.within).circles()
        found.append(search_circles(state, areas, [nodes] * len(task.within)))
    return found


def _best_in_field(state: State, field: Field) -> Surroundings:
    keys = np.unique(cell_keys(field.space[field.mass > 0.5 * field.mass.max()], FIELD_CELL_KM))
    centres, count = cell_centres(keys, FIELD_CELL_KM), len(keys)
    circles = centres, np.full(count, FIELD_CELL_KM / 2), np.full(count, FAR)
    entry = np.unique(surroundings(state.prominence, *circles).entry)
    gazetteer = state.task.gazetteer
    parts = field.parts(gazetteer.space(entry), np.full(len(entry), 20.0), 1.0, [])
    chance = parts @ state.model.field_shares
    chance *= state.prominence.by_class[FAR, gazetteer.entry_class[entry]]
    best = np.argsort(-chance, kind="stable")[:FIELD_ENTRIES]
    return Surroundings(np.zeros(len(best), np.int64), entry[best], chance[best])


def _local_names(state: State, field: Field) -> UsualNames:
    """An even sample of the land that the file's links cover."""
    gazetteer, size_km = state.task.gazetteer, FIELD_CELL_KM / 2
    keys, cell = number(cell_keys(field.space, size_km))
    keys = keys[np.argsort(-group_sum(cell, field.mass, len(keys)), kind="stable")[:200]]
    centres = cell_centres(keys, size_km)
    entry = gazetteer.sites.around(centres, size_km / 2)[1]
    entry = np.unique(entry[:: 1 + len(entry) // WORLD_SAMPLE])
    names = gazetteer.name.gather(entry[gazetteer.within.rank[entry] == ENTRY])
    return UsualNames.of(pl.select(words(pl.lit(names))).to_series())


def _is_worth_searching(placed: Placements, nodes: int) -> Bools:
    """A position counts by its share among its node's: it may be unlikely only until searched."""
    is_position = placed.kind == POSITION
    among = group_sum(placed.node, placed.mass * is_position, nodes)[placed.node] + 1e-300
    return np.where(is_position & (among > 1e-4), placed.mass / among, placed.mass) > SEARCHED_MASS


def _is_new(circles: Circles, searched: Circles) -> Bools:
    searched = searched.take(np.argsort(searched.node, kind="stable"))
    offsets = offsets_of(searched.node, circles.node.max(initial=0) + 1)
    new, old = runs_of(offsets, circles.node)
    ratio = circles.scale_km[new] / searched.scale_km[old]
    near = apart_km(circles.centre[new], searched.centre[old]) < searched.scale_km[old]
    return group_sum(new, near & (ratio > 1 / 2) & (ratio < LIKE_SCALE), len(circles.node)) == 0
