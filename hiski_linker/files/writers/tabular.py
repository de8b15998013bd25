"""CSV, TSV and Parquet."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from hiski_linker.files.writers.export import Export


def write_csv(export: Export, path: Path) -> None:
    rows = export.flat()
    added = [
        name
        for name, dtype in rows.collect_schema().items()
        if dtype == pl.String and name not in export.verbatim
    ]
    rows = rows.with_columns(defuse(pl.col(name)).alias(name) for name in added)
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


def write_tsv(export: Export, path: Path) -> None:
    write_csv(replace(export, separator="\t"), path)


def write_parquet(export: Export, path: Path) -> None:
    export.rows.sink_parquet(path)


def defuse(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    formula = text.str.contains(r"^\s*[=+@-]") & ~text.str.contains(r"^-\d*$")
    return pl.when(formula).then("'" + text).otherwise(text)
