"""The smaller places that GeoNames' postal files name.

A postal row has no areas and often a rough point. The towns that both sources have show how rough
each kind of row is, and which area each postcode lies in.
"""

from string import ascii_letters

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from hiski_linker.names.normalise import unspaced, words
from hiski_linker.solver.geometry import great_circle_km, to_space
from scripts.built_in.sources import Sources

# Those whose files name villages, and not streets, sorting offices or estates.
COUNTRIES = (
    "AT AU AX BE BG BY CH CZ DE DK EE ES FI FO FR GB HR HU IM IS IT LU LV MD NL NO NZ PL PT RO RS "
    "RU SE SI SK UA US"
)
EXACT = 4  # GeoNames' accuracy of a point that is a gazetteer entry's
NAMESAKE_KM = 25.0  # as far as a rural postal district reaches from the town that names it
FEWEST_MEASURED, ROUGHEST_KM = 20, 12.0  # towns that show a kind of row's error, and its radius
SAME_VILLAGE_KM = 4.0
VOTERS = 12
LEAST_VOTES = 0.7  # of them all, for a second-level area
SHARED_DIGIT = 4.0  # what each further shared letter of the postcode multiplies a vote by

_OFFICE = r"(?i)\b(cedex|pdm|lpo|apo|fpo|dpo|postamt|flughafen|airport|raaf|почтамт)\b| [bdm]c$"
_PARTICLES = "De Del Della Delle Dei Degli Di Da Do Das Dos Al In Sul La Las Los El Y E"
_NO_POPULATION = pl.lit(None, pl.Int64)


def read_villages(sources: Sources, towns: pl.DataFrame) -> pl.DataFrame:
    """With the columns of `towns`, and `radius_km`."""
    rows = _plain_rows(_with_other_american_names(sources.postcodes()), towns).with_row_index("row")
    known = towns.select(
        "id", "code", "country", "lat", "lon", key=pl.concat_list("name", "alt_names")
    )
    pairs = rows.join(known.explode("key").with_columns(_key("key")).unique(), ["country", "key"])
    pairs = pairs.with_columns(km=_km(pairs)).filter(pl.col("km") < NAMESAKE_KM)
    pairs = pairs.sort("km", "id").unique("row", keep="first").sort("row")
    errors = pairs.group_by("country", "accuracy").agg(
        pl.len(), median_km=pl.median("km"), radius_km=pl.col("km").quantile(0.9).round()
    )
    rows = rows.join(errors, ["country", "accuracy"], "left").join(
        pairs.select("row", "km"), "row", "left"
    )
    is_measured = (pl.col("len") >= FEWEST_MEASURED) & (pl.col("radius_km") <= ROUGHEST_KM)
    is_exact = (pl.col("accuracy") == EXACT) & (pl.col("median_km").fill_null(0) < 1)
    # An exact point a few kilometres from a town of its name is a namesake village.
    is_town = pl.col("km") < pl.when(is_exact).then(2 * SAME_VILLAGE_KM).otherwise(NAMESAKE_KM)
    villages = _each_once(
        rows.filter(is_measured | is_exact, ~is_town.fill_null(False)).with_columns(
            radius_km=pl.when(~is_exact & (pl.col("radius_km") > 1)).then("radius_km")
        )
    )
    voters = pairs.unique("id", keep="first", maintain_order=True)
    voters = voters.select("country", "state", "postcode", "code", lat="lat_right", lon="lon_right")
    print(f"Areas by vote, tried on the towns themselves: {_trial(voters)}")
    county = _american_counties(villages, sources)
    # The post keeps Connecticut's old counties, which no town lies in now.
    county = pl.when(county.is_in(towns["code"].implode())).then(county)
    code = pl.coalesce(county, _voted_areas(villages, voters, 0))
    return villages.select(
        *("name", "alt_names", "lat", "lon", "country", "radius_km"),
        id=pl.format(
            "post:{}-{}-{}", "country", pl.col("postcode").str.replace_all(r"\W", ""), "key"
        ),
        population=_NO_POPULATION,
        code=code,
    ).unique("id", keep="first", maintain_order=True)


def _with_other_american_names(rows: pl.DataFrame) -> pl.DataFrame:
    """A postcode there also serves the villages that have lost their own post office."""
    import zipcodes

    def is_short_for(name: str, other: str) -> bool:
        letters = iter(other.lower())
        return len(name) < len(other) and all(
            each in letters for each in name.lower() if each != " "
        )

    found = [
        (row["zip_code"], name)
        for row in zipcodes.list_all()
        if row["zip_code_type"] == "STANDARD"
        for name in row["acceptable_cities"]
        if not any(is_short_for(name, other) for other in (row["city"], *row["acceptable_cities"]))
    ]
    others = pl.DataFrame(found, ["postcode", "name"], orient="row")
    others = others.filter(~pl.col("name").str.contains(r"(?i)\b[^aeiouy\W]+\b"))  # Hts, Spgs
    more = (
        rows.filter(country="US").drop("name").join(others, "postcode").with_columns(is_other=True)
    )
    return pl.concat([rows.with_columns(is_other=False), more], how="diagonal")


