"""The entries that each node may be."""

import numpy as np

from hiski_linker.solver.arrays import Bools, Floats, Ints, Rows, frozen


@frozen
class Candidates(Rows):
    """Sorted by node, and then by entry."""

    node: Ints
    entry: Ints  # -1 for a point that a person gave
    space: Floats
    rank: Ints  # see `areas.RANKS`
    radius_km: Floats  # of an area or a rough point, and else 0
    weight: Floats  # (candidates, 3): see `prominence`
    renown: Floats  # 1 for a place that is known beyond its own area

    @property
    def keys(self) -> Ints:
        return self.node << 32 | self.entry + 1


@frozen
class Links(Rows):
    """What a solve believed of the candidates, sorted as they are."""

    node: Ints
    entry: Ints
    space: Floats
    rank: Ints
    belief: Floats
    sound: Ints  # of the name that matched
    is_exact: Bools  # it is whole, and spelt just so

    @property
    def keys(self) -> Ints:
        return self.node << 32 | self.entry + 1

    def belief_in(self, candidates: "Candidates | Links") -> Floats:
        """NaN for a candidate that is new."""
        keys = np.append(self.keys, 1 << 62)
        row = np.searchsorted(keys, candidates.keys)
        return np.where(keys[row] == candidates.keys, np.append(self.belief, 0)[row], np.nan)

    def moved_from(self, earlier: "Links") -> float:
        return float(np.abs(self.belief - np.fmax(earlier.belief_in(self), 0)).sum())


_NONE = np.empty(0, np.int64)
NO_LINKS = Links(_NONE, _NONE, np.empty((0, 3)), _NONE, np.empty(0), _NONE, np.empty(0, bool))
