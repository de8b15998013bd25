"""GeoNames' codes, as its dumps and the built-in gazetteer both have them."""

from collections.abc import Mapping

import polars as pl


def coded_within(codes: Mapping[str, pl.Expr]) -> pl.Expr:
    """`within`, from each kind of area's code, narrowest first."""
    parts = (f"{kind}:#" + code for kind, code in codes.items())
    return pl.concat_str(parts, separator="|", ignore_nulls=True).replace("", None)


def without_airport_codes(names: pl.Expr) -> pl.Expr:
    """A town's names less those like HEL, EFHK and FIHEL."""
    return names.list.filter(~pl.element().str.contains("^[A-Z0-9]{3,5}$"))
