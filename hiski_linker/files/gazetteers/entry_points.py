"""Where a gazetteer's rows lie: from its own geometry, two columns, or one."""

import polars as pl

from hiski_linker.files.gazetteers.columns import Columns, mostly
from hiski_linker.files.gazetteers.features import OUTLINE, X, Y
from hiski_linker.files.tables import coordinates, headers
from hiski_linker.files.tables.table import Table

_are_wkt = mostly(
    r"(?i)^(SRID=\d+;|<[^>]*>\s*)?(multi|geometry)?(point|linestring|polygon|collection)[ zm]*\("
)
_PAIR = r"^[(\[]?\s*(-?\d+\.\d+)\s*[,; ]\s*(-?\d+\.\d+)\s*[)\]]?$"
_PAIR_HEADERS = headers.words(
    "coordinates, coords, coord, lat lon, lat long, lat lng, geo point, geo point 2d, location, "
    "position, koordinaatit, koordinater, koordinaten, coordonnées, coordenadas"
)


def locate(columns: Columns, own_crs: str | None, crs: str | None) -> pl.DataFrame | None:
    """`lat`, `lon` and `outline` in WGS 84, or None if the table has no coordinates."""
    table = columns.table
    if X in table.columns and not columns.named("lat") + columns.named("wkt"):
        return _in_degrees(table, table.frame, (Y, X), own_crs, crs)
    points = _from_numbers(columns, crs)
    column = columns.find("wkt", headers.WKT, _are_wkt)
    if column is None and points is None:
        column = next((name for name in table.columns if _are_wkt(columns.sample(name))), None)
    if column is None:
        return None if points is None else points.with_columns(outline=pl.lit(None, pl.Binary))
    text = table.text(column)
    from hiski_linker.files.gazetteers.shapes import from_wkt  # Shapely is slow to import

    shapes = from_wkt(text)
    wrong = shapes[X].is_null() & ~text.str.contains("(?i)empty")
    table.refuse(wrong, column, "is not a geometry. Write it like POINT (25.73 60.80).")
    located = _in_degrees(table, shapes, (column, column), None, crs)
    if points is None:
        return located
    # LP-TSV says that its geowkt comes before its lon and lat.
    preferred = headers.header_key(column) == "geowkt" or columns.named("wkt")
    first, second = (located, points) if preferred else (points, located)
    return located.with_columns(first[axis].fill_null(second[axis]) for axis in ("lat", "lon"))


def _from_numbers(columns: Columns, crs: str | None) -> pl.DataFrame | None:
    table = columns.table
    for north, east in coordinates.AXES:
        lat, lon = columns.find("lat", north), columns.find("lon", east)
        if lat and lon:
            return coordinates.read_points(table, lat, lon, crs)
    if column := columns.find("", _PAIR_HEADERS, mostly(_PAIR)):
        text = table.text(column)
        y, x = text.str.extract_groups(_PAIR).struct.unnest().cast(pl.Float64)
        table.refuse(y.is_null() & text.is_not_null(), column, "is not a point like 60.80, 25.73.")
        return coordinates.to_degrees(table, y, x, (column, column), crs)
    return None


def _in_degrees(
    table: Table, shapes: pl.DataFrame, shown: tuple[str, str], own_crs: str | None, crs: str | None
) -> pl.DataFrame:
    y, x = (shapes[axis].cast(pl.Float64) for axis in (Y, X))
    if own_crs and not own_crs.endswith(("EPSG:4326", "EPSG::4326", "CRS84")):
        crs = own_crs
        points = coordinates.to_degrees(
            table, *coordinates.project(y, x, crs, table.name), shown, None
        )
    else:
        points = coordinates.to_degrees(table, y, x, shown, crs)
    outlines = (
        shapes[OUTLINE]
        if OUTLINE in shapes
        else pl.repeat(None, len(y), dtype=pl.Binary, eager=True)
    )
    if crs and outlines.count() and (points["lat"] != y).any():
        from hiski_linker.files.gazetteers.shapes import transformed

        outlines = transformed(outlines, coordinates.transformer(crs, table.name).transform)
    return points.with_columns(outline=outlines)
