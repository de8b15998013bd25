"""Sums of bells around many points, taken by cells so that the cost is bounded by the land."""

from collections.abc import Callable

import numpy as np

from hiski_linker.gazetteer.density import SUMMED_SCALES, closeness
from hiski_linker.gazetteer.sites import Sites, apart_km, cell_centres, cell_keys
from hiski_linker.solver.arrays import Floats, Ints, expand, group_sum
from hiski_linker.solver.numbering import number

CELL_SCALES = 0.7  # a bell is nearly flat across a cell this wide


def smoothed(
    sources: Floats,
    mass: Floats,
    targets: Floats,
    scale_km: float,
    normaliser: Callable[[Floats, Floats], Floats] | None = None,
    *groupings: tuple[Ints, Ints],
) -> Floats:
    """Σ mass · f at each target, each bell divided by `normaliser` of its centre and scale.

    Each of up to two `groupings` has the groups of the sources and of the targets. A target does
    not count its own group in either.
    """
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

    reach_km = SUMMED_SCALES * scale_km * 1.02
    target, source = Sites.of(centres, scale_km).around(points, reach_km)
    counted = bell(target, source) * group_sum(cell, mass, len(keys))[source]
    total = group_sum(target, counted, len(asked))[at]

    def of_own(sources_group: Ints, targets_group: Ints) -> Floats:
        own, of_source = number(sources_group << 32 | cell)
        wanted, of_target = number(targets_group << 32 | at)
        first, end = (np.searchsorted(own >> 32, wanted >> 32, side) for side in ("left", "right"))
        target, source = expand(first, end - first)
        counted = bell(wanted[target] & 0xFFFFFFFF, own[source] & 0xFFFFFFFF)
        counted *= group_sum(of_source, mass, len(own))[source]
        return group_sum(target, counted, len(wanted))[of_target]

    rest = total - sum(of_own(*groups) for groups in groupings)
    if len(groupings) == 2:  # what is in both was taken away twice
        one, other = (np.concatenate(groups) for groups in groupings)
        rest += of_own(*np.split(number(one << 32 | other)[1].astype(np.int64), [len(sources)]))
    return rest * (rest > 1e-9 * total)
