"""The gazetteer's areas, and which entries each holds.

Areas are numbered so that those inside area *a* follow it, up to `end[a]`. So an entry is a member
when the number of its narrowest area lies in that range. Old lands overlap, so they do not nest:
they are numbered after the others, and each is a set of such ranges.
"""

import numpy as np
import polars as pl

from hiski_linker.gazetteer.density import Counts
from hiski_linker.gazetteer.sites import apart_km, on_surface
from hiski_linker.gazetteer.tables import as_entries
from hiski_linker.names.index import positions
from hiski_linker.names.texts import Texts, slices
from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    Ints,
    expand,
    frozen,
    group_argmax,
    group_max,
    group_sum_rows,
    offsets_of,
    runs_of,
)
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
REACH_RADII = 1.5  # an area's radius holds nine in ten of its members, and this nearly all
GAP_SPACINGS = 2.0  # in an evenly settled area, one spot in six is this far from every place
FORMER = np.float32(0.1)  # most who write a name mean today's borders
NEIGHBOUR_KM = 8.0  # further off, the nearest place is as often over a border
FEW_MEMBERS = 3.0  # as how many members that counts
_INSIDE, _PAST = "\x01", "\x02"  # sort before any letter


@frozen
class Areas:
    end: Ints  # -1 for an old land, and last for no area
    members: Counts
    label: Texts  # its name, and those of the areas that hold it: "Päijät-Häme, Finland"
    widest: Ints  # of those that hold each nested area, itself included; and a last -1
    former: Ints  # the old land that bore its name, or -1
    # The ends of the old lands' ranges cut the numbers into stretches.
    stretch: Ints  # of each area, and last of no area
    old_lands: Bools  # (old lands + 1, stretches): which each has. The last has none.

    @property
    def nested(self) -> int:
        """How many areas are no old lands."""
        return len(self.stretch) - 1

    def holds(self, area: Ints, narrowest: Ints) -> Bools:
        """Whether each area holds what lies in its `narrowest`. Either may be -1 for none."""
        found = (narrowest >= area) & (narrowest < self.end[area])
        if (area >= self.nested).any():
            found |= self.old_lands[np.maximum(area - self.nested, -1), self.stretch[narrowest]]
        return found

    def held_once(self, area: Ints, narrowest: Ints) -> Bools:
        """As `holds`, but with any borders that it has had."""
        return self.holds(area, narrowest) | self.holds(self.former[area], narrowest)

    def membership(self, area: Ints, narrowest: Ints) -> Floats:
        """1 for a member, and FORMER for one beyond a border that has moved."""
        is_member, former = self.holds(area, narrowest), self.former[area]
        if (former < 0).all():
            return is_member.astype("f")
        return np.where(is_member, np.float32(1), FORMER * self.holds(former, narrowest))


@frozen
class Membership:
    """For each entry."""

    area: Ints  # the narrowest that holds it, or -1
    own_area: Ints  # the one that it stands for, or -1
    lies_in: Ints  # the narrowest at its point, by which it is another area's member
    rank: Ints  # a position in RANKS
    radius_km: Floats  # nine in ten of an area's members lie this near; or a rough point's doubt


def with_unlisted_areas(entries: pl.DataFrame) -> pl.DataFrame:
    """Add an entry, at the middle of its members, for each named area that has none."""
    tree = _tree(entries["within"])
    listed = entries.select(pl.col("within").filter("is_area"))
    wanted = tree.join(listed, on="within", how="anti").filter(~pl.col("name").str.starts_with("#"))
    wanted = wanted.sort("area")
    if wanted.is_empty():
        return entries
    entry, area = _memberships(positions(entries["within"], tree["within"]), tree)
    is_wanted = np.isin(area, wanted["area"].to_numpy())
    row = np.searchsorted(wanted["area"].to_numpy(), area[is_wanted])
    space = to_space(entries.select("lat", "lon").to_numpy()[entry[is_wanted]])
    middle = on_surface(group_sum_rows(row, space, len(wanted)))
    lat, lon = from_space(on_own_land(middle, row, space)).round(5).T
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


def on_own_land(middle: Floats, owner: Ints, space: Floats) -> Floats:
    """Each `middle` of some points of `space`; or the nearest of them, where it lies in a gap."""
    moved, middle = np.flatnonzero(is_in_gap(middle, owner, space)), middle.copy()
    middle[moved] = space[group_argmax(owner, -apart_km(space, middle[owner]), len(middle))[moved]]
    return middle


