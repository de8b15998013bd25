"""What a node that holds others may be, and where its children then lie."""

from dataclasses import replace

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY, STATE
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.geography.positions import Modes
from hiski_linker.linking.geography.prominence import (
    AS_FARM,
    FAR,
    NEAR,
    RADIUS_SCALES,
    UNLISTED_NAMES,
    UNSEEN_ENTRIES,
    Prominence,
    unseen,
)
from hiski_linker.linking.model import Model
from hiski_linker.linking.tree.arrays import Tree
from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    Ints,
    Rows,
    expand,
    frozen,
    group_argmax,
    group_rank,
    group_sum,
    marked,
    offsets_of,
    runs_of,
)
from hiski_linker.solver.numbering import number

NAMED, POSITION, MISSING, BEYOND = range(4)
"""An entry or an area; where its children gather; as its parent; or past the gazetteer's reach."""

SPREADS = AROUND_ENTRY, OF_FARMS, IN_AREA, IN_FIELD = range(4)

# What lies "in" a town is in its streets, its parish or its district: each scale, with its prior.
TOWN_SCALES_KM, TOWN_SHARES = np.array([2.0, 5.0, 20.0]), np.array([0.4, 0.53, 0.07])
FARM_SCALES, FARM_SHARES = np.array([1, 2.5, 5]), np.array([0.85, 0.1, 0.05])  # of the usual scale
# Around some places the gazetteer has hardly any of their children. So however many are lost, they
# say no more against their parent than this share does.
THIN_SHARE, THIN_MISS = 0.2, 0.995
CITY_WEIGHT = 20.0  # in villages: about that of 100,000 people
WIDE_AREA_KM = 100.0  # in a state or an area of this radius, prominence counts as in the field
BORDER_SCALES = 1.4  # the bell around an area's members is this much wider than they are
MOST_INHERITED, LEAST_INHERITED = 4, 0.01  # a missing node takes over these of its parent's
NO_PARENT, NOT_INHERITED = -1, -2
_NONE = np.empty(0)


@frozen
class Placements(Rows):
    node: Ints  # -1 for the file itself
    space: Floats
    kind: Ints
    entry: Ints  # or -1
    scale_km: Floats  # infinite for the file's field, and NaN where no child can be found
    spread_km: Floats  # the doubt in the centre
    miss: Floats  # its own miss rate, or NaN for the usual one
    mass: Floats
    source: Ints  # the candidate, the mode, or the parent's placement that it comes from
    share: Floats  # of its candidate's prior

    @classmethod
    def plain(
        cls, node: Ints, kind: int, space: Floats | None = None, **given: Floats | Ints | float
    ) -> "Placements":
        usual = {"kind": kind, "entry": -1, "scale_km": np.nan, "spread_km": 0.0, "miss": np.nan}
        usual |= {"mass": 0.0, "source": NO_PARENT, "share": 1.0}
        columns = {name: np.full(len(node), value) for name, value in (usual | given).items()}
        return cls(node, np.zeros((len(node), 3)) if space is None else space, **columns)

    def places(self) -> Ints:
        """A number for each, which only the scales of one node's entry share."""
        own = np.where(self.entry >= 0, self.entry, ~np.arange(len(self.node)) & 0xFFFFFFFF)
        return number(self.node << 32 | own)[1]

    def best(self, nodes: int) -> Ints:
        """Each node's likeliest, or -1; and last the file's."""
        return group_argmax(self.node % (nodes + 1), np.nan_to_num(self.mass), nodes + 1)


THE_FILE = Placements.plain(np.array([-1]), NAMED, scale_km=np.inf, mass=1.0)
NO_PLACEMENTS = Placements.plain(np.empty(0, np.int64), NAMED)
NOWHERE = Placements.plain(np.array([-1]), -1)


def at_modes(modes: Modes) -> Placements:
    return Placements.plain(
        *(modes.node, POSITION),
        space=modes.centre,
        scale_km=modes.scale_km,
        spread_km=modes.spread_km,
        miss=1 / (1 + np.exp(-modes.mean[:, 1])),
        mass=modes.mass,
        source=np.arange(len(modes.node)),
    )


