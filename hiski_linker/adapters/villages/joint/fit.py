"""The joint method: search, solve and learn by turns (expectation-maximisation)."""

from dataclasses import dataclass, replace

import numpy as np

from hiski_linker.adapters.villages.decisions import Decided
from hiski_linker.adapters.villages.joint import learning
from hiski_linker.adapters.villages.joint.atlas import Ground
from hiski_linker.adapters.villages.joint.company import Company
from hiski_linker.adapters.villages.joint.decoys import learn_trust
from hiski_linker.adapters.villages.joint.evidence import Evidence
from hiski_linker.adapters.villages.joint.exposure import Exposure
from hiski_linker.adapters.villages.joint.first_pass import add_alike_names
from hiski_linker.adapters.villages.joint.graph import Farms, Leaves
from hiski_linker.adapters.villages.joint.matching import Matcher, Scores
from hiski_linker.adapters.villages.joint.mentions import Mentions
from hiski_linker.adapters.villages.joint.places import Places
from hiski_linker.adapters.villages.joint.pool import Pool
from hiski_linker.adapters.villages.joint.rivals import Bids, Rivals, witness_shares
from hiski_linker.adapters.villages.joint.scene import Scene, Solved
from hiski_linker.adapters.villages.model import Model
from hiski_linker.adapters.villages.options import Options, rejections
from hiski_linker.progress import Progress
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_sum

ROUNDS = 8  # more gained under a point, even on the oldest spellings
SEARCH_ROUNDS = (2, 5)  # these look around the parishes, and give doubtful ones new seeds
FAR_FETCHED = 8.0  # −log P(written | modern) of a link that needs a look at the whole gazetteer
OWN_NAME_ODDS = 0.02  # times the gazetteer's weight
LEAST_ODDS = 0.02  # a match below this could not be likely even at its parish's centre
LEAST_BELIEF = 3e-4  # one below this is dropped until the next search


@dataclass(frozen=True)
class Weighed:
    """One round's candidates."""

    scores: Scores
    evidence: Evidence
    bids: Bids
    company: Company | None
    options: Options  # with their company counted
    leaves: Leaves  # and with people's rejections


