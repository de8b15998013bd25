"""Which areas hold each row of a gazetteer, as its columns say."""

from collections.abc import Callable
from typing import Any

import polars as pl

from hiski_linker.files.gazetteers import headers as gazetteer_headers
from hiski_linker.files.gazetteers.columns import Columns, are_words
from hiski_linker.files.gazetteers.entry_names import clean_text
from hiski_linker.files.tables.headers import header_key
from hiski_linker.gazetteer.codes import coded_within
from hiski_linker.gazetteer.countries import countries
from hiski_linker.gazetteer.entry_types import entry_type
from hiski_linker.names.normalise import identity, words

# The types of the entries that are each kind of area. Not PCLH, nor ADM1H and its like: the codes
# of a past area are those of today's that hold it.
_GEONAMES = {
    **{f"admin{level}": [f"ADM{level}"] for level in (4, 3, 2, 1)},
    "country": ["PCLI", "PCLD", "PCLF", "PCLS", "PCL", "TERR", "PCLIX"],
}
_LAND_SURVEY = {"municipality": ["4010125"], "region": ["4010120"], "country": ["4010105"]}
_KINDS = {
    header_key(header): kind
    for kind, usual in {**gazetteer_headers.AREAS, "country": gazetteer_headers.COUNTRY}.items()
    for header in usual
}
# More than any country has levels of government. A circle of parents ends here too.
MOST_PARENTS = 8


def read_areas(columns: Columns, entries: pl.DataFrame, name_column: str) -> pl.DataFrame:
    """`within` and `is_area` for `entries`, which have each row's `id`, `name` and `type`."""
    table = columns.table
    if not columns.named("within"):
        if columns.headed("admin1 code") and (country := columns.headed("country code")):
            codes = {kind: table.text(columns.find("", [f"{kind} code"])) for kind in _GEONAMES}
            # Namibia's code is how other tables write a blank.
            codes["country"] = table.frame[country[0]].cast(pl.String).str.strip_chars()
            return _coded(codes, entries["type"].str.replace(r"^.\.", ""), _GEONAMES)
        if is_land_survey(columns):
            codes = {kind: table.text(columns.find("", [kind])) for kind in _LAND_SURVEY}
            codes["country"] = pl.repeat("FI", table.height, eager=True)
            return _coded(codes, entries["type"], _LAND_SURVEY)
    return _with_parents(columns, entries, _named(columns, entries, name_column))


def is_land_survey(columns: Columns) -> bool:
    return {"placeId", "placeType"} <= set(columns.table.columns)


def _coded(
    codes: dict[str, pl.Series], types: pl.Series, kinds: dict[str, list[str]]
) -> pl.DataFrame:
    parts, is_area, wider = {}, pl.lit(False), [code for own in kinds.values() for code in own]
    for kind, own in kinds.items():
        wider = wider[len(own) :]
        given = ~pl.col(kind).is_in(["", "00"]) & ~pl.col("type").is_in(wider).fill_null(False)
        parts[kind] = pl.when(given).then(kind)
        is_area |= given & pl.col("type").is_in(own)
    frame = pl.DataFrame({**codes, "type": types})
    # Joined from the distinct rows, millions of entries share each text and do not repeat it.
    distinct = frame.unique().with_columns(
        within=coded_within(parts), is_area=is_area.fill_null(False)
    )
    found = frame.join(distinct, frame.columns, "left", nulls_equal=True, maintain_order="left")
    return found.select("within", "is_area")


def _area_columns(columns: Columns, name_column: str) -> dict[str, str]:
    """The kind of area that each column names, narrowest first."""
    if named := columns.named("within"):
        return {column: _KINDS.get(header_key(column), "area") for column in named}
    found = {
        column: kind
        for kind, usual in gazetteer_headers.AREAS.items()
        for header in usual
        if (column := columns.find("", [header], are_words)) and column != name_column
    }
    # A province lies above the county in one country, and below the region in the next.
    order = sorted(found, key=lambda column: -columns.table.text(column).drop_nulls().n_unique())
    country = columns.find("", gazetteer_headers.COUNTRY, are_words)
    last = {country: "country"} if country and country != name_column else {}
    return {column: found[column] for column in order} | last