def _plain_rows(rows: pl.DataFrame, towns: pl.DataFrame) -> pl.DataFrame:
    """Each with the `name` of its place alone, its `alt_names`, and a `key` to compare it by."""
    name, country = pl.col("name"), pl.col("country")
    rows = rows.filter(
        country.is_in(COUNTRIES.split()),
        (country != "DE") | (pl.col("accuracy") > 0),  # the others are firms
        ~name.str.contains(_OFFICE),
        pl.col("lat") != 0,
    )
    name = name.str.replace(r" ?\(.*| [A-Z]{1,2}$| \d+$|,\d.*| b\. .*", "")
    name = name.str.replace_many(
        {f"Mc{gap}{a}": f"Mc{a.upper()}" for a in ascii_letters for gap in ("", " ")}
    )
    name = name.str.replace(r"^(.*), (\p{L}{1,3})$", "${2} ${1}")  # Estibada, A
    particles = {f" {word} ": f" {word.lower()} " for word in _PARTICLES.split()}
    for _ in range(2):  # two in a row share a space
        name = (
            pl.when(country.is_in(["ES", "IT", "PT"]))
            .then(name.str.replace_many(particles))
            .otherwise(name)
        )
        rows = rows.with_columns(name.alias("name"))
        name = pl.col("name")
    # A German village follows its municipality: Heemsen Anderten.
    parts = name.str.extract_groups(r"^(\S{4,}) (\p{Lu}\S{3,})$").struct
    in_town = (country == "DE") & parts[0].is_in(towns.filter(country="DE")["name"].implode())
    names = pl.when(in_town).then(parts[1]).otherwise(name).str.split(" / ")
    rows = rows.with_columns(name=names.list.first(), alt_names=names.list.slice(1))
    rows = rows.filter(pl.col("name").str.contains(r"^\D{2,}$")).with_columns(key=_key("name"))
    return rows.sort(
        "country", "key", "is_other", -pl.col("accuracy"), "postcode", "lat", "lon", "name"
    )


def _key(column: str) -> pl.Expr:
    """The post writes Saint Louis and Mc Lean where GeoNames has St. Louis and McLean."""
    plain = unspaced(words(pl.col(column)).str.replace(r"\b(saint|sankt)", "st"))
    return plain.str.normalize("NFD").str.replace_all(r"\p{M}", "").alias("key")


def _km(pairs: pl.DataFrame) -> pl.Series:
    points = (pairs.select(f"lat{side}", f"lon{side}").to_numpy() for side in ("", "_right"))
    return pl.Series(great_circle_km(*points))


def _each_once(rows: pl.DataFrame) -> pl.DataFrame:
    """A village has a row for each of its postcodes. The best-placed one stays."""
    rows = rows.sort(pl.col("radius_km").fill_null(0), "row")
    rows = rows.unique(["country", "key", "lat", "lon"], keep="first", maintain_order=True)
    rows = rows.with_columns(row=pl.int_range(pl.len()))
    own = rows.select("row", "country", "key", "lat", "lon", "radius_km")
    pairs = own.join(own, ["country", "key"]).filter(pl.col("row_right") < pl.col("row"))
    reach_km = SAME_VILLAGE_KM + pl.col("radius_km").fill_null(0)
    return rows.join(pairs.filter(_km(pairs) < reach_km), "row", "anti").sort("row")


def _voted_areas(places: pl.DataFrame, voters: pl.DataFrame, skipped: int) -> pl.Series:
    """The area of the nearest towns, where those with the likest postcodes count most."""
    tree = KDTree(to_space(voters.select("lat", "lon").to_numpy()))
    km, rows = tree.query(to_space(places.select("lat", "lon").to_numpy()), VOTERS + skipped)
    own = places.select("country", "state", "postcode")[np.arange(len(places)).repeat(VOTERS)]
    votes = own.hstack(voters[rows[:, skipped:].ravel()].rename("their_{}".format)).with_columns(
        place=pl.int_range(pl.len()) // VOTERS, km=km[:, skipped:].ravel()
    )
    shared = pl.sum_horizontal(
        pl.col("postcode").str.head(n) == pl.col("their_postcode").str.head(n) for n in range(1, 6)
    )
    same_state = pl.col("state").eq_missing(pl.col("their_state"))
    weight = SHARED_DIGIT**shared * pl.when(same_state).then(1).otherwise(1e-4)
    votes = votes.filter(pl.col("country") == pl.col("their_country")).select(
        "place", code="their_code", weight=weight / (pl.col("km") + 2) ** 2
    )

    def winners(code: pl.Expr, least: float) -> pl.Series:
        tally = votes.group_by("place", code).agg(pl.sum("weight"))
        tally = tally.filter(pl.col("weight") > least * pl.sum("weight").over("place"))
        found = pl.repeat(None, len(places), dtype=pl.String, eager=True)
        return found.scatter(tally["place"], tally["code"])

    first = winners(pl.col("code").str.extract(r"^(\w+(?:\.[^.]+)?)"), 0.5)
    return winners(pl.col("code"), LEAST_VOTES).fill_null(first).fill_null(places["country"])


def _trial(voters: pl.DataFrame) -> str:
    is_second = pl.col("code").str.count_matches(".", literal=True) == 2
    tried = voters.with_columns(voted=_voted_areas(voters, voters, 1)).filter(is_second)
    given = tried.filter(pl.col("voted").str.count_matches(".", literal=True) == 2)
    right = (given["voted"] == given["code"]).mean()
    return f"{given.height / tried.height:.1%} get a second-level area, {right:.1%} of them rightly"


def _american_counties(villages: pl.DataFrame, sources: Sources) -> pl.Series:
    import zipcodes

    counties = pl.DataFrame(sources.geonames("us_counties")).select(
        "state", _key("name"), code=pl.format("US.{}.{}", "state", pl.col("fips").str.slice(2))
    )
    rows = [(row["zip_code"], row["state"], row["county"]) for row in zipcodes.list_all()]
    offices = pl.DataFrame(rows, ["postcode", "state", "county"], orient="row")
    offices = offices.with_columns(_key("county"), country=pl.lit("US")).join(
        counties, ["state", "key"]
    )
    offices = offices.sort("code").unique("postcode", keep="first")
    return villages.join(offices, ["country", "postcode"], "left", maintain_order="left")["code"]
