"""The gazetteer that comes with the program, and the shapes of the land. `scripts/built_in` makes
their files, and `data/CREDITS.md` names their sources."""

import json
import mmap
from pathlib import Path

import numpy as np
import polars as pl

from hiski_linker.gazetteer.named import BUILT_IN, NamedGazetteer

DATA = Path(__file__).with_name("data")
CREDIT = "GeoNames (geonames.org), CC BY 4.0; Natural Earth; Unicode CLDR"
SHORE_DEGREES = 0.05  # a village on the coast may lie this far outside its rough outline


def built_in() -> NamedGazetteer:
    """Its `sha256` is its version."""
    about = json.loads((DATA / "places.json").read_bytes())
    with (DATA / "places.parquet").open("rb") as file:
        parquet = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return NamedGazetteer(BUILT_IN, CREDIT, **about, parquet=parquet, origin=BUILT_IN)


def shapes() -> pl.DataFrame:
    """`kind` (land, lake, country, region or district), an area's `id`, and `outline` as WKB."""
    return pl.read_parquet(DATA / "shapes.parquet", glob=False)


def share_on_land(lat: pl.Series, lon: pl.Series) -> float:
    import shapely

    land = shapely.get_parts(shapely.from_wkb(shapes().filter(kind="land")["outline"].to_numpy()))
    points = shapely.points(np.nan_to_num(np.column_stack([lon, lat]), posinf=0, neginf=0))
    near = shapely.STRtree(points).query(land, "dwithin", distance=SHORE_DEGREES)[1]
    return len(np.unique(near)) / len(points)
