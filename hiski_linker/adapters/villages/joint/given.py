"""Points that people gave: the recorded points of parishes, and decisions."""

from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import Decided
from hiski_linker.adapters.villages.joint.atlas import Ground
from hiski_linker.adapters.villages.joint.graph import Leaves, Points
from hiski_linker.adapters.villages.joint.hubs import UNSEEN_ENTRIES, Modes, Shapes, seeds
from hiski_linker.adapters.villages.joint.votes import voted_seeds
from hiski_linker.adapters.villages.options import Options
from hiski_linker.solver.arrays import Floats, Ints
from hiski_linker.solver.geometry import to_space

WRONG_RECORD, WRONG_DECISION = 0.01, 1e-9
LEAST_COVERED = 0.02  # a parish is not even tried at a point with less
DECIDED_ODDS = 100.0  # times the gazetteer's weight: a decided village may yet lie far off


class Given:
    def __init__(self, parishes: pl.DataFrame, decided: Decided, village_parish: Ints) -> None:
        """`village_parish` and the decisions' owners are positions in `parishes`."""
        self.recorded = _parish_points(parishes, decided.parishes)
        self.placed = self.recorded.take(self.recorded.doubt == WRONG_DECISION)
        self.ruled_out = decided.parishes.filter(pl.col("lat").is_null())["owner"].to_numpy()
        self.settled = decided.villages["owner"].to_numpy()
        self.settled_parish = village_parish[self.settled]
        points = decided.villages.select("lat", "lon").to_numpy().astype(float)
        self.has_point = ~np.isnan(points[:, 0])
        self._pins, self._pin_points = np.flatnonzero(self.has_point), points[self.has_point]

    def decided_points(self) -> tuple[Ints, Floats]:
        """The parish and the point of every decision that has one."""
        parish = np.append(self.settled_parish[self._pins], self.placed.parish)
        return parish, np.vstack([self._pin_points, self.placed.points])

    def seeds(self, prior: Shapes, ground: Ground, scale_km: float) -> Modes:
        joined = self.settled_parish[self._pins] >= 0
        pins, space = self._pins[joined], to_space(self._pin_points[joined])
        ones, odds = np.ones(len(self.settled)), np.full(len(pins), DECIDED_ODDS)
        at_pins = voted_seeds(self.settled_parish, ones, pins, space, odds, prior)
        given = self.parish_points(ground, scale_km)
        given = given.take(given.covered > LEAST_COVERED)
        return at_pins.plus(seeds(given.parish, to_space(given.points), prior))

    def with_pins(self, leaves: Leaves, total_weight: float) -> Leaves:
        """A decision speaks in its village's place. The village still hears from its parish."""
        share = np.append(leaves.share, np.ones(len(self.settled)))
        share[self.settled] = 0
        owner, no_entry = len(leaves.parish) + self._pins, np.full(len(self._pins), -1)
        odds = np.full(len(owner), DECIDED_ODDS * total_weight)
        options = leaves.options.plus(Options(owner, no_entry, self._pin_points, odds))
        return Leaves(np.append(leaves.parish, self.settled_parish), share, options)

    def parish_points(self, ground: Ground, scale_km: float) -> Points:
        """A parish recorded beyond the gazetteer must not stretch to take names at its edge."""
        given = self.recorded
        scales_km = np.full((len(given.parish), 1), scale_km)
        density = ground.density(to_space(given.points)[:, None], scales_km)[:, 0]
        covered = density / (density + UNSEEN_ENTRIES)
        return replace(given, covered=np.where(given.doubt == WRONG_DECISION, 1, covered))


def _parish_points(parishes: pl.DataFrame, decided: pl.DataFrame) -> Points:
    recorded = parishes.select(
        owner=pl.int_range(pl.len()), lat="recorded_lat", lon="recorded_lon", doubt=WRONG_RECORD
    )
    decided = decided.select("owner", "lat", "lon", doubt=WRONG_DECISION)
    given = pl.concat([recorded, decided]).unique("owner", keep="last").drop_nulls().sort("owner")
    points = given.select("lat", "lon").to_numpy()
    return Points(given["owner"].to_numpy(), points, given["doubt"].to_numpy(), np.ones(len(given)))
