"""A whole name beats a part of one: Kansas is not Kansas City less a word while Kansas is there.

There means inside the wider place. With none, only a state or a country is sure to be meant before
a place that is written short. Lists of villages leave out words as a habit, which is learnt.
"""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY, STATE
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.factor import Evidence, Factor
from hiski_linker.linking.geography.prominence import RADIUS_SCALES
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import FARM, FREE, REGION
from hiski_linker.solver.arrays import Floats, group_max

# What is left to a part or a look-alike, and to a town's or an old land's other name.
PART_BESIDE_AREA, PART_BESIDE_TOWN, OTHER_NAME_BESIDE_AREA = 0.002, 0.1, 0.05
VILLAGE_SIZE = 3.0  # in hamlets


def weigh(evidence: Evidence) -> Factor | None:
    candidates, tree = evidence.candidates, evidence.state.tree
    gazetteer, level = evidence.state.task.gazetteer, tree.level[candidates.node]
    # The church Notre-Dame is no Notre-Dame-de-Grâce, nor a farm the town that is called so too.
    size = gazetteer.size[candidates.entry]
    is_town = (level == FARM) & (size > VILLAGE_SIZE) & ~evidence.is_main_name
    is_spot = tree.is_house[candidates.node]
    is_asked = (level >= REGION) | is_spot | is_town
    if not is_asked.any():
        return None
    is_area = candidates.rank > ENTRY
    there, rows = np.zeros(len(size)), np.flatnonzero(evidence.is_whole & is_asked)
    there[rows] = _chance_of_being_there(evidence.state, candidates.take(rows))
    # A hamlet called Stoke does not keep people from calling Stoke Charity so.
    standing = (1 - VILLAGE_SIZE / size).clip(0)
    area, town, main = (
        group_max(candidates.node, there * which, len(tree)).clip(0)[candidates.node]
        for which in (
            is_area,
            (~is_area & (level == FREE)) * standing,
            is_area & evidence.is_main_name & ~evidence.is_old_land,
        )
    )
    part = np.minimum(PART_BESIDE_AREA**area, PART_BESIDE_TOWN**town)
    part[is_spot] = PART_BESIDE_AREA
    is_own = is_area & ~evidence.is_old_land | evidence.is_main_name
    other_name = np.where(is_own, 1, OTHER_NAME_BESIDE_AREA**main)
    odds = np.where(evidence.is_whole, other_name, part)
    return Factor(np.where(is_town, PART_BESIDE_AREA, odds))


def _chance_of_being_there(state: State, candidates: Candidates) -> Floats:
    gazetteer, parent = state.task.gazetteer, state.tree.parent[candidates.node]
    wider = state.likeliest.take(parent)
    has_members = (wider.entry >= 0) & (gazetteer.within.own_area[wider.entry] >= 0)
    is_member = gazetteer.held_once(wider.entry, gazetteer.within.lies_in[candidates.entry])
    is_near = apart_km(candidates.space, wider.space) <= RADIUS_SCALES * wider.scale_km
    inside = np.where(has_members, is_member, is_near) & (candidates.entry != wider.entry)
    is_anywhere = (parent < 0) | np.isinf(wider.scale_km)
    return np.where(is_anywhere, candidates.rank >= STATE, inside * state.placed_mass[parent])


def in_words(log10: float) -> str:
    return "Another place there bears the very name that the record has, and this one does not."