def _named(columns: Columns, entries: pl.DataFrame, name_column: str) -> pl.DataFrame:
    """From columns like `parish` and `county`. A row whose type is one of those is that area."""
    own_kind = _by_value(entries["type"], lambda kind: _KINDS.get(header_key(kind)), pl.String)
    rows = entries.with_columns(kind=own_kind, is_area=False, within=pl.lit(None, pl.String))
    for column, kind in reversed(_area_columns(columns, name_column).items()):
        is_such = pl.col("kind").eq_missing(kind)
        area = pl.lit(clean_text(columns.table, column)).fill_null(pl.when(is_such).then("name"))
        names = rows.select(area).to_series()
        part = pl.lit(country_part(names) if kind == "country" else _part(kind, names))
        rows = rows.with_columns(
            within=_joined(pl.when(~pl.col("is_area")).then(part), pl.col("within")),
            is_area=pl.col("is_area") | (is_such & (identity(area) == identity(pl.col("name")))),
        )
    return rows.select("within", "is_area")


def _with_parents(columns: Columns, entries: pl.DataFrame, areas: pl.DataFrame) -> pl.DataFrame:
    """Linked Places gives a parent's name, or its id if it is a row of the same file."""
    table = columns.table
    by_id = columns.find("", (*gazetteer_headers.PARENT_ID, "parent"))
    by_name = columns.find("", gazetteer_headers.PARENT_NAME, are_words)
    if columns.named("within") or not (by_id or by_name):
        return areas
    numbered = entries.select(wanted="id").with_row_index("parent").unique("wanted", keep="first")
    names = _part("area", clean_text(table, by_name)).str.replace_all(r"\s*,\s*", "|area:")
    row, is_area = pl.int_range(pl.len(), dtype=pl.UInt32), pl.col("is_area")
    rows = (
        areas.with_columns(
            wanted=table.text(by_id).str.strip_prefix("#"),
            own=pl.when(~is_area).then(_part("area", entries["name"])),
            within=_joined(pl.when(~is_area).then(names), pl.col("within")),
        )
        .join(numbered, "wanted", "left", maintain_order="left")
        .with_columns(parent=pl.when((pl.col("parent") != row) & ~is_area).then("parent"))
    )
    as_area = _joined(pl.col("own"), pl.col("within"))
    for _ in range(MOST_PARENTS):
        rows = rows.with_columns(
            within=as_area.gather(pl.col("parent")).fill_null(pl.col("within"))
        )
    # A village with farms under it is still a village.
    settled = _by_value(entries["type"], lambda kind: entry_type(kind).place == 1, pl.Boolean)
    is_parent = row.is_in(pl.col("parent").implode()) & ~settled.fill_null(False)
    return rows.select(
        within=pl.when(is_parent).then(as_area).otherwise("within"), is_area=is_area | is_parent
    )


def _by_value(cells: pl.Series, function: Callable[[str], object], kind: Any) -> pl.Series:
    distinct = cells.drop_nulls().unique()
    return cells.replace_strict(
        distinct, [*map(function, distinct)], default=None, return_dtype=kind
    )


def country_part(names: pl.Series) -> pl.Series:
    """By its code, so that it is the country that every run knows. LP-TSV may list several."""
    known = countries().select("within", name=pl.concat_list("name", "alt_names")).explode("name")
    known = known.with_columns(words(pl.col("name"))).unique().unique("name", keep="none")
    found = names.to_frame("name").select(words(pl.col("name")))
    coded = found.join(known, "name", "left", maintain_order="left")["within"]
    return coded.fill_null(
        _part("country", names.set(names.str.contains(";").fill_null(False), None))
    )


def _part(kind: str, names: pl.Series) -> pl.Series:
    return f"{kind}:" + names.str.replace_all("|", "/", literal=True).str.strip_prefix("#")


def _joined(*parts: pl.Expr) -> pl.Expr:
    return pl.concat_str(parts, separator="|", ignore_nulls=True).replace("", None)
