"""CSV, TSV and Parquet."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from hiski_linker.files.exports.export import Export


def write_csv(export: Export, path: Path) -> None:
    rows = render(export.flat(), export.separator, export.verbatim)
    header = pl.LazyFrame([[name or None for name in export.header_row]], orient="row")
    with path.open("wb", buffering=0) as file:
        for part in (header, rows):
            part.sink_csv(
                file,
                include_bom=part is header,
                include_header=False,
                separator=export.separator,
                decimal_comma=export.separator == ";",
                float_scientific=False,
                compression="gzip" if path.suffix.lower() == ".gz" else "uncompressed",
            )


def write_parquet(export: Export, path: Path) -> None:
    export.rows.sink_parquet(path)


def render(rows: pl.LazyFrame, separator: str, verbatim: Collection[str] = ()) -> pl.LazyFrame:
    """The text and numbers that we add to a table, as the text of their cells."""
    added = {name: kind for name, kind in rows.collect_schema().items() if name not in verbatim}
    point = "," if separator == ";" else "."
    return rows.with_columns(
        *(defuse(pl.col(name)).alias(name) for name, kind in added.items() if kind == pl.String),
        *(
            pl.col(name).cast(pl.String).str.replace(".", point, literal=True)
            for name, kind in added.items()
            if kind.is_float()
        ),
    )


def defuse(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    formula = text.str.contains(r"^\s*[=+@-]") & ~text.str.contains(r"^-[\d.,:]*$")
    return pl.when(formula).then("'" + text).otherwise(text)
