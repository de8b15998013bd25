"""One place that two gazetteers both hold becomes one entry, so that it is not its own rival."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import groupby

import numpy as np
import polars as pl

from hiski_linker.files.gazetteers import geonames
from hiski_linker.files.gazetteers.entries import made_up_id, number_repeats
from hiski_linker.gazetteer.entry_types import entry_type
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.names.normalise import identity, unspaced, words
from hiski_linker.solver.arrays import Floats, Ints
from hiski_linker.solver.geometry import great_circle_km, to_space

# Gazetteers put a scattered village at different houses. Namesakes are seldom as near as this.
DUPLICATE_KM = 5.0
# A point that is known to be rough, as a post office's is, may be off by so many of its radii.
ROUGH_RADII, ROUGHEST_KM = 2.0, 25.0
# A correction may move an entry further. Beyond this, equal ids and names are taken for chance.
CORRECTED_KM = 50.0
# A village, a hamlet and an entry of no known type may be one place. A lake or a house is another.
SETTLEMENT_WEIGHT = 0.5

_FILLED = ("type", "population", "outline", "made_of", "start", "end", "dated_names")
_SOURCE = ("source", "is_built_in", "is_download")
_Key = Callable[[pl.Expr], pl.Expr]  # what a name is compared by


def merge_gazetteers(gazetteers: Sequence[NamedGazetteer]) -> pl.DataFrame:
    """Each place once, in the order of their unique ids. A later gazetteer has the last word."""
    if len(gazetteers) == 1:
        return _with_areas(gazetteers[0].entries)
    shared = pl.col("id").is_duplicated()
    qualified = pl.when(shared).then(pl.format("{}:{}", "source", "id")).otherwise("id")
    entries = reduce(_add_new_places, _parts(gazetteers[::-1])).with_columns(id=qualified)
    return _with_areas(number_repeats(entries.drop(_SOURCE)))


def _parts(gazetteers: Sequence[NamedGazetteer]) -> Iterator[pl.DataFrame]:
    """Auto's downloads are one source, so however many they are, they are compared once."""
    for _, group in groupby(gazetteers, lambda each: geonames.is_auto(each) or each.name):
        tables = [
            each.entries.with_columns(
                source=pl.lit(each.name),
                is_built_in=each.is_built_in,
                is_download=geonames.country_of(each) is not None,
            )
            for each in group
        ]
        # What lies on a border may be in both countries' files.
        yield (
            tables[0]
            if len(tables) == 1
            else pl.concat(tables).filter(pl.col("id").is_first_distinct())
        )


def _with_areas(entries: pl.DataFrame) -> pl.DataFrame:
    if not entries["outline"].count():
        return entries
    from hiski_linker.files.gazetteers.outlines import (
        with_outlined_areas,  # Shapely is slow to import
    )

    return with_outlined_areas(entries)


def _add_new_places(entries: pl.DataFrame, more: pl.DataFrame) -> pl.DataFrame:
    """`entries`, filled in from their duplicates in `more`, and then the rest of `more`."""
    twins = _twins(entries, more)
    pairs = _in_order(entries[twins["first"]], more[twins["second"]])
    names, others = pl.concat_list("name", "alt_names"), ("other_name", "other_alt_names")
    new_names = pl.concat_list(others).list.set_difference(names).list.sort()
    finer = pl.col("other_within").str.ends_with("|" + pl.col("within")) & ~pl.col("is_area")
    unnumbered = pl.col("id") == made_up_id()
    filled = pairs.with_columns(
        *(pl.coalesce(column, f"other_{column}") for column in _FILLED),
        pl.col("alt_names").list.concat(new_names),
        # An area's radius is its size, but a village's is the doubt in a point that has gone.
        radius_km=pl.coalesce("radius_km", pl.when("other_is_area").then("other_radius_km")),
        id=pl.when(unnumbered).then("other_id").otherwise("id"),
        within=pl.coalesce(pl.when(finer).then("other_within"), "within", "other_within"),
    )
    rest = _without(entries, twins["first"]), _without(more, twins["second"])
    return pl.concat([filled.select(entries.columns), *rest])


