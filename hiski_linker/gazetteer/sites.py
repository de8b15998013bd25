"""An index of points by bands of latitude: two plain arrays, which need no building when loaded."""

from collections.abc import Sequence

import numpy as np

from hiski_linker.solver.arrays import Floats, Ints, expand, frozen, group_sum
from hiski_linker.solver.geometry import EARTH_RADIUS_KM, from_space

KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
_STEPS = 1 << 30  # of longitude
_LAYER = 48  # where its bits start in a key
_NO_RUNS = (np.empty(0, np.int64),) * 3


@frozen
class Sites:
    """Several layers of points can be searched in one call."""

    band_km: Floats  # of each layer
    keys: Ints  # sorted: the layer, the band, and then the longitude
    row: Ints

    @classmethod
    def of(cls, space: Floats, band_km: float, rows: Ints | None = None) -> "Sites":
        lat, lon = from_space(space if rows is None else space[rows]).T
        keys = _band(lat, band_km) << 32 | _step(lon)
        order = np.argsort(keys, kind="stable")
        row = (order if rows is None else rows[order]).astype(np.int32)
        return cls(np.array([band_km]), keys[order], row)

    @classmethod
    def of_layers(cls, layers: Sequence["Sites"]) -> "Sites":
        return cls(
            np.concatenate([each.band_km for each in layers]),
            np.concatenate([n << _LAYER | each.keys for n, each in enumerate(layers)]),
            np.concatenate([each.row for each in layers]),
        )

    def around(
        self, centres: Floats, radius_km: Floats | float, layer: Ints | int = 0
    ) -> tuple[Ints, Ints]:
        """(centre, row) pairs by centre: the points within each radius, and some a little past."""
        centre, starts, counts = self._runs(centres, radius_km, layer)
        run, position = expand(starts, counts)
        return centre[run], self.row[position].astype(np.int64)

    def count(self, centres: Floats, radius_km: Floats, layer: Ints | int = 0) -> Floats:
        centre, _, counts = self._runs(centres, radius_km, layer)
        return group_sum(centre, counts.astype(float), len(centres))

    def _runs(
        self, centres: Floats, radius_km: Floats | float, layer: Ints | int
    ) -> tuple[Ints, Ints, Ints]:
        if not len(centres):
            return _NO_RUNS
        (lat, lon), degrees = from_space(centres).T, radius_km / KM_PER_DEGREE
        edges = np.array([np.maximum(lat - degrees, -90), np.minimum(lat + degrees, 90)])
        first, last = _band(edges, self.band_km[layer]) | layer << _LAYER - 32
        sine = np.sin(np.radians(degrees)) / np.cos(np.radians(lat))
        half = np.degrees(np.arcsin(np.minimum(np.abs(sine), 1)))
        over_pole = np.abs(lat) + degrees >= 90
        west, east = np.where(
            over_pole, [[0], [_STEPS - 1]], _step(np.array([lon - half, lon + half]))
        )
        box: Ints = np.arange(len(lat))
        if (is_split := west > east).any():  # a box across the 180th meridian is two
            box, part = expand(0 * box, 1 + is_split)
            west, east = (
                west[box] * (part == 0),
                np.where(is_split[box] > part, _STEPS - 1, east[box]),
            )
        which, band = expand(first[box], (last - first + 1)[box])
        starts = self.keys.searchsorted(band << 32 | west[which])
        return (
            box[which],
            starts,
            self.keys.searchsorted(band << 32 | east[which], "right") - starts,
        )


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


def _band(lat: Floats, band_km: Floats | float) -> Ints:
    return ((lat + 90) * (KM_PER_DEGREE / band_km)).astype(np.int64)


def _step(lon: Floats) -> Ints:
    return ((lon + 180) / 360 * _STEPS + _STEPS).astype(np.int64) % _STEPS
