"""How thickly entries lie, at any scale and under any weights, from counts by cell and class."""

from functools import cached_property

import numpy as np

from hiski_linker.gazetteer.sites import Sites, apart_km, cell_keys
from hiski_linker.names.texts import Keep, in_batches, in_memory
from hiski_linker.solver.arrays import (
    Floats,
    Ints,
    frozen,
    group_sum,
    group_sum_rows,
    offsets_of,
    runs_of,
)
from hiski_linker.solver.numbering import number

AREA = 1.5 * np.pi  # the integral of `closeness` over the plane
SUMMED_SCALES = 3.2  # a box this wide each way holds 98% of that
LEVELS = 11  # the entries themselves, and then cells of 2, 4 ... 1,024 km
AREA_LEVEL = 4  # on average the ground cuts 1.5 cubes for each square of their size
BATCH_GROUPS = 256
FEW_CELLS = 1000


def closeness(scales: Floats) -> Floats:
    """The bell f of a distance in scales: (1 + d²/4.5)⁻⁴, a normal with a longer tail."""
    return _of_squares(scales * scales)


def _of_squares(squared_scales: Floats) -> Floats:
    inverse = 4.5 / (4.5 + squared_scales)
    inverse *= inverse
    return inverse * inverse


@frozen
class Counts:
    """How many entries of each class some sets hold."""

    offsets: Ints
    entry_class: Ints
    count: Floats

    @classmethod
    def of(cls, owner: Ints, entry_class: Ints, count: Floats, owners: int) -> "Counts":
        keys, position = number(owner.astype(np.int64) << 16 | entry_class)
        counts = group_sum(position, count, len(keys)).astype(np.float32)
        return cls(offsets_of(keys >> 16, owners), (keys & 0xFFFF).astype(np.uint16), counts)

    @classmethod
    def joined(cls, parts: list["Counts"]) -> "Counts":
        return cls(
            np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])),
            np.concatenate([part.entry_class for part in parts]),
            np.concatenate([part.count for part in parts]),
        )

    def weigh(self, sets: Ints, weight: Floats) -> Floats:
        """Each set's sum of the `weight` of its entries' classes."""
        which, row = runs_of(self.offsets, sets)
        return group_sum(which, weight.take(self.entry_class[row]) * self.count[row], len(sets))

    def by_class(self, group: Ints, sets: Ints, part: Floats, shape: tuple[int, ...]) -> Floats:
        """(groups, classes) counts, where each group has these parts of these sets."""
        which, row = runs_of(self.offsets, sets)
        cell = group[which] * shape[1] + self.entry_class[row]
        return group_sum(cell, part[which] * self.count[row], shape[0] * shape[1]).reshape(shape)


@frozen
class Density:
    """The cells of all levels, the finest first."""

    offsets: Ints  # of each level's
    sites: Sites  # with a layer for each level
    space: Floats  # (3, cells): the middle of each one's entries
    counts: Counts

    @classmethod
    def of(cls, space: Floats, entry_class: Ints, keep: Keep = in_memory) -> "Density":
        size: Floats = np.ones(len(space), np.float32)
        counts = [Counts(np.arange(len(space) + 1), entry_class.astype(np.uint16), size)]
        sites, middles = [Sites.of(space, 2.0)], [space.T.astype("f")]
        for level in range(1, LEVELS):
            keys, cell = number(cell_keys(space, 2.0**level))
            sums = group_sum_rows(cell, space * size[:, None], len(keys))
            size, finer = group_sum(cell, size, len(keys)), counts[-1]
            space, owner = sums / size[:, None], np.repeat(cell, np.diff(finer.offsets))
            counts.append(Counts.of(owner, finer.entry_class, finer.count, len(keys)))
            sites.append(Sites.of(space, 2.0 ** (level + 1)))
            middles.append(space.T.astype("f"))
        offsets = np.cumsum([0, *(len(each.row) for each in sites)])
        for each, first in zip(sites, offsets, strict=False):
            each.row[:] += first
        layers = keep(Sites.of_layers(sites))
        del sites
        return cls(offsets, layers, keep(np.hstack(middles)), keep(Counts.joined(counts)))

    @property
    def land_km2(self) -> float:
        """Roughly, of the land that has entries."""
        return float(np.diff(self.offsets)[AREA_LEVEL] * 4.0**AREA_LEVEL / 1.5)

    @cached_property
    def coarse(self) -> tuple[Floats, Floats]:
        """The middles and the entries of the finest cells that are few, or else the coarsest."""
        level = np.argmax(np.append(np.diff(self.offsets)[:-1] <= FEW_CELLS, True))
        cells = np.arange(*self.offsets[level : level + 2])
        return self.space[:, cells].T.astype(float), self.counts.weigh(cells, np.ones(1 << 16))

    def total(self, weight: Floats, centres: Floats, scales_km: Floats) -> Floats:
        """Z = Σ weight · f over all entries, for (groups, bells) centres and scales.

        A group's bells lie together, and are of like scale. `weight` is by class.
        """
        total = np.zeros(scales_km.shape)
        if not total.size:
            return total
        middle, usual_km = centres.mean(axis=1), np.exp(np.log(scales_km).mean(axis=1))
        axes, per_km2 = centres.transpose(2, 1, 0).astype("f"), (scales_km.T**-2).astype("f")

        def add_up(rows: slice) -> None:
            group, cell = self._near(middle[rows], usual_km[rows])
            counts = np.bincount(group, minlength=len(usual_km[rows]))
            squared = sum(
                np.square(own[:, rows].repeat(counts, 1) - theirs.take(cell))
                for own, theirs in zip(axes, self.space, strict=True)
            )
            bell = _of_squares(squared * per_km2[:, rows].repeat(counts, 1))
            touched, position = number(cell)
            bell *= self.counts.weigh(touched, weight).astype("f")[position]
            firsts = (counts.cumsum() - counts)[counts > 0]
            total[rows][counts > 0] = np.add.reduceat(bell, firsts, axis=1).T

        in_batches(add_up, len(total), BATCH_GROUPS)
        return total

    def at(self, weight: Floats, centres: Floats, scales_km: Floats) -> Floats:
        """Z of single bells."""
        return self.total(weight, centres[:, None], scales_km[:, None])[:, 0]

    def by_class(self, centres: Floats, scales_km: Floats, classes: int) -> Floats:
        """(bells, classes): Σ f over each class's entries."""
        found = np.zeros((len(centres), classes))

        def add_up(rows: slice) -> None:
            group, cell = self._near(centres[rows], scales_km[rows])
            km = apart_km(self.space[:, cell].T, centres[rows].take(group, 0))
            nearness = closeness(km / scales_km[rows][group])
            found[rows] = self.counts.by_class(group, cell, nearness, found[rows].shape)

        in_batches(add_up, len(found), BATCH_GROUPS)
        return found

    def _near(self, centres: Floats, scales_km: Floats) -> tuple[Ints, Ints]:
        """(bell, cell) pairs."""
        level = np.floor(np.log2(scales_km) + 0.5).clip(0, LEVELS - 1).astype(int)
        return self.sites.around(centres, SUMMED_SCALES * scales_km, level)
