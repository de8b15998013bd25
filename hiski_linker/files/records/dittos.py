"""Ditto marks, which repeat the cell above."""

import polars as pl

from hiski_linker.columns import filled

_MARKS = (
    r"""[-–—= ]*(?:["“”„«»〃″]+|['’`´]{2}|//|\|\|)[-–—= ]*"""
    r"|(?:(?i:ibid(?:em)?|ibi?m|idem|d[:.] ?o|dº|d°|dit+o|det+o|dto|s:m?ma|ebenda|ebd|desgl)"
    # In capitals these are codes: ID is Idaho, and DO the Dominican Republic.
    r"|[Dd]o|DO\.|[Ii]b|id\.|dgl)\W*"
)
# These are also the names of towns, so they count only as a whole cell.
_WORDS = r"(?i:samm?a(?: by| kylä)?|samme|same|(?:same )?as above|tamże|там же)\W*"
# The countries that have those towns, as the built-in gazetteer names them.
_TOWNS = {"Same": ("TZ", "TL"), "Sama": ("ES", "JO"), "Samma": ("JO",)}
_WHOLE = rf"^\s*(?:{_MARKS}|{_WORDS})\s*$"
_PART = rf"(?:^|,)\s*(?:{_MARKS})\s*(?:,|$)"


def fill_dittos(
    cells: pl.Series, *, of_parts: bool, countries: pl.Series | None
) -> tuple[pl.Series, pl.Series]:
    """`cells` with each ditto mark replaced, and which of them had one.

    With `of_parts`, "Morcott, do." takes the second part of the cell above.
    `countries` has each row's country, if the table says it.
    Only the distinct cells are searched, so a long column without marks costs little.
    """
    kind, marked = cells.dtype, filled(False, len(cells), "", pl.Boolean)
    distinct = kind.categories.to_series() if isinstance(kind, pl.Categorical) else cells.unique()
    if not distinct.str.contains(f"{_WHOLE}|{_PART}").any():
        return cells, marked
    whole, partial = (distinct.filter(distinct.str.contains(each)) for each in (_WHOLE, _PART))
    if len(whole):
        marked = cells.is_in(whole.implode()).fill_null(False)
        if countries is not None:
            marked.scatter(_rows_of_towns(cells, marked, countries), False)
        cells = _repeat_above(cells, marked)
    if of_parts and len(partial) and not partial.is_in(whole.implode()).all():
        marked |= cells.is_in(partial.implode()).fill_null(False)
        cells = _fill_parts(cells, partial.str.count_matches(",").cast(pl.Int64).sort()[-1] + 1)
    return cells, marked


def _rows_of_towns(cells: pl.Series, marked: pl.Series, countries: pl.Series) -> pl.Series:
    """The marked rows whose word has a capital, and is a town in the row's country."""
    from hiski_linker.files.gazetteers.areas import country_part

    rows = pl.DataFrame({"word": cells, "country": countries}).with_row_index().filter(marked)
    word = pl.col("word").cast(pl.String).str.strip_chars()
    rows = rows.filter(word.str.contains(r"^\p{Lu}"), word.str.to_titlecase().is_in([*_TOWNS]))
    if rows.is_empty():
        return rows["index"]
    towns = [f"{town} country:#{code}" for town, codes in _TOWNS.items() for code in codes]
    country = pl.lit(country_part(rows["country"].cast(pl.String)))
    return rows.filter((word.str.to_titlecase() + " " + country).is_in(towns))["index"]


def _repeat_above(cells: pl.Series, marked: pl.Series) -> pl.Series:
    """A mark under a blank is blank."""
    source = pl.int_range(len(cells), eager=True, dtype=pl.UInt32).set(marked, None)
    return cells.gather(source.fill_null(strategy="forward"))


def _fill_parts(cells: pl.Series, width: int) -> pl.Series:
    parts = cells.cast(pl.String).str.splitn(",", width + 1).struct.unnest()
    whole = pl.DataFrame(
        _repeat_above(part, part.str.contains(rf"^\s*(?:{_MARKS})\s*$").fill_null(False))
        for part in parts
    )
    joined = whole.select(pl.concat_str(pl.all(), separator=",", ignore_nulls=True))
    return joined.to_series().alias(cells.name)
