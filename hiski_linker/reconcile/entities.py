"""What the service can name: a gazetteer's entries, a project's own places, and bare points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.project.type_codes import type_in_words

Entity = dict[str, Any]
"""Some of PROPERTIES, and always `id`, `name`, `lat` and `lon`."""

PROPERTIES = {
    "lat": "Latitude",
    "lon": "Longitude",
    "within": "Within",
    "type": "Type",
    "population": "Population",
    "alt_names": "Other names",
    "name": "Name",
    "id": "Id",
}
"""What data extension can add as columns."""

_POINT_ID = re.compile(r"point:(-?\d{1,2}\.\d+),(-?\d{1,3}\.\d+)")


def point_id(lat: float, lon: float) -> str:
    """For a place that is no entry. The id holds the point, so it outlives the run."""
    return f"point:{lat:.6f},{lon:.6f}"


@dataclass(frozen=True)
class Entities:
    gazetteer: Prepared
    own_places: pl.DataFrame | None = None

    def by_id(self, ids: Sequence[str]) -> dict[str, Entity]:
        """Those that exist."""
        at = self.gazetteer.rows_of_ids(pl.Series(list(ids), dtype=pl.String))
        at = at[at >= 0]
        rows = self.gazetteer.rows(at).with_columns(self.gazetteer.entries["population"].gather(at))
        found: list[Entity] = [
            row
            | {
                "type": type_in_words(row["type"]),
                "alt_names": row["alt_names"].split("|") if row["alt_names"] else [],
            }
            for row in rows.to_dicts()
        ]
        if self.own_places is not None and len(self.own_places):
            own = self.own_places.filter(pl.col("id").is_in(ids))
            found += own.select("id", "name", "lat", "lon").to_dicts()
        for point in filter(None, map(_POINT_ID.fullmatch, ids)):
            lat, lon = map(float, point.groups())
            found.append({"id": point[0], "name": f"{lat}, {lon}", "lat": lat, "lon": lon})
        return {entity["id"]: entity for entity in found}


def description(entity: Entity) -> str:
    """What tells it from its namesakes."""
    point = f"{entity['lat']:.3f}, {entity['lon']:.3f}"
    return " · ".join(filter(None, (entity.get("type"), entity.get("within"), point)))


def cells(entity: Entity, name: str) -> list[dict[str, Any]]:
    """A property's values, as data extension gives them."""
    value = entity.get(name)
    values = value if isinstance(value, list) else [value]
    return [{type(each).__name__: each} for each in values if each is not None]
