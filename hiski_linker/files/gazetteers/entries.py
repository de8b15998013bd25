"""From a table of named points, whatever file it came from, to gazetteer entries."""

import polars as pl

from hiski_linker.files.gazetteers import geonames
from hiski_linker.files.gazetteers import headers as gazetteer_headers
from hiski_linker.files.gazetteers.areas import is_land_survey, read_areas
from hiski_linker.files.gazetteers.columns import Columns, are_addresses, mostly
from hiski_linker.files.gazetteers.entry_names import as_lists, clean_text, find_name, read_names
from hiski_linker.files.gazetteers.entry_points import locate
from hiski_linker.gazetteer.codes import without_airport_codes
from hiski_linker.gazetteer.entry_types import entry_type, is_unknown
from hiski_linker.gazetteer.tables import ENTRIES, as_entries

LAND_SURVEY_CREDIT = "National Land Survey of Finland, Geographic Names, CC BY 4.0"
OSM_CREDIT = "© OpenStreetMap contributors, ODbL"
WIKIDATA_CREDIT = "Wikidata, CC0"

_WIKIDATA = r"^<?https?://www\.wikidata\.org/(?:entity|wiki)/(Q\d+)>?$"
_THOUSANDS = r"[\s.,'’](\d{3})\b"
_OSM_HEADERS = {"osm_id", "osm_type", "other_tags", "@lat", "@type", "osm_way_id"}
_are_osm_elements = mostly(r"^(node|way|relation|multipolygon|boundary)(/\d+)?$")


def read_entries(columns: Columns, own_crs: str | None, crs: str | None) -> pl.DataFrame:
    """An ENTRIES row for each row of the table, as yet with any blanks and repeated ids."""
    table = columns.table
    name_column = find_name(columns)
    if name_column is None:
        raise columns.lacks("name column", "name=HEADER,lat=HEADER,lon=HEADER")
    points = locate(columns, own_crs, crs)
    if points is None:
        raise columns.lacks("coordinates", "lat=HEADER,lon=HEADER, with --crs for metres")
    entries = points.hstack(read_names(columns, name_column)).with_columns(
        id=clean_text(table, _id_column(columns)),
        type=_types(columns, name_column),
        population=_population(columns),
        start=_years(columns, "start", gazetteer_headers.START),
        end=_years(columns, "end", gazetteer_headers.END),
        # Of a place's rows in the National Land Survey's register, the Finnish one names it.
        later=table.text(columns.find("", ["language"])).ne_missing("fin"),
    )
    entries = entries.hstack(read_areas(columns, entries.select("id", "name", "type"), name_column))
    credit = credit_of(columns)
    if credit == geonames.CREDIT and _id_column(columns) in columns.headed("geonameid"):
        # An area's capitals are its abbreviation.
        names = pl.when(pl.col("type").str.starts_with("A.")).then("alt_names")
        names_or_codes = names.otherwise(without_airport_codes(pl.col("alt_names")))
        entries = entries.with_columns(id="gn:" + pl.col("id"), alt_names=names_or_codes)
    elif credit == WIKIDATA_CREDIT:
        entries = entries.with_columns(pl.col("id").str.replace(_WIKIDATA, "wd:${1}"))
    # The outline of a village, a house or a lake does not make it a district.
    drawn = entries.filter(pl.col("outline").is_not_null())["type"].fill_null("").unique()
    districts = [kind for kind in drawn if entry_type(kind).rank or is_unknown(kind)]
    is_drawn = pl.col("outline").is_not_null() & pl.col("type").fill_null("").is_in(districts)
    return as_entries(entries).with_columns(entries["later"], pl.col("is_area") | is_drawn)


def credit_of(columns: Columns) -> str | None:
    """A column of another gazetteer's ids does not make that the source."""
    table, identifier = columns.table, _id_column(columns)
    ids = columns.sample(identifier) if identifier else pl.Series(dtype=pl.String)
    is_tagged = any(name.startswith(("name:", "old_name:")) for name in table.columns)
    if is_tagged or _OSM_HEADERS.intersection(table.columns) or _are_osm_elements(ids):
        return OSM_CREDIT
    if mostly(_WIKIDATA)(ids):
        return WIKIDATA_CREDIT
    if columns.headed("geonameid") and (
        columns.headed("feature code") or identifier in columns.headed("geonameid")
    ):
        return geonames.CREDIT
    return LAND_SURVEY_CREDIT if is_land_survey(columns) else None


def _id_column(columns: Columns) -> str | None:
    if named := columns.named("id"):
        return named[0]
    first = columns.table.columns[0]
    if f"{first}Label" in columns.table.columns:
        return first
    # A column that refers to another gazetteer is mostly blank.
    found = columns.find("id", gazetteer_headers.ID, lambda cells: len(cells) > 0)
    if found in columns.headed("geonameid") and columns.table.text(found).has_nulls():
        usual = [header for header in gazetteer_headers.ID if header != "geonameid"]
        is_own = columns.headed("feature code")
        found = found if is_own else columns.find("id", usual)
    return found or (first if are_addresses(columns.sample(first)) else None)


