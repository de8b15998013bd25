"""A parish's recorded point speaks for the entries and areas of its name that lie there."""

import numpy as np

from hiski_linker.linking.factor import Evidence, Factor
from hiski_linker.linking.geography.prominence import NEAR, RADIUS_SCALES

LEAST_SCALE_KM = 4.0  # a church lies this far from the entry of its parish


def weigh(evidence: Evidence) -> Factor | None:
    candidates, prominence = evidence.candidates, evidence.state.prominence
    rows = np.flatnonzero(~np.isnan(evidence.state.tree.recorded[candidates.node, 0]))
    rows = rows[~evidence.given.is_decided[candidates.node[rows]]]
    if not len(rows):
        return None
    space, odds = candidates.space[rows], np.ones(len(candidates.node))
    scale_km = np.maximum(candidates.radius_km[rows] / RADIUS_SCALES, LEAST_SCALE_KM).astype(float)
    density = prominence.density(NEAR, space, scale_km)
    odds[rows] = evidence.given.odds(candidates.node[rows], space, scale_km, density, prominence)
    return Factor(odds)


def in_words(log10: float) -> str:
    return f"It lies {'at' if log10 > 0 else 'far from'} the point in the table of parishes."
