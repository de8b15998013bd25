"""Farms, villages, parishes and regions as one problem for the general solver.

Farms join their village, villages their parish, and parishes their region. Without edges between
neighbouring parishes that is a tree, which one round of belief propagation solves exactly.
"""

from dataclasses import dataclass

from hiski_linker.adapters.villages.joint.hubs import States
from hiski_linker.adapters.villages.model import Model
from hiski_linker.adapters.villages.options import Options
from hiski_linker.solver.arrays import Bools, Floats, Ints, Rows


@dataclass(frozen=True)
class Leaves:
    """What witnesses to a parish's position: its villages, and its own name."""

    parish: Ints  # -1 for a leaf on its own
    share: Floats  # 1/n for each of n spellings of one village
    options: Options


@dataclass(frozen=True)
class Points(Rows):
    """Points given for parishes, sorted by parish."""

    parish: Ints
    points: Floats
    doubt: Floats  # the chance that the point is wrong
    covered: Floats  # how well the gazetteer covers the land at the point, from 0 to 1


@dataclass(frozen=True)
class Farms:
    village: Ints
    share: Floats
    options: Options
    scale_km: float
    lost: Floats  # for each village option: the potential of a farm that the gazetteer lacks
    weight: Floats  # and what makes f into the potential of one that it has
    adrift: Floats  # for each farm option: its potential when its village has no point


@dataclass(frozen=True)
class Graph:
    leaves: Leaves
    parish_states: States
    nowhere: Floats  # each parish's prior for having none of its states
    loose: Bools  # for each parish: that with none of its states, its villages may lie anywhere
    recorded: Points
    region: Ints  # of each parish, or -1
    region_states: States
    neighbours: Ints  # (pairs, 2)
    model: Model
    total_weight: float
    area_km2: float
    farms: Farms | None = None


@dataclass(frozen=True)
class Belief:
    located: Floats  # of each option or state
    none: Floats  # of each item


@dataclass(frozen=True)
class Beliefs:
    leaves: Belief
    parishes: Belief
    regions: Belief
    farms: Belief | None