def _types(columns: Columns, name_column: str) -> pl.Series:
    def are_types(cells: pl.Series) -> bool:
        return len(cells) > 0 and not are_addresses(cells) and not _are_osm_elements(cells)

    table = columns.table
    # OpenStreetMap's `place` is a type, where anyone else's is a name.
    usual = [h for h in gazetteer_headers.TYPE if h != "place" or credit_of(columns) == OSM_CREDIT]
    column = columns.find("type", usual, are_types)
    if column is None or column == name_column:
        types = table.text(None)
    else:
        types = as_lists(table, column).list.first()
    classes = table.text(columns.find("", ["feature class"]))
    return (classes + "." + types).fill_null(types).fill_null(classes)


def _population(columns: Columns) -> pl.Series:
    """A count however its thousands are marked. Anything else, and zero, is a blank."""
    text = columns.table.text(columns.find("population", gazetteer_headers.POPULATION))
    people = text.cast(pl.Int64, strict=False)
    if people.null_count() > text.null_count():
        plain = text.str.replace_all(_THOUSANDS, "${1}").str.extract(r"^\D*(\d+)")
        people = people.fill_null(plain.cast(pl.Int64, strict=False))
    return people.set((people <= 0).fill_null(False), None)


def _years(columns: Columns, role: str, usual: tuple[str, ...]) -> pl.Series:
    """The year of 1830, 1,830, 1830-05-01, 1.5.1830, c. 1830 or -320. Anything else is a blank."""
    text = columns.table.text(columns.find(role, usual))
    text = text.str.replace(rf"^(-?\d){_THOUSANDS}", "${1}${2}")
    year = text.str.extract(r"(?:^|\D)(\d{4})(?:\d{4})?(?:\D|$)")
    year = text.str.extract(r"^(-\d{1,4})(?:\D|$)").fill_null(year)
    year = year.fill_null(text.str.extract(r"^(\d{1,3})(?:-\d\d-\d\d)?$"))
    return year.cast(pl.Int64, strict=False).replace([0, 9999], None)


def without_blank_columns(entries: pl.DataFrame) -> pl.DataFrame:
    """Blanks take room too: half a gigabyte in GeoNames' whole dump. `as_entries` restores them."""
    return entries.select(column for column in entries if column.count() or column.name == "id")


def made_up_id() -> pl.Expr:
    return pl.format("{}@{},{}", "name", pl.col("lat").round(5), pl.col("lon").round(5))


def settle_ids(entries: pl.DataFrame) -> pl.DataFrame:
    """Make ids unique, whatever the order of the rows. One id at one point is one place."""
    if entries["id"].has_nulls():
        entries = entries.with_columns(pl.col("id").fill_null(made_up_id()))
    if entries["id"].n_unique() == entries.height:
        return entries.drop("later").sort("id")
    repeated = entries["id"].is_duplicated()
    entries = as_entries(entries).with_columns(entries["later"])
    names = pl.col("name").append(pl.col("alt_names").explode()).drop_nulls()
    is_dated = pl.col("start").is_not_null() | pl.col("end").is_not_null()
    dated = (
        pl.struct("name", "start", "end").filter(is_dated).append(pl.col("dated_names").explode())
    )
    order = pl.col("name", "type", "within", "start", "end"), pl.col("alt_names").list.join("|")
    merged = (
        entries.filter(repeated)
        .sort("later", -pl.col("end").fill_null(9999), *order, nulls_last=True)
        .group_by("id", "lat", "lon")
        .agg(
            pl.col("name", "is_area").first(),
            pl.col("type", "within", "outline", "made_of", "radius_km").drop_nulls().first(),
            pl.col("population").max(),
            # Rows for the names of different periods: the place lasted through them all.
            start=pl.when(pl.col("start").null_count() == 0).then(pl.col("start").min()),
            end=pl.when(pl.col("end").null_count() == 0).then(pl.col("end").max()),
            alt_names=names.unique(maintain_order=True).slice(1),
            dated_names=dated.drop_nulls().unique(maintain_order=True),
        )
        .select(*ENTRIES)
    )
    return number_repeats(pl.concat([entries.filter(~repeated).select(*ENTRIES), merged]))


def number_repeats(entries: pl.DataFrame) -> pl.DataFrame:
    """Entries in the order of their ids. Those that share one become id, id#2, id#3 and so on."""
    while entries["id"].n_unique() < entries.height:
        nth = pl.int_range(1, pl.len() + 1).over("id")
        numbered = pl.when(nth > 1).then(pl.format("{}#{}", "id", nth)).otherwise("id")
        entries = entries.sort("id", "name", "lat", "lon").with_columns(id=numbered)
    return entries.sort("id")