def at_candidates(tree: Tree, candidates: Candidates, guess: Floats, model: Model) -> Placements:
    """A parish or region named after a town lies where its children do, and that is a position."""
    is_area, node = candidates.rank > ENTRY, candidates.node
    levelled = tree.is_parish_or_region & tree.may_have_position
    usable = tree.holds[node] & (is_area | ~levelled[node])
    of_farms = tree.holds_farms[node]
    rungs = np.select([is_area, of_farms], [1, len(FARM_SHARES)], len(TOWN_SHARES))
    candidate, rung = expand(np.zeros(len(node), int), (rungs + ~of_farms) * usable)
    is_thin = rung == rungs[candidate]
    # People place a village by a city from much further off than by a town.
    is_city = tree.is_landmark[node] & (candidates.weight[:, FAR] > CITY_WEIGHT)
    rung[is_thin] = 1 + is_city[candidate[is_thin]]
    kind = [is_area[candidate], of_farms[candidate]]
    scales_km = [
        candidates.radius_km[candidate] / RADIUS_SCALES,
        model.farm_scale_km * FARM_SCALES[rung],
    ]
    share = np.select(kind, [1, FARM_SHARES[rung]], TOWN_SHARES[rung])
    share = np.where(is_thin, THIN_SHARE, share * (1 - THIN_SHARE * ~of_farms[candidate]))
    return Placements.plain(
        *(node[candidate], NAMED),
        entry=candidates.entry[candidate],
        space=candidates.space[candidate],
        scale_km=np.select(kind, scales_km, TOWN_SCALES_KM[rung]),
        miss=np.where(is_thin, THIN_MISS, np.nan),
        mass=guess[candidate] * share,
        source=candidate,
        share=share,
    )


def with_missing(tree: Tree, own: Placements) -> tuple[Placements, Bools]:
    """Add the ways to be missing, and say which placements were passed on to children.

    A missing node's children lie as if they hung from its parent. So it gets a copy of each of its
    parent's likelier placements, which can only go with the original, and one that finds nothing
    for all the rest.
    """
    holders = np.flatnonzero(tree.holds & ~tree.is_fixed)
    lost = (1 - group_sum(own.node, np.fmax(own.mass, 0), len(tree))).clip(LEAST_INHERITED)
    found = THE_FILE.plus(own)
    # Each placement so far, as the row of `found` that it is or that it copies.
    original, node, mass = np.arange(len(found.node)), found.node, np.fmax(found.mass, 0)
    mass, source = mass * ~np.isnan(found.scale_km), original[:0]
    for depth in range(tree.depth[holders].max(initial=-1) + 1):
        nodes = holders[tree.depth[holders] == depth]
        rows = np.flatnonzero(
            marked(tree.parent[nodes], len(tree) + 1)[node] & (mass > LEAST_INHERITED)
        )
        rows = rows[group_rank(node[rows] + 1, mass[rows]) < MOST_INHERITED]
        rows = rows[node[rows].argsort(kind="stable")]
        which, position = runs_of(offsets_of(node[rows] + 1, len(tree) + 1), tree.parent[nodes] + 1)
        nodes, rows = nodes[which], rows[position]
        original, node, mass, source = map(
            np.concatenate,
            (
                (original, original[rows]),
                (node, nodes),
                (mass, mass[rows] * lost[nodes]),
                (source, rows),
            ),
        )
    new = slice(len(found.node), None)
    copies = found.take(original[new])
    copies = replace(
        copies,
        node=node[new],
        kind=np.full(len(source), MISSING),
        scale_km=np.hypot(copies.scale_km, copies.spread_km),
        mass=mass[new],
        source=source,
    )
    rest = Placements.plain(holders, MISSING, source=NOT_INHERITED)
    beyond = Placements.plain(holders[~tree.is_settlement[holders]], BEYOND)
    found = found.plus(copies, rest, beyond)
    return found, marked(source, len(found.node))


