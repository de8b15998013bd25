"""A table of photos: who took each, when and perhaps where, and its tags."""

import polars as pl

from hiski_linker.files.sources import Source
from hiski_linker.files.tables import headers
from hiski_linker.files.tables.coordinates import require_points
from hiski_linker.files.tables.headers import words
from hiski_linker.files.tables.read import read_table
from hiski_linker.files.tables.table import Table

PHOTO = words("id, photo id, photo, file name, file")
USER = words("user, user id, owner, username, photographer, author")
TAKEN = words("taken, date taken, time taken, taken at, timestamp, datetime, date, time")
TAGS = words("tags, tag, keywords, user tags")

_MOMENT = (
    r"(?i)^(\d{1,4})[-/.:](\d{1,2})[-/.:](\d{1,4})"
    r"(?:[T ,]+(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?\s*([AP]M)?"
    r"\s*(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?)?$"
)
# Unix times in seconds, from 1973 to 2286. Other numbers are in some other unit.
_UNIX_TIME = r"^\d{9,10}(\.\d+)?$"


def read_photos(
    source: Source, crs: str | None, encoding: str | None
) -> tuple[Table, pl.DataFrame]:
    """The table, and its `id`, `user`, `taken`, `lat`, `lon` and `tags`."""
    expected = (*PHOTO, *USER, *TAKEN, *TAGS, *headers.COORDINATES)
    table = read_table(source, "the photos", expect=expected, encoding=encoding)
    column = table.require(PHOTO)
    ids = table.ids(column, "Give the photo one")
    table.refuse(~ids.is_first_distinct(), column, "is also above. Give each photo its own id.")
    return table, require_points(table, crs).with_columns(
        id=ids,
        user=table.text(table.require(USER)),
        taken=_moments(table, table.require(TAKEN)),
        tags=_tags(table, table.require(TAGS)),
    )


def _tags(table: Table, column: str) -> pl.Series:
    cells = table.frame[column]
    if cells.dtype == pl.List:
        return cells.cast(pl.List(pl.String)).list.join(" ")
    return table.text(column)


def _moments(table: Table, column: str) -> pl.Series:
    cells = table.frame[column]
    if cells.dtype in (pl.Datetime, pl.Date):
        return cells.cast(pl.Datetime)
    text = table.text(column)
    # Cameras write an unset clock as zeros.
    text = text.set(text.str.starts_with("0000").fill_null(False), None)
    moments = text.str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False, time_unit="us", cache=False)
    if (moments.dt.year() < 1000).any() or moments.null_count() > text.null_count():
        moments = _typed_moments(table, column, text)
    problem = "is not a time. Write it like 2010-05-23 17:02:00, or leave it blank."
    table.refuse(text.is_not_null() & moments.is_null(), column, problem)
    return moments


def _typed_moments(table: Table, column: str, text: pl.Series) -> pl.Series:
    """Times as cameras, logs and spreadsheets write them."""
    a, b, c, hour, minute, second, noon, sign, *zone = text.str.extract_groups(
        _MOMENT
    ).struct.unnest()
    hours, minutes, seconds, zone_hours, zone_minutes = (
        part.cast(pl.Int64).fill_null(0) for part in (hour, minute, second, *zone)
    )
    hours = (hours % 12 + 12 * noon.str.contains("(?i)p").cast(pl.Int64)).fill_null(hours)
    ahead = (60 * zone_hours + zone_minutes) * (
        1 - 2 * (sign == "-").fill_null(False).cast(pl.Int64)
    )
    clock = ((60 * hours + minutes - ahead) * 60 + seconds).set((hours > 24) | (minutes > 59), None)
    unix = text.str.extract(_UNIX_TIME, 0).cast(pl.Float64).cast(pl.Int64)

    def read(year: pl.Series, month: pl.Series, day: pl.Series) -> pl.Series:
        year = year.str.replace(r"^(\d\d)$", "20${1}")
        return (year + "-" + month + "-" + day).str.to_date("%Y-%m-%d", strict=False).dt.epoch("s")

    iso = read(a.set((a.str.len_bytes() < 4).fill_null(True), None), b, c)
    day_first, month_first = iso.fill_null(read(c, b, a)), iso.fill_null(read(c, a, b))
    dotted = text.str.contains(r"^\d+\.").any()  # no country writes month.day.year
    if not dotted and day_first.count() == month_first.count() and (day_first != month_first).any():
        problem = "may have the day or the month first. Write dates like 2010-05-23."
        table.refuse((day_first != month_first).fill_null(False), column, problem)
    days = day_first if dotted or day_first.count() >= month_first.count() else month_first
    return ((days + clock).fill_null(unix) * 1_000_000).cast(pl.Datetime("us"))
