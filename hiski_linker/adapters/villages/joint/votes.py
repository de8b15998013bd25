"""Where to try a hub first: the cells of the map for which most of its members have a candidate."""

import numpy as np

from hiski_linker.adapters.villages.joint.atlas import cell_keys
from hiski_linker.adapters.villages.joint.hubs import Modes, Shapes, seeds
from hiski_linker.solver.arrays import Floats, Ints, group_max, group_rank, group_sum
from hiski_linker.solver.geometry import EARTH_RADIUS_KM
from hiski_linker.solver.numbering import number

CELL_SCALES = 5.0  # a cell this wide holds most of a hub
MOST_SEEDS = 24
WITHIN_VOTES = 9.0  # a cell this many nats behind its hub's best is not worth trying


def voted_seeds(
    hub: Ints, share: Floats, member: Ints, space: Floats, odds: Floats, prior: Shapes
) -> Modes:
    """`hub` and `share` are for each member; `member`, `space` and `odds` for each candidate."""
    cell_km = CELL_SCALES * np.exp(prior.mean[hub[member], :1])
    cell = number(cell_keys(space, cell_km))[1].astype(np.int64)
    ballots, ballot = number(member << 32 | cell)
    voter = ballots >> 32
    for_cell = group_sum(ballot, odds, len(ballots))
    vote = np.log1p(for_cell) * share[voter]
    tallies, tally = number(hub[voter] << 32 | ballots & 0xFFFFFFFF)
    votes, voted_hub = group_sum(tally, vote, len(tallies)), tallies >> 32
    pull = (vote / np.maximum(for_cell, 1e-300))[ballot] * odds
    centre = np.stack([group_sum(tally[ballot], pull * a, len(tallies)) for a in space.T], axis=1)
    behind = group_max(voted_hub, votes, len(prior.mean))[voted_hub] - votes
    kept = (group_rank(voted_hub, votes) < MOST_SEEDS) & (behind < WITHIN_VOTES) & (votes > 0.1)
    centre = centre[kept] * EARTH_RADIUS_KM / np.linalg.norm(centre[kept], axis=1, keepdims=True)
    return seeds(voted_hub[kept], centre, prior)
