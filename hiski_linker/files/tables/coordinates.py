"""Points from a table's columns, in WGS 84. Metres are never read as degrees."""

from typing import Any

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.extras import require
from hiski_linker.files.tables import headers
from hiski_linker.files.tables.table import Table, plain_number

# A grid is often used somewhat outside its stated area: Finland's for ceded Karelia.
AREA_MARGIN_DEGREES = 5
# Axes are taken as swapped if that puts nearly all points on land, and this share more of them.
MOSTLY, SWAPPED_LOSS, SAMPLE_POINTS = 0.9, 0.2, 1_000
AXES = ((headers.LATITUDE, headers.LONGITUDE), (headers.NORTHING, headers.EASTING))
_NUMBER = r"(\d+(?:\.\d+)?)"
_ANGLE = (
    rf"^([NSEW-]?)\s*{_NUMBER}\s*(?:[°o]\s*(?:{_NUMBER}\s*['′’]\s*"
    rf"""(?:{_NUMBER}\s*(?:["”]|['′’]{{2}})\s*)?)?)?([NSEW]?)$"""
)
_COLONS = r"(\d+):(\d+(?:\.\d+)?)(?::(\d+(?:\.\d+)?))?"  # as Gramps takes them
_WKT_POINT = r"(?i)^(?:multi)?point\s*z?\s*\(+\s*([-+\d.e]+)\s+([-+\d.e]+)"


def find_points(table: Table, crs: str | None = None) -> pl.DataFrame | None:
    """`lat` and `lon` from the columns with the usual headers, or None if there are none."""
    for north, east in AXES:
        lat, lon = table.find(north), table.find(east)
        if lat and lon:
            return read_points(table, lat, lon, crs)
    if column := table.find(headers.WKT):
        text = table.text(column)
        x, y = text.str.extract_groups(_WKT_POINT).struct.unnest().cast(pl.Float64, strict=False)
        wrong = (x.is_null() | y.is_null()) & ~text.str.contains("(?i)empty")
        table.refuse(wrong, column, "is not a point. Write it like POINT (25.73 60.80).")
        return to_degrees(table, y, x, (column, column), crs)
    if table.find(headers.LATITUDE) or table.find(headers.LONGITUDE):
        raise table.lacks("pair of coordinate columns", "Head them 'lat' and 'lon'.")
    return None


def require_points(table: Table, crs: str | None) -> pl.DataFrame:
    points = find_points(table, crs)
    if points is None:
        raise table.lacks("coordinates", "Head their columns 'lat' and 'lon'.")
    if not points["lat"].count():
        raise InputError(f"{table.name} has no row with coordinates, so nothing can be located.")
    return points


def read_points(table: Table, lat: str, lon: str, crs: str | None = None) -> pl.DataFrame:
    """`lat` and `lon` for each row: both null where either is blank, or both are zero."""
    return to_degrees(table, _angles(table, lat, "NS"), _angles(table, lon, "EW"), (lat, lon), crs)


def to_degrees(
    table: Table, y: pl.Series, x: pl.Series, columns: tuple[str, str], crs: str | None
) -> pl.DataFrame:
    blank = (y.is_null() | x.is_null() | ((y == 0) & (x == 0))).fill_null(True)
    y, x = y.set(blank, None), x.set(blank, None)
    # One --crs serves all of a run's tables, so those that are in degrees are left alone.
    small = (y.abs() <= 90) & (x.abs() <= 180)
    if crs and 2 * small.sum() < small.count():
        table.refuse(small, columns[0], "is in degrees, among metres. Convert it, or blank it.")
        metres, (y, x) = (y, x), project(y, x, crs, table.name)
        _check_axes(*metres, crs, table.name, columns)
    for values, column, limit in ((y, columns[0], 90), (x, columns[1], 180)):
        table.refuse(
            values.abs() > limit,
            column,
            f"is not between -{limit} and {limit} degrees. Correct it, or if the coordinates are "
            "in metres, name their system, as in --crs EPSG:3067.",
        )
    return pl.DataFrame({"lat": y, "lon": x})


