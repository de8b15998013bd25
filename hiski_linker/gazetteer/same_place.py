"""Which entries are one place. Gazetteers list a town at its church, its station and the middle of
its land."""

import numpy as np

from hiski_linker.gazetteer.density import Density
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_argmax

SAME_PLACE_KM = 4.0  # a village's houses, fields and station
TOWN_KM = 13.0  # a town's or a parish's land
RARE_BEARERS = 3  # so few hardly lie that near by chance. More of them must lie nearer.
SAME_TOWN_KM = 40.0  # the widest municipality's, for two towns with much the same population
LEAST_TOWN, ALIKE_SIZES = 4.0, 1.5  # in hamlets, and a ratio: counts are of different years
AMID_KM = 2.0  # the scale on which a settlement has other entries around it


def find_places(name: Ints, space: Floats, size: Floats, is_area: Bools, density: Density) -> Ints:
    """For each entry, the one that stands for its place. Those of one place share a `name`."""
    one, other = _namesakes_within(name, space, ~is_area)
    smaller, larger = np.minimum(size[one], size[other]), np.maximum(size[one], size[other])
    is_alike = (smaller > LEAST_TOWN) & (larger < ALIKE_SIZES * smaller)
    by_chance_km = TOWN_KM * np.sqrt(RARE_BEARERS / np.bincount(name)[name[one]])
    by_chance_km = by_chance_km.clip(SAME_PLACE_KM, TOWN_KM)
    reach_km = np.select([is_alike, larger > LEAST_TOWN], [SAME_TOWN_KM, TOWN_KM], by_chance_km)
    same = apart_km(space[one], space[other]) <= reach_km
    # Each joins the largest that it is one with, and that one's place in turn.
    member = np.unique(np.append(one[same], other[same]))
    asks, joins = (
        np.concatenate([member, a[same], b[same]]) for a, b in ((one, other), (other, one))
    )
    order = np.lexsort((-joins, size[joins]))
    place = np.arange(len(name), dtype=np.int32)
    place[asks[order]] = joins[order]
    place = place[place][place]
    # Of a place's points, the one amid other entries is the settlement.
    every = np.ones(density.counts.entry_class.max(initial=0) + 1)
    around = density.at(every, space[member], np.full(len(member), AMID_KM))
    group = np.unique(place[member], return_inverse=True)[1]
    place[member] = member[group_argmax(group, around, len(member))[group]]
    return place


def _namesakes_within(name: Ints, space: Floats, counted: Bools) -> tuple[Ints, Ints]:
    """The pairs that are at most SAME_TOWN_KM apart."""
    rows = np.flatnonzero(counted & (np.bincount(name)[name] > 1))
    along = name[rows] * 1e5 + space[rows].sum(axis=1) / np.sqrt(3)
    order = np.argsort(along, kind="stable")
    rows, along = rows[order], np.append(along[order], np.inf)
    space = space.take(rows, 0)
    first, step, pairs = np.arange(len(rows)), 1, [np.empty((2, 0), np.int64)]
    while len(first := first[along[first + step] - along[first] <= SAME_TOWN_KM]):
        near = first[apart_km(space.take(first, 0), space.take(first + step, 0)) <= SAME_TOWN_KM]
        pairs.append(rows[np.stack([near, near + step])])
        step += 1
    one, other = np.concatenate(pairs, axis=1)
    return one, other
