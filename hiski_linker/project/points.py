"""Whether a point given by a person is on the Earth, and believable for its place."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.linking.tree.following import MOST_MARGIN_KM, plausible_km
from hiski_linker.project.naming import label
from hiski_linker.project.typed_point import typed_point
from hiski_linker.solver.geometry import great_circle_km

if TYPE_CHECKING:
    from hiski_linker.project.stored_run import StoredRun

# A spreadsheet that shows two decimals and is saved so moves a point by less than this.
SAME_POINT_KM = 1.0

Point = tuple[float, float]


class ImplausiblePoint(InputError):
    """A point that is more likely a slip than the truth. Its giver may insist."""

    def __init__(self, reason: str, point: Point) -> None:
        super().__init__(f"{reason} If it is right, add --anyway.")
        self.reason, self.point = reason, point


def apart_km(rows: pl.DataFrame, one: tuple[str, str], other: tuple[str, str]) -> pl.Series:
    """Between two points of each row, or null."""
    km = great_circle_km(*(rows.select(pair).cast(pl.Float64).to_numpy() for pair in (one, other)))
    return pl.Series(km, nan_to_null=True)


def on_earth(point: Point | str) -> Point:
    """A latitude and a longitude, from two numbers or as a table's cells would have them."""
    lat, lon = (typed_point(point) or (np.nan,) * 2) if isinstance(point, str) else point
    if not (-90 <= lat <= 90 and -180 <= lon <= 180):
        raise InputError(
            f"{point!r} is not a point on the Earth. Give the latitude (-90 to 90) and then "
            "the longitude (-180 to 180) in degrees, such as 60.80,25.73."
        )
    return float(lat), float(lon)


def check_plausible(point: Point, stored: "StoredRun", node_id: int, entries: pl.DataFrame) -> None:
    """It should lie near the place's wider place or, for want of one, near any other place."""
    located = [row for row in stored.wider(node_id) if row["geo_lat"] is not None]
    if located:
        what, radius_km = label(located[0]), located[0]["geo_radius_km"] or 0
        near = np.array([[located[0]["geo_lat"], located[0]["geo_lon"]]])
        limit_km = float(plausible_km(radius_km))
    else:
        what, limit_km = "every other place", MOST_MARGIN_KM
        near = stored.nodes.select("geo_lat", "geo_lon").drop_nulls().to_numpy()
        near = near if len(near) else entries.select("lat", "lon").to_numpy()
    km, swapped_km = (great_circle_km(near, np.array(p)).min() for p in (point, point[::-1]))
    if km > limit_km:
        lat, lon = point
        swapped = f" Are latitude and longitude swapped? {lon:g}, {lat:g} would fit."
        hint = swapped if abs(lon) <= 90 and swapped_km <= limit_km else ""
        reason = f"The point {lat:g}, {lon:g} lies {km:,.0f} km from {what}.{hint}"
        raise ImplausiblePoint(reason, point)
