"""Dates as people and family-tree programs write them. An unreadable one is blank."""

import polars as pl

from hiski_linker.names.normalise import identity

# The days within which a date is known, if it gives only its month or its year.
MONTH_DAYS, YEAR_DAYS = 30, 365
YEARS = (100, 2200)  # a number outside these is a count or a code

# How each month's name begins in Europe's main languages, less accents.
_MONTHS = (
    "jan|ene|gen|tammi|sty|янв",
    "feb|fev|helmi|lut|фев",
    r"mar(?:\b|[ctsz])|maa|mrt|мар",
    "apr|abr|avr|huhti|kwi|апр",
    r"ma[yijg]|mei|touko|ма[ия]",
    "jun|juin|giu|kesa|cze|июн",
    "jul|juil|lug|heina|lip|июл",
    "aug|aou|ago|elo|sie|авг",
    "sep|set|syys|wrz|7b|сен",
    "o[ck]t|ott|out|loka|paz|8b|окт",
    "nov|marras|lis|9b|ноя",
    "de[czs]|dic|joulu|gru|xb|10b|дек",
)
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_OTHER_ERA = r"hebrew|french.r|\bb\.? ?c"
# A calendar's name, and the phrase after an interpreted date, can start like a month.
_NO_PART = r"@#d[^@]*@ ?|\b(?:julian|gregorian)\w* ?"
_PHRASE = r"^(.*\d{3}.*?) ?\(.*\)$"
_RANGE = r"^(bef|aft|bet|from|to\b|[<>])"
_YEAR_FIRST = r"^\D*\d{3,4}[-./ ](?<month>\d\d?)(?:[-./ ](?<day>\d\d?))?(?:$|[t.]| \d)"
_YEAR_LAST = r"\b(?<first>\d\d?)(?<mark>[-./ ]) ?(?<second>\d\d?)[-./ ] ?\d{4}\b"


def read_dates(cells: pl.Series) -> pl.DataFrame:
    """Each cell's `year`, its `day` from 1970, and the `span` of days within which that is known.

    03/04/1750 is read as the other cells show the column to be. If none does, only its year counts.
    """
    plain = identity(pl.col("cell")).str.normalize("NFD").str.replace_all(r"\p{M}", "")
    other_era = plain.str.contains(_OTHER_ERA)
    plain = plain.str.replace_all(_NO_PART, "").str.replace(_PHRASE, "${1}")
    plain = plain.str.replace(r"^([12])[,. ](\d{3})$", "${1}${2}")  # a spreadsheet's 1,550
    text = pl.col("text")
    readings = [_year_first(text), _year_last(text)]
    if cells.str.contains("[^ -9]").any():  # the months' patterns are slow to compile
        readings.append(_in_words(text))
    parts = (
        pl.DataFrame({"cell": cells})
        .select(text=plain.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "${1}-${2}-${3}"), era=other_era)
        .select(
            *(text, "era"),
            year=text.str.extract(r"(?:^|\D)(\d{3,4})(?:\D|$)").cast(pl.Int32, strict=False),
            found=pl.coalesce(readings),
        )
        .unnest("found")
    )
    month, day, year = pl.col("month"), pl.col("day"), pl.col("year")
    has_month = (month.is_between(1, 12) & ~text.str.contains(_RANGE)).fill_null(False)
    has_day = has_month & day.is_between(1, 31).fill_null(False)
    # 12 February 1750/51 is in 1751 as years are counted now.
    double = has_month & (month <= 3) & text.str.contains(r"\p{L}.*\d{4}/\d")
    readable = year.is_between(*YEARS) & ~pl.col("era")
    first = pl.date(year, pl.when(has_month).then(month).otherwise(7), 1).cast(pl.Int32)
    span = pl.when(has_day).then(0).when(has_month).then(MONTH_DAYS).otherwise(YEAR_DAYS)
    return parts.with_columns(year=pl.when(readable).then(year + double)).select(
        year.cast(pl.Int16),
        day=(first + pl.when(has_day).then(day - 1).otherwise(14)).cast(pl.Int32),
        span=span.cast(pl.Int16),
    )


def joined_date(year: str, *month_and_day: str) -> pl.Expr:
    """The text of a date that stands in several columns."""
    if not month_and_day:
        return pl.col(year)
    month, *day = (pl.col(name).fill_null("0").str.zfill(2) for name in month_and_day)
    return pl.concat_str(year, month, *day, separator="-")


def _found(applies: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    month, day = (number.cast(pl.Int32, strict=False) for number in (month, day))
    return pl.when(applies).then(pl.struct(month=month, day=day))


def _year_first(text: pl.Expr) -> pl.Expr:
    """1750-03-12 and 1750-03, but not 1750/51."""
    parts = text.str.extract_groups(_YEAR_FIRST).struct
    applies = parts["day"].is_not_null() | text.str.contains(r"^\d{4}-\d\d$")
    return _found(applies, parts["month"], parts["day"])


def _year_last(text: pl.Expr) -> pl.Expr:
    """12.3.1750, 12/3 1750 and 3/12/1750."""
    parts = text.str.extract_groups(_YEAR_LAST).struct
    first, second = (parts[name].cast(pl.Int32, strict=False) for name in ("first", "second"))
    days_lead, months_lead = (first > 12).any(), (second > 12).any()
    settled = (days_lead != months_lead) | (first > 12) | (second > 12) | (first == second)
    swapped = (second > 12) | (months_lead & ~days_lead)
    month = pl.when(swapped).then(first).when(settled | (parts["mark"] == ".")).then(second)
    return _found(first.is_not_null(), month, pl.when(swapped).then(second).otherwise(first))


def _in_words(text: pl.Expr) -> pl.Expr:
    """12 MAR 1750, March 12th 1750 and 12.III.1750."""
    month = pl.coalesce(
        pl.when(text.str.contains(rf"(?:\b|\d)(?:{name})|\d\W+{numeral}\W+\d")).then(number)
        for number, (name, numeral) in enumerate(zip(_MONTHS, _NUMERALS, strict=True), 1)
    )
    day = text.str.extract(r"(?:^|[^\d/])(\d\d?)(?:[^\db]|$)")
    return _found(pl.lit(True), month, day)
