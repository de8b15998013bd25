"""The report's map, as shapes in a picture's coordinates."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.solver.geometry import EARTH_RADIUS_KM, from_space, to_space

WIDTH, MOST_HEIGHT, LEAST_HEIGHT, MARGIN = 900, 1000, 380, 44
# A lone village still gets some country around it.
LEAST_SPAN_KM = 30
# Gazetteer entries are drawn one to a cell of this many pixels: they show where the land is.
BACKDROP_CELL = 3
# The room that a parish's name takes, in pixels.
LETTER_WIDTH, LINE_HEIGHT, LABEL_PADDING = 7, 32, 36
# Any more names would hide the villages.
MOST_LABELS = 32


@dataclass(frozen=True)
class Sheet:
    """An equal-area view from above the middle of the points, so it serves at the poles too."""

    axes: np.ndarray  # rows: east, north and up, in space
    middle_km: np.ndarray
    pixels_per_km: float
    height: int
    width: int = WIDTH

    @classmethod
    def around(cls, points: np.ndarray) -> "Sheet":
        lat, lon = np.radians(from_space(to_space(points).mean(axis=0)))
        east = np.array([-np.sin(lon), np.cos(lon), 0])
        up = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
        axes = np.stack([east, np.cross(up, east), up])
        km = _lambert_km(points, axes)
        low, high = km.min(axis=0), km.max(axis=0)
        span = np.maximum(high - low, LEAST_SPAN_KM)
        scale = float(min((np.array([WIDTH, MOST_HEIGHT]) - 2 * MARGIN) / span))
        height = max(LEAST_HEIGHT, round(span[1] * scale) + 2 * MARGIN)
        return cls(axes, (low + high) / 2, scale, height)

    def place(self, rows: pl.DataFrame, lat: str = "geo_lat", lon: str = "geo_lon") -> pl.DataFrame:
        """The rows that fall on the sheet, with their `x` and `y`."""
        km = _lambert_km(rows.select(lat, lon).to_numpy(), self.axes)
        x, y = ((km - self.middle_km) * self.pixels_per_km).T
        placed = rows.with_columns(
            x=(self.width / 2 + x).round(1), y=(self.height / 2 - y).round(1)
        )
        return placed.filter(
            pl.col("x").is_between(0, self.width), pl.col("y").is_between(0, self.height)
        )

    @property
    def scale_bar(self) -> tuple[int, float]:
        """A round number of kilometres, and its length in pixels."""
        most_km = self.width / 6 / self.pixels_per_km
        power = 10 ** math.floor(math.log10(most_km))
        km = max(step * power for step in (1, 2, 5) if step * power <= most_km)
        return km, round(km * self.pixels_per_km, 1)

    def backdrop(self, entries: pl.DataFrame) -> str:
        """An SVG path with a dot in each cell that holds an entry."""
        cells = self.place(entries.select("lat", "lon"), "lat", "lon").select(
            (pl.col("x", "y") / BACKDROP_CELL).round().cast(pl.Int32) * BACKDROP_CELL
        )
        return dots(cells.unique().sort("y", "x"))


def _lambert_km(points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    seen = to_space(points) @ axes.T
    nearness = np.maximum(1 + seen[:, 2:] / EARTH_RADIUS_KM, 1e-9)
    return seen[:, :2] * np.sqrt(2 / nearness)


def dots(placed: pl.DataFrame) -> str:
    """An SVG path that a round line cap draws as dots: far smaller than an element for each."""
    return placed.select(pl.format("M{} {}h0", "x", "y").str.join()).item()


def labels(parishes: pl.DataFrame) -> list[dict]:
    """The parishes whose names fit without touching an earlier one's."""
    kept: list[dict] = []
    for parish in parishes.iter_rows(named=True):
        if len(kept) < MOST_LABELS and not any(_touch(parish, other) for other in kept):
            kept.append(parish)
    return kept


def _touch(one: dict, other: dict) -> bool:
    room = LETTER_WIDTH * (len(one["parish"]) + len(other["parish"])) / 2 + LABEL_PADDING
    return abs(one["x"] - other["x"]) < room and abs(one["y"] - other["y"]) < LINE_HEIGHT
