"""The gazetteer that serves when no other is given, and the downloads that would add to it."""

import polars as pl

from hiski_linker.files import geonames
from hiski_linker.gazetteer import countries, world
from hiski_linker.gazetteer.named import NamedGazetteer

NAME = world.NAME
DOWNLOADS_NAMED = 4
# A country is worth a download if it holds this share of the places, or of those unlinked.
LEAST_SHARE = 0.1


def read_builtin() -> NamedGazetteer:
    return world.built_in()


def download_notes(used: list[NamedGazetteer], places: pl.DataFrame) -> list[str]:
    """Which downloads might hold the `places` that are unlinked. They have the geo_ columns."""
    names = [gazetteer.name for gazetteer in used]
    unlinked = pl.col("geo_status").is_in(["not_found", "ambiguous"])
    if NAME not in names or not places.select(unlinked.any()).item():
        return []
    codes = countries.countries().select("name", code=pl.col("within").str.slice(-2))
    widest = pl.coalesce("geo_within", "geo_name").str.extract("([^,]+)$").str.strip_chars()
    is_much = (pl.col("len") >= max(2, LEAST_SHARE * places.height)) | (
        pl.col("unlinked") >= max(2, LEAST_SHARE * places.select(unlinked.sum()).item())
    )
    counts = (
        places.select(unlinked=unlinked, name=widest)
        .join(codes, "name")
        .group_by(source=geonames.PREFIX + pl.col("code"))
        .agg(pl.col("unlinked").sum(), pl.len())
        .filter(is_much)
        .sort("unlinked", "len", "source", descending=[True, True, False])
    )
    wanted = [source for source in counts["source"] if source not in names][:DOWNLOADS_NAMED]
    if counts.height and not wanted:
        return []
    options = " ".join(f"--gazetteer {source}" for source in [NAME, *(wanted or ["geonames:XX"])])
    return [
        "The built-in gazetteer has few places of under 500 people. To download the villages of "
        f"{'these countries' if wanted else 'the country whose code is XX'} too, give: {options}"
    ]
