"""Farms, villages, parishes and regions as one problem for the general solver.

Farms join their village, villages their parish, and parishes their region. Without edges between
neighbouring parishes that is a tree, which one round of belief propagation solves exactly.
"""

from dataclasses import dataclass

import numpy as np

from hiski_linker.adapters.villages.atlas import AREA, closeness
from hiski_linker.adapters.villages.hubs import Rows, States, thickness
from hiski_linker.solver import Candidates, Edges, Problem, solve
from hiski_linker.solver.arrays import Floats, Ints, offsets_of
from hiski_linker.solver.geometry import from_space

NEVER = 1e-20  # the potential of a linked village in a parish that is nowhere
ANYWHERE = 2e-4  # added to f above the village level: a parish can be filed in the wrong region
FORMLESS_REGIONS = 0.05  # the share of regions whose parishes lie anywhere
RECORDED_SCALES = 0.7  # a recorded point is the church, which lies nearer the centre than villages
NEIGHBOUR_SCALES, WRONG_NEIGHBOUR = 3.0, 0.003  # neighbours' distance, and the floor under its f
LOOPY_ROUNDS = 6


@dataclass(frozen=True)
class Options(Rows):
    """Located candidates, sorted by their owner."""

    owner: Ints
    entry: Ints  # -1 for a point that is no entry
    points: Floats
    odds: Floats  # against "not in the gazetteer", before geography


@dataclass(frozen=True)
class Leaves:
    """What witnesses to a parish's position: its villages, and its own name."""

    parish: Ints  # -1 for a leaf on its own
    share: Floats  # 1/n for each of n spellings of one village
    options: Options


@dataclass(frozen=True)
class Points(Rows):
    """Points given for parishes, sorted by parish."""

    parish: Ints
    points: Floats
    doubt: Floats  # the chance that the point is wrong
    covered: Floats  # how well the gazetteer covers the land at the point, from 0 to 1


@dataclass(frozen=True)
class Farms:
    village: Ints
    share: Floats
    options: Options
    scale_km: float
    lost: Floats  # for each village option: the potential of a farm that the gazetteer lacks
    weight: Floats  # and what makes f into the potential of one that it has
    adrift: Floats  # for each farm option: its potential when its village has no point


@dataclass(frozen=True)
class Graph:
    leaves: Leaves
    parish_states: States
    nowhere: Floats  # each parish's prior for having none of its states
    recorded: Points
    region: Ints  # of each parish, or -1
    region_states: States
    neighbours: Ints  # (pairs, 2)
    uncovered: float
    miss_odds: float  # for leaves on their own
    total_weight: float
    area_km2: float
    farms: Farms | None = None


@dataclass(frozen=True)
class Belief:
    located: Floats  # of each option or state
    none: Floats  # of each item


@dataclass(frozen=True)
class Beliefs:
    leaves: Belief
    parishes: Belief
    regions: Belief
    farms: Belief | None


@dataclass(frozen=True)
class _Part:
    """Where one kind of item lies in the problem's arrays."""

    items: Ints
    located: Ints
    none: Ints


class _Layout:
    def __init__(self) -> None:
        self.items = self.size = 0
        self._columns: list[tuple[Ints, Floats, Floats]] = []

    def add(self, owner: Ints, points: Floats, log_prior: Floats, log_none: Floats) -> _Part:
        """Add items with their located candidates, and "none of these" after each one's."""
        count = len(log_none)
        offsets = offsets_of(owner, count)
        located, none = np.arange(len(owner)) + owner, offsets[1:] + np.arange(count)
        item = np.repeat(np.arange(count), np.diff(offsets) + 1)
        all_points, log_priors = np.full((len(item), 2), np.nan), np.empty(len(item))
        all_points[located], log_priors[located], log_priors[none] = points, log_prior, log_none
        self._columns.append((item + self.items, all_points, log_priors))
        part = _Part(np.arange(count) + self.items, located + self.size, none + self.size)
        self.items, self.size = self.items + count, self.size + len(item)
        return part

    def values(self, *given: tuple[Ints, Floats | float]) -> Floats:
        """An array over all candidates, which is 1 where not given."""
        values = np.ones(self.size)
        for where, value in given:
            values[where] = value
        return values

    def candidates(self) -> Candidates:
        item, points, log_prior = (np.concatenate(c) for c in zip(*self._columns, strict=True))
        return Candidates(self.items, item, points, log_prior)


