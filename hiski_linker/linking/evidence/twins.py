"""Twins: a town, its municipality and its district share a name, and the town is what is meant.

That holds unless the name's words or its children say the area.
"""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.linking.answers.choose import are_one_place
from hiski_linker.linking.factor import Evidence, Weight
from hiski_linker.solver.arrays import expand, group_sum, offsets_of

TWIN = 0.05
LIKE_SPELLING = 0.03  # the town's name must fit about as well as the area's


def weigh(evidence: Evidence) -> Weight | None:
    options, tree = evidence.options, evidence.state.tree
    is_plain = ((tree.is_settlement | tree.holds_farms) & (tree.says_area <= 0))[options.node]
    areas, towns = (
        np.flatnonzero(is_plain & is_it) for is_it in (options.rank > ENTRY, options.rank == ENTRY)
    )
    if not len(areas):
        return None
    offsets, node = offsets_of(options.node[towns], len(tree)), options.node[areas]
    area, town = expand(offsets[node], np.diff(offsets)[node])
    area, town = areas[area], towns[town]
    alike = evidence.odds[town] > LIKE_SPELLING * evidence.odds[area]
    alike &= evidence.is_whole[town] | ~evidence.is_whole[area]
    for axis in options.space.T:  # spares most pairs the full test
        area, town = area[alike], town[alike]
        alike = np.abs(axis[area] - axis[town]) <= options.radius_km[area]
    area, town = area[alike], town[alike]
    has_twin = group_sum(
        area, are_one_place(options, area, town, evidence.state.task.gazetteer), len(is_plain)
    )
    return Weight(np.where(has_twin > 0, TWIN, 1))


def in_words(log10: float) -> str:
    return "It is an area that has a town of its own name, and the town is more often meant."
