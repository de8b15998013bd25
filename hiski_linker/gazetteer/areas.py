"""The gazetteer's areas, and which entries each holds.

Areas are numbered so that those inside area *a* follow it, up to `end[a]`. So an entry is a member
when the number of its narrowest area lies in that range.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.gazetteer.density import Counts
from hiski_linker.gazetteer.sites import apart_km, on_surface
from hiski_linker.gazetteer.tables import as_entries
from hiski_linker.names.index import positions
from hiski_linker.names.texts import Texts, slices
from hiski_linker.solver.arrays import Floats, Ints, group_sum_rows
from hiski_linker.solver.geometry import from_space, to_space

RANKS = ("entry", "district", "county", "state", "country")
ENTRY, DISTRICT, COUNTY, STATE, COUNTRY = range(len(RANKS))
_RANK_OF_KIND = {
    **dict.fromkeys(("admin2", "county", "shire", "department"), COUNTY),
    **dict.fromkeys(("admin1", "state", "province", "region"), STATE),
    "country": COUNTRY,
}
# The radius of an area of each rank whose members are too few to show it.
USUAL_RADIUS_KM = np.array([0, 10, 35, 100, 200])
FEW_MEMBERS = 3.0  # as how many members that counts
_INSIDE, _PAST = "\x01", "\x02"  # sort before any letter


@dataclass(frozen=True)
class Areas:
    end: Ints
    members: Counts
    label: Texts  # its name, and those of the areas that hold it: "Päijät-Häme, Finland"


@dataclass(frozen=True)
class Membership:
    """For each entry."""

    area: Ints  # the narrowest that holds it, or -1
    own_area: Ints  # the one that it stands for, or -1
    rank: Ints  # a position in RANKS
    radius_km: Floats  # nine in ten of an area's members lie this near its point


def with_unlisted_areas(entries: pl.DataFrame) -> pl.DataFrame:
    """Add an entry, at the middle of its members, for each named area that has none."""
    tree = _tree(entries["within"])
    listed = entries.select(pl.col("within").filter("is_area"))
    wanted = tree.join(listed, on="within", how="anti").filter(~pl.col("name").str.starts_with("#"))
    if wanted.is_empty():
        return entries
    entry, area = _memberships(positions(entries["within"], tree["within"]), tree)
    is_wanted = np.isin(area, wanted["area"].to_numpy())
    entry, area = entry[is_wanted], area[is_wanted]
    space = to_space(entries.select("lat", "lon").to_numpy())
    sums = group_sum_rows(area, space[entry], len(tree))[wanted["area"].to_numpy()]
    lat, lon = from_space(on_surface(sums)).round(5).T
    added = wanted.select(
        *("name", "within"),
        id="area:" + pl.col("within").str.replace_all(r"(^|\|)[^:|]*:#?", "${1}"),
        type="kind",
        lat=lat,
        lon=lon,
        alt_names=pl.lit([], pl.List(pl.String)),
        is_area=True,
    )
    added = as_entries(added).with_columns(
        id=pl.when(pl.col("id").is_duplicated()).then("area:" + pl.col("within")).otherwise("id")
    )
    return pl.concat([entries, added], how="diagonal", rechunk=False)


def find_areas(
    entries: pl.DataFrame, space: Floats, entry_class: Ints, by_type: Ints
) -> tuple[Areas, Membership]:
    """`by_type` is the rank that each entry's type suggests, though no members may be known."""
    tree = _tree(entries["within"])
    parent, ranks = (np.append(tree[name].to_numpy(), -1) for name in ("parent", "rank"))
    first = positions(entries["within"], tree["within"])
    is_area = entries["is_area"].fill_null(False).to_numpy()
    own_area, area = np.where(is_area, first, -1), np.where(is_area, parent[first], first)
    people = entries["population"].fill_null(0).to_numpy()
    # With no members to go by, a district is as wide as its people would fill at 300 to the km².
    guessed_km = np.sqrt(people / 300 / np.pi).clip(USUAL_RADIUS_KM[DISTRICT], 100)
    rank = np.maximum(by_type, is_area)
    rank[(rank == DISTRICT) & (guessed_km > USUAL_RADIUS_KM[COUNTY])] = COUNTY
    rank = np.where(own_area >= 0, ranks[own_area], rank).astype(np.int8)
    member, holder = _memberships(np.where(rank == ENTRY, area, -1), tree)
    stands_for = np.full(len(tree), -1)
    stands_for[own_area[own_area >= 0][::-1]] = np.flatnonzero(own_area >= 0)[::-1]
    km = np.empty(len(member))
    for rows in slices(len(member)):
        km[rows] = apart_km(space[member[rows]], space[stands_for[holder[rows]]])
    reach = pl.DataFrame({"area": holder, "km": km})
    reach = reach.group_by("area").agg(pl.col("km").quantile(0.92, "higher"))
    measured_km = np.zeros(len(tree) + 1)
    measured_km[reach["area"].to_numpy()] = reach["km"].to_numpy()
    del reach, km
    count = np.bincount(holder, minlength=len(tree) + 1)[own_area]
    usual_km = np.where(
        own_area >= 0, USUAL_RADIUS_KM[rank], np.maximum(guessed_km, USUAL_RADIUS_KM[rank])
    )
    usual_km = entries["radius_km"].fill_null(pl.Series(usual_km)).to_numpy()
    radius_km = np.maximum(measured_km[own_area], usual_km * FEW_MEMBERS / (count + FEW_MEMBERS))
    radius_km = np.maximum(radius_km, entries["radius_km"].fill_null(0).to_numpy() * (count < 30))
    members = Counts.of(holder, entry_class[member], np.ones(len(member)), len(tree))
    areas = Areas(tree["end"].to_numpy(), members, _labels(tree, entries["name"], stands_for))
    return areas, Membership(area, own_area, rank, (radius_km * (rank > ENTRY)).astype("f"))


