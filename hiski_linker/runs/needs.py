"""Which countries a file's places and its misses lie in, and so which downloads would help it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.files.gazetteers.areas import country_part
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.geography.within import Within
from hiski_linker.solver.geometry import to_space

# A link needs a fuller gazetteer this much, against 1 for a miss: it may be to a namesake.
LINK_NEED = 0.1
LEAST_SHARE = 0.01  # of the whole file's need
# Without a miss of its own, a country takes this many places, or half of all: fewer may be strays.
FEWEST_PLACES = 3


@dataclass(frozen=True)
class Needs:
    places: int
    misses: int  # places that are not linked
    by_country: dict[str, float]  # roughly in misses, by code, the greatest first


def needs_of(geo: pl.DataFrame, gazetteer: Prepared, within: Sequence[str]) -> Needs:
    """`geo` has the GEO columns and `node_id` of each place, and `within` the ids of areas."""
    places = geo.drop_nulls("node_id").unique("node_id")
    places = places.select(
        is_miss=pl.col("geo_status").is_in(["not_found", "ambiguous"]),
        country=_countries_of_places(places, gazetteer),
    )
    known, misses = places.drop_nulls("country"), int(places["is_miss"].sum())
    # A miss that lies nobody knows where probably lies where the other places do.
    unlocated = (misses - known["is_miss"].sum()) / max(known.height, 1)
    count, own, need = pl.col("len"), pl.col("is_miss"), pl.col("need")
    table = (
        known.group_by("country")
        .agg(pl.len(), own.sum())
        .with_columns(need=own + LINK_NEED * (count - own) + unlocated * count)
        .filter(need >= LEAST_SHARE * need.sum())
        .filter((own > 0) | (count >= min(FEWEST_PLACES, known.height / 2)))
    )
    found = dict(table.select("country", "need").rows())
    for country in _countries_of_areas(Within.of(gazetteer, within)):
        found[country] = max(found.get(country, 0), LEAST_SHARE * misses, LINK_NEED)
    ordered = sorted(found.items(), key=lambda pair: (-pair[1], pair[0]))
    return Needs(places.height, misses, dict(ordered))


def _countries(labels: pl.Series) -> pl.Series:
    """The code of the country that ends each label, or null."""
    widest = labels.str.extract("([^,]+)$").str.strip_chars()
    return country_part(widest).str.extract("country:#(..)$")


def _countries_of_places(places: pl.DataFrame, gazetteer: Prepared) -> pl.Series:
    """By its point, for a place that lies only in an old land or among its ties."""
    found = _countries(places["geo_within"].fill_null(places["geo_name"]))
    rows = (found.is_null() & places["geo_lat"].is_not_null()).arg_true()
    space = to_space(places[rows].select("geo_lat", "geo_lon").to_numpy().astype(float))
    return found.scatter(rows, _countries(gazetteer.labels(gazetteer.areas_at(space))))


def _countries_of_areas(within: Within) -> list[str]:
    """An old land may lie in several."""
    gazetteer = within.gazetteer
    held = [np.flatnonzero(within.nested_in(entry)) for entry in within.entry]
    areas = np.concatenate([gazetteer.within.lies_in[within.entry], *held])
    return _countries(gazetteer.labels(areas)).drop_nulls().unique().to_list()
