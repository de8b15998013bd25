"""Known homes gathered into sites, each about one town in size."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hiski_linker.solver.arrays import Floats, Ints, group_sum_rows
from hiski_linker.solver.geometry import from_space, to_space

NEARBY_CUBES = 12  # a cube on the Earth's surface touches about this many others


@dataclass(frozen=True)
class Sites:
    points: Floats  # (sites, 2) the mean of each one's homes
    people: Floats  # (sites,)
    of_home: Ints  # (homes,)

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
        return cls(from_space(centres), people, site)


def _means(group: Ints, space: Floats) -> tuple[Floats, Floats]:
    sizes = np.bincount(group).astype(float)
    return group_sum_rows(group, space, len(sizes)) / sizes[:, None], sizes
