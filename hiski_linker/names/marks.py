"""What clerks and indexers write in a name cell besides the name."""

import polars as pl

from hiski_linker.names.normalise import identity
from hiski_linker.names.vocabulary import (
    CHURCH_VILLAGE_PATTERNS,
    CONTINENTS,
    DITTO_PATTERNS,
    MONTHS,
    STRAY_WORDS,
    UNKNOWN_WORDS,
    any_of,
)

_DITTO = rf"^({'|'.join(DITTO_PATTERNS)})\W*$|^id\.$"
_UNKNOWN = rf"^[\W_]*{any_of(UNKNOWN_WORDS)}?[\W_]*$"
# A code, a date, a continent, or a word that is left over from a sentence.
_NO_NAME = (
    rf"^\P{{L}}*$|^\W*{any_of((*STRAY_WORDS, *CONTINENTS))}\W*$"
    r"|^\W*(\p{L}{1,6}\W+)?(\d\d?\W+)?\p{L}{3,9}\W+(\d\d?\W+)?1\d{3}\W*$"
)
_MONTH = rf"\b{any_of(MONTHS)}"
_CHURCH_VILLAGE = f"^({'|'.join(CHURCH_VILLAGE_PATTERNS)})$"


def split_parts(cell: pl.Expr) -> pl.Expr:
    """What stands between a cell's commas, blanks too. A comma in brackets parts nothing."""
    parts = (cell + ",").str.extract_all(r"(?:\([^()]*\)|[^,])*,")
    return parts.list.eval(pl.element().str.strip_suffix(",").str.strip_chars())


def may_name_a_place(text: pl.Expr) -> pl.Expr:
    """Of the `identity` of each part of "Of, Niemi, , 16300, Finland", Niemi and Finland may."""
    is_year = text.str.contains(r"\p{L}.*\d{4}") & ~text.str.contains(_MONTH)  # Niemi 1750
    return ~(_says_nothing(text) | text.str.contains(_NO_NAME) & ~is_year)


def names_nothing(cell: pl.Expr) -> pl.Expr:
    """Whether a cell is only a ditto mark, punctuation or a word for "unknown"."""
    return cell.is_not_null() & _says_nothing(identity(cell))


def _says_nothing(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars(" ?").str.contains(f"{_DITTO}|{_UNKNOWN}")


def is_church_village(name_words: pl.Expr) -> pl.Expr:
    """Whether a name only says "the village with the church", as every parish has."""
    return name_words.str.contains(_CHURCH_VILLAGE)
