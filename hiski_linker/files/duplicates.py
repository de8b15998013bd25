"""One place that two gazetteers both hold becomes one entry, so that it is not its own rival."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import polars as pl

from hiski_linker.files.entries import made_up_id, number_repeats
from hiski_linker.gazetteer.entry_types import entry_type
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.names.normalise import identity
from hiski_linker.solver.arrays import Floats, Ints
from hiski_linker.solver.geometry import great_circle_km, to_space

# Gazetteers put a scattered village at different houses. Namesakes are seldom as near as this.
DUPLICATE_KM = 5.0
# A correction may move an entry further. Beyond this, equal ids and names are taken for chance.
CORRECTED_KM = 50.0
# A village, a hamlet and an entry of no known type may be one place. A lake or a house is another.
SETTLEMENT_WEIGHT = 0.5

_FILLED = ("type", "population", "outline", "start", "end", "dated_names")


def merge_gazetteers(gazetteers: Sequence[NamedGazetteer]) -> pl.DataFrame:
    """Each place once, in the order of their unique ids. A later gazetteer has the last word."""
    if len(gazetteers) == 1:
        return _with_areas(gazetteers[0].entries)
    parts = (each.entries.with_columns(source=pl.lit(each.name)) for each in reversed(gazetteers))
    shared = pl.col("id").is_duplicated()
    qualified = pl.when(shared).then(pl.format("{}:{}", "source", "id")).otherwise("id")
    entries = reduce(_add_new_places, parts).with_columns(id=qualified).drop("source")
    return _with_areas(number_repeats(entries))


def _with_areas(entries: pl.DataFrame) -> pl.DataFrame:
    if not entries["outline"].count():
        return entries
    from hiski_linker.files.outlines import with_outlined_areas  # Shapely is slow to import

    return with_outlined_areas(entries)


def _add_new_places(entries: pl.DataFrame, more: pl.DataFrame) -> pl.DataFrame:
    """`entries`, filled in from their duplicates in `more`, and then the rest of `more`."""
    twins = _twins(entries, more)
    pairs = entries[twins["first"]].hstack(more[twins["second"]].rename("other_{}".format))
    names, others = pl.concat_list("name", "alt_names"), ("other_name", "other_alt_names")
    new_names = pl.concat_list(others).list.set_difference(names).list.sort()
    finer = pl.col("other_within").str.ends_with("|" + pl.col("within")) & ~pl.col("is_area")
    unnumbered = pl.col("id") == made_up_id()
    filled = pairs.with_columns(
        *(pl.coalesce(column, f"other_{column}") for column in _FILLED),
        pl.col("alt_names").list.concat(new_names),
        id=pl.when(unnumbered).then("other_id").otherwise("id"),
        within=pl.coalesce(pl.when(finer).then("other_within"), "within", "other_within"),
    )
    rest = _without(entries, twins["first"]), _without(more, twins["second"])
    return pl.concat([filled.select(entries.columns), *rest])


def _without(entries: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    return entries.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(rows.implode()))


def _twins(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """Pairs of rows that are one place: by id, as one coded area, or else by name and point."""
    first, second = first.with_row_index("row"), second.with_row_index("row")
    columns = ["row", "id", "name", "lat", "lon"]
    same_id = first.select(columns).join(second.select(columns), "id")
    points = (same_id.select(f"lat{side}", f"lon{side}").to_numpy() for side in ("", "_right"))
    km = pl.Series(great_circle_km(*points))
    corrected = (pl.col("name") == pl.col("name_right")) & (km < CORRECTED_KM)
    coded = pl.col("is_area") & pl.col("within").str.contains(r"(^|\|)country:#..$")
    areas = (side.filter(coded).select("row", "within") for side in (first, second))
    found = [
        same_id.filter(corrected | pl.col("id").str.starts_with("gn:")),
        next(areas).join(next(areas), "within"),
        _namesakes(_near(first, second), _near(second, first)),
    ]
    pairs = pl.concat(each.select(first="row", second="row_right") for each in found)
    for side in ("second", "first"):
        pairs = pairs.unique(side, keep="first", maintain_order=True)
    return pairs


def _near(entries: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Spares comparing all the names of a vast gazetteer with those of a short list."""
    if entries.height < 2 * others.height:
        return entries
    spaces = (to_space(each.select("lat", "lon").to_numpy()) for each in (entries, others))
    return entries.filter(np.isfinite(_nearest(*spaces)[0]))


def _nearest(space: Floats, among: Floats) -> tuple[Floats, Ints]:
    """The distance to each point's nearest other, if that may be its duplicate, and its row."""
    from scipy.spatial import KDTree  # slow to import, and one gazetteer has no duplicates

    km, row = KDTree(among).query(space, distance_upper_bound=DUPLICATE_KM)
    return np.asarray(km), np.asarray(row)


def _namesakes(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """Pairs of rows of like kind that share a name and lie near each other, nearest first."""
    left, right = _names(first), _names(second)
    shared = left.select("name").unique().join(right, "name", "semi").sort("name")
    shared = shared.with_row_index("code")
    left, right = (side.join(shared, "name", maintain_order="left") for side in (left, right))
    if left.is_empty():
        return pl.DataFrame(schema={"row": pl.UInt32, "row_right": pl.UInt32})
    km, nearest = _nearest(_space(right), _space(left))
    near = np.isfinite(km)
    rows = {"row": left["row"].gather(nearest[near]), "row_right": right["row"].filter(near)}
    return pl.DataFrame({**rows, "km": km[near]}).sort("km", "row", "row_right")


def _names(entries: pl.DataFrame) -> pl.DataFrame:
    kinds = {kind: entry_type(kind).place for kind in entries["type"].fill_null("").unique()}
    weight = pl.col("type").fill_null("").replace_strict(kinds, return_dtype=pl.Float64)
    names = pl.concat_list("name", "alt_names")
    return (
        entries.select("row", "lat", "lon", "is_area", weight=weight, name=names)
        .explode("name")
        .with_columns(name=identity(pl.col("name")))
    )


def _space(names: pl.DataFrame) -> Floats:
    """Points in km, with two more axes that set other names and other kinds out of reach."""
    name = 2 * DUPLICATE_KM * (2 * names["code"].to_numpy() + names["is_area"].to_numpy())
    kind = 10 * DUPLICATE_KM * np.log2(np.minimum(names["weight"].to_numpy(), SETTLEMENT_WEIGHT))
    return np.column_stack([to_space(names.select("lat", "lon").to_numpy()), name, kind])
