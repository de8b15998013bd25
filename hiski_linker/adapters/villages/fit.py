"""The joint method: search, solve and learn by turns (expectation-maximisation)."""

from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.adapters.villages import learning
from hiski_linker.adapters.villages.decisions import Decided
from hiski_linker.adapters.villages.decoys import learn_trust
from hiski_linker.adapters.villages.evidence import Evidence, merged, rejections
from hiski_linker.adapters.villages.exposure import Exposure
from hiski_linker.adapters.villages.graph import Farms, Leaves
from hiski_linker.adapters.villages.matching import Area, Matcher, Matches
from hiski_linker.adapters.villages.mentions import Mentions
from hiski_linker.adapters.villages.model import Model
from hiski_linker.adapters.villages.places import Places
from hiski_linker.adapters.villages.rivals import Bids, Rivals, witness_shares
from hiski_linker.adapters.villages.scene import Scene, Solved
from hiski_linker.progress import Progress
from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    Ints,
    group_rank,
    group_sum,
    offsets_of,
)

ROUNDS = 8
SEARCH_ROUNDS = (2, 5)  # these look around the parishes, and give doubtful ones new seeds
MATCHES_PER_PARISH, MATCHES_PER_VILLAGE = 300, 10  # the first pass's budget
FAR_FETCHED = 7.0  # −log P(written | modern) of a link that needs a look at the whole gazetteer
SEARCHED_MASS, SURE_MASS = 0.1, 0.9
LEAST_BELIEF = 2e-4  # a candidate below this is dropped until the next search
SHOWN_NAMESAKES = 5  # kept to the end however unlikely, for people to see