@frozen
class Spread(Rows):
    """A placement's children that the gazetteer has are entry g with probability

    weight(g) · (bell · f(distance / scale) + member · [g is a member]) + outside · field(g)

    A named area binds: only a well-known place is meant far outside it, or at all outside a state.
    So the last term, and where the area `binds` the first, is multiplied by renown(g).
    """

    spread: Ints  # one of SPREADS
    channel: Ints  # of the weights
    scale_km: Floats
    bell: Floats
    wider_bell: Floats  # the same, for children that are not settlements
    member: Floats
    binds: Bools
    area: Ints  # whose members those are, or -1
    outside: Floats
    covered: Floats  # the sum of it all: what is left over is land that the gazetteer lacks
    miss: Floats


def channel_of(placed: Placements, tree: Tree, prominence: Prominence) -> Ints:
    """By which weights each one's children are chosen."""
    rank = np.where(placed.entry >= 0, prominence.gazetteer.within.rank[placed.entry], ENTRY)
    is_wide = np.isinf(placed.scale_km)
    is_wide |= (rank > ENTRY) & (placed.scale_km * RADIUS_SCALES > WIDE_AREA_KM)
    # A short gazetteer has too few places in a state for their sizes to matter.
    is_wide |= (rank >= STATE) & (prominence.total[NEAR] > UNLISTED_NAMES)
    of_farms = np.append(tree.holds_farms, False)[placed.node]
    return np.where(of_farms, AS_FARM, np.where(is_wide, FAR, NEAR))


def spread_of(
    placed: Placements, tree: Tree, prominence: Prominence, model: Model, known: Floats = _NONE
) -> Spread:
    """The density of the last ones may be `known`."""
    gazetteer, count = prominence.gazetteer, len(placed.node)
    of_farms = np.append(tree.holds_farms, False)[placed.node]
    is_area = (placed.entry >= 0) & (gazetteer.within.rank[placed.entry] > ENTRY)
    is_field, is_bell = np.isinf(placed.scale_km), np.isfinite(placed.scale_km)
    spread = np.where(is_field, IN_FIELD, np.where(of_farms, OF_FARMS, IN_AREA * is_area))
    is_state = is_area & (gazetteer.within.rank[placed.entry] >= STATE)
    channel = channel_of(placed, tree, prominence)
    is_wide = channel == FAR
    members, density = np.zeros(count), np.append(np.zeros(count - len(known)), known)
    scale_km = np.where(is_bell, placed.scale_km, 1)
    for each in np.bincount(channel[is_bell]).nonzero()[0].tolist():
        rows = np.flatnonzero(is_area & (channel == each))
        members[rows] = prominence.of_members(placed.entry[rows], each)
        scale_km[rows] *= np.where(members[rows] > 0, BORDER_SCALES, 1)
        rows = np.flatnonzero((is_bell & (channel == each))[: count - len(known)])
        density[rows] = prominence.density(each, placed.space[rows], scale_km[rows])
    outsiders = np.append(model.outsiders, 1)[spread]
    # A short gazetteer lacks most of the places that an outsider may come from.
    outsiders *= np.where(is_wide, 1, min(prominence.total[NEAR] / UNLISTED_NAMES, 1))
    inside = model.members * (members > 0)
    around = (1 - outsiders) * (1 - inside) * is_bell
    bell = around / (density + unseen(scale_km))
    member = (1 - outsiders) * inside / (members + unseen(scale_km / BORDER_SCALES))
    covered = np.where(
        is_field, 1, (bell * density + member * members) / (1 - outsiders * ~is_field)
    )
    area = np.where(members > 0, gazetteer.within.own_area[placed.entry], -1)
    usual = np.isnan(placed.miss) | of_farms & (placed.kind == MISSING)
    return Spread(
        *(spread, channel, scale_km, bell),
        # With no miss rate to offset it, `unseen` would rule out the regions of a sparse gazetteer.
        np.where(is_area, bell, around / (density + UNSEEN_ENTRIES)),
        *(member, (members > 0) & is_state, area),
        *(outsiders * covered, covered),
        np.where(usual, np.array(model.missing)[spread], placed.miss),
    )
