"""Distances. A metric embeds points once, so that each of many pairs costs little."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hiski_linker.solver.arrays import Floats

EARTH_RADIUS_KM = 6371.0


def to_space(points: Floats) -> Floats:
    """(..., 2) latitude and longitude as (..., 3) kilometres from the Earth's centre."""
    lat, lon = np.radians(points[..., 0]), np.radians(points[..., 1])
    ring, space = EARTH_RADIUS_KM * np.cos(lat), np.empty((*np.shape(lat), 3))
    space[..., 0], space[..., 1] = ring * np.cos(lon), ring * np.sin(lon)
    space[..., 2] = EARTH_RADIUS_KM * np.sin(lat)
    return space


def from_space(space: Floats) -> Floats:
    """The latitude and longitude under each point of space."""
    x, y, z = space[..., 0], space[..., 1], space[..., 2]
    points = np.empty((*x.shape, 2))
    points[..., 0], points[..., 1] = np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)
    return np.degrees(points)


def _arc_km(differences: Sequence[Floats]) -> Floats:
    half_chord = np.minimum(_straight(differences) * (0.5 / EARTH_RADIUS_KM), 1)
    return np.arcsin(half_chord) * (2 * EARTH_RADIUS_KM)


def _straight(differences: Sequence[Floats]) -> Floats:
    total = np.square(differences[0])
    for difference in differences[1:]:
        total += np.square(difference)
    return np.sqrt(total)


def _blocks(differences: Sequence[Floats]) -> Floats:
    return np.abs(differences[0]) + np.abs(differences[1])


@dataclass(frozen=True)
class Metric:
    embed: Callable[[Floats], Floats]
    length: Callable[[Sequence[Floats]], Floats]  # of embedded differences, one array an axis

    def __call__(self, a: Floats, b: Floats) -> Floats:
        """The distances between (..., 2) points that broadcast together."""
        return self.length(list(np.moveaxis(self.embed(a) - self.embed(b), -1, 0)))


great_circle_km = Metric(to_space, _arc_km)
"""Between points of latitude and longitude, in kilometres."""

straight = Metric(np.asarray, _straight)
"""Between points of a space, such as those from `to_space`."""

manhattan = Metric(np.asarray, _blocks)
"""Between points of a plane, in the plane's own unit."""
