"""Any vector layer that GDAL reads, as a flat table."""

import glob
import warnings
from pathlib import Path
from types import ModuleType

import numpy as np
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.extras import require
from hiski_linker.files.encoding import guess_encoding
from hiski_linker.files.features import X, Y
from hiski_linker.files.sources import choose_part
from hiski_linker.files.table import Table

ZIPPED_SUFFIXES = (".gpkg", ".shp", ".gml", ".xml")
SUFFIXES = (
    *ZIPPED_SUFFIXES,
    ".kml",
    ".kmz",
    ".gpx",
    ".fgb",
    ".tab",
    ".mif",
    ".gdb",
    ".sqlite",
    ".geojsonl",
)


def files_of(path: Path) -> list[Path]:
    """The files that reading `path` depends on. A layer may have several, or be a folder."""
    if path.suffix.lower() not in SUFFIXES:
        return [path]
    beside = path.iterdir() if path.is_dir() else path.parent.glob(f"{glob.escape(path.stem)}.*")
    return [path] * (not path.is_dir()) + sorted(set(filter(Path.is_file, beside)) - {path})


def read_layer(
    path: Path, layer: str | None, encoding: str | None, member: str = ""
) -> tuple[Table, str | None]:
    """One row for each feature, and the layer's coordinate system. `member` is in a zip."""
    pyogrio, shapely, _ = (
        require(module, "gis", f"Reading {path}") for module in ("pyogrio", "shapely", "pyarrow")
    )
    # GDAL would leave a .gfs file beside a GML file, and fetch any schema that the file names.
    is_gml = Path(member or path).suffix.lower() in (".gml", ".xml")
    options = {"WRITE_GFS": "NO", "DOWNLOAD_SCHEMA": "NO"} if is_gml else {}
    address = f"/vsizip/{path.resolve()}/{member}" if member else str(path.resolve())
    try:
        with warnings.catch_warnings(action="ignore"):
            if not is_gml:
                spatial = [name for name, geometry in pyogrio.list_layers(address) if geometry]
                layer = choose_part(spatial, layer, path, "layer")
            warnings.filterwarnings("error", "More than one layer")
            if address.lower().endswith(".shp"):
                options = _shapefile_encoding(pyogrio, address, encoding)
            about, features = pyogrio.read_arrow(address, layer=layer, **options)
    except UserWarning as several:
        raise InputError(
            f'{path}: {str(several).split(". Specify")[0]}. Name one, as in "{path}#LAYER".'
        ) from None
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(
            f"{path} cannot be read as a map layer ({error}). Save it again as a GeoPackage."
        ) from error
    geometry = about["geometry_name"] or "wkb_geometry"
    if geometry not in features.column_names:
        raise InputError(f"{path} has no geometries. Save it as a layer of points, or as CSV.")
    shapes = shapely.from_wkb(features[geometry].to_numpy(), on_invalid="ignore")
    other = shapely.get_type_id(shapes) > 0
    shapes[other] = shapely.point_on_surface(shapes[other])
    x, y = np.asarray(shapely.bounds(shapes))[:, :2].T
    frame = pl.DataFrame(features.drop_columns(geometry))
    frame = frame.with_columns(pl.Series(X, x).fill_nan(None), pl.Series(Y, y).fill_nan(None))
    return Table.of(frame, str(path)), about["crs"]


def _shapefile_encoding(pyogrio: ModuleType, address: str, encoding: str | None) -> dict[str, str]:
    """Without its .cpg file, a Shapefile's text is taken for Latin-1, whatever it is."""
    if pyogrio.read_info(address)["encoding"] != "ISO-8859-1":
        return {}
    *_, fields = pyogrio.raw.read(address, read_geometry=False)
    text = "\n".join(cell for field in fields if field.dtype == object for cell in field if cell)
    return {"encoding": guess_encoding(text.encode("latin-1"), address, encoding)}
