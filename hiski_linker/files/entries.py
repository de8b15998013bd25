"""From a table of named points, whatever file it came from, to gazetteer entries."""

import polars as pl

from hiski_linker.files import headers
from hiski_linker.files.areas import geonames_areas
from hiski_linker.files.coordinates import find_points, project, to_degrees
from hiski_linker.files.features import X, Y
from hiski_linker.files.table import Table
from hiski_linker.gazetteer.tables import ENTRIES, as_entries

NAME = (*headers.NAME, *headers.VILLAGE)
EXPECTED = (*headers.ID, *NAME, *headers.ALT_NAMES, *headers.TYPE, *headers.COORDINATES)


def read_entries(table: Table, own_crs: str | None, crs: str | None) -> pl.DataFrame:
    """An ENTRIES row for each row of `table`, as yet with any blanks and repeated ids."""
    name_column, identifier = table.require(NAME), table.find(headers.ID)
    names = _as_lists(table, name_column)
    entries = _points(table, own_crs, crs).with_columns(
        id=table.text(identifier),
        name=names.list.first(),
        type=_types(table),
        alt_names=read_alt_names(table, name_column),
        population=table.text(table.find(["population"])).cast(pl.Int64, strict=False),
    )
    if (names.list.len() > 1).any():
        entries = entries.with_columns(pl.col("alt_names").list.concat(names.list.slice(1)))
    if identifier and headers.header_key(identifier) == "geonameid":
        # An area's capitals are its abbreviation. A town's are the code of its airport or port.
        spelt = pl.col("alt_names").list.filter(~pl.element().str.contains("^[A-Z0-9]{3,5}$"))
        entries = entries.hstack(geonames_areas(table)).with_columns(
            id="gn:" + pl.col("id"),
            alt_names=pl.when(pl.col("type").str.starts_with("A."))
            .then("alt_names")
            .otherwise(spelt),
        )
    entries = as_entries(entries).with_columns(
        pl.col("population").replace(0, None), pl.col("is_area").fill_null(False)
    )
    if language := table.find(["language"]):
        # Of a place's rows in the National Land Survey's register, the Finnish one names it.
        entries = entries.with_columns(later=table.text(language).ne_missing("fin"))
        return entries.select(*ENTRIES, "later")
    return entries.select(*ENTRIES, later=False)


def read_alt_names(table: Table, name_column: str) -> pl.Series:
    """The list of alternate names, and any names in columns like `name_sv`."""
    names = _listed_names(table)
    others = {*map(headers.header_key, headers.NAME_IN_A_LANGUAGE)}
    for column in sorted(table.columns):
        if column != name_column and headers.header_key(column) in others:
            names = names.list.concat(_as_lists(table, column).list.drop_nulls())
    return names


def _listed_names(table: Table) -> pl.Series:
    """Names are parted by bars or semicolons. In GeoNames, or where neither occurs, by commas."""
    column = table.find(headers.ALT_NAMES)
    if column and table.frame[column].dtype == pl.List:
        return _as_lists(table, column)
    key, text = headers.header_key(column or ""), table.text(column)
    by_commas = key == "alternatenames" or not text.str.contains("[|;]").any()
    if key == "variants":  # LP-TSV's name@lang
        text = text.str.replace_all(r"@[\w-]*", "")
    marks = ["|", ";", ","] if by_commas else ["|", ";"]
    return _without_blanks(text.str.replace_many(marks, ["|"]).str.split("|"))


def _as_lists(table: Table, column: str) -> pl.Series:
    if table.frame[column].dtype == pl.List(pl.String):
        return _without_blanks(table.frame[column])
    return table.text(column).reshape((table.height, 1)).arr.to_list()


def _without_blanks(lists: pl.Series) -> pl.Series:
    trimmed = lists.fill_null([]).list.eval(pl.element().str.strip_chars())
    return trimmed.list.filter(pl.element() != "")


def _points(table: Table, own_crs: str | None, crs: str | None) -> pl.DataFrame:
    if X not in table.columns:
        points = find_points(table, crs)
        if points is None:
            raise table.lacks(
                "coordinates", "Head them 'lat' and 'lon', or 'easting' and 'northing' with --crs."
            )
        return points
    y, x = table.numbers(Y), table.numbers(X)
    if own_crs and not own_crs.endswith(("EPSG:4326", "EPSG::4326", "CRS84")):
        y, x = project(y, x, own_crs, table.name)
    return to_degrees(table, y, x, (Y, X), crs)


def _types(table: Table) -> pl.Series:
    column = table.find(headers.TYPE)
    if column and table.frame[column].dtype == pl.List:
        return _as_lists(table, column).list.first()
    types, classes = table.text(column), table.text(table.find(["feature class"]))
    return (classes + "." + types).fill_null(types).fill_null(classes)


def made_up_id() -> pl.Expr:
    return pl.format("{}@{},{}", "name", pl.col("lat").round(5), pl.col("lon").round(5))


def settle_ids(entries: pl.DataFrame) -> pl.DataFrame:
    """Make ids unique, whatever the order of the rows. One id at one point is one place."""
    if entries["id"].has_nulls():
        entries = entries.with_columns(pl.col("id").fill_null(made_up_id()))
    repeated = entries["id"].is_duplicated()
    names = pl.col("name").append(pl.col("alt_names").explode()).drop_nulls()
    merged = (
        entries.filter(repeated)
        .sort(
            "later", "name", "type", "within", pl.col("alt_names").list.join("|"), nulls_last=True
        )
        .group_by("id", "lat", "lon")
        .agg(
            pl.col("name").first(),
            pl.exclude("name", "alt_names").drop_nulls().first(),
            alt_names=names.unique(maintain_order=True).slice(1),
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
