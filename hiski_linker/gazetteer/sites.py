"""An index of points by bands of latitude: two plain arrays, which need no building when loaded."""

from dataclasses import dataclass

import numpy as np

from hiski_linker.solver.arrays import Floats, Ints, expand, group_sum
from hiski_linker.solver.geometry import EARTH_RADIUS_KM, from_space

KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
_STEPS = 1 << 30  # of longitude


@dataclass(frozen=True)
class Sites:
    band_km: float
    keys: Ints  # sorted: the band, and then the longitude
    row: Ints

    @classmethod
    def of(cls, space: Floats, band_km: float, rows: Ints | None = None) -> "Sites":
        lat, lon = from_space(space if rows is None else space[rows]).T
        keys = _band(lat, band_km) << 32 | _step(lon)
        order = np.argsort(keys, kind="stable")
        return cls(band_km, keys[order], (order if rows is None else rows[order]).astype(np.int32))

    def around(self, centres: Floats, radius_km: Floats) -> tuple[Ints, Ints]:
        """(centre, row) pairs by centre: the points within each radius, and some a little past."""
        centre, starts, counts = self._runs(centres, radius_km)
        run, position = expand(starts, counts)
        return centre[run], self.row[position].astype(np.int64)

    def count(self, centres: Floats, radius_km: Floats) -> Floats:
        centre, _, counts = self._runs(centres, radius_km)
        return group_sum(centre, counts.astype(float), len(centres))

    def _runs(self, centres: Floats, radius_km: Floats) -> tuple[Ints, Ints, Ints]:
        lat, lon = from_space(centres).T
        degrees = radius_km / KM_PER_DEGREE
        first, last = (_band((lat + d).clip(-90, 90), self.band_km) for d in (-degrees, degrees))
        over_pole = np.abs(lat) + degrees >= 90
        sine = np.sin(np.radians(degrees)) / np.cos(np.radians(lat))
        half = np.degrees(np.arcsin(sine.clip(0, 1)))
        west = np.where(over_pole, 0, _step(lon - half))
        east = np.where(over_pole, _STEPS - 1, _step(lon + half))
        # A box across the 180th meridian is two.
        split = np.flatnonzero(west > east)
        box = np.append(np.arange(len(lat)), split)
        order = np.argsort(box, kind="stable")
        east = np.append(np.where(west > east, _STEPS - 1, east), east[split])[order]
        west, box = np.append(west, np.zeros_like(split))[order], box[order]
        which, band = expand(first[box], (last - first + 1)[box])
        starts = np.searchsorted(self.keys, band << 32 | west[which])
        ends = np.searchsorted(self.keys, band << 32 | east[which], "right")
        return box[which], starts, ends - starts


def cell_keys(space: Floats, size_km: float | Floats) -> Ints:
    """One integer for each cube of space, which has no poles or meridians to mind."""
    cube = np.floor(space / size_km).astype(np.int64) + (1 << 15)
    return cube[:, 0] << 32 | cube[:, 1] << 16 | cube[:, 2]


def cell_centres(keys: Ints, size_km: float) -> Floats:
    """The point of the ground that is nearest the middle of each cube."""
    cube = np.column_stack([keys >> 32, keys >> 16 & 0xFFFF, keys & 0xFFFF]) - (1 << 15)
    return on_surface((cube + 0.5) * size_km)


def on_surface(space: Floats) -> Floats:
    return space * (EARTH_RADIUS_KM / np.linalg.norm(space, axis=-1, keepdims=True))


def apart_km(one: Floats, other: Floats) -> Floats:
    """Between points of space, through the ground: for near points, the same as over it."""
    difference = one - other
    return np.sqrt(np.einsum("...i,...i->...", difference, difference))


def _band(lat: Floats, band_km: float) -> Ints:
    return ((lat + 90) * (KM_PER_DEGREE / band_km)).astype(np.int64)


def _step(lon: Floats) -> Ints:
    return ((lon + 180) / 360 * _STEPS + _STEPS).astype(np.int64) % _STEPS
