"""Known homes gathered into sites, each about one town in size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hiski_linker.solver.arrays import Floats, Ints, group_sum, group_sum_rows
from hiski_linker.solver.geometry import from_space, to_space

NEAR_KM = 40  # the paper counts a home this near as right
# In a network that spans one city, every point would be that near. There, near is a part of the
# radius that holds most of the users.
MOST_USERS, NEAR_PER_RADIUS, LEAST_NEAR_KM = 0.9, 4, 0.2
SITES_PER_NEAR = 4
NEARBY_CUBES = 12  # a cube on the Earth's surface touches about this many others


@dataclass(frozen=True)
class Homes:
    points: Floats  # (users, 2) NaN for a user who was not reached
    probability: Floats  # (users,) that the home is within NEAR_KM of the point


def site_size_km(homes: Floats) -> float:
    space = to_space(homes)
    radius_km = np.quantile(np.linalg.norm(space - np.median(space, axis=0), axis=1), MOST_USERS)
    return float(np.clip(radius_km / NEAR_PER_RADIUS, LEAST_NEAR_KM, NEAR_KM)) / SITES_PER_NEAR


@dataclass(frozen=True)
class Sites:
    points: Floats  # (sites, 2) the mean of each one's homes
    people: Floats  # (sites,)
    of_home: Ints  # (homes,)
    near_km: float  # what counts as near on this network's scale

    @classmethod
    def of(cls, homes: Floats, size_km: float) -> "Sites":
        """Cut space into cubes, and let each join the fullest within `size_km`."""
        space = to_space(homes)
        corner = np.floor(space / size_km).astype(np.int64)
        cube = np.unique(corner @ [1 << 42, 1 << 21, 1], return_inverse=True)[1]
        centres, people = _means(cube, space)
        tree = KDTree(centres)
        near = np.asarray(tree.query(centres, NEARBY_CUBES, distance_upper_bound=size_km)[1])
        fullest = near[np.arange(len(near)), np.append(people, 0)[near].argmax(axis=1)]
        site = np.unique(fullest, return_inverse=True)[1][cube]
        centres, people = _means(site, space)
        return cls(from_space(centres), people, site, size_km * SITES_PER_NEAR)

    @cached_property
    def space(self) -> Floats:
        return to_space(self.points)

    def crowd(self, shown: Ints) -> Floats:
        """The share of some homes, given by their sites, that lies near each site."""
        count, tree = len(self.points), KDTree(self.space)
        near = tree.sparse_distance_matrix(tree, self.near_km, output_type="ndarray")
        people = np.bincount(shown, minlength=count) / max(len(shown), 1)
        return group_sum(near["i"], people[near["j"]], count)


def _means(group: Ints, space: Floats) -> tuple[Floats, Floats]:
    sizes = np.bincount(group).astype(float)
    return group_sum_rows(group, space, len(sizes)) / sizes[:, None], sizes
