"""The matches in play. Each round solves with few; a search brings the rest back and adds more."""

import numpy as np

from hiski_linker.adapters.villages.joint.first_pass import add_near_names, namesakes
from hiski_linker.adapters.villages.joint.matching import Matcher, Matches, Scores
from hiski_linker.adapters.villages.joint.places import Places, Weights
from hiski_linker.adapters.villages.joint.scene import Scene
from hiski_linker.adapters.villages.joint.second_pass import Area, search_areas
from hiski_linker.adapters.villages.model import Model
from hiski_linker.solver.arrays import Ints, group_rank, offsets_of

SEARCHED_MASS = 0.1  # a mode this likely is searched around
SHOWN_NAMESAKES = 5  # kept to the end however unlikely, for people to see
SHOWN_ODDS = 10.0  # a name less alike than this is no namesake
NEAR_KM = 10.0  # within this, the nearer of two namesakes is hardly more worth showing
LIKE_SCALE = 1.5  # an area this much wider has names that the earlier search did not see


class Pool:
    def __init__(
        self,
        matcher: Matcher,
        places: Places,
        parish: Ints,
        max_edits: int | None,
        model: Model,
        weights: Weights,
    ) -> None:
        """`parish` is each written name's, or -1."""
        self._matcher, self._atlas, self._max_edits = matcher, places.atlas, max_edits
        self._parish = parish
        pairs = add_near_names(matcher, max_edits)
        group = np.where(parish < 0, parish.max(initial=0) + 1 + np.arange(len(parish)), parish)
        self._anywhere = self.live = namesakes(Scores(matcher, model, weights), pairs, group)
        self._around = self.live.take(np.empty(0, np.int64))
        self._searched: dict[int, list[Area]] = {}

    def add_entries(self, owner: Ints, entry: Ints) -> None:
        """Match these owners with these entries, however unlike their names are."""
        which, written = self._matcher.written.of_owners(owner)
        row, modern = self._matcher.modern.of_owners(entry[which])
        self.live = self.live.merged(self._matcher.matches(written[row], modern))

    def search(self, scene: Scene, weights: Weights) -> None:
        """Look around the parishes, and let the doubtful ones see the whole gazetteer again."""
        areas = self._new_areas(scene)
        found = search_areas(self._matcher, self._atlas, areas, weights, self._max_edits)
        self._around = self._around.plus(found)
        doubtful = ~scene.sure()[self._parish_of(self._anywhere)]
        self.live = self.live.merged(self._around, self._anywhere.take(doubtful))

    def show_namesakes(self, scene: Scene, scores: Scores) -> None:
        """Bring back each name's best-spelt entries anywhere, and of equals the nearest."""
        modes, matches = scene.parish_modes, self._anywhere
        mode = np.append(modes.best(scene.count), -1)[self._parish_of(matches)]
        entry = self._matcher.modern.owner[matches.modern]
        offsets = self._atlas.space[entry] - np.vstack([modes.centre, np.zeros(3)])[mode]
        odds = scores.odds(matches)
        merit = odds / (NEAR_KM**2 + np.einsum("ij,ij->i", offsets, offsets))
        rank = group_rank(self._matcher.written.owner[matches.written], merit)
        self.live = self.live.merged(matches.take((rank < SHOWN_NAMESAKES) & (odds > SHOWN_ODDS)))

    def _new_areas(self, scene: Scene) -> list[Area]:
        """Around each likely mode of a parish, and for a doubtful one, all over its region."""
        order = np.argsort(self._parish, kind="stable")
        members = np.split(order, offsets_of(self._parish + 1, scene.count + 1)[1:-1])[1:]
        modes = scene.parish_modes.take(scene.parish_modes.share() > SEARCHED_MASS)
        wide_km = np.hypot(modes.scale_km, modes.spread_km)
        areas = [
            area
            for hub, centre, scale_km in zip(modes.hub, modes.centre, wide_km, strict=True)
            if self._is_new(hub, area := Area(centre, scale_km, members[hub]))
        ]
        regions = scene.region_modes.placed()
        doubtful = ~scene.sure()[:-1]
        for hub, centre, scale_km in zip(
            regions.hub, regions.centre, regions.scale_km, strict=True
        ):
            parishes = np.flatnonzero(doubtful & (scene.region == hub)).tolist()
            new = [
                members[p] for p in parishes if self._is_new(p, Area(centre, scale_km, members[p]))
            ]
            if new:
                areas.append(Area(centre, scale_km, np.concatenate(new)))
        return areas

    def _is_new(self, parish: int, area: Area) -> bool:
        """Notes the area as searched for this parish, unless one much like it already was."""
        searched = self._searched.setdefault(parish, [])
        for old in searched:
            near = np.linalg.norm(old.centre - area.centre) < old.scale_km
            if near and 1 / 2 < area.scale_km / old.scale_km < LIKE_SCALE:
                return False
        searched.append(area)
        return True

    def _parish_of(self, matches: Matches) -> Ints:
        return self._parish[self._matcher.written.owner[matches.written]]