def area_codes(entries: pl.DataFrame) -> pl.DataFrame:
    """`owner` and `name`: the letters that stand for a first-level area, as VA does."""
    code = pl.col("within").str.extract(r"^admin1:#([A-Z]{2,3})\|")
    numbered = entries.select("within", "is_area", owner=pl.int_range(pl.len()))
    return numbered.filter("is_area").select("owner", name=code).drop_nulls()


def _tree(within: pl.Series) -> pl.DataFrame:
    """Each area in order, with its `within`, `kind`, `name`, `rank`, `parent` and `end`."""
    levels = [within.drop_nulls().unique()]
    while len(levels[-1]):
        levels.append(levels[-1].str.extract(r"\|(.*)").drop_nulls().unique())
    own = pl.col("within").str.extract_groups(r"^(?<kind>[^:|]*):(?<name>[^|]*)")
    tree = (
        pl.concat(levels)
        .unique()
        .to_frame("within")
        .with_columns(own.struct.unnest(), path=pl.col("within").str.split("|").list.reverse())
        .with_columns(pl.col("path").list.join(_INSIDE))
        .sort("path")
    )
    return tree.with_columns(
        area=pl.int_range(pl.len()),
        rank=pl.col("kind").replace_strict(_RANK_OF_KIND, default=DISTRICT, return_dtype=pl.Int64),
        parent=positions(tree["within"].str.extract(r"\|(.*)"), tree["within"]),
        end=tree["path"].search_sorted(tree["path"] + _PAST).cast(pl.Int64),
    )


def _memberships(narrowest: Ints, tree: pl.DataFrame) -> tuple[Ints, Ints]:
    """(entry, area) pairs, for all the areas that hold each entry."""
    parent, entry = tree["parent"].to_numpy(), np.flatnonzero(narrowest >= 0)
    pairs = [(entry, narrowest[entry])]
    while len(entry):
        entry, area = pairs[-1][0], parent[pairs[-1][1]]
        entry, area = entry[area >= 0], area[area >= 0]
        pairs.append((entry, area))
    entries, areas = zip(*pairs, strict=True)
    return np.concatenate(entries, dtype=np.int32), np.concatenate(areas, dtype=np.int32)


def _labels(tree: pl.DataFrame, names: pl.Series, stands_for: Ints) -> Texts:
    own = names.gather(pl.Series(stands_for).replace(-1, None))
    parent = at = tree["parent"].replace(-1, None)
    parts = {"0": own}
    while at.count():
        parts[str(len(parts))], at = own.gather(at), parent.gather(at)
    label = pl.concat_list(pl.all()).list.drop_nulls().list.unique(maintain_order=True)
    return Texts.of(pl.DataFrame(parts).select(label.list.join(", ")).to_series())
