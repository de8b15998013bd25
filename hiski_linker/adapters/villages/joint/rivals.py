"""What the other villages' links say about a candidate.

An entry is less likely if another village already has it, and more likely the more of the
linked villages nearest to it belong to this parish. The second lets a parish take any shape.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hiski_linker.adapters.villages.options import Options
from hiski_linker.names.index import Forms
from hiski_linker.solver.arrays import Floats, Ints, Rows, group_sum
from hiski_linker.solver.numbering import number

DOUBT = 0.1  # a spelling with odds below this share of the gazetteer's weight names no entry
FAINT_OVERLAP = 0.05  # below this, a leaf hardly repeats others however little else it says
SUREST_ODDS, FAINTEST_ODDS, MARKING_ODDS = 1e4, 0.01, 2.0
NEAREST_LINKS = 7
OWN_SITE_KM = 1.0  # a link this near is the candidate itself, and no neighbour
TERRITORY_STEPS = (0.01, 0.25, 0.5, 0.75)  # of the share of the nearest links that are the parish's


def witness_shares(options: Options, parish: Ints, written: Forms, total_weight: float) -> Floats:
    """1/n for each of a parish's n leaves that sound the same or point at the same entries."""
    leaves, owner = len(parish), options.owner
    pointing = options.odds / (group_sum(owner, options.odds, leaves) + DOUBT * total_weight)[owner]
    heard = pointing > 1e-3
    owner, pointing = owner[heard], pointing[heard]
    together = _sum_alike(pointing, (parish[owner] + 1) << 32 | options.entry[heard])
    others = group_sum(owner, pointing * (together - pointing), leaves)
    repeats = 1 + others / np.maximum(group_sum(owner, pointing * pointing, leaves), FAINT_OVERLAP)
    same_sound = _sum_alike(np.ones(leaves), (parish + 1) << 32 | written.owner_sounds)
    return (np.diff(written.offsets) > 0) / np.maximum(repeats, same_sound)


@dataclass(frozen=True)
class Bids(Rows):
    """Villages' bids for entries."""

    village: Ints
    parish: Ints
    entry: Ints
    sound: Ints  # of the name that matched: within a parish, those alike are no rivals
    odds: Floats  # that the village is the entry, rivals for the entry aside


@dataclass(frozen=True)
class Standing(Rows):
    """How each of some candidates stands among the links."""

    taken: Floats  # (candidates, 3) the chances: free, taken in this parish, taken in another
    territory: Ints  # 0 where no link near it is the parish's, up to len(TERRITORY_STEPS)

    def factor(self, rates: Floats) -> Floats:
        """`rates` has a row for each territory, and a column for each state of being taken."""
        return np.einsum("ij,ij->i", self.taken, rates[self.territory])


class Rivals:
    def __init__(self, bids: Bids, space: Floats) -> None:
        self.bids, self.space = bids.take(bids.odds > FAINTEST_ODDS), space
        marks = self.bids.take((self.bids.odds > MARKING_ODDS) & (self.bids.parish >= 0))
        # Twenty spellings of one village mark its site once.
        self.marks = marks.take(np.unique(marks.entry << 32 | marks.parish, return_index=True)[1])
        self._tree = KDTree(space[self.marks.entry], balanced_tree=False)

    def standing(self, asked: Bids) -> Standing:
        return Standing(self._taken(asked), self._territory(asked))

    def _taken(self, asked: Bids) -> Floats:
        wanted = np.zeros(len(self.space), bool)
        wanted[self.bids.entry] = True
        contested = np.flatnonzero(wanted[asked.entry])
        both = self.bids.plus(asked.take(contested))
        odds = np.append(np.minimum(self.bids.odds, SUREST_ODDS), np.zeros(len(contested)))
        in_parish = number(both.entry << 32 | both.parish + 1)[1].astype(np.int64)
        anywhere, here, alike = (
            _sum_alike(odds, key)[len(self.bids.odds) :]
            for key in (both.entry, in_parish, in_parish << 32 | both.sound)
        )
        here, elsewhere = (
            np.maximum(x, 0) / (1 + np.abs(x)) for x in (here - alike, anywhere - here)
        )
        taken = np.zeros((len(asked.entry), 3))
        taken[contested, 1], taken[contested, 2] = here, (1 - here) * elsewhere
        taken[:, 0] = 1 - taken[:, 1] - taken[:, 2]
        return taken

    def _territory(self, asked: Bids) -> Ints:
        if len(self.marks.entry) <= NEAREST_LINKS:
            return np.full(len(asked.entry), len(TERRITORY_STEPS))
        entries, entry = number(asked.entry)
        apart_km, nearest = map(
            np.asarray, self._tree.query(self.space[entries], NEAREST_LINKS, workers=-1)
        )
        weight = ((apart_km > OWN_SITE_KM) / (apart_km + OWN_SITE_KM) ** 2).astype("f")[entry]
        weight *= self.marks.village.astype(np.int32)[nearest][entry] != asked.village[:, None]
        own = self.marks.parish.astype(np.int32)[nearest][entry] == asked.parish[:, None]
        share = np.einsum("ij,ij->i", weight, own) / (np.einsum("ij->i", weight) + 1e-12)
        return np.searchsorted(TERRITORY_STEPS, share)


def _sum_alike(values: Floats, keys: Ints) -> Floats:
    """For each value, the sum of all that have its key."""
    distinct, position = number(keys)
    return group_sum(position, values, len(distinct))[position]
