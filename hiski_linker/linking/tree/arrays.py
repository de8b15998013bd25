"""The tree that is solved: the nodes, and the wider places that their parts add, as arrays."""

from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from hiski_linker.linking.tables import LEVELS
from hiski_linker.solver.arrays import Bools, Floats, Ints, Rows, frozen, group_sum

FARM, VILLAGE, PARISH, REGION, COUNTRY, FREE = range(len(LEVELS) + 1)
"""A node's level. FREE is that of a part of a cell, which nobody gave one."""


@frozen
class Tree(Rows):
    """The first rows are those of the table of nodes."""

    parent: Ints  # -1 for a root
    level: Ints
    bracketed: Bools  # its parent's name was in brackets, and may as well be its own
    is_house: Bools  # its words make it a building or a street in its parent
    ends_rows: Bools  # some rows name nothing finer
    is_landmark: Bools  # it is named within its children's own parts, as in Wing near Uppingham
    repeats: Ints  # the wider place whose name it only repeats, or -1
    says_area: Ints  # 1 if its words call it an area, and -1 if a town
    years: Floats  # (nodes, 2) of its first and last record, or NaN
    recorded: Floats  # (nodes, 2) its point in the table of parishes, or NaN
    is_fixed: Bools  # it lies outside what is being solved, and keeps its placements
    is_open: Bools  # it may have a position though it has no children

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def stands_for(self) -> Ints:
        """Each node, or the village that a farm of the same name is."""
        return np.where(
            (self.level == FARM) & (self.repeats >= 0), self.repeats, np.arange(len(self))
        )

    @cached_property
    def children(self) -> Ints:
        return np.bincount(self.parent + 1, minlength=len(self) + 1)[1:]

    @cached_property
    def holds(self) -> Bools:
        """Whether other places lie in it."""
        return (self.children > 0) | self.is_open

    @cached_property
    def is_parish_or_region(self) -> Bools:
        """Whether it is a parish or a region, which often bears the name of a place in it."""
        return (self.level == PARISH) | (self.level == REGION)

    @cached_property
    def holds_farms(self) -> Bools:
        farms = self.over_children(self.level == FARM)
        return (farms == self.children) & (farms > 0) | (self.level == VILLAGE)

    @cached_property
    def is_settlement(self) -> Bools:
        """Whether it is missing as often as its parent's miss rate says. Wider places differ."""
        return ~self.holds | (self.level <= VILLAGE)

    @cached_property
    def may_have_position(self) -> Bools:
        """One child shows a position only with the help of a parish's name or point."""
        enough = (self.children > 1) | (self.level == PARISH) | ~np.isnan(self.recorded[:, 0])
        return ~self.is_settlement & enough & ~self.is_fixed

    @cached_property
    def ancestors(self) -> list[Ints]:
        return ancestors_of(self.parent)

    @cached_property
    def depth(self) -> Ints:
        return np.sum([above >= 0 for above in self.ancestors], axis=0) - 1

    @cached_property
    def root(self) -> Ints:
        return roots_of(self.parent)

    @property
    def is_one_path(self) -> bool:
        return bool((~self.holds).sum() == 1)

    def of_parent(self, values: np.ndarray, at_root: float) -> np.ndarray:
        return np.append(values, at_root)[self.parent]

    def over_children(self, values: Floats | Bools) -> Floats:
        """For each node, the sum of its children's values."""
        return group_sum(self.parent + 1, values, len(self) + 1)[1:]

    def with_second_places(self, node: Ints, child: Ints, second_of_child: Ints) -> "Tree":
        """Add a nameless second place for each `node`, and move some of its children there."""
        parent = self.parent.copy()
        parent[child] = len(self) + second_of_child
        seconds = self.take(node)
        return replace(self, parent=parent).plus(
            replace(seconds, recorded=seconds.recorded * np.nan)
        )


def roots_of(parent: Ints) -> Ints:
    return reduce(lambda root, above: np.where(above >= 0, above, root), ancestors_of(parent))


def ancestors_of(parent: Ints) -> list[Ints]:
    """Each node itself, its parent, its grandparent and so on, with -1 past the root."""
    found: list[Ints] = [np.arange(len(parent))]
    parent = np.append(parent, -1)
    while (above := parent[found[-1]]).max(initial=-1) >= 0:
        found.append(above)
    return found
