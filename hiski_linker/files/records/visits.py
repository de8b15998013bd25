"""With --in-order, rows of one text that stand far apart may be different places."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.records.read import NAMES, RecordFile, is_named, merge_places

MOST_VISITS = 1_000_000  # each is solved as a place of its own
_APART = 10 * MOST_VISITS  # between the numbers of two files or sets, which are no neighbours


def part_visits(
    files: Sequence[RecordFile], places: pl.DataFrame
) -> tuple[list[RecordFile], pl.DataFrame]:
    """A row of PLACES for each run of rows that name the same place. Blank rows end no run."""
    named = pl.lit(is_named(places)).gather("place")
    before = pl.when(named).then("place").forward_fill().shift()
    visit = pl.when(named).then((named & pl.col("place").ne_missing(before)).cum_sum())
    parted, visits = [], list[pl.DataFrame]()
    for file in files:
        sets = {}
        for name, own in file.sets.items():
            rows = own.index.to_frame("place")
            rows = rows.with_columns(visit=visit.cast(pl.Int64) + _APART * len(visits))
            index = rows.select(pl.struct(pl.all()).rle_id()).to_series()
            runs = rows.select(pl.struct(pl.all()).rle().alias("run")).unnest("run").unnest("value")
            start = sum(map(len, visits))
            if start + runs.height > MOST_VISITS:
                raise InputError(
                    f"{file.table.name}: --in-order takes records whose place changes at most "
                    f"{MOST_VISITS:,} times. Leave it out, or link a part at a time."
                )
            sets[name] = replace(own, index=index + start)
            found = places.select(NAMES)[runs["place"]]
            visits.append(found.with_columns(runs["visit"], records=runs["len"].cast(pl.Int64)))
        parted.append(replace(file, sets=sets))
    return merge_places(parted, pl.concat(visits))
