"""Square cells over a city. Only those that hold a teaching photo are candidates."""

from dataclasses import dataclass

import numpy as np

from hiski_linker.errors import InputError
from hiski_linker.graphs.photos.album import Album
from hiski_linker.solver.arrays import Floats, Ints
from hiski_linker.solver.geometry import EARTH_RADIUS_KM, from_space, to_space

KM_PER_DEGREE = np.radians(EARTH_RADIUS_KM)
LEAST_CELL_KM, MOST_CELL_KM = 0.01, 1000  # from the error of a GPS to the size of a country
MOST_CELLS = 4000  # each kind of edge has a matrix of this many squared
# A cell is stray if few users were there, and it lies much further out than most photos do.
STRAY_USERS, STRAY_FACTOR, STRAY_LEAST_KM = 3, 10, 25


@dataclass(frozen=True)
class Plane:
    """A flat map in kilometres east and north of `origin`, ruled into cells."""

    origin: Floats
    cell_km: float

    @property
    def _scale(self) -> Floats:
        return KM_PER_DEGREE * np.array([1, np.cos(np.radians(self.origin[0]))])

    def to_km(self, points: Floats) -> Floats:
        return (_wrap(points - self.origin) * self._scale)[:, ::-1]

    def to_degrees(self, km: Floats) -> Floats:
        points = _wrap(km[:, ::-1] / self._scale + self.origin)
        return np.clip(points, [-90, -180], [90, 180])

    def square(self, points: Floats) -> Ints:
        """One number for each cell of the plane."""
        corner = np.floor(self.to_km(points) / self.cell_km).astype(np.int64)
        return (corner[:, 1] << 32) + corner[:, 0]


@dataclass(frozen=True)
class Cells:
    plane: Plane
    squares: Ints  # (cells,) ascending
    centres: Floats  # (cells, 2) in kilometres

    @classmethod
    def under(cls, teachers: Album, plane: Plane) -> "Cells":
        squares, first, cell = np.unique(
            plane.square(teachers.points), return_index=True, return_inverse=True
        )
        centres = (
            np.floor(plane.to_km(teachers.points[first]) / plane.cell_km) + 0.5
        ) * plane.cell_km
        out_km = np.hypot(*centres.T)
        far = out_km > max(STRAY_FACTOR * np.median(out_km[cell]), STRAY_LEAST_KM)
        visits = np.unique((teachers.user * len(squares) + cell)[far[cell]])
        kept = ~far | (np.bincount(visits % len(squares), minlength=len(squares)) >= STRAY_USERS)
        if kept.sum() > MOST_CELLS:
            raise InputError(
                f"The photos with coordinates lie in {kept.sum():,} cells of {plane.cell_km:g} km, "
                f"and the limit is {MOST_CELLS:,}. Choose a larger --cell-km, or one city's photos."
            )
        return cls(plane, squares[kept], centres[kept])

    def __len__(self) -> int:
        return len(self.squares)

    def of(self, points: Floats) -> Ints:
        """Each point's cell, or -1."""
        located = ~np.isnan(points[:, 0])
        square = self.plane.square(np.nan_to_num(points))
        cell = np.searchsorted(self.squares[:-1], square)
        return np.where(located & (self.squares[cell] == square), cell, -1)


def check_cell_size(cell_km: float) -> None:
    if not LEAST_CELL_KM <= cell_km <= MOST_CELL_KM:
        raise InputError(
            f"--cell-km {cell_km:g} is out of range. Choose from {LEAST_CELL_KM} to {MOST_CELL_KM}."
        )


def middle_of(points: Floats) -> Floats:
    """The median latitude and longitude, also for a city on the 180th meridian."""
    turn = 180 * (abs(from_space(np.median(to_space(points), axis=0))[1]) > 90)
    lat, lon = np.median(_wrap(points - [0, turn]), axis=0)
    return _wrap(np.array([lat, lon + turn]))


def _wrap(degrees: Floats) -> Floats:
    return degrees - 360 * np.round(degrees / 360)
