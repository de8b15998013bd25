"""Sums of bells around many points, taken by cells so that the cost is bounded by the land."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hiski_linker.gazetteer.density import SUMMED_SCALES, closeness
from hiski_linker.gazetteer.sites import Sites, apart_km, cell_centres, cell_keys
from hiski_linker.names.texts import in_batches
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_sum, offsets_of, runs_of
from hiski_linker.solver.numbering import number

CELL_SCALES = 0.7  # a bell is nearly flat across a cell this wide
BATCH_CELLS = 2000  # the cells around so many fit the processor's cache


class Unheard(NamedTuple):
    """Some targets, each of which does not count the sources of one group."""

    of_sources: Ints  # the group of each
    target: Ints
    group: Ints  # of each of those
    sign: int = 1  # -1 gives back what two others have both taken away

    def among(self, is_kept: Bools) -> "Unheard":
        kept = is_kept[self.target]
        return self._replace(target=is_kept.cumsum()[self.target[kept]] - 1, group=self.group[kept])


def smoothed(
    sources: Floats,
    mass: Floats,
    targets: Floats,
    scale_km: float,
    normaliser: Callable[[Floats, Floats], Floats] | None = None,
    unheard: Sequence[Unheard] = (),
) -> Floats:
    """Σ mass · f at each target, each bell divided by `normaliser` of its centre and scale."""
    if not len(sources) or not len(targets):
        return np.zeros(len(targets))
    size_km = CELL_SCALES * scale_km
    (keys, cell), (asked, at) = (number(cell_keys(space, size_km)) for space in (sources, targets))
    centres, points = cell_centres(keys, size_km), cell_centres(asked, size_km)
    if normaliser:
        mass = mass / normaliser(centres, np.full(len(keys), scale_km))[cell]

    def bell(target: Ints, source: Ints) -> Floats:
        scales = apart_km(points.take(target, 0), centres.take(source, 0)) / scale_km
        return closeness(scales) * (scales < SUMMED_SCALES - 0.1)

    sites, in_cell = Sites.of(centres, scale_km), group_sum(cell, mass, len(keys))

    def summed(rows: slice) -> Floats:
        target, source = sites.around(points[rows], SUMMED_SCALES * scale_km * 1.02)
        counted = bell(rows.start + target, source) * in_cell[source]
        return group_sum(target, counted, len(points[rows]))

    total = np.concatenate(in_batches(summed, len(asked), BATCH_CELLS))[at]
    rest = total.copy()
    for each in (each for each in unheard if len(each.target)):
        groups, group = number(each.group)
        of_sources = groups.searchsorted(each.of_sources).clip(max=len(groups) - 1)
        rows = np.flatnonzero(groups[of_sources] == each.of_sources)
        own, of_source = number(of_sources[rows] << 32 | cell[rows])
        wanted, of_target = number(group << 32 | at[each.target])
        target, source = runs_of(offsets_of(own >> 32, len(groups)), wanted >> 32)
        theirs = bell(wanted[target] & 0xFFFFFFFF, own[source] & 0xFFFFFFFF)
        theirs *= group_sum(of_source, mass[rows], len(own))[source]
        rest[each.target] -= each.sign * group_sum(target, theirs, len(wanted))[of_target]
    return rest * (rest > 1e-9 * total)