def solve_graph(graph: Graph) -> Beliefs:
    layout, options, states = _Layout(), graph.leaves.options, graph.parish_states
    alone = graph.leaves.parish < 0
    log_absent = np.where(alone, np.log(graph.miss_odds * graph.total_weight), 0)
    leaves = layout.add(options.owner, options.points, _log(options.odds), log_absent)
    log_prior = states.log_prior + np.log1p(-graph.uncovered)
    parishes = layout.add(states.hub, from_space(states.centre), log_prior, _log(graph.nowhere))
    given, wide = graph.recorded, graph.region_states
    recorded = layout.add(
        np.arange(len(given.parish)), given.points, np.log1p(-given.doubt), np.log(given.doubt)
    )
    formless = np.full(graph.region.max(initial=-1) + 1, np.log(FORMLESS_REGIONS))
    regions = layout.add(wide.hub, from_space(wide.centre), wide.log_prior, formless)
    edges, farms = [], None
    if graph.farms:
        found = graph.farms.options
        absent = np.zeros(len(graph.farms.village))
        farms = layout.add(found.owner, found.points, _log(found.odds), absent)
        edges.append(_farm_edges(graph.farms, layout, farms, leaves))
    edges += [
        _village_edges(graph, layout, leaves, parishes),
        _recorded_edges(graph, layout, recorded, parishes),
        _neighbour_edges(graph, layout, parishes),
        _region_edges(graph, layout, parishes, regions),
    ]
    problem = Problem(layout.candidates(), tuple(e for e in edges if len(e.source)))
    belief = solve(problem, max_rounds=LOOPY_ROUNDS if len(graph.neighbours) else 1).belief

    def read(part: _Part) -> Belief:
        return Belief(belief[part.located], belief[part.none])

    return Beliefs(read(leaves), read(parishes), read(regions), farms and read(farms))


def _farm_edges(given: Farms, layout: _Layout, farms: _Part, leaves: _Part) -> Edges:
    return Edges(
        farms.items,
        leaves.items[given.village],
        closeness,
        scale=np.full(len(given.village), given.scale_km),
        weight=layout.values((leaves.located, given.weight)),
        none_weight=layout.values((leaves.located, given.lost), (farms.located, given.adrift)),
        share=given.share,
    )


def _village_edges(graph: Graph, layout: _Layout, leaves: _Part, parishes: _Part) -> Edges:
    """Given its parish's state, a village is entry g with probability (1 − m) · w · f / Z."""
    joined, states = graph.leaves.parish >= 0, graph.parish_states
    return Edges(
        leaves.items[joined],
        parishes.items[graph.leaves.parish[joined]],
        closeness,
        reach=layout.values((parishes.located, states.scale_km)),
        weight=layout.values((parishes.located, states.weight)),
        none_weight=layout.values((parishes.located, 1 - states.found), (leaves.located, NEVER)),
        share=graph.leaves.share[joined],
    )


def _recorded_edges(graph: Graph, layout: _Layout, recorded: _Part, parishes: _Part) -> Edges:
    states = graph.parish_states
    # Where the gazetteer is thinner than usual, the point speaks for a parish that it leaves out.
    against_chance = (
        np.minimum(
            graph.total_weight / thickness(states.density),
            graph.area_km2 / (AREA * states.scale_km**2),
        )
        / RECORDED_SCALES**2
    )
    return Edges(
        recorded.items,
        parishes.items[graph.recorded.parish],
        closeness,
        reach=layout.values((parishes.located, states.scale_km * RECORDED_SCALES)),
        weight=layout.values(
            (parishes.located, against_chance), (recorded.located, graph.recorded.covered)
        ),
    )


def _neighbour_edges(graph: Graph, layout: _Layout, parishes: _Part) -> Edges:
    states = graph.parish_states
    # A parish's edges share one reward for not lying just anywhere. If each had it whole, a ring
    # of parishes with no evidence would agree on some place.
    edges = np.bincount(graph.neighbours.ravel(), minlength=len(graph.nowhere))[states.hub]
    against_chance = np.maximum(graph.total_weight / states.density / NEIGHBOUR_SCALES**2, 1)
    return Edges(
        parishes.items[graph.neighbours[:, 0]],
        parishes.items[graph.neighbours[:, 1]],
        lambda scales: closeness(scales) + WRONG_NEIGHBOUR,
        reach=layout.values((parishes.located, np.sqrt(states.scale_km * NEIGHBOUR_SCALES))),
        weight=layout.values((parishes.located, 2 * against_chance ** (1 / (edges + 1)))),
    )


def _region_edges(graph: Graph, layout: _Layout, parishes: _Part, regions: _Part) -> Edges:
    """As for villages, but over the prior that parishes already carry, and with no miss rate."""
    joined, states = graph.region >= 0, graph.region_states
    weight = graph.total_weight / states.density
    return Edges(
        parishes.items[joined],
        regions.items[graph.region[joined]],
        lambda scales: closeness(scales) + ANYWHERE,
        reach=layout.values((regions.located, states.scale_km)),
        weight=layout.values((regions.located, weight)),
    )


def _log(values: Floats) -> Floats:
    return np.log(np.maximum(values, 1e-300))
