"""Twins: a town, its municipality and its district share a name, and the town is what is meant.

That holds unless the name's words or its children say the area.
"""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY, STATE
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.answers.choose import are_one_place
from hiski_linker.linking.factor import Evidence, Factor
from hiski_linker.linking.tree.arrays import FREE
from hiski_linker.solver.arrays import Ints, group_max, offsets_of, runs_of

TWIN = 0.12  # the area's odds, which cancel most of what it weighs more; set on the real sets
LIKE_SPELLING = 0.03  # the town's name must fit about as well as the area's


def weigh(evidence: Evidence) -> Factor | None:
    candidates, tree = evidence.candidates, evidence.state.tree
    is_leaf = (tree.is_settlement | tree.holds_farms)[candidates.node]
    is_plain = (tree.says_area <= 0)[candidates.node]
    is_known = candidates.renown == 1
    # An old land is named after its capital, which rows that end there more often mean.
    ends_rows = (tree.ends_rows & (tree.level == FREE))[candidates.node] & evidence.is_old_land
    areas = np.flatnonzero(is_plain & (candidates.rank > ENTRY) & (is_leaf | ends_rows))
    towns = np.flatnonzero(is_plain & (candidates.rank == ENTRY))
    if not len(areas):
        return None
    offsets, node = offsets_of(candidates.node[towns], len(tree)), candidates.node[areas]
    area, town = runs_of(offsets, node)
    area, town = areas[area], towns[town]
    is_whole = evidence.is_whole
    is_spelt_alike = evidence.odds[town] > LIKE_SPELLING * evidence.odds[area]
    alike = np.where(
        is_whole[area],
        is_whole[town] & (is_spelt_alike | is_known[town]),
        is_spelt_alike,
    )
    alike &= is_leaf[town] | is_known[town]
    for axis in candidates.space.T:  # spares most pairs the full test
        area, town = area[alike], town[alike]
        alike = np.abs(axis[area] - axis[town]) <= candidates.radius_km[area]
    area, town = area[alike], town[alike]
    gazetteer = evidence.state.task.gazetteer
    are_twins = are_one_place(candidates, area, town, gazetteer)
    asked = np.flatnonzero(are_twins & evidence.is_main_name[area] & ~evidence.is_main_name[town])
    are_twins[asked] = _is_named_after(
        gazetteer, candidates.entry[area[asked]], candidates.entry[town[asked]]
    )
    area, town, odds = area[are_twins], town[are_twins], np.ones(len(is_plain))
    # An area is often listed in English and its city not, which says nothing of what is meant.
    is_state = (candidates.rank >= STATE) & evidence.is_main_name & ~evidence.is_old_land
    spelling = np.where(
        is_whole[town] & ~is_state[area], evidence.odds[town] / evidence.odds[area], 1
    )
    best = group_max(area, np.minimum(spelling, 1), len(odds))
    odds[area] = TWIN * best[area]
    return Factor(odds)


def _is_named_after(gazetteer: Prepared, area: Ints, town: Ints) -> list[bool]:
    """Florence is also the province of Firenze, but Hudson County is not called Jersey City."""
    names = (
        gazetteer.name.gather(town),
        gazetteer.name.gather(area),
        gazetteer.alt_names.gather(area),
    )
    return [name in own or name in others for name, own, others in zip(*names, strict=True)]


def in_words(log10: float) -> str:
    return "It is an area that has a town of its own name, and the town is more often meant."
