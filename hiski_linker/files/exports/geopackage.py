"""GeoPackage, through GDAL. One layer is written, and the file's other layers are kept."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from types import ModuleType

import numpy as np
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.extras import require
from hiski_linker.files.atomic import FileInUseError
from hiski_linker.files.exports.earlier import same_kind
from hiski_linker.files.exports.export import Export, is_lines

# Well-known binary: little-endian, the type, and for a line its number of points.
_WKB_POINT, _WKB_LINE = bytes.fromhex("01 01000000"), bytes.fromhex("01 02000000 02000000")


def gdal() -> ModuleType:
    require("pyarrow", "gis", "Writing a GeoPackage")
    return require("pyogrio", "gis", "Writing a GeoPackage")


def layer_name(columns: Collection[str]) -> str:
    return "moves" if is_lines(columns) else "places"


def holds_own_layer(path: Path, columns: Collection[str]) -> bool:
    """Whether `path` is a GeoPackage in which our layer, if it is there, is of this kind."""
    with closing(sqlite3.connect(path)) as db:
        db.execute("SELECT 1 FROM gpkg_contents")
        fields = db.execute(
            "SELECT name FROM pragma_table_info(?1) WHERE NOT pk AND name NOT IN "
            "(SELECT column_name FROM gpkg_geometry_columns WHERE table_name = ?1)"
            if "gpkg_geometry_columns" in _tables(db)
            else "SELECT name FROM pragma_table_info(?1)",
            [layer_name(columns)],
        ).fetchall()
    # The last program to close the file removes its log. Renaming over it would lose the log.
    if Path(f"{path}-wal").exists():
        raise FileInUseError(
            f"{path} is open in another program, such as QGIS. Close it there first."
        )
    return not fields or same_kind([name for (name,) in fields], columns)


def _tables(db: sqlite3.Connection) -> set[str]:
    found = db.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
    return {name for (name,) in found}


def _copy_other_layers(earlier: Path, path: Path, layer: str) -> set[str]:
    """Start `path` as a copy of `earlier`, if that holds more than `layer`. Names its tables."""
    if not earlier.exists():
        return set()
    with closing(sqlite3.connect(earlier)) as db:
        own = ("gpkg_", "sqlite_", f"rtree_{layer}_")
        others = {name for name in _tables(db) if name != layer and not name.startswith(own)}
        if others:
            with closing(sqlite3.connect(path)) as copy:
                db.backup(copy)
    return others


def write_geopackage(export: Export, path: Path) -> None:
    pyogrio = gdal()
    frame = export.flat().collect()
    taken = [name.lower() for name in frame.columns]
    if len(set(taken)) < len(taken):
        twin = next(name for name in taken if taken.count(name) > 1)
        raise InputError(
            f"{path.name}: a GeoPackage cannot hold two columns called {twin!r}, whatever their "
            "letter case. Rename one, or write .geojson."
        )
    fid, geometry = (_free_name(name, taken) for name in ("fid", "geom"))
    frame = frame.with_columns(_shapes(frame, export).alias(geometry))
    layer = layer_name(frame.columns)
    # GDAL stamps the file with the time, and has only a process-wide setting to fix it.
    earlier = pyogrio.get_gdal_config_option("OGR_CURRENT_DATE")
    pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": "2000-01-01T00:00:00.000Z"})
    try:
        others = _copy_other_layers(export.target, path, layer)
        pyogrio.write_arrow(
            frame.to_arrow(compat_level=pl.CompatLevel.oldest()),
            path,
            layer=layer,
            driver="GPKG",
            geometry_name=geometry,
            geometry_type="LineString" if export.has_lines else "Point",
            crs="EPSG:4326",
            # QGIS with an older GDAL warns about any later version.
            dataset_options={"VERSION": "1.3"},
            layer_options={"FID": fid, "GEOMETRY_NAME": geometry},
        )
        with closing(sqlite3.connect(path)) as db:
            # GDAL starts afresh on a file that it cannot open.
            if lost := others - _tables(db):
                raise OSError(f"its layer {min(lost)!r} would be lost")
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, sqlite3.Error) as error:
        raise OSError(str(error)[-200:]) from error
    finally:
        pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": earlier})


def _free_name(name: str, taken: list[str]) -> str:
    return _free_name(f"{name}_", taken) if name in taken else name


def _shapes(frame: pl.DataFrame, export: Export) -> pl.Expr:
    """Well-known binary for each row, or null."""
    named = {f"\0{at}": number for at, number in enumerate(export.coordinates)}
    numbers = frame.with_columns(**named).select(list(named))
    packed = np.ascontiguousarray(numbers.to_numpy(), "<f8").view(f"V{8 * numbers.width}")
    encoded = pl.lit(pl.Series(packed.ravel().tolist(), dtype=pl.Binary))
    opening = pl.lit(_WKB_LINE if export.has_lines else _WKB_POINT)
    return pl.when(*(number.is_not_null() for number in numbers)).then(opening + encoded)
