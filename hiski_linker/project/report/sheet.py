"""Where points of the Earth fall in a picture."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.geometry import EARTH_RADIUS_KM, from_space, great_circle_km, to_space

# Of the width: the picture's height at most and at least, and its margin.
MOST_HEIGHT, LEAST_HEIGHT, MARGIN = 1.15, 0.45, 0.06
# A lone village still gets some country around it.
LEAST_SPAN_KM = 30
# A point is left off if it lies this many times further out than all but a few others.
FAR_OUT, FEW = 2.0, 0.02


@dataclass(frozen=True)
class Sheet:
    """An equal-area view from above the middle of the points, so it serves at the poles too."""

    axes: Floats  # rows: east, north and up, in space
    middle_km: Floats
    pixels_per_km: float
    width: int
    height: int

    @classmethod
    def around(cls, points: Floats, width: int) -> "Sheet":
        away_km = great_circle_km(points, _middle(points))
        points = points[away_km <= FAR_OUT * np.quantile(away_km, 1 - FEW, method="higher")]
        lat, lon = np.radians(_middle(points))
        east = np.array([-np.sin(lon), np.cos(lon), 0])
        up = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
        axes = np.stack([east, np.cross(up, east), up])
        km = _lambert_km(points, axes)
        low, high = km.min(axis=0), km.max(axis=0)
        span = np.maximum(high - low, LEAST_SPAN_KM)
        scale = float(min(width * (np.array([1, MOST_HEIGHT]) - 2 * MARGIN) / span))
        height = round(max(LEAST_HEIGHT * width, span[1] * scale + 2 * MARGIN * width))
        return cls(axes, (low + high) / 2, scale, width, height)

    def pixels(self, points: Floats) -> Floats:
        """(n, 2) x and y, from the top left corner."""
        from_middle = (_lambert_km(points, self.axes) - self.middle_km) * self.pixels_per_km
        return np.array([self.width, self.height]) / 2 + from_middle * [1, -1]

    def place(self, rows: pl.DataFrame, lat: str = "geo_lat", lon: str = "geo_lon") -> pl.DataFrame:
        """The rows that fall on the sheet, with their `x` and `y`."""
        x, y = self.pixels(rows.select(lat, lon).to_numpy()).T
        return rows.with_columns(x=x, y=y).filter(
            pl.col("x").is_between(0, self.width), pl.col("y").is_between(0, self.height)
        )

    @property
    def scale_bar(self) -> tuple[int, float]:
        """A round number of kilometres, and its length in pixels."""
        most_km = self.width / 5 / self.pixels_per_km
        power = 10 ** math.floor(math.log10(most_km))
        km = max(step * power for step in (1, 2, 5) if step * power <= most_km)
        return km, km * self.pixels_per_km


def _middle(points: Floats) -> Floats:
    return from_space(to_space(points).mean(axis=0))


def _lambert_km(points: Floats, axes: Floats) -> Floats:
    seen = to_space(points) @ axes.T
    nearness = np.maximum(1 + seen[:, 2:] / EARTH_RADIUS_KM, 1e-9)
    return seen[:, :2] * np.sqrt(2 / nearness)
