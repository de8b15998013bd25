"""Ditto marks, which repeat the cell above."""

import polars as pl

_MARKS = (
    r"""[-–—= ]*(?:["“”„«»〃″]+|['’`´]{2}|//|\|\|)[-–—= ]*"""
    r"|(?:(?i:ibid(?:em)?|ibi?m|idem|d[:.] ?o|dº|d°|dit+o|det+o|dto|s:m?ma|ebenda|ebd|desgl)"
    # In capitals these are codes: ID is Idaho, and DO the Dominican Republic.
    r"|[Dd]o|DO\.|[Ii]b|id\.|dgl)\W*"
)
# These are also the names of towns, so they count only as a whole cell.
_WORDS = r"(?i:samm?a(?: by| kylä)?|samme|same|(?:same )?as above|tamże|там же)\W*"
_WHOLE = rf"^\s*(?:{_MARKS}|{_WORDS})\s*$"
_PART = rf"(?:^|,)\s*(?:{_MARKS})\s*(?:,|$)"


def fill_dittos(cells: pl.Series, *, of_parts: bool) -> tuple[pl.Series, pl.Series]:
    """`cells` with each ditto mark replaced, and which of them had one.

    With `of_parts`, "Morcott, do." takes the second part of the cell above.
    Only the distinct cells are searched, so a long column without marks costs little.
    """
    distinct = cells.unique().cast(pl.String)

    def matching(pattern: str) -> pl.Series:
        return distinct.filter(distinct.str.contains(pattern))

    whole = matching(_WHOLE)
    marked = pl.repeat(False, len(cells), eager=True)
    if len(whole):
        marked = cells.is_in(whole.implode()).fill_null(False)
        cells = _repeat_above(cells, marked)
    if of_parts and len(partial := matching(_PART)) and not partial.is_in(whole.implode()).all():
        marked |= cells.is_in(partial.implode()).fill_null(False)
        cells = _fill_parts(cells, partial.str.count_matches(",").cast(pl.Int64).sort()[-1] + 1)
    return cells, marked


def _repeat_above(cells: pl.Series, marked: pl.Series) -> pl.Series:
    """A mark under a blank is blank."""
    source = pl.int_range(len(cells), eager=True, dtype=pl.UInt32).set(marked, None)
    return cells.gather(source.fill_null(strategy="forward"))


def _fill_parts(cells: pl.Series, width: int) -> pl.Series:
    parts = cells.cast(pl.String).str.splitn(",", width + 1).struct.unnest()
    filled = pl.DataFrame(
        _repeat_above(part, part.str.contains(rf"^\s*(?:{_MARKS})\s*$").fill_null(False))
        for part in parts
    )
    joined = filled.select(pl.concat_str(pl.all(), separator=",", ignore_nulls=True))
    return joined.to_series().alias(cells.name)