class Fit:
    weighed: Weighed
    solved: Solved

    def __init__(
        self,
        mentions: Mentions,
        places: Places,
        scene: Scene,
        decided: Decided,
        model: Model | None,
    ) -> None:
        """A model that is given is used as it is."""
        self.mentions, self.places, self.scene = mentions, places, scene
        self.learns, self.model = model is None, model or Model()
        self.matcher = Matcher(mentions.forms, places.forms, self.model)
        self.weights = places.weights(self.model, places.village_types(self.model))
        self.rejected = decided.rejected_leaves(mentions.villages)
        self._accepted = places.rows_of(decided.villages["entry_id"])
        self._earlier: tuple[Rivals, Exposure] | None = None

    def run(self, max_edits: int | None, progress: Progress) -> None:
        scene, known = self.scene, self._accepted >= 0
        pool = Pool(
            self.matcher, self.places, self.mentions.parish, max_edits, self.model, self.weights
        )
        pool.add_entries(scene.given.settled[known], self._accepted[known])
        for number in range(ROUNDS):
            progress("Linking villages", number, ROUNDS)
            searching, last = number in SEARCH_ROUNDS, number == ROUNDS - 1
            if searching:
                pool.search(scene, self.weights)
            scores = Scores(self.matcher, self.model, self.weights)
            if last:
                pool.show_namesakes(scene, scores)
            self.weighed = self._weigh(pool, scores)
            if searching or number == 0:
                scene.seed_parishes(self.weighed.leaves, self.model, self._ground())
            if searching or number == 1:
                scene.seed_regions(self.model)
            self.solve()
            if number > 0 and not last:  # the first solve only tries the seeds
                belief, evidence = self.belief(), self.weighed.evidence
                self._take_stock(belief, searching)
                pool.live = evidence.matches.take(evidence.by_match(belief) > LEAST_BELIEF)

    def solve(self, farms: Farms | None = None) -> None:
        self.solved = self.scene.solve(self.weighed.leaves, self.model, self._ground(), farms)

    def _ground(self) -> Ground:
        return Ground(self.places.atlas, self.weights.entry, self.weights.total)

    def _is_accepted(self) -> Bools:
        """Which options a person has chosen."""
        options = self.weighed.options
        return np.isin(
            options.owner << 32 | options.entry, self.scene.given.settled << 32 | self._accepted
        )

    def _weigh(self, pool: Pool, scores: Scores) -> Weighed:
        written, parish = self.matcher.written, self.mentions.parish
        decided = np.isin(written.owner, self.scene.given.settled)[pool.live.written]
        matches = pool.live.take((scores.rough_odds(pool.live) > LEAST_ODDS) | decided)
        evidence = Evidence.of(scores, matches, self.places.atlas.points)
        options = evidence.options
        share = witness_shares(options, parish, written, self.weights.total)
        # A parish's name often is no entry's, so its absence says nothing of the gazetteer.
        named = (
            group_sum(options.owner, options.odds, len(parish)) > OWN_NAME_ODDS * self.weights.total
        )
        share[self.mentions.villages :] *= named[self.mentions.villages :]
        sound = written.sound[evidence.strongest.written]
        bids = Bids(options.owner, parish[options.owner], options.entry, sound, options.odds)
        company = Company(bids, *self._earlier, self.model) if self._earlier else None
        options = replace(options, odds=options.odds * (company.factor if company else 1))
        allowed = ~rejections(options, self.places.entries, self.rejected)
        leaves = Leaves(parish, share, replace(options, odds=options.odds * allowed))
        return Weighed(scores, evidence, bids, company, options, leaves)

    def belief(self) -> Floats:
        """For learning: people's decisions replace the model's beliefs, and own names have none."""
        owner = self.weighed.options.owner
        belief = self.solved.beliefs.leaves.located[: len(owner)].copy()
        belief[np.isin(owner, self.scene.given.settled)] = 0
        belief[self._is_accepted()] = 1
        return belief * (owner < self.mentions.villages)

    def _take_stock(self, belief: Floats, searched: bool) -> None:
        """Note the links made, and learn from them."""
        weighed, scene, atlas = self.weighed, self.scene, self.places.atlas
        bids, company = weighed.bids, weighed.company
        # Only the links of placed parishes can be held against what geography would give.
        of_placed = belief * scene.sure()[bids.parish]
        if self._earlier and not searched:
            exposure = self._earlier[1]
        else:
            counts = group_sum(bids.parish + 1, of_placed, scene.count + 1)[1:]
            exposure = Exposure(atlas, scene.sure_modes(), counts, self.weights)
        odds = belief / (1 - belief + 1e-9) / (company.contest if company else 1)
        self._earlier = Rivals(replace(bids, odds=odds), atlas.space), exposure
        links = self._links(belief)
        self.matcher.lost = links.lost
        if self.learns:
            self._learn(links, of_placed, exposure, searched)
        if searched:
            add_alike_names(self.matcher, self._far_fetched(belief))

    def _links(self, belief: Floats) -> learning.Links:
        evidence, parish, beliefs = self.weighed.evidence, self.mentions.parish, self.solved.beliefs
        nowhere = np.append(beliefs.parishes.none * ~self.solved.graph.loose, 0)[parish]
        lost = np.maximum(beliefs.leaves.none[: len(parish)] - nowhere, 0)
        lost[self.mentions.villages :] = 0
        certain = evidence.by_match(1.0 * self._is_accepted())
        return learning.Links(evidence.matches, evidence.by_match(belief), certain, lost)

    def _learn(
        self, links: learning.Links, of_placed: Floats, exposure: Exposure, searched: bool
    ) -> None:
        weighed, model = self.weighed, self.model
        if searched:  # only then are the runners-up in play
            counted = self.scene.sure()[self.mentions.parish] * weighed.leaves.share
            counted[self.mentions.villages :] = counted[self.scene.given.settled] = 0
            odds = of_placed / (self.solved.beliefs.leaves.none[weighed.options.owner] + 1e-100)
            model = learn_trust(model, weighed.scores, weighed.evidence, odds, counted)
        if weighed.company:
            model = weighed.company.learn(model, of_placed)
        model = learning.learn_hubs(model, self.solved, self.scene.named)
        model = learning.learn_reach(model, self.scene, weighed.bids, of_placed, self.places.atlas)
        model = learning.learn_names(model, self.matcher, links)
        links = replace(links, belief=weighed.evidence.by_match(of_placed))
        self.model = learning.learn_entries(model, self.places, links, self.weights, exposure.entry)
        self.weights = self.places.weights(self.model, self.places.village_types(self.model))

    def _far_fetched(self, belief: Floats) -> Ints:
        """The written texts that lean on an unlikely spelling."""
        pair = self.weighed.evidence.strongest.pair[belief > 0.1]
        far = self.weighed.scores.log_probability[pair] < -FAR_FETCHED
        return np.unique(self.matcher.pairs.written[pair[far]])
