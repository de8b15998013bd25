"""A parish's recorded point speaks for the entries and areas of its name that lie there."""

import numpy as np

from hiski_linker.linking.factor import Evidence, Weight
from hiski_linker.linking.geography.prominence import NEAR, RADIUS_SCALES

LEAST_SCALE_KM = 4.0


def weigh(evidence: Evidence) -> Weight | None:
    options, weights = evidence.options, evidence.state.weights
    rows = np.flatnonzero(~np.isnan(evidence.state.tree.recorded[options.node, 0]))
    rows = rows[~evidence.given.is_decided[options.node[rows]]]
    if not len(rows):
        return None
    space, odds = options.space[rows], np.ones(len(options.node))
    scale_km = np.maximum(options.radius_km[rows] / RADIUS_SCALES, LEAST_SCALE_KM).astype(float)
    density = weights.gazetteer.density.at(weights.by_class[NEAR], space, scale_km)
    odds[rows] = evidence.given.odds(options.node[rows], space, scale_km, density, weights)
    return Weight(odds)


def in_words(log10: float) -> str:
    return f"It lies {'at' if log10 > 0 else 'far from'} the point in the table of parishes."