def _in_order(later: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    """Each pair side by side, first the one that has the last word, and then the `other_`.

    A download's area yields to the built-in one, which has its everyday name and a point on land.
    """
    kinds = earlier["type"].fill_null("")
    is_area = earlier["is_area"] | kinds.is_in([k for k in kinds.unique() if entry_type(k).rank])
    yields = later["is_download"] & earlier["is_built_in"] & is_area
    first = pl.concat([later.filter(~yields), earlier.filter(yields)])
    other = pl.concat([earlier.filter(~yields), later.filter(yields)])
    return first.hstack(other.rename("other_{}".format))


def _without(entries: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    return entries.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(rows.implode()))


def _twins(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """Pairs of rows that are one place. Each way of finding them sees what the surer ones left."""
    first, second, found = first.with_row_index("row"), second.with_row_index("row"), []
    for find in (_by_id_or_code, _by_name, _by_postal_name):
        pairs = find(first, second).select(first="row", second="row_right")
        for side in ("second", "first"):
            pairs = pairs.unique(side, keep="first", maintain_order=True)
        found.append(pairs)
        first = first.filter(~pl.col("row").is_in(pairs["first"].implode()))
        second = second.filter(~pl.col("row").is_in(pairs["second"].implode()))
    return pl.concat(found)


def _by_id_or_code(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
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
    ]
    return pl.concat(each.select("row", "row_right") for each in found)


def _by_name(first: pl.DataFrame, second: pl.DataFrame, key: _Key = identity) -> pl.DataFrame:
    return _namesakes(_names(_near(first, second), key), _names(_near(second, first), key))


def _by_postal_name(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """The post writes Castejon for Castejón, and King's Pyon for Kings Pyon."""

    def letters(name: pl.Expr) -> pl.Expr:
        return unspaced(words(name)).str.normalize("NFD").str.replace_all(r"\p{M}", "")

    is_postal = pl.col("is_built_in") & pl.col("id").str.starts_with("post:")
    # The post's exact points are GeoNames' own, so one that a download does not have is rough too.
    is_rough = pl.col("is_download") & ~pl.col("is_area")
    rough = pl.when(is_rough).then(ROUGHEST_KM).otherwise("radius_km").alias("radius_km")
    first, second = first.with_columns(rough), second.with_columns(rough)
    sides = (first.filter(is_postal), second), (first, second.filter(is_postal))
    return pl.concat(_by_name(*pair, letters) for pair in sides)


def _near(entries: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Spares comparing all the names of a vast gazetteer with those of a short list."""
    if entries.height < 2 * others.height:
        return entries
    if others.is_empty():
        return entries.clear()
    spaces = (to_space(each.select("lat", "lon").to_numpy()) for each in (entries, others))
    return entries.filter(np.isfinite(_nearest(*spaces)[0]))


def _nearest(space: Floats, among: Floats) -> tuple[Floats, Ints]:
    """The distance to each point's nearest other, if that may be its duplicate, and its row."""
    from scipy.spatial import KDTree  # slow to import, and one gazetteer has no duplicates

    km, row = KDTree(among).query(space, distance_upper_bound=ROUGHEST_KM)
    return np.asarray(km), np.asarray(row)


def _namesakes(left: pl.DataFrame, right: pl.DataFrame) -> pl.DataFrame:
    """Pairs of rows of like kind whose `_names` agree and that lie near, the nearest first."""
    shared = left.select("name").unique().join(right, "name", "semi").sort("name")
    shared = shared.with_row_index("code")
    left, right = (side.join(shared, "name", maintain_order="left") for side in (left, right))
    if left.is_empty():
        return pl.DataFrame(schema={"row": pl.UInt32, "row_right": pl.UInt32})
    km, nearest = _nearest(_space(right), _space(left))
    reach_km = np.append(left["reach_km"].to_numpy(), 0)[nearest]
    near = km < np.maximum(reach_km, right["reach_km"].to_numpy())
    rows = {"row": left["row"].gather(nearest[near]), "row_right": right["row"].filter(near)}
    return pl.DataFrame({**rows, "km": km[near]}).sort("km", "row", "row_right").drop("km")


def _names(entries: pl.DataFrame, key: _Key) -> pl.DataFrame:
    kinds = {kind: entry_type(kind).place for kind in entries["type"].fill_null("").unique()}
    weight = pl.col("type").fill_null("").replace_strict(kinds, return_dtype=pl.Float64)
    names = pl.concat_list("name", "alt_names")
    rough_km = (ROUGH_RADII * pl.col("radius_km") * ~pl.col("is_area")).fill_null(0)
    reach_km = rough_km.clip(DUPLICATE_KM, ROUGHEST_KM)
    return (
        entries.select("row", "lat", "lon", "is_area", weight=weight, reach_km=reach_km, name=names)
        .explode("name")
        .with_columns(name=key(pl.col("name")))
    )


def _space(names: pl.DataFrame) -> Floats:
    """Points in km, with two more axes that set other names and other kinds out of reach."""
    name = 2 * ROUGHEST_KM * (2 * names["code"].to_numpy() + names["is_area"].to_numpy())
    kind = 10 * ROUGHEST_KM * np.log2(np.minimum(names["weight"].to_numpy(), SETTLEMENT_WEIGHT))
    return np.column_stack([to_space(names.select("lat", "lon").to_numpy()), name, kind])
