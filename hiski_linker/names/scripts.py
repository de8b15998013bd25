"""Names in other scripts than the Latin."""

import polars as pl

from hiski_linker.names.normalise import words

_OTHER_LETTER = r"[\p{L}&&\P{Latin}&&\P{Common}]"


def is_latin(name: pl.Expr) -> pl.Expr:
    return ~name.str.contains(_OTHER_LETTER)


def romanised(names: pl.DataFrame) -> pl.DataFrame:
    """The rows whose `words` are in another script, with those in Latin letters."""
    others = names.filter(~is_latin(pl.col("words")))
    if others.is_empty():
        return others
    from anyascii import anyascii

    latin = pl.Series([anyascii(name) for name in others["words"]], dtype=pl.String)
    return others.with_columns(words=words(pl.lit(latin))).filter(pl.col("words") != "")
