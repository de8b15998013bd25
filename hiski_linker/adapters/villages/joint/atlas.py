"""Where the gazetteer's entries lie, and how thickly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hiski_linker.solver.arrays import Floats, Ints, group_sum, group_sum_rows
from hiski_linker.solver.geometry import to_space
from hiski_linker.solver.numbering import number

CELLS_SUMMED = 96  # with cells half a scale to one scale wide, these hold most of the kernel
FINEST_CELL = -2  # log2 km
NEARBY_SCALES, MOST_NEARBY = 5.5, 2000  # beyond these, an entry needs a near-exact name to count
AREA_CELL = 4  # log2 km; on average the ground cuts 1.5 cubes for each square of their size
BATCH_MODES = 64

AREA = 1.5 * np.pi  # the integral of `closeness` over the plane


def closeness(scales: Floats) -> Floats:
    """The kernel f of a distance in scales: (1 + d²/4.5)⁻⁴, a normal with a longer tail."""
    inverse = 4.5 / (4.5 + scales * scales)
    inverse *= inverse
    return inverse * inverse


def cell_keys(space: Floats, size_km: float | Floats) -> Ints:
    """One integer for each cube of space, which has no poles or meridians to mind."""
    cube = np.floor(space / size_km).astype(np.int64) + (1 << 15)
    return cube[:, 0] << 32 | cube[:, 1] << 16 | cube[:, 2]


@dataclass(frozen=True)
class _Cells:
    of_entry: Ints
    tree: KDTree


class Atlas:
    def __init__(self, points: Floats) -> None:
        self.points = points
        self.space = to_space(points)
        self._cells: dict[int, _Cells] = {}

    @cached_property
    def _tree(self) -> KDTree:
        return _tree(self.space)

    @cached_property
    def area_km2(self) -> float:
        """Roughly, of the land that has entries."""
        return self._cells_of_size(AREA_CELL).tree.n * 4.0**AREA_CELL / 1.5

    def nearby(self, centre: Floats, scale_km: float, weight: Floats) -> tuple[Ints, Floats]:
        """The entries that a hub's members are likeliest to be, and f of each one's distance."""
        found = self._tree.query_ball_point(centre, NEARBY_SCALES * scale_km)
        entries = np.fromiter(found, np.int64, len(found))
        offsets = self.space.take(entries, axis=0) - centre
        nearness = closeness(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) / scale_km)
        if len(entries) <= MOST_NEARBY:
            return entries, nearness
        best = np.argpartition(nearness * weight[entries], -MOST_NEARBY)[-MOST_NEARBY:]
        return entries[best], nearness[best]

    def density(self, weight: Floats, centres: Floats, scales_km: Floats) -> Floats:
        """Z = Σ weight · f over all entries, for (groups, states) centres and scales.

        A group's states lie together, and entries are summed by cells near their scale in size.
        """
        total = np.empty(scales_km.shape)
        size = np.floor(np.log2(scales_km).mean(axis=1) + 0.3).clip(FINEST_CELL).astype(int)
        for log_size in np.unique(size).tolist():
            cells = self._cells_of_size(log_size)
            mass = group_sum(cells.of_entry, weight, cells.tree.n).astype(np.float32)
            groups = np.flatnonzero(size == log_size)
            middle = centres[groups].mean(axis=1)
            count = min(CELLS_SUMMED, cells.tree.n)
            near = np.reshape(cells.tree.query(middle, count, workers=-1)[1], (len(groups), count))
            for start in range(0, len(groups), BATCH_MODES):
                part = slice(start, start + BATCH_MODES)
                a = (centres[groups[part]] - middle[part, None]).astype(np.float32)
                b = (cells.tree.data[near[part]] - middle[part, None]).astype(np.float32)
                squared = -2 * a @ b.transpose(0, 2, 1)
                squared += (a * a).sum(2)[:, :, None]
                squared += (b * b).sum(2)[:, None]
                scales = np.sqrt(np.abs(squared)) / scales_km[groups[part], :, None].astype("f")
                total[groups[part]] = (closeness(scales) @ mass[near[part], None])[..., 0]
        return total

    def _cells_of_size(self, log_size: int) -> _Cells:
        if log_size not in self._cells:
            keys, cell = number(cell_keys(self.space, 2.0**log_size))
            sums = group_sum_rows(cell, self.space, len(keys))
            self._cells[log_size] = _Cells(cell, _tree(sums / np.bincount(cell)[:, None]))
        return self._cells[log_size]


@dataclass(frozen=True)
class Ground:
    """An atlas with today's weights."""

    atlas: Atlas
    weight: Floats  # of each entry
    total: float

    def density(self, centres: Floats, scales_km: Floats) -> Floats:
        return self.atlas.density(self.weight, centres, scales_km)


def _tree(space: Floats) -> KDTree:
    return KDTree(space, leafsize=32, balanced_tree=False, compact_nodes=False)
