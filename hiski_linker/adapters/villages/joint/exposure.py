"""What position alone would link: the yardstick against which every other weight is learnt."""

from dataclasses import replace

import numpy as np

from hiski_linker.adapters.villages.joint.atlas import Atlas
from hiski_linker.adapters.villages.joint.hubs import Modes
from hiski_linker.adapters.villages.joint.places import Weights
from hiski_linker.adapters.villages.joint.rivals import Bids, Rivals, Standing
from hiski_linker.solver.arrays import Floats, group_sum, offsets_of

DRAWS = 48  # entries drawn around each parish to stand for all of them


class Exposure:
    def __init__(self, atlas: Atlas, modes: Modes, links: Floats, weights: Weights) -> None:
        """`modes` holds one mode of each placed parish, and `links` counts every parish's."""
        self.links = links
        self.entry = np.zeros(len(weights.entry))  # links for each unit of an entry's weight
        drawn, parishes = [np.empty(0, np.int64)], []
        quantiles = (np.arange(DRAWS) + 0.5) / DRAWS
        for parish, centre, scale_km in zip(modes.hub, modes.centre, modes.scale_km, strict=True):
            entries, nearness = atlas.nearby(centre, scale_km, weights.entry)
            if len(entries):
                order = np.argsort(nearness)
                mass = np.cumsum((nearness * weights.entry[entries])[order])
                self.entry[entries] += links[parish] / mass[-1] * nearness
                drawn.append(entries[order[np.searchsorted(mass, quantiles * mass[-1])]])
                parishes.append(parish)
        self.parish, entry = np.repeat(np.array(parishes, np.int64), DRAWS), np.concatenate(drawn)
        nobody = np.full(len(entry), (1 << 31) - 1)
        self._draws = Bids(nobody, self.parish, entry, nobody, np.zeros(len(entry)))

    def standing(self, rivals: Rivals) -> Standing:
        """Of the draws, as a village of their parish would find it: its own entry is free to it."""
        marks = rivals.marks.take(np.argsort(rivals.marks.parish, kind="stable"))
        offsets = offsets_of(marks.parish, len(self.links))
        # Each draw is seen by one of the parish's villages in turn, which is no witness for itself.
        turn = np.arange(len(self.parish)) % np.maximum(np.diff(offsets), 1)[self.parish]
        village = np.append(marks.village, -1)[offsets[self.parish] + turn]
        standing = rivals.standing(replace(self._draws, village=village))
        own = standing.taken[:, 1] / np.maximum(self.links[self.parish], 1)
        standing.taken[:, 0] += own
        standing.taken[:, 1] -= own
        return standing

    def by_parish(self, values: Floats) -> Floats:
        """The mean over each parish's draws, or NaN; and a last NaN for villages on their own."""
        means = np.full(len(self.links) + 1, np.nan)
        means[self.parish] = group_sum(self.parish, values, len(means))[self.parish] / DRAWS
        return means
