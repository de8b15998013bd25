"""What the last solve says of each village and parish."""

from dataclasses import dataclass, replace

import numpy as np

from hiski_linker.adapters.villages.joint.graph import Belief, Beliefs
from hiski_linker.adapters.villages.joint.hubs import Modes
from hiski_linker.adapters.villages.joint.scene import Scene, Solved
from hiski_linker.adapters.villages.model import Model
from hiski_linker.adapters.villages.tables import Findings
from hiski_linker.adapters.villages.verdicts import PLACED_MASS, Centres, covering_km
from hiski_linker.solver.arrays import (
    Floats,
    Rows,
    expand,
    group_sum,
    group_sum_rows,
    offsets_of,
    points_at,
)
from hiski_linker.solver.geometry import from_space, great_circle_km, to_space

NORMAL_90 = 2.15  # nine tenths of a round normal lie within this many deviations
UNIQUE_ODDS = 8.0  # times the gazetteer's weight: about those of a name that only one entry bears
OWN_NAME_PULL = 0.6  # of the way


@dataclass(frozen=True)
class NameEvidence(Rows):
    """For each option."""

    spelling: Floats  # log10 of its odds against a lost place, were it anywhere
    doubt: Floats


def read_findings(
    scene: Scene, solved: Solved, villages: int, names: NameEvidence, regions: Centres, model: Model
) -> Findings:
    leaves, beliefs = solved.graph.leaves, _exact_where_alone(solved)
    own = leaves.options.owner < villages
    options, belief = leaves.options.take(own), beliefs.leaves.located[own]
    names = names.take(np.arange(len(belief)))
    absent = beliefs.leaves.none[:villages] + group_sum(
        options.owner, belief * names.doubt, villages
    )
    belief = belief * (1 - names.doubt)
    rarity = np.sqrt(np.minimum(options.odds / solved.graph.total_weight / UNIQUE_ODDS, 1))
    witness = leaves.share[:villages] * group_sum(options.owner, belief * rarity, villages)
    witness[scene.given.settled] = scene.given.has_point
    # A parish at none of its modes is somewhere in its region.
    beyond_km = np.where(np.isnan(regions.points[:, 0]), np.nan, regions.extent_km)
    usual_km = model.parish.scale_km * np.exp(model.parish.scale_deviation**2)
    return Findings(
        options,
        belief,
        absent=absent,
        witness=witness * (leaves.parish[:villages] >= 0),
        spelling=names.spelling,
        parishes=centres(
            _toward_own_names(scene.parish_modes, solved, villages, model.reach),
            scene.count,
            model.reach,
            beyond_km,
        ),
        located=1 - beliefs.parishes.none,
        regions=regions,
        usual_extent_km=model.reach * usual_km,
    )


def _exact_where_alone(solved: Solved) -> Beliefs:
    """A parish with one witness tells it nothing, and sampling noise must not break its ties."""
    graph, beliefs = solved.graph, solved.beliefs
    leaves, options = graph.leaves, graph.leaves.options
    witnesses = np.bincount(leaves.parish[leaves.share > 0] + 1, minlength=len(graph.region) + 1)[
        1:
    ]
    silent = (witnesses == 1) & (graph.region < 0) & (graph.farms is None)
    silent[np.append(graph.recorded.parish, graph.neighbours)] = False
    alone = np.append(silent, False)[leaves.parish] & (leaves.share > 0)
    lost = graph.model.parish.miss_odds * graph.total_weight
    total = lost + group_sum(options.owner, options.odds, len(alone))
    located = np.where(
        alone[options.owner], options.odds / total[options.owner], beliefs.leaves.located
    )
    return replace(
        beliefs, leaves=Belief(located, np.where(alone, lost / total, beliefs.leaves.none))
    )


def _toward_own_names(modes: Modes, solved: Solved, villages: int, reach: float) -> Modes:
    """People know a parish by the place it is named for, so its point moves toward that."""
    leaves, belief = solved.graph.leaves, solved.beliefs.leaves.located
    own = (leaves.options.owner >= villages) & (leaves.options.entry >= 0)
    options, belief = leaves.options.take(own), belief[own]
    offsets = offsets_of(leaves.parish[options.owner], len(solved.graph.nowhere))
    mode, option = expand(offsets[modes.hub], np.diff(offsets)[modes.hub])
    step = to_space(options.points[option]) - modes.centre[mode]
    pull = belief[option] * (np.linalg.norm(step, axis=1) < reach * modes.scale_km[mode])
    moved = group_sum_rows(mode, pull[:, None] * step, len(modes.hub))
    return replace(modes, centre=modes.centre + OWN_NAME_PULL * moved)


def centres(modes: Modes, hubs: int, reach: float, beyond_km: Floats) -> Centres:
    """`beyond_km` is how far off a hub may be if it is at none of its modes; NaN if unknown."""
    best = modes.best(hubs)
    points = points_at(from_space(modes.centre), best)
    apart_km = great_circle_km(from_space(modes.centre), points[modes.hub])
    spread_km = NORMAL_90 * modes.spread_km
    extent_km = np.hypot(reach * modes.scale_km, spread_km)
    mass = group_sum(modes.hub, modes.mass * (apart_km <= extent_km[best[modes.hub]]), hubs)
    points[mass < PLACED_MASS] = np.nan
    radii = (
        covering_km(modes.hub, apart_km + own, modes.mass, beyond_km)
        for own in (spread_km, extent_km)
    )
    return Centres(points, mass, *radii)
