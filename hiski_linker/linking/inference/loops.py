"""The edges that cross the tree: ties between rows, and parishes that border each other."""

from functools import partial

import numpy as np

from hiski_linker.gazetteer.density import closeness
from hiski_linker.linking.geography import ties
from hiski_linker.linking.geography.prominence import NEAR
from hiski_linker.linking.inference.layout import Hypotheses, Layout
from hiski_linker.linking.state import State
from hiski_linker.solver import Edges
from hiski_linker.solver.arrays import Bools, Floats, Ints
from hiski_linker.solver.problem import Ends

MOST_PAIRS = 4000  # of hypotheses: past this, each end takes only the other's likeliest point
FAINTEST_BELL = 0.01  # a smaller share is not worth its sums
NEIGHBOUR_SCALES, WRONG_NEIGHBOUR = 3.0, 0.003  # neighbours' distance, and the floor under its f
NEIGHBOUR_WEIGHT = 2.0  # on each end: f is about a quarter at a neighbour's usual distance


def tie_edges(state: State, hypotheses: Hypotheses) -> tuple[list[Edges], Floats]:
    """Also what the ties that are no edges add to each hypothesis's log prior."""
    labels = list(ties.by_label(state)) if len(state.links.node) else []
    if not labels:
        return [], np.zeros(len(hypotheses.item))
    # Ties across other rows would make short loops, which propagation counts many times over.
    labels = [(pairs, shares) for pairs, shares in labels if ties.power_of(pairs) == 1]
    sizes = np.bincount(hypotheses.item)
    is_tied = np.isin(hypotheses.item, np.append(state.task.ties.one, state.task.ties.other))
    is_point = is_tied & ~hypotheses.is_lost & (hypotheses.radius_km <= ties.WIDEST_KM)
    root = np.zeros((len(ties.SCALES_KM), len(is_tied)), np.float32)
    rarity = ties.rarity_of_nearness(state, hypotheses.space[is_point].astype(float))
    root[:, is_point] = rarity.T

    def potential(shares: Floats, ends: Ends) -> Floats:
        odds = np.full(ends.distance.shape, shares[-1], np.float32)
        for share, scale_km, values in zip(shares, ties.SCALES_KM, root, strict=False):
            if share > FAINTEST_BELL:
                bell = closeness(ends.distance / float(scale_km))
                odds += float(share) * bell * ends.source(values) * ends.target(values)
        return np.where(ends.source(is_point) & ends.target(is_point), odds, np.float32(1))

    ends = np.concatenate(
        [sizes[:0], *(end for each, _ in labels for end in (each.one, each.other))]
    )
    is_busy = np.bincount(ends, minlength=len(sizes)) > ties.MOST_TIES

    def is_edge(one: Ints, other: Ints) -> Bools:
        return ~is_busy[one] & ~is_busy[other] & (sizes[one] * sizes[other] <= MOST_PAIRS)

    edges = []
    for pairs, shares in labels:
        pairs = pairs.take(is_edge(pairs.one, pairs.other))
        edges.append(Edges(pairs.one, pairs.other, closeness, potential=partial(potential, shares)))
    tied, nodes = ties.TiedPoints.of(state), len(state.tree)
    # The edges are silent on a hypothesis that is no point, so it gets their mean.
    log_prior = np.append(ties.log_odds_if_lost(state, tied), 0)[hypotheses.item.clip(max=nodes)]
    tied = tied.take(~(tied.is_direct & is_edge(tied.node, tied.other)))
    points = hypotheses.item[is_point], hypotheses.space[is_point].astype(float), rarity
    log_prior[is_point] = tied.at(*points, np.zeros(len(rarity)), nodes)[0]
    return edges, log_prior


def neighbour_edges(state: State, laid: Layout) -> list[Edges]:
    pairs, hypotheses = state.task.neighbours, laid.hypotheses
    if not len(pairs):
        return []
    usual_km = state.model.parish.scale_km
    scale_km = np.append(laid.spread.scale_km, usual_km)[hypotheses.sampled]
    # A parish's edges share one reward for not lying just anywhere. If each had it whole, a ring
    # of parishes with no evidence would agree on some place.
    edges = np.bincount(pairs.ravel(), minlength=laid.items)[hypotheses.item]
    density = np.append(1 / np.maximum(laid.spread.bell, 1e-9), 10)[hypotheses.sampled]
    against_chance = np.maximum(state.prominence.total[NEAR] / density / NEIGHBOUR_SCALES**2, 1)
    return [
        Edges(
            pairs[:, 0],
            pairs[:, 1],
            lambda scales: closeness(scales) + WRONG_NEIGHBOUR,
            reach=np.sqrt(scale_km * NEIGHBOUR_SCALES),
            weight=NEIGHBOUR_WEIGHT * against_chance ** (1 / (edges + 1)),
        )
    ]
