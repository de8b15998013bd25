"""Where to try a position first: the cells of the map where most children have a candidate."""

from dataclasses import replace

import numpy as np

from hiski_linker.gazetteer.areas import DISTRICT
from hiski_linker.gazetteer.sites import cell_keys, on_surface
from hiski_linker.linking.geography.positions import Modes, Shapes, seeds
from hiski_linker.linking.geography.prominence import NEAR
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import FREE
from hiski_linker.linking.weighing import Weighed
from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    Ints,
    Rows,
    frozen,
    group_max,
    group_rank,
    group_sum,
    group_sum_rows,
)
from hiski_linker.solver.geometry import to_space
from hiski_linker.solver.numbering import number

CELL_SCALES = 5.0  # a cell this wide holds most of a position's children
USUAL_CELL_WEIGHT = 40.0  # of the entries in a cell; only the order of votes depends on it
PLACED_VOTE = 20.0  # the odds that a child which is placed gives its cell
NEIGHBOURHOOD_SCALES = 6.0  # wide enough that all of a parish's neighbours vote in one cell
MOST_SEEDS = 24  # as many as there may be modes
LEAST_VOTES = 0.1  # nats
WITHIN_VOTES = 9.0  # a cell this many nats behind its node's best is not worth trying


@frozen
class Votes(Rows):
    """One row for each candidate of each voter."""

    node: Ints  # that it votes on
    voter: Ints
    share: Floats
    space: Floats
    odds: Floats


@frozen
class Tally(Rows):
    """For each node and cell."""

    node: Ints
    votes: Floats  # in nats
    centre: Floats


def new_seeds(state: State, weighed: Weighed, prior: Shapes, wanted: Bools) -> Modes:
    """Try the `wanted` nodes where their children's candidates gather, and at any points given."""
    tree, candidates, modes = state.tree, weighed.candidates, state.modes
    node, is_wanted = candidates.node, np.append(wanted, False)
    odds = weighed.decided_odds * candidates.weight[:, NEAR] * (candidates.rank <= DISTRICT)
    odds = np.minimum(odds, 1e4 * state.prominence.total[NEAR]) / USUAL_CELL_WEIGHT
    # A node that has no position of its own votes on its parent's, and any other on its own.
    about = np.where(tree.may_have_position, np.arange(len(tree)), tree.parent)
    share = np.where(tree.may_have_position, weighed.own_share, weighed.share)
    rows = np.flatnonzero(is_wanted[about][node] & (odds > 0))
    node = node[rows]
    votes = Votes(about[node], node, share[node], candidates.space.take(rows, 0), odds[rows])
    modes = modes.take(~np.isnan(modes.mass) & is_wanted[tree.parent[modes.node]])
    placed = Votes(
        tree.parent[modes.node],
        modes.node + len(tree),
        np.ones(len(modes.node)),
        modes.centre,
        modes.mass * PLACED_VOTE,
    )
    given = np.flatnonzero(wanted & weighed.given.is_covered)
    at_points = seeds(given, to_space(weighed.given.points[given]), prior)
    voted = _best_cells(votes.plus(placed) if len(modes.node) else votes, prior, prior)
    return voted.plus(at_points, _beside_neighbours(state, prior, wanted))


def tally(votes: Votes, cell_km: Floats) -> tuple[Tally, Floats]:
    """Also the vote of each row's voter in its cell."""
    cells, cell = number(cell_keys(votes.space, cell_km[:, None]))
    # Packed more tightly than by 32 bits, so that `number` can sort them the quick way.
    ballots, ballot = number(votes.voter * len(cells) + cell)
    for_cell = group_sum(ballot, votes.odds, len(ballots))[ballot]
    vote = np.log1p(for_cell) * votes.share
    pull = vote * votes.odds / np.maximum(for_cell, 1e-300)
    keys, row = number(votes.node * len(cells) + cell)
    centre = group_sum_rows(row, pull[:, None] * votes.space, len(keys))
    return Tally(keys // len(cells), group_sum(row, pull, len(keys)), centre), vote


def _best_cells(votes: Votes, cells: Shapes, prior: Shapes) -> Modes:
    found = tally(votes, CELL_SCALES * np.exp(cells.mean[votes.node, 0]))[0]
    behind = group_max(found.node, found.votes, len(prior.mean))[found.node] - found.votes
    best = (group_rank(found.node, found.votes) < MOST_SEEDS) & (behind < WITHIN_VOTES)
    found = found.take(best & (found.votes > LEAST_VOTES))
    return seeds(found.node, on_surface(found.centre), prior)


def is_surely_an_area(state: State) -> Bools:
    links, within = state.links, state.task.gazetteer.within
    has_members = (links.entry >= 0) & (within.own_area[links.entry] >= 0)
    belief = group_sum(links.node, links.belief * has_members, len(state.tree))
    return (state.tree.level == FREE) & (belief > 0.5)


def _beside_neighbours(state: State, prior: Shapes, wanted: Bools) -> Modes:
    """A seed amid each parish's placed neighbours."""
    pairs = state.task.neighbours
    node, other = np.vstack([pairs, pairs[:, ::-1]]).T
    counted = wanted[node] & state.is_placed[other]
    node, other = node[counted], other[counted]
    centres = state.placements.space[state.placements.best(len(state.tree))[other]]
    ones = np.ones(len(node))
    votes = Votes(node, np.arange(len(node)), ones, centres, PLACED_VOTE * ones)
    wide = replace(prior, mean=prior.mean + np.log([NEIGHBOURHOOD_SCALES, 1]))
    return _best_cells(votes, wide, prior)
