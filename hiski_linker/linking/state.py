"""What is given to the solving of a tree, and what each stage of it hands to the next."""

from dataclasses import field
from functools import cached_property

import numpy as np

from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.candidates.entries import Links
from hiski_linker.linking.candidates.spelling import Commonness, Matcher, Matches
from hiski_linker.linking.candidates.written import Written
from hiski_linker.linking.geography.placements import (
    NO_PLACEMENTS,
    NOWHERE,
    Placements,
    Spread,
    spread_of,
)
from hiski_linker.linking.geography.positions import Modes
from hiski_linker.linking.geography.prominence import Prominence
from hiski_linker.linking.model import Model
from hiski_linker.linking.schedule import Stage
from hiski_linker.linking.tables import Settings
from hiski_linker.linking.tree.arrays import Tree
from hiski_linker.linking.tree.decisions import NOTHING_DECIDED, Decided
from hiski_linker.linking.tree.neighbours import NO_NEIGHBOURS
from hiski_linker.names.background import Background
from hiski_linker.solver.arrays import Bools, Floats, Ints, Rows, frozen, group_max
from hiski_linker.solver.numbering import sum_alike

SURE_MASS = 0.9  # then a place's other placements can be left out of a search


@frozen
class Ties(Rows):
    """Pairs of nodes, each pair once for each label."""

    label: np.ndarray  # the kind, and the gap between the rows: "date:2"
    one: Ints
    other: Ints

    @cached_property
    def by_label(self) -> dict[str, "Ties"]:
        return {label: self.take(self.label == label) for label in sorted({*self.label.tolist()})}


@frozen
class Others(Rows):
    """The links of the part of the file that is not being solved."""

    space: Floats
    entry: Ints
    belief: Floats
    root: Ints  # its node in this tree, or else a number past them all
    family: Ints  # likewise: its parent, or a root itself
    has_parent: Bools
    is_village: Bools  # of a parish


_NONE, _NEITHER = np.empty(0, int), np.empty(0, bool)
NO_TIES = Ties(_NONE.astype(str), _NONE, _NONE)
NO_OTHERS = Others(np.empty((0, 3)), _NONE, np.empty(0), _NONE, _NONE, _NEITHER, _NEITHER)


@frozen
class Task:
    gazetteer: Prepared
    matcher: Matcher
    decided: Decided = NOTHING_DECIDED
    settings: Settings = Settings()
    ties: Ties = NO_TIES
    neighbours: Ints = field(default_factory=lambda: NO_NEIGHBOURS)  # (pairs, 2) of parishes
    learns: bool = False
    fixed: Placements = NO_PLACEMENTS  # of the tree's fixed nodes
    others: Others = NO_OTHERS
    other_positions: int = 0  # how many nodes may have one in the part that is not being solved
    log_novel: Floats | None = None  # see `Scores`, if a run has settled it
    alone: bool = False  # each path is a file of its own
    within: Ints = field(default_factory=_NONE.copy)  # see `within.Within`


@frozen
class Circles(Rows):
    """Where the children of some nodes have been searched for."""

    node: Ints
    centre: Floats
    scale_km: Floats


NO_CIRCLES = Circles(_NONE, np.empty((0, 3)), np.empty(0))


@frozen
class Pool:
    """Each stage solves with the few matches that are `live`. A search brings others back."""

    live: Matches
    anywhere: Matches
    # For each node.
    is_sought: Bools  # it has a name, and is not plain
    trials: Floats  # for how many nodes its look-alikes stand, or 0 if none were sought
    searched: Circles
    commonness: Commonness
    background: Background | None


@frozen
class State:
    task: Task
    stage: Stage
    tree: Tree
    written: Written
    model: Model
    prominence: Prominence
    pool: Pool
    modes: Modes
    placements: Placements
    links: Links
    lost: Floats  # for each node: that the gazetteer lacks it, though it covers its parent
    draws: tuple[Ints, Ints]  # see `learning.draws`

    @cached_property
    def placed_mass(self) -> Floats:
        """The most that is believed of any one point for each node's children; and a last 0."""
        placed = self.placements.take(np.isfinite(self.placements.scale_km))
        mass = sum_alike(placed.mass, placed.places())
        return group_max(placed.node, mass, len(self.tree) + 1).clip(0)

    @cached_property
    def is_placed(self) -> Bools:
        return self.placed_mass >= SURE_MASS

    @cached_property
    def likeliest(self) -> Placements:
        """Each node's placement, and last the file's. A leaf's has no mass and no scale."""
        return self.placements.plus(NOWHERE).take(self.placements.best(len(self.tree)))

    @cached_property
    def spread(self) -> Spread:
        """Of those."""
        return spread_of(self.likeliest, self.tree, self.prominence, self.model)
