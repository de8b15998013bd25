"""The potentials along each kind of edge of the graph, and its solving."""

import numpy as np

from hiski_linker.adapters.villages.joint.atlas import AREA, closeness
from hiski_linker.adapters.villages.joint.graph import Belief, Beliefs, Farms, Graph
from hiski_linker.adapters.villages.joint.hubs import UNSEEN_ENTRIES, thickness, unseen
from hiski_linker.adapters.villages.joint.layout import Layout, Part
from hiski_linker.solver import Edges, Problem, solve
from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.geometry import from_space

NEVER = 1e-20  # the potential of a linked village in a parish that is nowhere
ANYWHERE = 2e-4  # added to f above the village level: a parish can be filed in the wrong region
FORMLESS_REGIONS = 0.05  # the share of regions whose parishes lie anywhere
RECORDED_SCALES = 0.7  # a recorded point is the church, which lies nearer the centre than villages
NEIGHBOUR_SCALES, WRONG_NEIGHBOUR = 3.0, 0.003  # neighbours' distance, and the floor under its f
NEIGHBOUR_WEIGHT = 2.0  # on each end: f is about a quarter at a neighbour's usual distance
LOOPY_ROUNDS = 6  # evidence from further off than this many parishes is faint


def solve_graph(graph: Graph) -> Beliefs:
    layout, options, states = Layout(), graph.leaves.options, graph.parish_states
    alone = graph.leaves.parish < 0
    log_absent = np.where(alone, np.log(graph.model.parish.miss_odds * graph.total_weight), 0)
    leaves = layout.add(options.owner, options.points, _log(options.odds), log_absent)
    log_prior = states.log_prior + np.log1p(-graph.model.uncovered)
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

    def read(part: Part) -> Belief:
        return Belief(belief[part.located], belief[part.none])

    return Beliefs(read(leaves), read(parishes), read(regions), read(farms) if farms else None)


def _farm_edges(given: Farms, layout: Layout, farms: Part, leaves: Part) -> Edges:
    return Edges(
        farms.items,
        leaves.items[given.village],
        closeness,
        scale=np.full(len(given.village), given.scale_km),
        weight=layout.values((leaves.located, given.weight)),
        none_weight=layout.values((leaves.located, given.lost), (farms.located, given.adrift)),
        share=given.share,
    )


def _village_edges(graph: Graph, layout: Layout, leaves: Part, parishes: Part) -> Edges:
    """Given its parish's state, a village is entry g with probability (1 − m) · w · f / Z."""
    joined, states = graph.leaves.parish >= 0, graph.parish_states
    miss_odds, loose = graph.model.parish.miss_odds, graph.loose
    anywhere = loose[graph.leaves.parish[graph.leaves.options.owner]]
    none_weight = layout.values(
        (parishes.located, 1 - states.found),
        (parishes.none[loose], miss_odds / (1 + miss_odds)),
        (leaves.located, np.where(anywhere, 1 / (miss_odds * graph.total_weight), NEVER)),
    )
    return Edges(
        leaves.items[joined],
        parishes.items[graph.leaves.parish[joined]],
        closeness,
        reach=layout.values((parishes.located, states.scale_km)),
        weight=layout.values((parishes.located, states.weight)),
        none_weight=none_weight,
        share=graph.leaves.share[joined],
    )


def _recorded_edges(graph: Graph, layout: Layout, recorded: Part, parishes: Part) -> Edges:
    states = graph.parish_states
    # Where the gazetteer is thinner than usual, the point speaks for a parish that it leaves out.
    against_chance = (
        np.minimum(
            graph.total_weight / thickness(states.density, states.scale_km),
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


def _neighbour_edges(graph: Graph, layout: Layout, parishes: Part) -> Edges:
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
        weight=layout.values(
            (parishes.located, NEIGHBOUR_WEIGHT * against_chance ** (1 / (edges + 1)))
        ),
    )


def _region_edges(graph: Graph, layout: Layout, parishes: Part, regions: Part) -> Edges:
    """As for villages, but over the prior that parishes already carry, and with no miss rate."""
    joined, states = graph.region >= 0, graph.region_states
    # With no miss rate to offset it, `unseen` would rule out the regions of a sparse gazetteer.
    weight = graph.total_weight / (states.density - unseen(states.scale_km) + UNSEEN_ENTRIES)
    return Edges(
        parishes.items[joined],
        regions.items[graph.region[joined]],
        lambda scales: closeness(scales) + ANYWHERE,
        reach=layout.values((regions.located, states.scale_km)),
        weight=layout.values((regions.located, weight)),
    )


def _log(values: Floats) -> Floats:
    return np.log(np.maximum(values, 1e-300))
