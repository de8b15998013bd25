"""The gazetteer that comes with the program: the world's towns, areas and countries."""

import numpy as np
import polars as pl

from hiski_linker.gazetteer import subdivisions, united_states, world
from hiski_linker.gazetteer.codes import coded_within, without_airport_codes
from hiski_linker.gazetteer.countries import countries
from hiski_linker.gazetteer.tables import as_entries
from hiski_linker.parallel import run_all
from hiski_linker.solver.geometry import great_circle_km

# Each group's type, and how far from its middle the people are counted who make it prominent.
_OLD_REGIONS = {"counties": ("A.ADM2H", 25), "lands": ("A.ADM1H", 60)}


def builtin_entries() -> pl.DataFrame:
    """ENTRIES in the order of their ids. This takes seconds, so its caller keeps them."""
    towns, offices = run_all(
        lambda read: read(), [lambda: world.towns(500), united_states.post_offices]
    )
    american = pl.col("country") == "US"
    with_offices = united_states.with_post_offices(towns.filter(american), offices)
    towns = pl.concat([towns.filter(~american), with_offices], how="diagonal")
    first_level = [united_states.states(), subdivisions.first_level_areas(towns.filter(~american))]
    areas = [
        _amid_members(pl.concat(first_level), towns, "A.ADM1", "admin1"),
        _amid_members(united_states.counties(), towns, "A.ADM2", "admin1", "admin2"),
        _old_regions(towns),
    ]
    names = pl.col("names").list.unique(maintain_order=True)
    named = pl.concat(areas, how="diagonal_relaxed").with_columns(
        name=names.list.first(), alt_names=names.list.slice(1)
    )
    towns = towns.with_columns(
        without_airport_codes(pl.col("alt_names").fill_null([])), type=pl.lit("P"), is_area=False
    )
    within = coded_within({kind: pl.col(kind) for kind in ("admin2", "admin1", "country")})
    entries = as_entries(pl.concat([towns, named], how="diagonal").with_columns(within=within))
    known = countries()["within"].implode()
    entries = entries.filter(~(pl.col("is_area") & pl.col("within").is_in(known)))
    return pl.concat([entries, as_entries(countries())]).sort("id")


def _amid_members(areas: pl.DataFrame, towns: pl.DataFrame, kind: str, *codes: str) -> pl.DataFrame:
    located = areas.join(world.middles(towns, "country", *codes), ["country", *codes])
    return located.with_columns(
        pl.col("population").replace(0, None), type=pl.lit(kind), is_area=True
    )


def _old_regions(towns: pl.DataFrame) -> pl.DataFrame:
    regions, rows = subdivisions.regions(), []
    for group, (kind, radius_km) in _OLD_REGIONS.items():
        for country, listed in regions[group].items():
            own = towns.filter(country=country)
            for names, middle in listed.items():
                if not (town := subdivisions.named(own, middle)):
                    continue
                # A land may reach into several of today's areas.
                admin1 = town["admin1"] if group == "counties" or country == "GB" else None
                identifier = f"region:{country}-{names.split('|')[0]}"
                point = town["lat"], town["lon"]
                km = great_circle_km(own.select("lat", "lon").to_numpy(), np.array(point))
                people = own["population"].filter(km < radius_km).sum()
                rows.append((identifier, names.split("|"), *point, people, kind, country, admin1))
    columns = ["id", "names", "lat", "lon", "population", "type", "country", "admin1"]
    found = pl.DataFrame(rows, columns, orient="row", infer_schema_length=None)
    return found.with_columns(is_area=False)
