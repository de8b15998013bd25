"""What villages say about each other: which repeat one witness, and which want the same entry."""

from dataclasses import dataclass

import numpy as np

from hiski_linker.adapters.villages.graph import Options
from hiski_linker.adapters.villages.model import Model
from hiski_linker.names.smoothing import number
from hiski_linker.solver.arrays import Floats, Ints, group_sum

DOUBT = 0.1  # a spelling with odds below this share of the gazetteer's weight names no entry
SUREST_ODDS = 1e4


def witness_shares(options: Options, parish: Ints, sound: Ints, total_weight: float) -> Floats:
    """1/n for each of a parish's n leaves that sound the same or point at the same entries."""
    leaves, owner = len(parish), options.owner
    pointing = options.odds / (group_sum(owner, options.odds, leaves) + DOUBT * total_weight)[owner]
    together = _sum_alike(pointing, (parish[owner] + 1) << 32 | options.entry)
    others = group_sum(owner, pointing * (together - pointing), leaves)
    repeats = 1 + others / (group_sum(owner, pointing * pointing, leaves) + 1e-9)
    same_sound = _sum_alike(np.ones(leaves), (parish + 1) << 32 | sound)
    return 1 / np.maximum(np.minimum(repeats, 1 + 20 * others), same_sound)


@dataclass(frozen=True)
class Claims:
    """For each option, the odds that its entry is taken by a village of another name."""

    here: Floats  # by one of the same parish
    elsewhere: Floats

    @classmethod
    def of(cls, options: Options, odds: Floats, parish: Ints, sound: Ints) -> "Claims":
        """`odds` are each option's own, rivals aside; `sound` numbers the name that it matched."""
        odds = np.minimum(odds, SUREST_ODDS)
        in_parish = number(options.entry << 32 | parish[options.owner] + 1)[1].astype(np.int64)
        anywhere = _sum_alike(odds, options.entry) - _sum_alike(odds, options.entry << 32 | sound)
        here = _sum_alike(odds, in_parish) - _sum_alike(odds, in_parish << 32 | sound)
        return cls(np.maximum(here, 0), np.maximum(anywhere - here, 0))

    def chances(self) -> Floats:
        """(3, options): that the entry is free, taken here, and taken elsewhere."""
        here = self.here / (1 + self.here)
        elsewhere = (1 - here) * self.elsewhere / (1 + self.elsewhere)
        return np.stack([1 - here - elsewhere, here, elsewhere])

    def factor(self, model: Model) -> Floats:
        return claim_weights(model) @ self.chances()


def claim_weights(model: Model) -> Floats:
    return np.array([model.free, model.taken_here, model.taken_elsewhere])


def _sum_alike(values: Floats, keys: Ints) -> Floats:
    """For each value, the sum of all that have its key."""
    distinct, position = number(keys)
    return group_sum(position, values, len(distinct))[position]