def is_in_gap(middle: Floats, owner: Ints, space: Floats) -> Bools:
    """Whether it is far from them all, for so many points: in a bay, say, or in another area."""
    km, count = apart_km(space, middle[owner]), np.bincount(owner, minlength=len(middle))
    spacing_km = np.bincount(owner, km, len(middle)) / count.clip(1) ** 1.5
    return (count > 0) & (-group_max(owner, -km, len(middle)) > GAP_SPACINGS * spacing_km)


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
    plain = np.where(rank == ENTRY, area, -1)
    old = np.flatnonzero(entries["made_of"].is_not_null().to_numpy())
    number, count_of_areas = len(tree) + np.arange(len(old)), len(tree) + len(old)
    former, is_gone = np.full(count_of_areas + 1, -1), own_area[old] < 0
    former[own_area[old[~is_gone]]] = number[~is_gone]
    own_area[old[is_gone]] = number[is_gone]
    stretch, old_lands = _stretches(entries["made_of"].gather(old), tree)
    pairs = (
        _memberships(plain, tree),
        _old_memberships(stretch[plain], old_lands[:-1] & is_gone[:, None], len(tree)),
    )
    member, holder = (np.concatenate(side, dtype=np.int32) for side in zip(*pairs, strict=True))
    del pairs
    stands_for = np.full(count_of_areas, -1)
    stands_for[own_area[own_area >= 0][::-1]] = np.flatnonzero(own_area >= 0)[::-1]
    km = np.empty(len(member))
    for rows in slices(len(member)):
        km[rows] = apart_km(space[member[rows]], space[stands_for[holder[rows]]])
    reach = pl.DataFrame({"area": holder, "km": km})
    reach = reach.group_by("area").agg(pl.col("km").quantile(0.92, "higher"))
    measured_km = np.zeros(count_of_areas + 1)
    measured_km[reach["area"].to_numpy()] = reach["km"].to_numpy()
    of_old = np.flatnonzero(holder >= len(tree))
    nearest = group_argmax(holder[of_old] - len(tree), -km[of_old], len(old))
    lies_in = np.where(is_area, own_area, _narrowed(area, rank == ENTRY, space, tree))
    lies_in[old[is_gone]] = np.append(area[member[of_old]], -1)[nearest[is_gone]]
    del reach, km, of_old
    count = np.bincount(holder, minlength=count_of_areas + 1)[own_area]
    usual_km = np.where(
        own_area >= 0, USUAL_RADIUS_KM[rank], np.maximum(guessed_km, USUAL_RADIUS_KM[rank])
    )
    stated_km = entries["radius_km"].fill_null(0).to_numpy()
    usual_km = np.where(stated_km > 0, stated_km, usual_km)
    radius_km = np.maximum(measured_km[own_area], usual_km * FEW_MEMBERS / (count + FEW_MEMBERS))
    radius_km = np.maximum(radius_km * (rank > ENTRY), stated_km * (count < 30))
    members = Counts.of(holder, entry_class[member], np.ones(len(member)), count_of_areas)
    end = np.pad(tree["end"].to_numpy(), (0, len(old) + 1), constant_values=-1)
    labels = _labels(tree, entries, stands_for[: len(tree)])
    membership = Membership(area, own_area, lies_in, rank, radius_km.astype("f"))
    tops = np.flatnonzero(parent[:-1] < 0)
    widest = np.append(tops[np.cumsum(parent[:-1] < 0) - 1], -1)
    return Areas(end, members, labels, widest, former, stretch, old_lands), membership


def _narrowed(area: Ints, is_plain: Bools, space: Floats, tree: pl.DataFrame) -> Ints:
    """A village listed under its state alone lies in the county of its nearest neighbour."""
    end, found = np.append(tree["end"].to_numpy(), -1), area.copy()
    is_wide = end[area] > area + 1
    asked, known = (np.flatnonzero(is_plain & (area >= 0) & each) for each in (is_wide, ~is_wide))
    if len(asked) and len(known):
        from scipy.spatial import KDTree  # slow to import, and only preparing needs it

        index = KDTree(space[known], 64, compact_nodes=False, balanced_tree=False)
        nearest = index.query(space[asked], distance_upper_bound=NEIGHBOUR_KM)[1]
        theirs = np.append(area[known], -1)[nearest]
        is_inside = (theirs > area[asked]) & (theirs < end[area[asked]])
        found[asked[is_inside]] = theirs[is_inside]
    return found


def _stretches(made_of: pl.Series, tree: pl.DataFrame) -> tuple[Ints, Bools]:
    parts = made_of.to_frame("within").with_row_index("land").explode("within").join(tree, "within")
    land, first, end = (parts[name].to_numpy() for name in ("land", "area", "end"))
    cuts = np.union1d(first, end)
    old_lands = np.zeros((len(made_of) + 1, len(cuts) + 1), bool)
    start, stop = (np.searchsorted(cuts, side, "right") for side in (first, end))
    part, stretch = expand(start, stop - start)
    old_lands[land[part], stretch] = True
    return np.append(np.searchsorted(cuts, np.arange(len(tree)), "right"), 0), old_lands


def _old_memberships(stretch: Ints, old_lands: Bools, first: int) -> tuple[Ints, Ints]:
    """(entry, area) pairs, from each entry's stretch."""
    order = np.argsort(stretch, kind="stable").astype(np.int32)
    offsets = offsets_of(stretch, old_lands.shape[1])
    land, held = np.nonzero(old_lands)
    which, position = runs_of(offsets, held)
    return order[position], first + land[which]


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


def _labels(tree: pl.DataFrame, entries: pl.DataFrame, stands_for: Ints) -> Texts:
    """A label leaves out an area that never stood at one time with the narrower ones."""
    period = pl.col("start").fill_null(-(10**6)), pl.col("end").fill_null(10**6)
    own = entries.select(
        pl.col("name", "start", "end").gather(pl.Series(stands_for).replace(-1, None))
    )
    name, start, end = own.select("name", *period)
    parent = at = tree["parent"].replace(-1, None)
    parts, first, last = {"0": name}, start, end
    while at.count():
        fits = ((start.gather(at) <= last) & (end.gather(at) >= first)).fill_null(False)
        wider = pl.select(pl.when(fits).then(at)).to_series()
        first, last = pl.select(
            first=pl.max_horizontal(first, start.gather(wider)),
            last=pl.min_horizontal(last, end.gather(wider)),
        )
        parts[str(len(parts))], at = name.gather(wider), parent.gather(at)
    label = pl.concat_list(pl.all()).list.drop_nulls().list.unique(maintain_order=True)
    return Texts.of(pl.DataFrame(parts).select(label.list.join(", ")).to_series())
