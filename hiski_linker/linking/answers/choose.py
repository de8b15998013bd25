"""From beliefs in entries to one choice for each node. Entries that are one place are pooled."""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.gazetteer.prominence import HAMLET
from hiski_linker.gazetteer.same_place import SAME_PLACE_KM
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    Ints,
    frozen,
    group_argmax,
    group_max,
    group_order,
    group_rank,
    group_sum,
    offsets_of,
    runs_of,
)

COVERAGE = 0.9  # what a radius should hold
ENTRY_RADIUS_KM = 1.0  # a village is not a point
PEOPLE_PER_KM2 = 3000.0  # and a city is as wide as its people would fill
MOST_POOLED = 12  # candidates of a node that are compared with one another
FAR_POINT = 0.5  # the merit of a point in a place's land against one in its settlement
CLOSE_CALL = 0.5  # of the best merit
PREFERRED_SHARE = 0.15  # of the place's belief: a town with less only shares a word with its area
# A town is the twin of the area that it names, unless the area is both wide and far larger.
TWIN_KM, TWIN_SIZES = 50.0, 40.0


@frozen
class Chosen:
    # For each node.
    candidate: Ints  # or -1
    probability: Floats  # with those that are the same place
    rival: Floats  # that of the likeliest other place
    # For each candidate.
    is_pooled: Bools

    def is_linked(self, threshold: float) -> Bools:
        is_toss_up = self.rival > self.probability / 2
        return np.asarray((self.candidate >= 0) & (self.probability >= threshold) & ~is_toss_up)


def own_radius_km(candidates: Candidates, gazetteer: Prepared) -> Floats:
    people = gazetteer.size[candidates.entry] * HAMLET * (candidates.entry >= 0)
    town_km = np.sqrt(people / PEOPLE_PER_KM2 / np.pi).clip(ENTRY_RADIUS_KM)
    return np.where(
        candidates.rank > ENTRY, candidates.radius_km, np.maximum(town_km, candidates.radius_km)
    )


def choose(
    candidates: Candidates, belief: Floats, by_name: Floats, gazetteer: Prepared, prefers: Ints
) -> Chosen:
    """Of a town and its twin, a node `prefers` the area (1), the town (-1), or the likelier (0).

    Candidates are in order of id, so that of equals the lowest id wins.
    """
    nodes = len(prefers)
    live = np.flatnonzero((belief > 0) & (group_rank(candidates.node, belief) < MOST_POOLED))
    kept, mass = candidates.take(live), belief[live]
    node, offsets = kept.node, offsets_of(kept.node, nodes)
    one, other = runs_of(offsets, node)
    same = are_one_place(kept, one, other, gazetteer)
    pooled = group_sum(one, mass[other] * same, len(live))
    centre = group_argmax(node, pooled + 0.01 * mass, nodes)
    in_pool = np.zeros(len(live), bool)
    in_pool[other[same & (one == centre[node[one]])]] = True
    is_preferred = np.where(kept.rank > ENTRY, 1, -1) == np.sign(prefers)[node]
    of_kind = group_sum(node, mass * is_preferred * in_pool, nodes)[node]
    is_preferred &= of_kind > PREFERRED_SHARE * pooled[centre[node]]
    # A place's far points are only in its land.
    off_km = apart_km(kept.space, gazetteer.space(gazetteer.place[kept.entry]))
    standing = np.where(off_km <= SAME_PLACE_KM, 1, FAR_POINT)
    merit = mass * standing
    in_choice = in_pool & (
        is_preferred | (group_sum(node, in_pool & is_preferred, nodes) == 0)[node]
    )
    # Names settle a close call, which the least change elsewhere in the file would otherwise turn.
    in_choice &= merit >= CLOSE_CALL * group_max(node, merit * in_choice, nodes)[node]
    best = group_argmax(node, np.where(in_choice, by_name[live] * standing, -1), nodes)
    apart = group_sum(one, mass[other] * same * ~in_pool[other], len(live)) * ~in_pool
    is_pooled = np.zeros(len(belief), bool)
    is_pooled[live[in_pool]] = True
    return Chosen(
        np.append(live, -1)[best],
        np.minimum(np.append(pooled, 0)[centre], 1),
        group_max(node, apart, nodes).clip(0),
        is_pooled,
    )


def are_one_place(candidates: Candidates, one: Ints, other: Ints, gazetteer: Prepared) -> Bools:
    radius_km, size = own_radius_km(candidates, gazetteer), gazetteer.size[candidates.entry]
    distance_km = apart_km(candidates.space[one], candidates.space[other])
    is_area = candidates.rank > ENTRY
    swap = (radius_km + 1e5 * is_area)[one] > (radius_km + 1e5 * is_area)[other]
    small, large = np.where(swap, other, one), np.where(swap, one, other)
    is_twin = (radius_km[large] <= TWIN_KM) | (size[large] <= TWIN_SIZES * size[small])
    place = np.where(
        candidates.entry >= 0, gazetteer.place[candidates.entry], ~np.arange(len(size))
    )
    return np.where(
        is_area[large],
        is_twin & (distance_km <= radius_km[large]),
        (distance_km <= np.maximum(radius_km[large], SAME_PLACE_KM)) | (place[one] == place[other]),
    )


def covering_km(owner: Ints, reach_km: Floats, mass: Floats, beyond_km: Floats) -> Floats:
    """For each owner, the least reach that holds nine tenths of its mass.

    What `mass` leaves over lies at `beyond_km`, or is left out of account where that is NaN.
    """
    owners = len(beyond_km)
    known = np.flatnonzero(~np.isnan(beyond_km))
    rest = np.maximum(1 - group_sum(owner, mass, owners), 0)[known]
    owner, mass = np.append(owner, known), np.append(mass, rest)
    reach_km = np.append(reach_km, beyond_km[known])
    offsets = offsets_of(owner, owners)
    order = group_order(owner, -reach_km)
    owner, reach_km, mass = owner[order], reach_km[order], mass[order]
    before = np.cumsum(mass) - mass
    needed = before - before[offsets[owner]] < COVERAGE * group_sum(owner, mass, owners)[owner]
    radius_km = group_max(owner[needed], reach_km[needed], owners)
    return np.where(np.isinf(radius_km), np.nan, radius_km)
