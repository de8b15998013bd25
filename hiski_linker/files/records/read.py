"""Records: reduced to their distinct places, and joined back to the results, in Polars alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from hiski_linker.columns import filled
from hiski_linker.errors import InputError
from hiski_linker.files.records.cells import Cells
from hiski_linker.files.records.columns import Columns, choose_columns, named_headers, prefix
from hiski_linker.files.records.levels import check_place_levels, read_levels
from hiski_linker.files.records.usual_columns import KNOWN_HEADERS, Roles, date_columns
from hiski_linker.files.sources import Source, as_list
from hiski_linker.files.tables.dates import joined_date, read_dates
from hiski_linker.files.tables.read import read_table
from hiski_linker.files.tables.table import ROW, Table
from hiski_linker.linking.tables import GEO, LEVELS, PLACES
from hiski_linker.names.marks import names_nothing

YEARS = ("first_year", "last_year")
NAMES = tuple(name for name in PLACES if name not in ("records", *YEARS))
"""The columns of PLACES that tell one place from another."""

# For a format that keeps points of its own: the answer's point goes into it, and a decision has
# overruled the one that it had.
WRITTEN, OVERRULED = "geo_is_written", "geo_overrules"
STANDARD = "geo_standard_name"  # for a tree whose places are to be renamed


@dataclass(frozen=True)
class PlaceSet:
    """The columns that name one place in each row of a file."""

    roles: Roles
    index: pl.Series  # for each row, its place's row among the places of all the files
    dates: pl.DataFrame | None  # for each row, as `read_dates` gives them
    areas: pl.DataFrame | None = None  # for each row, the columns of `--areas`


@dataclass(frozen=True)
class RecordFile:
    table: Table
    sets: dict[str, PlaceSet]  # by name. That of the plain geo_ columns is "".
    groups: dict[str, pl.DataFrame]  # for each --tie column, `row` (from 0) and its `group`s

    @property
    def renewed(self) -> list[str]:
        """The columns of an earlier output that this run's take the place of."""
        return [column for column in geo_columns([self]) if column in self.table.columns]

    def joined(self, geo: pl.DataFrame, leave_out: Sequence[str]) -> pl.LazyFrame:
        """Every row in its order, followed for each set by its place's row of `geo`."""
        rows = self.table.rows.drop(ROW, *self.table.hidden, *leave_out, strict=False)
        for name, own in self.sets.items():
            found = (pl.lit(each).gather(ROW).alias(prefix(name) + each.name) for each in geo)
            rows = pl.concat([rows, own.index.to_frame(ROW).lazy()], how="horizontal")
            rows = rows.with_columns(found).drop(ROW)
            if own.areas is not None:
                areas = own.areas.lazy().select(pl.all().name.prefix(prefix(name)))
                rows = pl.concat([rows, areas], how="horizontal")
        return rows


def read_records(
    sources: Source,
    named: Columns,
    place_levels: Sequence[str] = (),
    *,
    crs: str | None = None,
    encoding_of: Callable[[Source], str | None] = lambda source: None,
) -> tuple[list[RecordFile], pl.DataFrame]:
    """The files, and their places: NAMES, `parish_code` and `records`. Places may repeat."""
    check_place_levels(place_levels)
    if not as_list(sources):
        raise InputError("There are no records. Give at least one file or frame.")
    files: list[RecordFile] = []
    places: list[pl.DataFrame] = []
    empty = []
    for source in as_list(sources):
        table = read_record_table(source, named, encoding_of(source))
        if table.height == 0:
            empty.append(f"{table.name} has no rows below its header.")
            continue
        choice = choose_columns(table, named)
        cells = Cells.read(table, choice)
        notes, sets = cells.notes, {}
        for name, roles in choice.sets.items():
            distinct = cells.distinct(column for role, column in roles.items() if role != "date")
            found, remarks = read_levels(distinct.table, roles, place_levels, crs)
            found = _blank_if_absent(found, distinct.table, choice.own_places(name))
            notes += distinct.notes(remarks)
            dates = None
            if "date" in roles:
                dates, unread = _dates(cells, roles["date"])
                notes += unread
            sets[name] = PlaceSet(roles, distinct.index + sum(map(len, places)), dates)
            visits = filled(None, len(found), "visit", pl.Int64)
            places.append(found.hstack([visits, distinct.counts.alias("records")]))
        table = replace(table, notes=(*table.notes, *dict.fromkeys(notes)))
        files.append(RecordFile(table, sets, {tie: _groups(cells, tie) for tie in choice.ties}))
    if not files:
        raise InputError(f"{empty[0]} Check the file.")
    last = files[-1].table
    files[-1] = replace(files[-1], table=replace(last, notes=(*last.notes, *empty)))
    for file in files:
        _check_geo_columns(file.table, set_names(files))
    return files, pl.concat(places)


def read_record_table(source: Source, named: Columns, encoding: str | None) -> Table:
    expect = [*KNOWN_HEADERS, *GEO, *named_headers(named)]
    what = "The table of records"
    return read_table(source, what, expect=expect, encoding=encoding, records=True)


