"""Words such as County and socken say that an area is meant, as does a region's level. Town or
stad say that it is not."""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.linking.evidence import Evidence, Weight
from hiski_linker.solver.arrays import group_max

AGREES, DISAGREES = 5.0, 0.3  # a parish is often known to a gazetteer only by its village
RULED_OUT, ALIKE = 1e-4, 3.0  # but not where it has an area whose name fits about as well


def weigh(evidence: Evidence) -> Weight | None:
    options = evidence.options
    says = evidence.state.tree.says_area[options.node]
    if not says.any():
        return None
    is_area = options.rank > ENTRY
    of_areas = group_max(options.node, evidence.odds * is_area, len(evidence.state.tree))
    has_area = of_areas[options.node] >= evidence.odds / ALIKE
    return Weight(
        np.select(
            [says == 0, is_area & (says > 0), has_area & (says > 0), is_area | (says > 0)],
            [1, AGREES, RULED_OUT, DISAGREES],
            1,
        )
    )


def in_words(log10: float) -> str:
    if log10 > 0:
        return "The record's words say that an area is meant, and this is one."
    return "The record's words say otherwise on whether a town or an area is meant."
