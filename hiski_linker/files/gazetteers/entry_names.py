"""A gazetteer's names: the main one, the others, and those with a period of their own."""

import polars as pl

from hiski_linker.files.gazetteers import headers as gazetteer_headers
from hiski_linker.files.gazetteers.columns import Columns, are_addresses, are_names, are_words
from hiski_linker.files.tables import headers
from hiski_linker.files.tables.table import Table
from hiski_linker.gazetteer.tables import DATED_NAME

DATED_NAMES = "feature dated names"
"""The column in which a feature has them, as JSON."""


def find_name(columns: Columns, usual: tuple[str, ...] = gazetteer_headers.NAME) -> str | None:
    """In Wikidata's results it is the label of the first column, whatever that is called."""
    first = columns.table.columns[0]
    is_query = f"{first}Label" in columns.table.columns and are_addresses(columns.sample(first))
    usual = ("name", *[first] * is_query, *usual)
    # Under the plainest header, anything but addresses is believed: farms may be numbered.
    plain = columns.find(
        "name", ["name"], lambda cells: len(cells) > 0 and not are_addresses(cells)
    )
    if found := plain or columns.find("name", usual, are_names):
        return found
    # After a column of names under an unknown header, a parish is where they lie.
    leading = next((c for c in columns.table.columns if are_names(columns.sample(c))), None)
    if leading and leading == columns.find("name", gazetteer_headers.NAME_OR_AREA):
        return leading
    return columns.find("name", ["name"])


def read_names(columns: Columns, name_column: str) -> pl.DataFrame:
    """`name`, `alt_names` and `dated_names`."""
    table = columns.table
    own = as_lists(table, name_column)
    if name_column.endswith("Label"):  # Wikidata gives the item's number for want of a label
        own = own.list.filter(~pl.element().str.contains(r"^Q\d+$"))
    listed = columns.named("alt_names") or [*filter(None, [columns.find("", headers.ALT_NAMES)])]
    others = [_listed_names(table, column) for column in listed]
    dated = []
    if DATED_NAMES in table.columns:
        dated.append(table.frame[DATED_NAMES].str.json_decode(pl.List(DATED_NAME)).fill_null([]))
    in_a_language = {*map(headers.header_key, headers.NAME_IN_A_LANGUAGE)}
    for column in sorted(set(table.columns) - {name_column, *listed}):
        match = gazetteer_headers.OTHER_NAME.fullmatch(column.strip())
        if (match or headers.header_key(column) in in_a_language) and are_words(
            columns.sample(column)
        ):
            marks = "|;," if column.endswith("AltLabel") else "|;"
            others.append(_split(table, column, marks))
            if match and (match["start"] or match["end"]):
                years = [pl.lit(match[key]).cast(pl.Int64).alias(key) for key in ("start", "end")]
                dated.append(others[-1].list.eval(pl.struct(pl.element().alias("name"), *years)))
    if (own.list.len() > 1).any():
        others.append(own.list.slice(1))
    nothing = pl.lit([], pl.List(pl.String))
    return pl.DataFrame({"name": own.list.first()}).with_columns(
        alt_names=pl.concat_list(others) if others else nothing,
        dated_names=pl.concat_list(dated) if dated else pl.lit(None, pl.List(DATED_NAME)),
    )


def clean_text(table: Table, column: str | None) -> pl.Series:
    """Less the NULs that pad some databases' fields, and which PostgreSQL cannot hold."""
    return table.text(column).str.replace_all("\0", "", literal=True).replace("", None)


def as_lists(table: Table, column: str) -> pl.Series:
    if table.frame[column].dtype == pl.List:
        return _without_blanks(table.frame[column].cast(pl.List(pl.String)))
    return clean_text(table, column).reshape((table.height, 1)).arr.to_list()


def _listed_names(table: Table, column: str) -> pl.Series:
    """Names are parted by bars or semicolons, and by commas where those are the column's habit."""
    if table.frame[column].dtype == pl.List:
        return as_lists(table, column)
    key, text = headers.header_key(column), table.text(column)
    marked = text.str.contains("[|;]")
    only_commas = text.str.contains(",", literal=True) & ~marked
    by_commas = key.startswith("alternaten") or only_commas.sum() > marked.sum()
    if key == "variants":  # LP-TSV's name@lang
        text = text.str.replace_all(r"@[\w-]*\s*,?", ";")
    return _split_text(text, "|;," if by_commas else "|;")


def _split(table: Table, column: str, marks: str) -> pl.Series:
    if table.frame[column].dtype == pl.List:
        return as_lists(table, column)
    return _split_text(table.text(column), marks)


def _split_text(text: pl.Series, marks: str) -> pl.Series:
    return _without_blanks(text.str.replace_many([*marks], ["|"]).str.split("|"))


def _without_blanks(lists: pl.Series) -> pl.Series:
    trimmed = pl.element().str.replace_all("\0", "", literal=True).str.strip_chars()
    return lists.fill_null([]).list.eval(trimmed).list.filter(pl.element() != "")