def merge_places(
    files: Sequence[RecordFile], places: pl.DataFrame
) -> tuple[list[RecordFile], pl.DataFrame]:
    """PLACES, each once and in an order that the rows' order does not change."""
    if len(places) == 1:
        return list(files), places.hstack(_years(files, 1))[list(PLACES)]
    used = [name for name in NAMES if places[name].count()] or NAMES[0]
    number = places.select(pl.struct(used).rank("dense").alias("row") - 1).to_series()
    row = number.to_numpy()
    first = np.unique(row, return_index=True)[1]
    records = np.bincount(row, places["records"].to_numpy()).astype(np.int64)
    files = [
        replace(
            file,
            sets={name: replace(own, index=number[own.index]) for name, own in file.sets.items()},
        )
        for file in files
    ]
    merged = places[first, list(NAMES)].hstack(
        [pl.Series("records", records), *_years(files, len(first))]
    )
    return files, merged[list(PLACES)]


def is_named(places: pl.DataFrame) -> pl.Series:
    """Which of the places are not blank."""
    is_filled = pl.col(*LEVELS[:-1], "place", "wider").is_not_null()
    return places.select(pl.any_horizontal(is_filled)).to_series()


def set_names(files: Sequence[RecordFile]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(file.sets for file in files)))


def geo_columns(files: Sequence[RecordFile], names: Sequence[str] = tuple(GEO)) -> list[str]:
    return [prefix(own) + name for own in set_names(files) for name in names]


def area_columns(files: Sequence[RecordFile]) -> list[str]:
    areas = [own.areas for file in files for own in file.sets.values() if own.areas is not None]
    return geo_columns(files, areas[0].columns) if areas else []


def join_back(files: Sequence[RecordFile], geo: pl.DataFrame) -> pl.LazyFrame:
    """All the files' rows, geocoded. `geo` has a row for each of their places."""
    added = [*geo_columns(files, geo.columns), *area_columns(files)]
    geo = geo.rechunk()  # gathering from several chunks copies the texts
    parts = [file.joined(geo, added) for file in files]
    if len(parts) == 1:
        return parts[0]
    # Where files disagree on a column's type, text is the one type that changes no cell.
    schemas = [part.collect_schema() for part in parts]
    types = {(name, dtype) for schema in schemas for name, dtype in schema.items()}
    mixed = {name for name, dtype in types if any(s.get(name, dtype) != dtype for s in schemas)}
    rows = pl.concat(
        (
            part.cast(dict.fromkeys(mixed & set(schema), pl.String))
            for part, schema in zip(parts, schemas, strict=True)
        ),
        how="diagonal",
    )
    # A set that a file lacks is as one whose cells are blank.
    statuses = pl.col(geo_columns(files, [name for name in geo.columns if name == "geo_status"]))
    return rows.with_columns(statuses.fill_null("not_found")).select(pl.exclude(*added), *added)


def _blank_if_absent(found: pl.DataFrame, cells: Table, own: Sequence[str]) -> pl.DataFrame:
    """The book's parish does not say where a bride was from, or that there was one."""
    if not own:
        return found
    is_there = pl.any_horizontal(
        pl.col("lat").is_not_null(), *(cells.text(c).is_not_null() for c in own)
    )
    return found.select(pl.when(is_there).then(pl.all()))


def _dates(cells: Cells, column: str) -> tuple[pl.DataFrame, list[str]]:
    columns = date_columns(cells.table, column)
    distinct = cells.distinct(columns)
    parts = pl.DataFrame({name: distinct.table.text(name) for name in columns})
    text = parts.select(joined_date(*columns)).to_series()
    dates = read_dates(text)
    unread = text.is_not_null() & dates["year"].is_null()
    remarks = {f"whose {column!r} could not be read as a date, and was taken as blank": unread}
    return dates[distinct.index], distinct.notes(remarks)


def _groups(cells: Cells, column: str) -> pl.DataFrame:
    """Equal values have one number in all the files. A cell may hold several, parted by |."""
    distinct = cells.distinct([column])
    value = pl.col("value")
    values = (
        pl.DataFrame({"value": distinct.table.text(column).str.split("|")})
        .with_row_index("cell")
        .explode("value")
        .with_columns(value.str.strip_chars().str.normalize())
        .filter(value.str.contains(r"\w"), ~names_nothing(value))
        .select("cell", group=value.hash())
    )
    return distinct.index.to_frame("cell").with_row_index("row").join(values, "cell").drop("cell")


def _years(files: Sequence[RecordFile], places: int) -> list[pl.Series]:
    """The YEARS of each place."""
    years = [filled(None, places, name, pl.Int64) for name in YEARS]
    dated = [
        pl.LazyFrame({"row": own.index, "year": own.dates["year"]})
        for file in files
        for own in file.sets.values()
        if own.dates is not None
    ]
    if not dated:
        return years
    found = (
        pl.concat(dated)
        .group_by("row")
        .agg(first_year=pl.min("year"), last_year=pl.max("year"))
        .collect()
    )
    return [each.scatter(found["row"], found[each.name]) for each in years]


def _check_geo_columns(table: Table, names: Sequence[str]) -> None:
    """An earlier output has all of a set's geo_ columns, and they are renewed. Others are the
    user's. The first release wrote no geo_within."""
    for name in names:
        added = [prefix(name) + column for column in GEO]
        is_output = set(added) - {prefix(name) + "geo_within"} <= set(table.columns)
        taken = {column.lower() for column in added}
        for column in table.columns:
            if column.strip().lower() in taken and not (is_output and column in added):
                raise InputError(
                    f"{table.name} has a column {column!r} of its own, and the results would take "
                    "that name. Rename or remove the column."
                )