def transformer(crs: str, name: str) -> Any:
    """pyproj's, from eastings and northings in `crs` to longitudes and latitudes."""
    pyproj = require("pyproj", "gis", f"Reading the projected coordinates of {name}")
    try:
        return pyproj.Transformer.from_crs(pyproj.CRS(crs), "EPSG:4326", always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise InputError(
            f"{name}: the coordinate system {crs[:60]!r} is unknown. "
            "Give its code, as in --crs EPSG:3067."
        ) from error


def project(y: pl.Series, x: pl.Series, crs: str, name: str) -> tuple[pl.Series, pl.Series]:
    """Northings and eastings in `crs` as latitudes and longitudes."""
    lon, lat = transformer(crs, name).transform(x.to_numpy(), y.to_numpy())
    lat, lon = (pl.Series(values).fill_nan(None).round(7) for values in (lat, lon))
    system = _system(crs)
    if (
        system.is_projected
        and _share_inside(lat, lon, system.area_of_use, AREA_MARGIN_DEGREES) < 0.5
    ):
        raise InputError(
            f"{name}: the points lie outside the area of {system.name}. Check the coordinate "
            "system. If x is the northing, head the columns 'northing' and 'easting'."
        )
    return lat, lon


def _check_axes(y: pl.Series, x: pl.Series, crs: str, name: str, columns: tuple[str, str]) -> None:
    """In a grid as square as Britain's, swapped axes stay near its area but leave the land."""
    step, to_lon_lat = y.count() // SAMPLE_POINTS + 1, transformer(crs, name).transform
    north, east = (axis.drop_nulls().gather_every(step).to_numpy() for axis in (y, x))
    given, swapped = (
        [pl.Series(axis) for axis in reversed(to_lon_lat(*order))]
        for order in ((east, north), (north, east))
    )
    if _share_inside(swapped[0], swapped[1], _system(crs).area_of_use, 0) < MOSTLY:
        return
    from hiski_linker.gazetteer.world import share_on_land

    on_land = share_on_land(*swapped)
    if on_land >= MOSTLY and share_on_land(*given) < on_land - SWAPPED_LOSS:
        raise InputError(
            f"{name}: {columns[0]!r} seems to hold the eastings and {columns[1]!r} the northings: "
            "as they are, many points fall in the sea. Swap those headers, or if the points are "
            "right, give them in degrees."
        )


def _system(crs: str) -> Any:
    import pyproj

    return pyproj.CRS(crs)


def _share_inside(lat: pl.Series, lon: pl.Series, area: Any, margin: float) -> float:
    if area is None or not lat.count():
        return 1.0
    width = (area.east - area.west) % 360 or 360
    inside = lat.is_between(area.south - margin, area.north + margin) & (
        (lon - area.west + margin) % 360 <= width + 2 * margin
    )
    return inside.sum() / inside.count()


def _angles(table: Table, column: str, hemispheres: str) -> pl.Series:
    """Plain numbers, or degrees as atlases write them: 61.5° N or 61°30'15"N or 61:30:15."""
    if table.frame[column].dtype != pl.String:
        return table.numbers(column)
    text = table.text(column)
    if not text.str.contains(r"[°ºNSEW:]").any():
        return table.numbers(column)
    marked = plain_number(text).str.replace(_COLONS, "${1}°${2}'0${3}''").str.strip_prefix("+")
    parts = marked.str.extract_groups(_ANGLE).struct.unnest()
    before, degrees, minutes, seconds, after = parts
    side = (before + after).str.strip_chars()
    size = degrees.cast(pl.Float64, strict=False)
    for part, divisor in ((minutes, 60), (seconds, 3600)):
        size += part.cast(pl.Float64, strict=False).fill_null(0) / divisor
    signs = {"": 1, "-": -1, hemispheres[0]: 1, hemispheres[1]: -1}
    values = size * side.replace_strict(signs, default=None, return_dtype=pl.Float64)
    values = values.fill_null(plain_number(text).cast(pl.Float64, strict=False))
    wrong = text.is_not_null() & values.is_null()
    table.refuse(wrong, column, "is not a coordinate. Write it like 61.25, or leave it blank.")
    return values.fill_nan(None)
