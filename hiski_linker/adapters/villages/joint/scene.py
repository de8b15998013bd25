"""The geography of a run: where its parishes and regions may be, refined with each solve."""

from dataclasses import dataclass, replace

import numpy as np

from hiski_linker.adapters.villages.hierarchy import Hierarchy
from hiski_linker.adapters.villages.joint import hubs
from hiski_linker.adapters.villages.joint.atlas import Ground
from hiski_linker.adapters.villages.joint.edges import solve_graph
from hiski_linker.adapters.villages.joint.given import Given
from hiski_linker.adapters.villages.joint.graph import (
    Beliefs,
    Farms,
    Graph,
    Leaves,
)
from hiski_linker.adapters.villages.joint.hubs import Modes, Shapes, States
from hiski_linker.adapters.villages.joint.votes import voted_seeds, wide_seeds
from hiski_linker.adapters.villages.model import HubPrior, Model
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_sum
from hiski_linker.solver.geometry import to_space

SURE_MASS = 0.9
# Villages with no parish named may fill one parish, a county or a country.
UNNAMED_SCALE_KM, UNNAMED_DEVIATION = 25.0, 1.5
LOOSE = 1.0  # the odds that they do not lie together at all
ALONE_SCALE_KM, ALONE_DEVIATION = 4.0, 0.05  # one name cannot show a parish's extent
USUAL_CELL_WEIGHT = 40.0  # entries in a cell of votes; only the order of votes depends on it
NEIGHBOURHOOD_SCALES = 6.0  # wide enough that all of a parish's neighbours vote in one cell
RECORDED_MEMBERS = 2  # a recorded point says as much of the centre as this many villages
WIDEST_DECIDED, FARTHEST_DECIDED = 2.5, 3.0  # deviations of the scale, and scales from the point
RULED_OUT = -1e6  # a log prior that no count of villages outweighs
REGION_VOTE = 20.0  # the odds that a placed parish gives its cell


@dataclass(frozen=True)
class Solved:
    graph: Graph
    beliefs: Beliefs


