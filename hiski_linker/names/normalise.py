"""Which differences between two written names mean nothing."""

import polars as pl


def identity(name: pl.Expr) -> pl.Expr:
    """A name less its case, stray spaces and Unicode composition. Blank becomes ''."""
    return (
        name.fill_null("")
        .str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all(r"\p{Cf}", "")
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
    )
