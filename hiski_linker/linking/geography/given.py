"""Points that people gave for parishes: recorded in their table, or decided."""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.density import AREA, closeness
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.geography.positions import thickness
from hiski_linker.linking.geography.prominence import NEAR, UNSEEN_ENTRIES, Prominence
from hiski_linker.linking.state import State
from hiski_linker.solver.arrays import Bools, Floats, Ints, frozen
from hiski_linker.solver.geometry import to_space

WRONG_RECORD, WRONG_DECISION = 0.01, 1e-80  # no count of villages outweighs a person
RECORDED_SCALES = 0.7  # a recorded point is the church, which lies nearer the centre than villages
LEAST_COVERED = 0.02  # a parish is not even tried at a point with less
WIDEST_DECIDED, FARTHEST_DECIDED = 1.8, 1.2  # deviations of the scale, and scales from the point


@frozen
class Given:
    """For each node."""

    points: Floats  # or NaN
    is_decided: Bools  # a person put its position there
    covered: Floats  # how well the gazetteer covers the land at the point, from 0 to 1

    @classmethod
    def of(cls, state: State) -> "Given":
        tree, settled, gazetteer = state.tree, state.task.decided.placed, state.task.gazetteer
        node, entry = settled.node, settled.entry
        is_point = (entry < 0) | (gazetteer.within.rank[entry] == ENTRY)
        is_point &= (tree.is_parish_or_region & tree.may_have_position)[node]
        points, is_decided = tree.recorded.copy(), np.zeros(len(tree), bool)
        points[node[is_point]] = settled.points[is_point]
        is_decided[node[is_point]] = True
        # A parish recorded beyond the gazetteer must not stretch to take names at its edge.
        rows, covered = np.flatnonzero(~np.isnan(points[:, 0])), np.zeros(len(tree))
        if not len(rows):
            return cls(points, is_decided, covered)
        scales_km = np.full(len(rows), state.model.parish.scale_km)
        density = state.prominence.density(NEAR, to_space(points[rows]), scales_km)
        covered[rows] = density / (density + UNSEEN_ENTRIES)
        return cls(points, is_decided, np.maximum(covered, is_decided))

    @property
    def is_covered(self) -> Bools:
        return self.covered > LEAST_COVERED

    def odds(
        self, node: Ints, space: Floats, scale_km: Floats, density: Floats, prominence: Prominence
    ) -> Floats:
        """Of the given point, were each node such a bell, against its being just anywhere."""
        scales = apart_km(space, to_space(self.points[node])) / scale_km
        # Where the gazetteer is thinner than usual, the point speaks for a parish that it omits.
        against_chance = np.minimum(
            prominence.total[NEAR] / thickness(density),
            max(prominence.gazetteer.density.land_km2, 1e4) / (AREA * scale_km**2),
        )
        odds = closeness(scales / RECORDED_SCALES) * against_chance / RECORDED_SCALES**2
        decided = odds * (scales < FARTHEST_DECIDED) / WRONG_DECISION
        odds = (1 - WRONG_RECORD) * odds * self.covered[node] + WRONG_RECORD
        return np.nan_to_num(np.where(self.is_decided[node], decided, odds), nan=1)
