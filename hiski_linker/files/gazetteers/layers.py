"""Any vector layer that GDAL reads, as a flat table."""

import glob
import warnings
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.extras import require
from hiski_linker.files.gazetteers.features import Layer
from hiski_linker.files.gazetteers.shapefiles import read_shapefile
from hiski_linker.files.sources import choose_part
from hiski_linker.files.tables.table import Table

SUFFIXES = (
    *(".gpkg", ".shp", ".gml", ".xml", ".kml", ".kmz", ".gpx", ".fgb", ".tab", ".mif", ".gdb"),
    *(".sqlite", ".geojsonl", ".osm", ".pbf"),
)
# These formats always have several layers, even if the others are empty.
_LAYER_OF_PLACES = {".gpx": "waypoints", ".osm": "points", ".pbf": "points"}
_TAG = r'"((?:\w+_)?name(?::[\w-]+)?|population|place)"=>'


def files_of(path: Path) -> list[Path]:
    """The files that reading `path` depends on. A layer may have several, or be a folder."""
    if path.suffix.lower() not in SUFFIXES:
        return [path]
    beside = path.iterdir() if path.is_dir() else path.parent.glob(f"{glob.escape(path.stem)}.*")
    return [path] * (not path.is_dir()) + sorted(set(filter(Path.is_file, beside)) - {path})


def read_layer(path: Path, layer: str | None, encoding: str | None, member: str = "") -> Layer:
    """One row for each feature. `member` is in a zip."""
    import shapely

    from hiski_linker.files.gazetteers.shapes import shape_columns

    pyogrio, pyarrow = (require(name, "gis", f"Reading {path}") for name in ("pyogrio", "pyarrow"))
    address = f"/vsizip/{path.resolve()}/{member}" if member else str(path.resolve())
    faults = pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, pyarrow.ArrowException
    try:
        with warnings.catch_warnings(action="ignore"):
            if address.lower().endswith(".shp"):
                about, frame, notes = read_shapefile(pyogrio, address, str(path), encoding)
            else:
                (about, frame), notes = _read(pyogrio, address, path, layer), ()
    except UserWarning as several:
        raise InputError(
            f'{path}: {str(several).split(". Specify")[0]}. Name one, as in "{path}#LAYER".'
        ) from None
    except (*faults, UnicodeError) as error:
        raise InputError(
            f"{path} cannot be read as a map layer ({error}). Save it again as a GeoPackage."
        ) from error
    geometry = about["geometry_name"] or "wkb_geometry"
    if geometry not in frame.columns:
        raise InputError(f"{path} has no geometries. Save it as a layer of points, or as CSV.")
    shapes = shapely.from_wkb(frame[geometry].to_numpy(), on_invalid="fix")
    frame = _with_other_tags(frame).hstack(shape_columns(shapes)).drop(geometry)
    return Layer([replace(Table.of(frame, str(path)), notes=notes)], about["crs"])


def _read(
    pyogrio: ModuleType, address: str, path: Path, layer: str | None
) -> tuple[dict[str, Any], pl.DataFrame]:
    suffix, options = Path(address).suffix.lower(), {}
    if suffix in (".gml", ".xml"):
        # GDAL would leave a .gfs file beside a GML file, and fetch any schema that the file names.
        options = {"WRITE_GFS": "NO", "DOWNLOAD_SCHEMA": "NO"}
    else:
        spatial = [name for name, geometry in pyogrio.list_layers(address) if geometry]
        layer = choose_part(spatial, layer or _LAYER_OF_PLACES.get(suffix), path, "layer")
    warnings.filterwarnings("error", "More than one layer")
    about, features = pyogrio.read_arrow(address, layer=layer, **options)
    features.validate(full=True)  # Polars would crash on text that is not UTF-8
    return about, pl.DataFrame(features)


def _with_other_tags(frame: pl.DataFrame) -> pl.DataFrame:
    """GDAL packs most of OpenStreetMap's tags in one column, as "name:de"=>"Breslau"."""
    if frame.schema.get("other_tags") != pl.String:
        return frame
    packed = frame["other_tags"]
    tags = packed.str.extract_all(_TAG).explode().drop_nulls().unique().str.extract(_TAG).sort()
    return frame.with_columns(
        packed.str.extract(rf'"{tag}"=>"((?:[^"\\]|\\.)*)"').alias(tag)
        for tag in tags
        if tag not in frame.columns
    )
