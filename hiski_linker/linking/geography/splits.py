"""A node whose children fall into two far clusters is two places of one name."""

from dataclasses import replace

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.sites import apart_km, on_surface
from hiski_linker.linking.candidates.spelling import Scores
from hiski_linker.linking.geography.placements import POSITION
from hiski_linker.linking.geography.positions import seeds, shape_priors, with_seeds
from hiski_linker.linking.geography.prominence import NEAR, UNSEEN_ENTRIES
from hiski_linker.linking.geography.seeds import CELL_SCALES, Votes, tally
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import PARISH
from hiski_linker.solver.arrays import group_argmax, group_sum
from hiski_linker.solver.numbering import sum_alike

TWO_PLACES = 0.01  # the prior that a name stands for two
FAR_SCALES = 12.0  # a nearer cluster is a detached part, or a neighbour's villages
FEWEST_CHILDREN = 3  # two namesakes often lie together by chance
LEAST_SHARE = 1 / 3  # of those that are left: of many lost names, a few gather by chance
CELL_BELLS = 3.0  # a cell of votes holds about this many times the entries of a bell
LEAST_VOTE = 1.0  # nats, for a child to go with the second place


def with_splits(state: State, scores: Scores) -> State:
    """Give a second place to the children that a parish leaves lost, if they gather elsewhere."""
    tree, matcher, prominence = state.tree, state.task.matcher, state.prominence
    gazetteer, best, prior = prominence.gazetteer, state.likeliest, shape_priors(tree, state.model)
    may_split = np.append(tree.level == PARISH, False) & state.is_placed & (best.kind == POSITION)
    may_split[state.task.decided.settled.node] = False
    off_km = apart_km(state.links.space, best.space[tree.parent[state.links.node]])
    near = off_km < FAR_SCALES * best.scale_km[tree.parent[state.links.node]]
    is_left = group_sum(state.links.node, state.links.belief * near, len(tree)) < 0.5
    is_left &= may_split[tree.parent] & tree.is_settlement
    matches = state.pool.anywhere
    matches = matches.take(is_left[matcher.node_of(matches)])
    child, entry = matcher.node_of(matches), matcher.entry_of(matches)
    node, space = tree.parent[child], gazetteer.space(entry)
    scale_km = np.exp(prior.mean[node, 0])
    far = apart_km(space, best.space[node]) > FAR_SCALES * np.maximum(scale_km, best.scale_km[node])
    far &= gazetteer.within.rank[entry] == ENTRY
    if not far.any():
        return state
    child, entry, node, space, scale_km = (x[far] for x in (child, entry, node, space, scale_km))
    # Spellings of one village are one witness.
    odds = scores.odds(matches.take(far))[0] * prominence.of_entries(entry)[:, NEAR]
    is_loud = odds > 0.01 * prominence.total[NEAR]
    share = 1 / np.maximum(sum_alike(1.0 * is_loud, node << 32 | entry), 1)
    # The second place's land is taken to be as thickly settled as the first's.
    local, asked = np.full(len(tree), UNSEEN_ENTRIES), np.unique(node)
    bells = best.space[asked], np.exp(prior.mean[asked, 0])
    local[asked] += CELL_BELLS * prominence.density(NEAR, *bells)
    found, vote = tally(
        Votes(node, child, share, space, odds / local[node]), CELL_SCALES * scale_km
    )
    # Each child has to choose between the two, and the second might have been anywhere.
    cost = np.log(2) * tree.over_children(1.0 * ~is_left).clip(max=20)
    cost += np.log(prominence.total[NEAR] / local / TWO_PLACES)
    winner = group_argmax(found.node, found.votes, len(tree))
    centre = on_surface(np.vstack([found.centre, np.ones(3)])[winner] + 1e-9)
    goes = (apart_km(space, centre[node]) < CELL_SCALES * scale_km) & (vote > LEAST_VOTE * share)
    child, first = np.unique(child[goes], return_index=True)
    counted = group_sum(tree.parent[child], share[goes][first], len(tree))
    left = tree.over_children(1.0 * is_left)
    is_enough = counted >= np.maximum(FEWEST_CHILDREN, LEAST_SHARE * left)
    split = np.flatnonzero(is_enough & (np.append(found.votes, 0)[winner] > cost))
    if not len(split):
        return state
    child = child[np.isin(tree.parent[child], split)]
    tree = tree.with_second_places(split, child, np.searchsorted(split, tree.parent[child]))
    seconds = np.arange(len(state.tree), len(tree))
    new = seeds(seconds, centre[split], shape_priors(tree, state.model))
    pool, more = state.pool, (0, len(split))
    return replace(
        state,
        tree=tree,
        written=state.written.for_nodes(len(tree)),
        modes=with_seeds(state.modes, new),
        lost=np.pad(state.lost, more),
        pool=replace(
            pool, is_sought=np.pad(pool.is_sought, more), trials=np.pad(pool.trials, more)
        ),
    )
