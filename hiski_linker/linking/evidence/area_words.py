"""Words such as County and socken say that an area is meant, as does a region's level. Town or
stad say that it is not."""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.linking.factor import Evidence, Factor
from hiski_linker.linking.tree.arrays import COUNTRY, REGION
from hiski_linker.solver.arrays import group_max

AGREES, DISAGREES = 5.0, 0.3  # a parish is often known to a gazetteer only by its village
RULED_OUT, ALIKE = 1e-4, 3.0  # but not where it has an area whose name fits about as well


def weigh(evidence: Evidence) -> Factor | None:
    candidates, tree = evidence.candidates, evidence.state.tree
    is_wide = (tree.level == REGION) | (tree.level == COUNTRY)
    if not (tree.says_area.any() or is_wide.any()):
        return None
    says, is_area = tree.says_area[candidates.node], candidates.rank > ENTRY
    of_areas = group_max(candidates.node, evidence.odds * is_area, len(tree))[candidates.node]
    is_ruled_out = (says > 0) | is_wide[candidates.node]
    is_ruled_out &= ~is_area & (of_areas >= evidence.odds / ALIKE)
    cases = [is_ruled_out, is_area & (says > 0), (says != 0) & (is_area | (says > 0))]
    return Factor(np.select(cases, [RULED_OUT, AGREES, DISAGREES], 1))


def in_words(log10: float) -> str:
    if log10 > 0:
        return "The record's words say that an area is meant, and this is one."
    return "The record's words say otherwise on whether a town or an area is meant."
