"""Words such as County and socken say that an area is meant, and Town or stad that it is not."""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.linking.evidence import Evidence, Weight

AGREES, DISAGREES = 5.0, 0.3  # a parish is often known to a gazetteer only by its village


def weigh(evidence: Evidence) -> Weight | None:
    options = evidence.options
    says = evidence.state.tree.says_area[options.node]
    if not says.any():
        return None
    is_area = options.rank > ENTRY
    return Weight(
        np.select(
            [is_area & (says > 0), (says != 0) & (is_area | (says > 0))], [AGREES, DISAGREES], 1
        )
    )


def in_words(log10: float) -> str:
    if log10 > 0:
        return "The record's words say that an area is meant, and this is one."
    return "The record's words say otherwise on whether a town or an area is meant."
