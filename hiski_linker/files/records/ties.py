"""Which places stand in rows that are tied: by date, group, position, or by sharing a row.

Each row is paired with one next row, so there are never more pairs than rows. Rows that nothing
puts in order are shuffled by a hash of their places, so their order in the file changes nothing.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from hiski_linker.files.records.read import RecordFile, is_named, set_names
from hiski_linker.files.tables.table import collect
from hiski_linker.linking.tables import TIES

# Of each kind. A place's twentieth tie says little, so beyond this the commonest are sampled.
MOST_PAIRS = 300_000
LONGEST_STEP = 14  # 2 ** 14 days is 45 years, and longer gaps say no less

_FIRST_DAY = -700_000  # before the first year that is read
_ODD = pl.lit(0x9E3779B97F4A7C15, pl.UInt64)
_NO_DATES = {"day": pl.lit(None, pl.Int32), "span": pl.lit(None, pl.Int16)}


def find_ties(
    files: Sequence[RecordFile], places: pl.DataFrame, shared: pl.DataFrame, *, in_order: bool
) -> pl.DataFrame:
    """TIES. `shared` is from `shared_rows`. With no groups, order is in the places' `visit`."""
    if places.height < 2:
        return pl.DataFrame(schema=TIES)
    named = is_named(places)
    columns = dict.fromkeys(column for file in files for column in file.groups)
    found = [pl.DataFrame(schema=TIES), _counted(shared.with_columns(days=_NO_DATES["day"]), "row")]
    for number, column in enumerate(columns or [""]):
        if not column and all(own.dates is None for file in files for own in file.sets.values()):
            break
        mentions = _mentions(files, named, column)
        if in_order and column and number == 0:
            in_place = mentions.with_columns(**_NO_DATES).sort("file", "group", "row", "set")
            found.append(_counted(_successive(in_place, "file", "group"), "order"))
        if not column:
            mentions = mentions.drop_nulls("day")
        pairs = _successive(_by_date(mentions.drop("row", "file", "set")), "group")
        by_date = pl.col("days").is_not_null() & (number == 0)
        found += [_counted(pairs.filter(by_date), "date"), _counted(pairs.filter(~by_date), column)]
    return pl.concat(found).sort("kind", "one", "other", "days")


def shared_rows(files: Sequence[RecordFile], places: pl.DataFrame) -> pl.DataFrame:
    """The `count` of rows that have place `one` in `from_set` and `other` in `to_set`."""
    schema: dict[str, pl.DataType] = dict.fromkeys(("from_set", "to_set"), pl.String())
    schema |= dict.fromkeys(("one", "other"), pl.UInt32())
    if len(set_names(files)) < 2:
        return pl.DataFrame(schema=schema | {"count": pl.UInt32()})
    named, pairs = is_named(places), [pl.LazyFrame(schema=schema)]
    for first, second in combinations(set_names(files), 2):
        pairs += [
            _moves(file, first, second) for file in files if {first, second} <= file.sets.keys()
        ]
    return (
        pl.concat(pairs)
        .group_by(pl.all())
        .len("count")
        .collect()
        .filter(pl.lit(named).gather("one"), pl.lit(named).gather("other"))
    )


def _moves(file: RecordFile, first: str, second: str) -> pl.LazyFrame:
    """Each row's two places, in the direction of its move."""

    def between(start: str, end: str) -> pl.LazyFrame:
        ends = pl.LazyFrame({"one": file.sets[start].index, "other": file.sets[end].index})
        return ends.select(pl.lit(start).alias("from_set"), pl.lit(end).alias("to_set"), pl.all())

    arrivals = file.table.arrivals
    if arrivals is None or "village" not in file.sets[first].roles:
        return between(first, second)
    leaving, arriving = between(first, second), between(second, first)
    return pl.concat([leaving.filter(~arrivals), arriving.filter(arrivals)])


