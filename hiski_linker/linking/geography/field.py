"""The file's own field: where a place with no parent is likely to lie, given the file's others."""

import numpy as np

from hiski_linker.gazetteer.areas import DISTRICT
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.geography.prominence import FAR, Prominence, unseen
from hiski_linker.linking.geography.smoothing import Unheard, smoothed
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import Tree
from hiski_linker.solver.arrays import Floats, Ints, frozen, group_sum
from hiski_linker.solver.numbering import sum_alike

# Bells around the links, from "the very same place" up. A last share lies anywhere.
SCALES_KM = (1.0, 6.0, 20.0, 60.0, 200.0, 600.0)
COARSE_KM = 200.0  # finer bells matter only to settlements with no parent, and cost most
LEAST_BELIEF = 0.05  # fainter links are most of the cost, and little of the mass
NEW_GROUND = 2.0  # as how many links the whole gazetteer counts


def place_of(gazetteer: Prepared, entry: Ints) -> Ints:
    """A number for each entry's place, past those of any nodes."""
    return (1 << 30) + gazetteer.place[entry].astype(np.int64)


@frozen
class Field:
    prominence: Prominence
    space: Floats
    mass: Floats
    root: Ints
    family: Ints  # its parent, or a root itself
    place: Ints  # the root, or for a settlement with no parent, a number for its place
    once: Floats  # the mass, with all the spellings of such a place as one link

    @classmethod
    def of(cls, state: State) -> "Field":
        links, others = state.links, state.task.others
        counted = (links.belief > LEAST_BELIEF) & (links.rank <= DISTRICT) & (not state.task.alone)
        links = links.take(counted & state.tree.is_settlement[links.node])
        root = np.append(state.tree.root[links.node], others.root)
        parent = state.tree.parent[links.node]
        family = np.append(np.where(parent < 0, links.node, parent), others.family)
        belief = np.append(links.belief, others.belief)
        # The many villages of one parish are not many votes for its part of the world.
        mass = belief / np.sqrt(np.maximum(group_sum(root, belief, 0)[root], 1))
        space = np.vstack([links.space, others.space])
        place = np.where(
            np.append(parent < 0, ~others.has_parent),
            place_of(state.task.gazetteer, np.append(links.entry, others.entry)),
            root,
        )
        once = mass / np.where(place == root, 1, np.maximum(sum_alike(mass, place), 1))
        return cls(state.prominence, space, mass, root, family, place, once)

    def unheard(self, tree: Tree, node: Ints, entry: Ints) -> list[Unheard]:
        """The links that each node, were it that entry, must not count.

        A settlement does not hear its siblings, and a wider place nothing under its root.
        One with no parent does not hear the other spellings of its place either.
        """
        if not len(self.mass):
            return []
        parent, is_settlement = tree.parent[node], tree.is_settlement[node]
        own, wider, bare = map(
            np.flatnonzero, (is_settlement, ~is_settlement, is_settlement & (parent < 0))
        )
        place = place_of(self.prominence.gazetteer, entry[bare])
        return [
            Unheard(self.family, own, np.where(parent < 0, node, parent)[own]),
            Unheard(self.root, wider, tree.root[node[wider]]),
            Unheard(self.place, bare, place),
            Unheard(self.family << 32 | self.place, bare, node[bare] << 32 | place, sign=-1),
        ]

    def parts(
        self, space: Floats, least_km: Floats, narrowing: Floats | float, unheard: list[Unheard]
    ) -> Floats:
        """(points, bells + 1): the chance of an entry of weight 1 there, by each part of the field.

        A point does not count bells narrower than its `least_km`.
        "Anywhere" is `narrowing` times smaller than the gazetteer: see `within`.
        """
        anywhere = np.ones(len(space)) * narrowing / self.prominence.total[FAR]
        found = anywhere.astype("f")[:, None].repeat(len(SCALES_KM) + 1, axis=1)
        if not len(self.mass) or not len(space):
            return found
        heard = np.full(len(space), self.mass.sum())
        for each in unheard[:2]:
            heard[each.target] -= group_sum(
                each.of_sources, self.mass, each.group.max(initial=0) + 1
            )[each.group]
        least_km = np.where(heard > 1e-9, least_km, np.inf)
        for column, scale_km in reversed(list(enumerate(SCALES_KM))):
            found[:, column], is_asked = found[:, column + 1], least_km <= scale_km
            # The finest bell is there for the spellings of one place.
            mass, groups = (self.once, unheard) if column else (self.mass, unheard[:2])
            if is_asked.any():
                groups = [each.among(is_asked) for each in groups]
                near = smoothed(self.space, mass, space[is_asked], scale_km, self._density, groups)
                counted = (heard[is_asked] + NEW_GROUND) * mass.sum() / self.mass.sum()
                found[is_asked, column] = (near + NEW_GROUND * anywhere[is_asked]) / counted
        return found

    def _density(self, centres: Floats, scales_km: Floats) -> Floats:
        return self.prominence.density(FAR, centres, scales_km) + unseen(scales_km)
