"""The user's table of parishes, their neighbours, and the parish codes in the records."""

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.gazetteers.columns import Columns
from hiski_linker.files.gazetteers.entry_names import find_name, read_names
from hiski_linker.files.gazetteers.entry_points import locate
from hiski_linker.files.gazetteers.place_files import open_frame, open_places
from hiski_linker.files.sources import Source, is_path, split_part
from hiski_linker.files.tables import headers
from hiski_linker.files.tables.coordinates import find_points
from hiski_linker.files.tables.read import read_table
from hiski_linker.files.tables.table import Table
from hiski_linker.gazetteer.tables import POINT
from hiski_linker.linking.tables import LISTED_PARISHES, NEIGHBOURS
from hiski_linker.names.normalise import identity, plain_code

_NAME = ("name", *headers.PARISH, *headers.NAME)
_ID = (*headers.PARISH_CODE, *headers.ID)
_FIRST = (*headers.PARISH, *headers.words("from, source, parish 1, parish a"))
_SEVERAL = headers.words("neighbours, neighbors, naapurit, naapuriseurakunnat, grannar")
_SECOND = (
    *headers.words("neighbour, neighbor, naapuri, naapuriseurakunta, granne"),
    *headers.words("to, target, parish 2, parish b"),
    *_SEVERAL,
)


def read_parishes(
    source: Source, *, crs: str | None = None, encoding: str | None = None
) -> tuple[pl.DataFrame, Table]:
    """LISTED_PARISHES, and the table that they came from."""
    expect = (*_NAME, *_ID, *headers.REGION, *headers.ALT_NAMES, *headers.COORDINATES)
    if is_path(source):
        layer = open_places(*split_part(source), encoding, expect)
    else:
        layer = open_frame(source, "The table of parishes")
    table, *more = layer.tables
    if more or layer.next_page is not None:
        raise InputError(
            f"{table.name} is too large, or only one page of a reply. "
            "Save the parishes alone as one file."
        )
    columns = Columns(table, {})
    name_column = find_name(columns, _NAME) or table.require(_NAME)
    listed = read_names(columns, name_column).with_columns(
        id=table.text(table.find(_ID)), region=table.text(columns.find("", headers.REGION))
    )
    points = locate(columns, layer.crs, crs)
    if points is None:
        points = find_points(table, crs)  # which refuses half a pair of columns
    listed = listed.hstack(
        pl.DataFrame(schema=POINT).clear(table.height) if points is None else points
    )
    listed = listed.drop_nulls("name").select(*LISTED_PARISHES).unique(maintain_order=True)
    if listed.is_empty():
        raise InputError(f"{table.name} names no parish. Check that it is the right file.")
    return listed.sort("name", "region", "id", "lat", "lon"), table


def read_neighbours(source: Source, *, encoding: str | None = None) -> pl.DataFrame:
    """NEIGHBOURS. The file needs no header."""
    expect = (*_FIRST, *_SECOND)
    table = read_table(
        source, "The table of neighbours", expect=expect, names=[*NEIGHBOURS], encoding=encoding
    )
    columns = table.columns
    if len(columns) != 2:
        columns = [table.require(_FIRST), table.require(_SECOND)]
    pairs = pl.DataFrame(dict(zip(NEIGHBOURS, map(table.text, columns), strict=True)))
    if table.find(_SEVERAL) == columns[1]:
        listed = pl.col("neighbour").str.extract_all(r"[^,;|\s](?:[^,;|]*[^,;|\s])?")
        pairs = pairs.with_columns(listed).explode("neighbour")
    return pairs.drop_nulls().unique().sort(*NEIGHBOURS)


def apply_codes(
    places: pl.DataFrame, listed: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame | None, bool]:
    """Let parish codes say which parish is meant. Also returns whether they fit `listed`.

    A parish keeps its written name, which becomes an alternate name of the listed parish that has
    its code. Namesakes are told apart as "Pyhäjärvi #0421", and a blank name gives way to the code.
    """
    code, name = plain_code(pl.col("parish_code")), identity(pl.col("parish"))
    pairs = places.select(code=code, name=name).drop_nulls().unique()
    known = pl.DataFrame(schema=pairs.schema)
    if listed is not None:
        known = listed.select(
            code=plain_code(pl.col("id")), name=identity(pl.col("name"))
        ).drop_nulls()
    comparable = pairs.join(known, on="name", how="semi")
    agreeing = comparable.join(known, on=["name", "code"], how="semi")
    fit = 2 * agreeing.height >= comparable.height
    codes = pl.concat([pairs, known] if fit else [pairs]).unique()
    namesakes = codes.filter(pl.col("name").is_duplicated())["name"]
    parish = (
        pl.when(name.is_in(namesakes.implode()) & code.is_not_null())
        .then(pl.format("{} #{}", "parish", code))
        .otherwise("parish")
    )
    places = places.with_columns(parish=pl.coalesce(parish, code))
    if listed is not None and fit:
        written = places.group_by(code=code).agg(written=pl.col("parish").unique().sort())
        listed = (
            listed.with_columns(code=plain_code(pl.col("id")))
            .join(written, on="code", how="left", maintain_order="left")
            .with_columns(pl.col("alt_names").list.concat(pl.col("written").fill_null([])))
            .select(*LISTED_PARISHES)
        )
    return places, listed, fit
