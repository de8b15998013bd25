"""`joint`: hide some known homes, learn what would have found them, and place the rest so."""

from collections.abc import Iterator

import numpy as np

from hiski_linker.graphs.calibration import HELD_OUT, calibrate, held_out
from hiski_linker.graphs.users.answers import Answers, learn_weights, possible_answers
from hiski_linker.graphs.users.friends import Friends
from hiski_linker.graphs.users.opinions import Opinions
from hiski_linker.graphs.users.sites import NEAR_KM, Homes, Sites
from hiski_linker.graphs.users.ties import Ties
from hiski_linker.solver.arrays import Floats, Ints
from hiski_linker.solver.geometry import from_space, great_circle_km

# A trial costs as much as the answer. So there is another only while few users have been tried,
# and the network is small.
ENOUGH_TRIED, MOST_TRIED_TIES = 1000, 300_000
USERS_AT_ONCE = 4096  # bounds the memory that their answers take


def locate_jointly(friends: Friends, homes: Floats, ties: Ties) -> Homes:
    """The users whose `homes` are NaN. The others, and those not reached, are NaN."""
    known = np.flatnonzero(~np.isnan(homes[:, 0]))
    sites = Sites.of(homes[known], ties.site_km)
    site = np.full(friends.users, -1)
    site[known] = sites.of_home
    opinions = Opinions(friends, sites, ties)

    def answers(users: Ints) -> Iterator[Answers]:
        shown = site.copy()
        shown[users] = -1
        said, crowd = opinions.given(shown), sites.crowd(shown[shown >= 0])
        for some in np.array_split(users, len(users) // USERS_AT_ONCE + 1):
            yield possible_answers(some, said, sites, crowd)

    def error_km(tried: Answers) -> Floats:
        return great_circle_km(from_space(tried.space), homes[tried.user])

    tried = Answers.plus(*(part for hidden in _trials(friends, known) for part in answers(hidden)))
    weights = learn_weights(tried, error_km(tried) <= sites.near_km)
    tried = tried.best(weights)
    found = Answers.plus(*(part.best(weights) for part in answers(np.flatnonzero(site < 0))))

    points, probability = np.full_like(homes, np.nan), np.full(friends.users, np.nan)
    points[found.user] = from_space(found.space)
    probability[found.user] = calibrate(found.belief, tried.belief, error_km(tried) <= NEAR_KM)
    return Homes(points, probability)


def _trials(friends: Friends, known: Ints) -> list[Ints]:
    """The users to hide in each trial."""
    known = known[friends.degree[known] > 0]
    wanted = ENOUGH_TRIED * HELD_OUT / max(len(known), 1)
    affordable = MOST_TRIED_TIES / max(len(friends.source), 1)
    count = int(np.clip(round(min(wanted, affordable)), 1, HELD_OUT))
    return [held_out(np.roll(known, trial)) for trial in range(count)]
