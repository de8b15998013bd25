"""Where to try a hub first: the cells of the map for which most of its members have a candidate."""

from dataclasses import replace

import numpy as np

from hiski_linker.adapters.villages.joint.atlas import cell_keys
from hiski_linker.adapters.villages.joint.hubs import Modes, Shapes, on_surface, seeds
from hiski_linker.solver.arrays import (
    Floats,
    Ints,
    group_max,
    group_rank,
    group_sum,
    group_sum_rows,
)
from hiski_linker.solver.numbering import number

CELL_SCALES = 5.0  # a cell this wide holds most of a hub
FEWEST_FOR_WIDE = 8.0  # members with a rare name
MOST_SEEDS = 24
LEAST_VOTES = 0.1  # nats
WIDE_DEVIATION = 0.3  # the members have already shown roughly how wide the hub is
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
    centre = group_sum_rows(tally[ballot], pull[:, None] * space, len(tallies))
    behind = group_max(voted_hub, votes, len(prior.mean))[voted_hub] - votes
    kept = (
        (group_rank(voted_hub, votes) < MOST_SEEDS)
        & (behind < WITHIN_VOTES)
        & (votes > LEAST_VOTES)
    )
    return seeds(voted_hub[kept], on_surface(centre[kept]), prior)


def wide_seeds(hub: Ints, space: Floats, weight: Floats, prior: Shapes) -> Modes:
    """For a hub whose rarest names lie far apart, one seed that holds them all.

    The "parish" column of a file may name districts or provinces. All three arrays are for
    candidates, and `weight` is how surely each is its member's place.
    """
    hubs = len(prior.mean)
    total = group_sum(hub, weight, hubs)
    centre = group_sum_rows(hub, weight[:, None] * space, hubs)
    wide = np.flatnonzero(total > FEWEST_FOR_WIDE)
    centre[wide] = on_surface(centre[wide])
    apart_km = np.linalg.norm(space - centre[hub], axis=1)
    log_scale = group_sum(hub, weight * np.log1p(apart_km), hubs)[wide] / total[wide]
    found = seeds(wide, centre[wide], prior)
    mean = np.column_stack([log_scale, found.mean[:, 1]])
    found = replace(
        found,
        mean=mean,
        deviation=found.deviation.clip(max=WIDE_DEVIATION),
        spread_km=np.exp(log_scale) / 3,
    )
    return found.take(log_scale > prior.mean[wide, 0] + 1)
