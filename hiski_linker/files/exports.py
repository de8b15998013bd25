"""Write a table in the format that the file's extension names."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.atomic import PathLike, atomic_path, check_writable
from hiski_linker.files.sources import Source
from hiski_linker.files.writers import excel, geopackage
from hiski_linker.files.writers.export import Export
from hiski_linker.files.writers.geojson import write_geojson
from hiski_linker.files.writers.linked_places import write_linked_places, write_lp_tsv
from hiski_linker.files.writers.tabular import render, write_csv, write_parquet

Writer = Callable[[Export, Path], None]

# The first extension that fits is used, so .lp.tsv comes before .tsv.
WRITERS: dict[str, Writer] = {
    ".csv": write_csv,
    ".csv.gz": write_csv,
    ".lp.tsv": write_lp_tsv,
    ".tsv": write_csv,
    ".tsv.gz": write_csv,
    ".xlsx": excel.write_excel,
    ".parquet": write_parquet,
    ".geojson": write_geojson,
    ".gpkg": geopackage.write_geopackage,
    ".lp.json": write_linked_places,
    ".jsonld": write_linked_places,
}
TITLES = ("name", "village", "parish", "region", "id")


def check_export(
    path: PathLike,
    inputs: Iterable[Source] = (),
    *,
    rows: int = 0,
    source_title: str | None = None,
    source_year: int | None = None,
) -> Writer:
    """Raise before the work if `rows` rows cannot be written to `path`, or it is in `inputs`."""
    check_writable(path, inputs)
    writer = _writer(path)
    if writer is excel.write_excel and rows > excel.MAX_ROWS:
        raise InputError(
            f"{path}: Excel holds {excel.MAX_ROWS:,} rows, and there are {rows:,}. "
            "Write .csv, .parquet or .gpkg."
        )
    if writer is geopackage.write_geopackage:
        geopackage.gdal()
    if writer in (write_linked_places, write_lp_tsv) and (not source_title or source_year is None):
        raise InputError(
            f"{path}: Linked Places cites the source of every name. Give its title and year, as in "
            '--source-title "Orimattila baptisms" --source-year 1750.'
        )
    return writer


def prepare(added: pl.DataFrame, path: PathLike, separator: str) -> pl.DataFrame:
    """Render a few rows that are about to be repeated many times. They are then `verbatim`."""
    if _writer(path) is not write_csv:
        return added
    return render(added.lazy(), _separator(path, separator)).collect()


def _writer(path: PathLike) -> Writer:
    for ending, writer in WRITERS.items():
        if Path(path).name.lower().endswith(ending):
            return writer
    raise InputError(f"{path}: the extension picks the format. Use one of {', '.join(WRITERS)}")


def _separator(path: PathLike, separator: str) -> str:
    return "\t" if Path(path).name.lower().endswith((".tsv", ".tsv.gz")) else separator


@contextmanager
def staged_table(
    frame: pl.DataFrame | pl.LazyFrame,
    path: PathLike,
    *,
    separator: str = ",",
    verbatim: Iterable[str] = (),
    headers: Mapping[str, str] | None = None,
    titles: Sequence[str] = TITLES,
    source_title: str | None = None,
    source_year: int | None = None,
) -> Iterator[None]:
    """Write `frame` on entry, and put it in place only if the block succeeds.

    The point is `geo_lat` and `geo_lon`, or else `lat` and `lon`. In CSV, text is kept from opening
    as a formula, except in the `verbatim` columns: the user's own. `headers` gives a column another
    header in a spreadsheet. Linked Places names a row by the first of `titles` that is filled.
    """
    rows = frame.lazy()
    height = rows.select(pl.len()).collect().item() if str(path).lower().endswith(".xlsx") else 0
    writer = check_export(path, rows=height, source_title=source_title, source_year=source_year)
    separator = _separator(path, separator)
    export = Export(
        rows,
        separator,
        frozenset(verbatim),
        headers or {},
        tuple(titles),
        source_title,
        source_year,
    )
    with atomic_path(path) as scratch:
        try:
            writer(export, scratch)
        except pl.exceptions.ComputeError as error:
            raise OSError(str(error)) from error  # how Polars reports a full disk under Parquet
        yield


def write_table(frame: pl.DataFrame | pl.LazyFrame, path: PathLike, **options: Any) -> None:
    """Write `frame` whole or not at all. The options are those of `staged_table`."""
    with staged_table(frame, path, **options):
        pass
