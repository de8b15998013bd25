"""With no wider place to go by, only a well-known town takes another place's own name."""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.prominence import HAMLET
from hiski_linker.linking.factor import Evidence, Factor
from hiski_linker.linking.geography.prominence import WELL_KNOWN

SMALL_PLACE = 0.3  # what it keeps: gazetteers give many a place its neighbour's name as well


def weigh(evidence: Evidence) -> Factor | None:
    candidates, tree = evidence.candidates, evidence.state.tree
    is_bare = (tree.parent < 0)[candidates.node] & (candidates.rank == ENTRY)
    if not is_bare.any():
        return None
    is_taken = np.bincount(candidates.node[evidence.is_main_name], minlength=len(tree)) > 0
    is_second = is_bare & is_taken[candidates.node] & evidence.is_whole & ~evidence.is_main_name
    people = evidence.state.task.gazetteer.size[candidates.entry] * HAMLET
    return Factor(np.where(is_second, (people / WELL_KNOWN).clip(SMALL_PLACE, 1), 1))


def in_words(log10: float) -> str:
    return "It is only another name of this place, and the main name of a different one."
