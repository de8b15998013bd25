"""The last solve's links, kept as evidence on the next one's candidates. See `rivals`."""

from dataclasses import replace

import numpy as np

from hiski_linker.adapters.villages.joint.exposure import DRAWS, Exposure
from hiski_linker.adapters.villages.joint.rivals import Bids, Rivals, Standing
from hiski_linker.adapters.villages.model import Model
from hiski_linker.solver.arrays import Floats, group_sum_rows

PRIOR_LINKS = 5.0  # for each standing


class Company:
    """How one round's bids stand among the links of the round before."""

    def __init__(self, bids: Bids, rivals: Rivals, exposure: Exposure, model: Model) -> None:
        self._exposure, self._rates = exposure, np.array(model.standing)
        self._bids, self._draws = rivals.standing(bids), exposure.standing(rivals)
        self._usual = exposure.by_parish(self._draws.factor(self._rates))
        self._placed = ~np.isnan(self._usual[bids.parish])
        relative = self._rates / self._rates[:, :1]
        # A parish with no place yet has no territory either.
        self.contest = np.where(
            self._placed, self._bids.factor(relative), self._bids.taken @ relative.mean(axis=0)
        )
        whole = self._bids.factor(self._rates) / self._usual[bids.parish]
        self.factor = np.where(self._placed, whole, self.contest)

    def learn(self, model: Model, belief: Floats) -> Model:
        """Weigh each standing by its links, against how often a parish's surroundings offer it."""
        rates, parish = self._rates, self._exposure.parish

        def total(standing: Standing, weight: Floats) -> Floats:
            return group_sum_rows(standing.territory, weight[:, None] * standing.taken, len(rates))

        seen = total(self._bids, belief * self._placed / self._bids.factor(rates)) * rates
        chances = total(self._draws, self._exposure.links[parish] / DRAWS / self._usual[parish])
        chances *= (seen.sum() + 1e-9) / ((chances * rates).sum() + 1e-9)
        rates = (seen + PRIOR_LINKS) / (chances + PRIOR_LINKS / np.array(Model.standing))
        return replace(model, standing=tuple(map(tuple, rates.tolist())))
