"""GeoPackage, through GDAL."""

from pathlib import Path
from types import ModuleType

import numpy as np
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.extras import require
from hiski_linker.files.writers.export import Export

_WKB_POINT = np.dtype([("order", "u1"), ("kind", "<u4"), ("x", "<f8"), ("y", "<f8")])


def gdal() -> ModuleType:
    require("pyarrow", "gis", "Writing a GeoPackage")
    return require("pyogrio", "gis", "Writing a GeoPackage")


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
    frame = frame.with_columns(_points(frame, export).alias(geometry))
    # GDAL stamps the file with the time, and has only a process-wide setting to fix it.
    earlier = pyogrio.get_gdal_config_option("OGR_CURRENT_DATE")
    pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": "2000-01-01T00:00:00.000Z"})
    try:
        pyogrio.write_arrow(
            frame.to_arrow(compat_level=pl.CompatLevel.oldest()),
            path,
            layer="places",
            driver="GPKG",
            geometry_name=geometry,
            geometry_type="Point",
            crs="EPSG:4326",
            # QGIS with an older GDAL warns about any later version.
            dataset_options={"VERSION": "1.3"},
            layer_options={"FID": fid, "GEOMETRY_NAME": geometry},
        )
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise OSError(str(error)[-200:]) from error
    finally:
        pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": earlier})


def _free_name(name: str, taken: list[str]) -> str:
    return _free_name(f"{name}_", taken) if name in taken else name


def _points(frame: pl.DataFrame, export: Export) -> pl.Expr:
    """Well-known binary for each row, or null."""
    x, y = frame.with_columns(x=export.lon, y=export.lat).select("x", "y")
    points = np.ones(frame.height, _WKB_POINT)
    points["x"], points["y"] = x.to_numpy(), y.to_numpy()
    encoded = pl.Series(points.view(f"V{_WKB_POINT.itemsize}").tolist(), dtype=pl.Binary)
    return pl.when(x.is_not_null() & y.is_not_null()).then(encoded)
