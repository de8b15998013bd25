"""The shape of a gazetteer's area, to draw: its own polygon, or else a line around its members."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.solver.arrays import Floats, Ints

# An outline is kept to about this many steps across, which is as fine as a screen shows it.
STEPS = 400
# Members are joined across gaps of up to this share of the area's width. Islands stay apart.
WIDEST_GAP = 0.3
# A line around fewer members would say nothing of the area's size.
LEAST_MEMBERS = 5


@dataclass(frozen=True)
class Outline:
    rings: list[list[list[float]]]  # of [lon, lat]
    exact: bool  # the gazetteer's own border


def outline_of(entries: pl.DataFrame, entry_id: str) -> Outline | None:
    """None for an entry that is no area, or whose shape the gazetteer does not show."""
    found = entries.filter(pl.col("id") == entry_id).select("outline", "is_area", "within")
    polygon, is_area, within = found.row(0) if found.height else (None, False, None)
    if polygon is not None:
        return Outline(_border(polygon), exact=True)
    if not (is_area and within):
        return None
    inside = (pl.col("within") == within) | pl.col("within").str.ends_with(f"|{within}")
    members = entries.select("lon", "lat", "within").filter(inside)["lon", "lat"].to_numpy()
    rings = _around(members) if len(members) >= LEAST_MEMBERS else []
    return Outline(rings, exact=False) if rings else None


def _border(wkb: bytes) -> list[list[list[float]]]:
    import shapely

    shape = shapely.from_wkb(wkb)
    west, south, east, north = shape.bounds
    simple = shape.simplify(min(east - west, north - south) / STEPS)
    rings = shapely.get_rings(shapely.get_parts(simple))
    return [shapely.get_coordinates(ring).round(5).tolist() for ring in rings]


def _around(points: Floats) -> list[list[list[float]]]:
    """An alpha shape: the edge of the Delaunay triangles that span no wide gap."""
    from scipy.spatial import Delaunay, QhullError

    middle = np.median(points, axis=0)
    flat = ((points - middle + 180) % 360 - 180) * [np.cos(np.radians(middle[1])), 1]
    width = np.hypot(*np.diff(np.percentile(flat, [5, 95], axis=0), axis=0)[0])
    if not width:
        return []
    _, kept = np.unique((flat * STEPS / width).round(), axis=0, return_index=True)
    points, flat = points[kept], flat[kept]
    try:
        triangles = Delaunay(flat).simplices  # each runs anticlockwise
    except QhullError:  # the members lie on one line
        return []
    edges = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1)
    longest = np.linalg.norm(flat[edges[..., 0]] - flat[edges[..., 1]], axis=-1).max(axis=1)
    gap = max(WIDEST_GAP * width, 2 * np.median(longest))
    return [points[ring].tolist() for ring in _rings(edges[longest <= gap].reshape(-1, 2))]


def _rings(edges: Ints) -> list[list[int]]:
    """The closed paths of the edges that no triangle runs the other way."""
    pairs = set(map(tuple, edges.tolist()))
    onward: dict[int, list[int]] = {}
    for start, end in sorted(pairs):
        if (end, start) not in pairs:
            onward.setdefault(start, []).append(end)
    rings = []
    for start in onward:
        ring = [start]
        while onward[ring[-1]]:
            ring.append(onward[ring[-1]].pop())
        if len(ring) > 1:
            rings.append(ring)
    return rings
