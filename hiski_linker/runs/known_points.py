"""Which of the points in a family tree look wrong. They are used all the same."""

from collections.abc import Callable

import polars as pl

from hiski_linker.files.records import RecordFile
from hiski_linker.files.table import ROW
from hiski_linker.files.writers.export import CERTAIN
from hiski_linker.runs.inputs import Inputs
from hiski_linker.solver.geometry import great_circle_km

# One place in ten lies beyond its radius, and two gazetteers differ on a town by some kilometres.
RADII, SLACK_KM = 2, 25
LISTED = 20


def doubtful_points(inputs: Inputs, link: Callable[[pl.DataFrame], pl.DataFrame]) -> list[str]:
    """Notes on the points that lie far from where `link` puts the same places without them."""
    places = inputs.places
    files = [file for file in inputs.files if "lat" in file.table.roles]
    if not files or not places["lat"].count():
        return []
    nowhere = pl.lit(None, pl.Float64)
    by_name = link(places.with_columns(lat=nowhere, lon=nowhere))
    km = great_circle_km(
        places.select("lat", "lon").to_numpy(), by_name.select("geo_lat", "geo_lon").to_numpy()
    )
    is_sure = (pl.col("geo_status") == "not_found") | (pl.col("geo_probability") >= CERTAIN)
    far = (
        by_name.with_columns(pl.Series("km", km).fill_nan(None), places["place"])
        .with_row_index("index")
        .filter(is_sure, pl.col("km") > RADII * pl.col("geo_radius_km") + SLACK_KM)
    )
    return [note for file in files for note in _notes(file, far)]


def _notes(file: RecordFile, far: pl.DataFrame) -> list[str]:
    index = next(iter(file.sets.values())).index
    rows = file.table.rows.select(ROW).collect().with_columns(index=index.cast(pl.UInt32))
    found = far.join(rows.group_by("index").min(), "index").sort(
        "km", ROW, descending=[True, False]
    )
    if found.is_empty():
        return []
    unit = "line" if file.table.tree else "row"
    lines = [
        f"  {unit} {number:,}: {(name or '').strip(', ')}, {km:,.0f} km off"
        for number, name, km in found.select(ROW, "place", "km").head(LISTED).rows()
    ]
    if found.height > LISTED:
        lines.append(f"  and {found.height - LISTED:,} nearer ones")
    heading = f"{file.table.name}: points that look wrong for their names, and were kept:"
    return ["\n".join([heading, *lines])]