class Fit:
    def __init__(
        self,
        mentions: Mentions,
        places: Places,
        scene: Scene,
        decided: Decided,
        model: Model | None,
        max_edits: int | None,
    ) -> None:
        self.mentions, self.places, self.scene = mentions, places, scene
        self.learns, self.model = model is None, model or Model()
        self.matcher = Matcher(mentions.forms, places, self.model, max_edits)
        self.weights = places.weights(self.model, places.village_types(self.model))
        own_names = decided.rejected_for_parishes.with_columns(pl.col("owner") + mentions.villages)
        self.rejected = pl.concat([decided.rejected, own_names])
        self.settled = decided.villages["owner"].to_numpy()
        self.accepted = places.rows_of(decided.villages["entry_id"])
        self._rivals: Rivals | None = None
        self._exposure: Exposure | None = None

    def run(self, progress: Progress) -> None:
        """Leaves `evidence`, `leaves` and `solved` as the last round had them."""
        matcher, scene = self.matcher, self.scene
        first_pass = matcher.pairs.add(*matcher.near_anywhere())
        anywhere = matches = merged(self._namesakes(first_pass), self._accepted_matches())
        for number in range(ROUNDS):
            progress("Linking villages", number, ROUNDS)
            if number in SEARCH_ROUNDS:
                doubtful = np.append(scene.unsure(SURE_MASS), True)[self._parish(anywhere)]
                around = matcher.near_areas(self._areas(), self.weights)
                matches = merged(matches, around, anywhere.take(doubtful))
            if number == ROUNDS - 1:
                matches = merged(matches, self._worth_showing(anywhere))
            self._weigh(matches)
            if number in (0, *SEARCH_ROUNDS):
                scene.seed_parishes(self.leaves, self.model)
            if number in (1, *SEARCH_ROUNDS):
                scene.seed_regions(self.model)
            self.solve()
            belief = self._option_belief()
            if number in SEARCH_ROUNDS:
                self._widen_namesakes(belief)
            if number in SEARCH_ROUNDS and self.learns:
                self._learn_trust(belief)
            if 0 < number < ROUNDS - 1:
                self._take_stock(belief, renew=number == 1 or number in SEARCH_ROUNDS)
            if number > 0:
                kept = belief[self.evidence.option] * self.evidence.part > LEAST_BELIEF
                matches = self.evidence.matches.take(kept)

    def solve(self, farms: Farms | None = None) -> None:
        atlas, weights = self.places.atlas, self.weights
        self.solved: Solved = self.scene.solve(
            self.leaves, self.model, atlas, weights.entry, weights.total, farms
        )

    def is_accepted(self) -> Bools:
        """Which options a person has chosen."""
        return np.isin(self._keys(), self.settled << 32 | self.accepted)

    def _weigh(self, matches: Matches) -> None:
        """Turn matches into leaves, with rivals and rejections counted."""
        matcher, parish = self.matcher, self.mentions.parish
        self._scores = matcher.scores(self.model, self.weights)
        ratios = matcher.ratios(matches, self._scores, self.model, self.weights)
        self.evidence = evidence = Evidence.of(matcher, matches, ratios)
        options, written = evidence.options, matcher.written
        sound = written.sound[matches.written[evidence.strongest]]
        self._bids = Bids(options.owner, parish[options.owner], options.entry, sound, options.odds)
        self._factor = np.ones(len(sound))
        if self._rivals and self._exposure:
            rates = np.array(self.model.standing)
            self._standing = self._rivals.standing(self._bids)
            self._draws = self._exposure.standing(self._rivals)
            usual = self._exposure.by_parish(self._draws.factor(rates))[self._bids.parish]
            # A parish with no place yet has no territory either.
            unplaced = self._standing.taken @ (rates[2] / rates[2, 0])
            self._factor = np.where(np.isnan(usual), unplaced, self._standing.factor(rates) / usual)
        self.unrefused = replace(options, odds=options.odds * self._factor)
        allowed = ~rejections(options, self.places.entries, self.rejected)
        share = witness_shares(options, parish, written.owner_sounds, self.weights.total)
        share *= np.diff(written.offsets) > 0
        self.leaves = Leaves(parish, share, replace(options, odds=self.unrefused.odds * allowed))

    def _option_belief(self) -> Floats:
        """For learning: people's decisions replace the model's beliefs, and own names have none."""
        options = self.evidence.options
        belief = self.solved.beliefs.leaves.located[: len(options.owner)].copy()
        belief[np.isin(options.owner, self.settled)] = 0
        belief[self.is_accepted()] = 1
        return belief * (options.owner < self.mentions.villages)

    def _widen_namesakes(self, belief: Floats) -> None:
        """Before believing a far-fetched spelling, see what else it could be a spelling of."""
        pair = self.evidence.matches.pair[self.evidence.strongest[belief > 0.1]]
        far = self._scores.log_probability[pair] < -FAR_FETCHED
        self.matcher.alike_anywhere(np.unique(self.matcher.pairs.written[pair[far]]))

    def _learn_trust(self, belief: Floats) -> None:
        counted = (
            np.append(~self.scene.unsure(SURE_MASS), False)[self.mentions.parish]
            * self.leaves.share
        )
        counted[self.mentions.villages :] = counted[self.settled] = 0
        odds = belief / (self.solved.beliefs.leaves.none[self.evidence.options.owner] + 1e-100)
        self.model = learn_trust(
            self.model, self.matcher, self._scores, self.evidence, odds, counted
        )

    def doubt(self) -> Floats:
        """For each option, the share of its belief that belongs to a lost look-alike."""
        matches = self.evidence.matches.take(self.evidence.strongest)
        return np.array(self.model.doubt)[self.matcher.classes(matches, self._scores)]

    def _take_stock(self, belief: Floats, renew: bool) -> None:
        """Note the links made, and learn from them."""
        scene, parish = self.scene, self._bids.parish
        # Only links that a placed parish made can be held against what geography would give.
        placed = belief * np.append(~scene.unsure(SURE_MASS), False)[parish]
        if self.learns and self._rivals and self._exposure:
            known = ~np.isnan(self._exposure.by_parish(np.ones(len(self._exposure.parish))))
            self.model = learning.learn_standing(
                self.model, self._standing, placed * known[parish], self._exposure, self._draws
            )
        contest = 1.0
        if self._rivals:
            rates = np.array(self.model.standing)
            contest = self._standing.factor(rates / rates[:, :1])
        odds = belief / (1 - belief + 1e-9) / contest
        self._rivals = Rivals(replace(self._bids, odds=odds), self.places.atlas.space)
        if renew or not self._exposure:
            counts = group_sum(parish + 1, placed, scene.count + 1)[1:]
            modes = scene.parish_modes.take(scene.parish_modes.mass >= SURE_MASS)
            self._exposure = Exposure(self.places.atlas, modes, counts, self.weights)
        if self.learns:
            self._learn(belief, placed, self._exposure)

    def _learn(self, belief: Floats, of_placed: Floats, exposure: Exposure) -> None:
        evidence, matcher, scene = self.evidence, self.matcher, self.scene
        parish, beliefs, matches = self.mentions.parish, self.solved.beliefs, evidence.matches
        placed = np.append(1 - beliefs.parishes.none, 1)[parish]
        lost = np.maximum(beliefs.leaves.none[: len(parish)] - 1 + placed, 0)
        lost[self.mentions.villages :] = 0
        matcher.lost = lost
        links = learning.Links(matches, belief[evidence.option] * evidence.part, lost)
        certain = links.belief * np.isin(evidence.options.owner, self.settled)[evidence.option]
        by_pair = (
            group_sum(matches.pair, x, len(matcher.pairs.same)) for x in (links.belief, certain)
        )
        model = replace(self.model, spelling=matcher.pairs.fit(*by_pair))
        model = learning.learn_hubs(model, self.solved, scene.named)
        model = learning.learn_written_forms(model, matcher, links)
        model = learning.learn_affix_pairs(model, matcher, links)
        links = replace(links, belief=of_placed[evidence.option] * evidence.part)
        self.model = learning.learn_entries(model, self.places, links, self.weights, exposure.entry)
        self.weights = self.places.weights(self.model, self.places.village_types(self.model))

    def _areas(self) -> list[Area]:
        """Around each likely mode of a parish, and for a doubtful one, all over its region."""
        scene, parish = self.scene, self.mentions.parish
        order = np.argsort(parish, kind="stable")
        members = np.split(order, offsets_of(parish + 1, scene.count + 1)[1:-1])[1:]
        modes = scene.parish_modes.take(scene.parish_modes.mass > SEARCHED_MASS)
        wide_km = np.hypot(modes.scale_km, modes.spread_km)
        areas = list(map(Area, modes.centre, wide_km, (members[hub] for hub in modes.hub)))
        regions = scene.region_modes.take(scene.region_modes.mass > 0.5)
        doubtful = scene.unsure(SURE_MASS)
        for hub, centre, scale_km in zip(
            regions.hub, regions.centre, regions.scale_km, strict=True
        ):
            if found := [members[p] for p in np.flatnonzero(doubtful & (scene.region == hub))]:
                areas.append(Area(centre, scale_km, np.concatenate(found)))
        return areas

    def _namesakes(self, pairs: Ints) -> Matches:
        """Each parish, and each village on its own, gets its own budget of matches."""
        parish = self.mentions.parish
        group = np.where(parish < 0, self.scene.count + np.arange(len(parish)), parish)
        budget = MATCHES_PER_PARISH + MATCHES_PER_VILLAGE * np.bincount(group)
        ratios = self.matcher.scores(self.model, self.weights).ratio
        return self.matcher.namesakes(pairs, ratios, group, budget)

    def _accepted_matches(self) -> Matches:
        known = self.accepted >= 0
        which, written = self.matcher.written.of_owners(self.settled[known])
        row, modern = self.matcher.modern.of_owners(self.accepted[known][which])
        return self.matcher.matches(written[row], modern)

    def _worth_showing(self, anywhere: Matches) -> Matches:
        """For each village the best-spelt entries anywhere, and of equals the nearest."""
        matcher, modes = self.matcher, self.scene.parish_modes
        centres = np.vstack([modes.centre, np.zeros(3)])[
            np.append(modes.best(self.scene.count), -1)
        ]
        offsets = self.places.atlas.space[matcher.modern.owner[anywhere.modern]]
        apart_km = np.linalg.norm(offsets - centres[self._parish(anywhere)], axis=1)
        ratios = matcher.ratios(anywhere, self._scores, self.model, self.weights)
        rank = group_rank(matcher.written.owner[anywhere.written], ratios / (10 + apart_km) ** 2)
        return anywhere.take((rank < SHOWN_NAMESAKES) & (ratios > 10))

    def _parish(self, matches: Matches) -> Ints:
        return self.mentions.parish[self.matcher.written.owner[matches.written]]

    def _keys(self) -> Ints:
        return self.evidence.options.owner << 32 | self.evidence.options.entry
