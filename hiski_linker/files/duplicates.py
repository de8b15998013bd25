"""One place that two gazetteers both hold becomes one entry, so that it is not its own rival."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from hiski_linker.files.gazetteers import Gazetteer, combine
from hiski_linker.gazetteer.entry_types import prior_weights
from hiski_linker.gazetteer.named import AnyGazetteer
from hiski_linker.names.normalise import identity
from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.geometry import to_space

# Gazetteers put a scattered village at different houses. Namesakes are seldom as near as this.
DUPLICATE_KM = 5.0
# A village, a hamlet and an entry of no known type may be one place. A lake or a house is another.
SETTLEMENT_WEIGHT = 0.5


def merge_gazetteers(gazetteers: Sequence[AnyGazetteer]) -> pl.DataFrame:
    """Each place once, with a unique id. The gazetteer whose name sorts first gives its point."""
    if len(gazetteers) == 1:
        return gazetteers[0].entries
    ordered = sorted(gazetteers, key=lambda gazetteer: gazetteer.name)
    parts = (each.entries.with_columns(source=pl.lit(each.name)) for each in ordered)
    kept = reduce(_add_new_places, parts).group_by("source")
    return combine(Gazetteer(name, None, entries) for (name,), entries in kept)


def _add_new_places(entries: pl.DataFrame, more: pl.DataFrame) -> pl.DataFrame:
    """`entries`, with the names of their duplicates in `more`, and then the rest of `more`."""
    twins = _twins(entries, more)
    names = pl.concat_list("name", "alt_names")
    found = more[twins["second"]].select(first=twins["first"], other_type="type", others=names)
    joined = entries.with_row_index("first").join(found, "first", "left", maintain_order="left")
    new_names = pl.col("others").fill_null([]).list.set_difference(names).list.sort()
    enriched = joined.with_columns(
        pl.coalesce("type", "other_type"), pl.col("alt_names").list.concat(new_names)
    )
    rest = more.filter(~pl.int_range(pl.len()).is_in(twins["second"].cast(pl.Int64).implode()))
    return pl.concat([enriched.select(entries.columns), rest])


def _twins(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """Pairs of rows of like kind that share a name and are each other's nearest."""
    left, right = _names(first), _names(second)
    shared = left.select("name").unique().join(right, "name", "semi").sort("name")
    shared = shared.with_row_index("code")
    left, right = (side.join(shared, "name", maintain_order="left") for side in (left, right))
    if left.is_empty():
        return pl.DataFrame(schema={"first": pl.UInt32, "second": pl.UInt32})
    found = KDTree(_space(left)).query(_space(right), distance_upper_bound=DUPLICATE_KM)
    km, nearest = map(np.asarray, found)
    near = np.isfinite(km)
    pairs = pl.DataFrame(
        {
            "first": left["row"].gather(nearest[near]),
            "second": right["row"].filter(near),
            "km": km[near],
        }
    ).sort("km", "first", "second")
    for side in ("second", "first"):
        pairs = pairs.unique(side, keep="first", maintain_order=True)
    return pairs


def _names(entries: pl.DataFrame) -> pl.DataFrame:
    kinds = {kind: prior_weights(kind)[0] for kind in entries["type"].fill_null("").unique()}
    weight = pl.col("type").fill_null("").replace_strict(kinds, return_dtype=pl.Float64)
    return (
        entries.with_row_index("row")
        .select("row", "lat", "lon", weight=weight, name=pl.concat_list("name", "alt_names"))
        .explode("name")
        .with_columns(name=identity(pl.col("name")))
    )


def _space(names: pl.DataFrame) -> Floats:
    """Points in km, with two more axes that set other names and other kinds out of reach."""
    name = 2 * DUPLICATE_KM * names["code"].to_numpy()
    kind = 10 * DUPLICATE_KM * np.log2(np.minimum(names["weight"].to_numpy(), SETTLEMENT_WEIGHT))
    return np.column_stack([to_space(names.select("lat", "lon").to_numpy()), name, kind])
