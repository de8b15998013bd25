"""The counties of the United States and its small places, from its post offices."""

import numpy as np
import polars as pl
import zipcodes
from scipy.spatial import KDTree

from hiski_linker.gazetteer import world
from hiski_linker.names.normalise import unspaced, words
from hiski_linker.solver.geometry import great_circle_km, to_space

# A rural postal district reaches about this far from the town that names it.
DISTRICT_KM = 25.0
# A town with no post office is in the county that so many of the nearest agree on, or in none.
NEAREST_OFFICES = 3
_KIND = r" (County|Parish|Borough|Census Area|Municipality|City and Borough|Planning Region)$"


def states() -> pl.DataFrame:
    """`id`, `names`, `country` and `admin1`."""
    return pl.DataFrame(world.geonames_table("us_states")).select(
        id=pl.format("gn:{}", "geonameid"),
        names=pl.concat_list("name", "code"),
        country=pl.lit("US"),
        admin1="code",
    )


def counties() -> pl.DataFrame:
    """As `states`, and `admin2`: the FIPS code, which GeoNames uses too."""
    return pl.DataFrame(world.geonames_table("us_counties")).select(
        id=pl.format("fips:{}", "fips"),
        names=pl.concat_list("name", pl.col("name").str.replace(_KIND, "")),
        country=pl.lit("US"),
        admin1="state",
        admin2=pl.col("fips").str.slice(2),
    )


def with_post_offices(towns: pl.DataFrame, offices: pl.DataFrame) -> pl.DataFrame:
    """The country's `towns` with their `admin2`, and then the places that only the post names."""
    offices = offices.filter(pl.col("admin1").is_in(towns["admin1"].unique().implode()))
    spellings = towns.select("id", "admin1", "lat", "lon", key=pl.concat_list("name", "alt_names"))
    spellings = spellings.explode("key").with_columns(_key("key")).unique()
    pairs = spellings.join(
        offices.with_columns(key=_key("name")), ["admin1", "key"], suffix="_office"
    )
    km = great_circle_km(
        *(pairs.select(f"lat{side}", f"lon{side}").to_numpy() for side in ("", "_office"))
    )
    pairs = pairs.with_columns(km=km).filter(pl.col("km") < DISTRICT_KM).sort("km", "id_office")
    own = pairs.drop_nulls("admin2").unique("id", keep="first").select("id", "admin2")
    placed = towns.join(own, "id", "left", maintain_order="left")
    placed = placed.with_columns(pl.col("admin2").fill_null(_county_around(towns, offices)))
    others = offices.join(pairs, left_on="id", right_on="id_office", how="anti").sort("id")
    others = others.unique(["name", "admin1"], keep="first", maintain_order=True)
    return pl.concat([placed, others.with_columns(country=pl.lit("US"))], how="diagonal")


def post_offices() -> pl.DataFrame:
    columns = ["zip_code", "zip_code_type", "city", "state", "county", "lat", "long"]
    rows = [[row[name] for name in columns] for row in zipcodes.list_all()]
    codes = counties().select("admin1", "admin2", county=pl.col("names").list.first())
    return (
        pl.DataFrame(rows, columns, orient="row")
        .filter(pl.col("zip_code_type").is_in(["STANDARD", "PO BOX"]))
        .select(
            _key("county"),
            pl.col("lat").cast(pl.Float64, strict=False),
            lon=pl.col("long").cast(pl.Float64, strict=False),
            id="zip:" + pl.col("zip_code"),
            name="city",
            admin1="state",
        )
        .filter(pl.col("lat") != 0)
        .join(
            codes.with_columns(_key("county")), ["admin1", "county"], "left", maintain_order="left"
        )
        .drop("county")
    )


def _county_around(towns: pl.DataFrame, offices: pl.DataFrame) -> pl.Series:
    space = [to_space(each.select("lat", "lon").to_numpy()) for each in (offices, towns)]
    nearest = np.asarray(KDTree(space[0]).query(space[1], NEAREST_OFFICES)[1])
    first, *others = (offices[rows] for rows in nearest.T)
    agreed = first["admin1"] == towns["admin1"]
    for other in others:
        agreed &= other["admin2"] == first["admin2"]
    return first["admin2"].set(~agreed.fill_null(False), None)


def _key(column: str) -> pl.Expr:
    """The post writes Saint Louis and Mc Lean where GeoNames has St. Louis and McLean."""
    return unspaced(words(pl.col(column)).str.replace(r"\bsaint", "st"))
