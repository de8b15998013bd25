"""Lines and polygons: a point that lies on each, and the outline of each polygon."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
import shapely

from hiski_linker.files.gazetteers.features import OUTLINE, X, Y

_POLYGON = shapely.GeometryType.POLYGON


def shape_columns(shapes: Any) -> pl.DataFrame:
    """X, Y and OUTLINE for an array of Shapely's geometries, in which None is a blank."""
    points = shapes.copy()
    outlines: list[bytes | None] = [None] * len(shapes)
    for row in np.flatnonzero(shapely.get_type_id(shapes) > 0):
        points[row], outlines[row] = _reduce(shapes[row])
    x, y = np.asarray(shapely.bounds(points)).reshape(-1, 4)[:, :2].T
    drawn = shapely.get_type_id(shapes) > 0  # their last digits are the arithmetic's
    x, y = (np.where(drawn, axis.round(7), axis) for axis in (x, y))
    return pl.DataFrame({X: x, Y: y, OUTLINE: pl.Series(outlines, dtype=pl.Binary)}).fill_nan(None)


def _reduce(shape: Any) -> tuple[Any, bytes | None]:
    """The mainland's centre, unless that is outside it. Of several points, the first."""
    if not np.isfinite(shapely.get_coordinates(shape)).all():
        return None, None
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shapely.force_2d(shape))))
    parts = parts[~shapely.is_empty(parts)]
    polygons = parts[shapely.get_type_id(parts) == _POLYGON]
    if shape.geom_type == "MultiPoint" or not len(parts):
        return shapely.get_geometry(shape, 0), None
    if not len(polygons):
        longest = parts[shapely.length(parts).argmax()]
        return longest.interpolate(0.5, normalized=True) if longest.length else longest, None
    largest = polygons[shapely.area(polygons).argmax()]
    point = largest.centroid if largest.contains(largest.centroid) else largest.point_on_surface()
    return point, shapely.multipolygons(polygons).wkb


def from_wkt(text: pl.Series) -> pl.DataFrame:
    """As `shape_columns`. What is no geometry is a blank. PostGIS and Wikidata add a prefix."""
    plain = text.str.replace(r"^(?:SRID=\d+;|<[^>]*>\s*)", "").to_numpy()
    with np.errstate(invalid="ignore"):
        return shape_columns(shapely.from_wkt(plain, on_invalid="fix"))


def transformed(outlines: pl.Series, to_lon_lat: Callable[..., Any]) -> pl.Series:
    shapes = shapely.transform(shapely.from_wkb(outlines.to_numpy()), to_lon_lat, interleaved=False)
    return pl.Series(shapely.to_wkb(shapes).tolist(), dtype=pl.Binary)