class Scene:
    def __init__(self, hierarchy: Hierarchy, neighbours: Ints, given: Given) -> None:
        parishes = hierarchy.parishes
        self.count, self._alone = len(parishes), hierarchy.parishes_only
        self.named = parishes["parish"].is_not_null().to_numpy()
        self.region = parishes["region_id"].fill_null(-1).to_numpy()
        self._loose = ~self.named & (self.region < 0)
        self.regions = self.region.max(initial=-1) + 1
        self.neighbours, self.given = neighbours, given
        nothing = hubs.seeds(np.empty(0, np.int64), np.empty((0, 3)), self.parish_prior(Model()))
        self.parish_modes = self.region_modes = nothing
        self._shown_km = np.zeros(self.count)  # the scale of a parish whose names lie far apart
        self.holds_regions = False  # when their other parishes are not in the scene

    def parish_prior(self, model: Model) -> Shapes:
        prior = _shapes(model.parish, self.count)
        if self._alone:
            prior.mean[:, 0], prior.deviation[:, 0] = np.log(ALONE_SCALE_KM), ALONE_DEVIATION
        prior.mean[~self.named, 0] = np.log(UNNAMED_SCALE_KM)
        prior.deviation[~self.named, 0] = UNNAMED_DEVIATION
        return prior

    def seed_parishes(self, leaves: Leaves, model: Model, ground: Ground) -> None:
        """Try each parish where its villages' candidates gather, and at the points given."""
        prior = self.parish_prior(model)
        options = leaves.options.take(leaves.parish[leaves.options.owner] >= 0)
        odds = options.odds / USUAL_CELL_WEIGHT
        space = to_space(options.points)
        voted = voted_seeds(leaves.parish, leaves.share, options.owner, space, odds, prior)
        owner = options.owner
        weight = (
            options.odds
            / (group_sum(owner, options.odds, 0)[owner] + ground.total)
            * leaves.share[owner]
        )
        wide = wide_seeds(leaves.parish[owner], space, weight**2, prior)
        self._shown_km[wide.hub] = wide.scale_km
        given = self.given.seeds(prior, ground, model.parish.scale_km)
        new = voted.plus(wide, given, self._beside_neighbours(prior))
        new = new.take(~np.isin(new.hub, self.given.ruled_out))
        self.parish_modes = hubs.with_seeds(self.parish_modes, new)

    def _beside_neighbours(self, prior: Shapes) -> Modes:
        """A seed amid each parish's placed neighbours."""
        modes = self.parish_modes
        parish, other = np.vstack([self.neighbours, self.neighbours[:, ::-1]]).T
        placed = self.sure()[other]
        centres = modes.centre[modes.best(self.count)[other[placed]]]
        each = np.arange(len(centres))
        wide = replace(prior, mean=prior.mean + np.log([NEIGHBOURHOOD_SCALES, 1]))
        odds = np.full(len(each), REGION_VOTE)
        found = voted_seeds(parish[placed], np.ones(len(each)), each, centres, odds, wide)
        return hubs.seeds(found.hub, found.centre, prior)

    def seed_regions(self, model: Model) -> None:
        modes = self.parish_modes
        modes = modes.take((self.region[modes.hub] >= 0) & ~np.isnan(modes.mass))
        prior, odds = _shapes(model.region, self.regions), modes.mass * REGION_VOTE
        new = voted_seeds(self.region, np.ones(self.count), modes.hub, modes.centre, odds, prior)
        self.region_modes = hubs.with_seeds(self.region_modes, new)

    def solve(
        self,
        leaves: Leaves,
        model: Model,
        ground: Ground,
        farms: Farms | None = None,
    ) -> Solved:
        """Solve once, and move the modes. The leaves of decided villages come last in the graph."""
        leaves = self.given.with_pins(leaves, ground.total)
        prior, region_prior = self.parish_prior(model), _shapes(model.region, self.regions)
        states = self._as_decided(hubs.sample(self.parish_modes, prior, ground), prior)
        wide = hubs.sample(self.region_modes, region_prior, ground)
        if self.holds_regions:
            wide = hubs.at_modes(self.region_modes, wide)
        joined = leaves.parish >= 0
        witnesses = group_sum(leaves.parish[joined], leaves.share[joined], self.count)
        # Anywhere else, all of a parish's villages would have to be lost.
        nowhere = model.uncovered + (1 - model.uncovered) * _all_lost(model.parish, witnesses)
        nowhere[self._loose] = LOOSE
        recorded = self.given.parish_points(ground, model.parish.scale_km)
        graph = Graph(
            leaves,
            states,
            nowhere,
            self._loose,
            recorded,
            self.region,
            wide,
            self.neighbours,
            model,
            ground.total,
            ground.atlas.area_km2,
            farms,
        )
        beliefs = solve_graph(graph)
        members = witnesses + RECORDED_MEMBERS * np.bincount(recorded.parish, minlength=self.count)
        located = beliefs.parishes.located
        self.parish_modes = hubs.follow(self.parish_modes, states, located, prior, members)
        if not self.holds_regions:
            members, located = 1.0 * np.bincount(self.region + 1)[1:], beliefs.regions.located
            self.region_modes = hubs.follow(self.region_modes, wide, located, region_prior, members)
        return Solved(graph, beliefs)

    def _as_decided(self, states: States, prior: Shapes) -> States:
        """A parish that a person has placed is there, and cannot grow to keep its old links."""
        placed, points = self.given.placed, np.full((self.count, 3), np.nan)
        points[placed.parish] = to_space(placed.points)
        off_km = np.linalg.norm(states.centre - points[states.hub], axis=1)
        usual_km = np.exp(prior.mean[:, 0] + WIDEST_DECIDED * prior.deviation[:, 0])
        widest_km = np.maximum(usual_km, 2 * self._shown_km)[states.hub]
        wrong = (off_km > FARTHEST_DECIDED * states.scale_km) | (states.scale_km > widest_km)
        wrong &= ~np.isnan(off_km)
        return replace(states, log_prior=np.where(wrong, RULED_OUT, states.log_prior))

    def sure(self) -> Bools:
        """Whether each parish is surely placed; and a last False, for villages on their own."""
        return np.append(self.parish_modes.best_mass(self.count) >= SURE_MASS, False)

    def sure_modes(self) -> Modes:
        return self.parish_modes.take(self.parish_modes.mass >= SURE_MASS)


def _shapes(prior: HubPrior, count: int) -> Shapes:
    mean = np.log([prior.scale_km, prior.miss_odds])
    deviation = [prior.scale_deviation, prior.miss_deviation]
    return Shapes(np.tile(mean, (count, 1)), np.tile(deviation, (count, 1)))


def _all_lost(prior: HubPrior, villages: Floats) -> Floats:
    """The mean of m ** villages over the prior of the miss rate m."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    miss = 1 / (1 + np.exp(-nodes * prior.miss_deviation) / prior.miss_odds)
    return miss ** villages[:, None] @ weights / weights.sum()