def _mentions(files: Sequence[RecordFile], named: pl.Series, column: str) -> pl.DataFrame:
    """Each place in each row, with its date and its group. With no --tie, a set is one group."""
    names, mentions = set_names(files), []
    for number, file in enumerate(files):
        for name, own in file.sets.items():
            dates = _NO_DATES if own.dates is None else own.dates.select(*_NO_DATES).to_dict()
            origin = {"file": number, "set": names.index(name)}
            rows = (
                own.index.to_frame("place")
                .with_row_index("row")
                .with_columns(**dates, **origin)
                .filter(named.gather(own.index))
            )
            if not column:
                mentions.append(rows.with_columns(group="set"))
            elif column in file.groups:
                mentions.append(rows.join(file.groups[column], "row"))
    return pl.concat(mentions)


def _by_date(mentions: pl.DataFrame) -> pl.DataFrame:
    """Each group, its undated rows first. Sorting by one number is nine times as fast."""
    day = (pl.col("day") - _FIRST_DAY).fill_null(0).cast(pl.UInt64)  # under 2 ** 20
    shuffled = _mix(pl.col("place"), day * 2**9 + pl.col("span").fill_null(0).cast(pl.UInt64))
    keys = mentions.lazy().select(day * 2**44 + shuffled // 2**20)
    by_date = mentions.sort(collect(keys, mentions.height).to_series())
    is_one_group = mentions["group"].min() == mentions["group"].max()
    return by_date if is_one_group else by_date.sort("group", maintain_order=True)


def _successive(mentions: pl.DataFrame, *within: str) -> pl.DataFrame:
    """Each mention with the next, and the days between them."""
    place, day, span = pl.col("place"), pl.col("day"), pl.col("span")
    gap = (day.shift(-1) - day).abs()
    gap = pl.when(gap.is_not_null()).then(pl.max_horizontal(gap, span, span.shift(-1)))
    together = pl.all_horizontal(pl.col(name) == pl.col(name).shift(-1) for name in within)
    pairs = mentions.select(
        one=place,
        other=place.shift(-1),
        days=gap,
        count=pl.lit(1, pl.UInt32),
        together=together,
    )
    return pairs.filter("together").drop("together")


def _counted(pairs: pl.DataFrame, kind: str) -> pl.DataFrame:
    """TIES of one kind, with their days rounded to a power of two."""
    ends = ("one", "other")
    pairs = pairs.filter(pl.col("one") != pl.col("other")).select(
        "days", "count", one=pl.min_horizontal(ends), other=pl.max_horizontal(ends)
    )
    if pairs.height > MOST_PAIRS:
        pairs = _sample(pairs)
    step = pl.col("days").clip(1).log(2).round().clip(upper_bound=LONGEST_STEP)
    days = pl.when(pl.col("days") == 0).then(0).otherwise(2**step).cast(pl.Int16)
    counted = pairs.group_by(*ends, days=days).agg(pl.sum("count"))
    return counted.with_columns(kind=pl.lit(kind)).select(*TIES).cast(pl.Schema(TIES))


def _sample(pairs: pl.DataFrame) -> pl.DataFrame:
    """About as many ties for each place, so a rare place keeps all of its own."""
    degree = pl.Series(np.bincount(pl.concat([pairs["one"], pairs["other"]]).to_numpy()))
    quota = MOST_PAIRS / (degree > 0).sum()
    rarer = pl.min_horizontal(degree.gather(pairs["one"]), degree.gather(pairs["other"]))
    draws = pairs.lazy().select(_mix(pl.col("one"), pl.col("other")) / 2.0**64)
    return pairs.filter(collect(draws, pairs.height).to_series() * rarer < quota)


def _mix(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    """A hash of two integers that, unlike Polars' own, is the same in every version."""
    mixed = pl.lit(0, pl.UInt64)
    for number in (one, other):
        mixed = (mixed + number.cast(pl.Int64).reinterpret(signed=False)) * _ODD
        mixed = (mixed ^ (mixed // 2**32)) * _ODD
    return mixed
