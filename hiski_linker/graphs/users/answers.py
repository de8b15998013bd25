"""The points that a user might be given, and a choice among them that is learnt from trials."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from hiski_linker.graphs.users.opinions import shares
from hiski_linker.graphs.users.sites import NEAR_KM, Sites
from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    Ints,
    Rows,
    expand,
    group_argmax,
    group_rank,
    group_softmax,
    group_sum,
    group_sum_rows,
)

SITES_EACH = 5  # twice as many gain nothing
# In units of `Sites.near_km`: how far off a site still draws a point, how far the point must then
# move to be another answer, and the size of a region.
PULL, LEAST_MOVE, REGION = 2, 0.2, 10
LEAST_SHARE, LEAST_CROWD = 0.05, 0.001  # so that no one reason can rule an answer out
# The middle of what the benchmark's networks learn, in the order of `Answers.reasons`.
USUAL_WEIGHTS = np.array([0, 2, 1, 0, 1.5, 1.5, 2.5, 0.5])
STIFFNESS = 0.5  # to move a weight by 2 from there, one more tried user must come out right


@dataclass(frozen=True)
class Answers(Rows):
    user: Ints
    space: Floats  # (answers, 3) as `to_space` gives
    # (answers, reasons) The log share of known users who live near; 1 for a point between sites;
    # and for each opinion, the log share of it that lies near, and that lies in the region.
    reasons: Floats
    belief: Floats  # the opinions' mean that the home is within NEAR_KM

    def best(self, weights: Floats) -> "Answers":
        chosen = group_argmax(self.user, self.reasons @ weights, self.user.max(initial=-1) + 1)
        return self.take(chosen[chosen >= 0])


def possible_answers(
    users: Ints, opinions: list[csr_array], sites: Sites, crowd: Floats
) -> Answers:
    """Each user's leading sites, and points between them that may be near several at once."""
    opinions = [opinion[users] for opinion in opinions]
    pooled = sum(map(shares, opinions[1:]), shares(opinions[0]))
    row = np.repeat(np.arange(len(users)), np.diff(pooled.indptr))
    leading = group_rank(row, pooled.data) < SITES_EACH
    row, site = row[leading], pooled.indices[leading]
    between = _drawn_together(row, sites.space[site], pooled, sites)
    moved = np.linalg.norm(between - sites.space[site], axis=1) > LEAST_MOVE * sites.near_km
    space = np.vstack([sites.space[site], between[moved]])
    is_between = np.arange(len(space)) >= len(row)
    row, site = np.r_[row, row[moved]], np.r_[site, site[moved]]

    reasons, beliefs = [np.log(crowd[site] + LEAST_CROWD), is_between], []
    for opinion in opinions:
        answer, entry, km = _distances(row, space, opinion, sites)
        share = shares(opinion).data[entry]
        for radius_km in (sites.near_km, REGION * sites.near_km):
            inside = group_sum(answer, share * _inside(km / radius_km), len(row))
            reasons.append(np.log(inside + LEAST_SHARE))
        beliefs.append(group_sum(answer, opinion.data[entry] * _inside(km / NEAR_KM), len(row)))
    return Answers(users[row], space, np.column_stack(reasons), np.mean(beliefs, axis=0))


def learn_weights(tried: Answers, right: Bools) -> Floats:
    """The weights under which most of the tried users are expected to get a `right` answer.

    The likelihood would serve worse: it is ruled by the users whom nothing could have placed.
    """
    users, user = np.unique(tried.user, return_inverse=True)

    def loss(weights: Floats) -> tuple[float, Floats]:
        chance = group_softmax(user, tried.reasons @ weights, len(users))
        hits = group_sum(user, chance * right, len(users))
        slope = tried.reasons.T @ (chance * (right - hits[user]))
        off = weights - USUAL_WEIGHTS
        return float(STIFFNESS * off @ off / 2 - hits.sum()), STIFFNESS * off - slope

    return minimize(loss, USUAL_WEIGHTS, jac=True, method="L-BFGS-B").x


def _drawn_together(row: Ints, space: Floats, opinion: csr_array, sites: Sites) -> Floats:
    """The mean of the sites around each point. The root lets a lesser town draw it too."""
    answer, entry, km = _distances(row, space, opinion, sites)
    pull = np.sqrt(opinion.data[entry]) * _inside(km / (PULL * sites.near_km))
    sums = group_sum_rows(answer, pull[:, None] * sites.space[opinion.indices[entry]], len(row))
    return sums / group_sum(answer, pull, len(row))[:, None]


def _distances(
    row: Ints, space: Floats, opinion: csr_array, sites: Sites
) -> tuple[Ints, Ints, Floats]:
    """Each point with each entry in its row of the opinion, and the kilometres between them."""
    answer, entry = expand(opinion.indptr[row], np.diff(opinion.indptr)[row])
    site = opinion.indices[entry]
    squares = (np.square(space[:, axis][answer] - sites.space[:, axis][site]) for axis in range(3))
    return answer, entry, np.sqrt(sum(squares))


def _inside(radii: Floats) -> Floats:
    """1 inside a circle and 0 outside, with a soft edge since a site's homes are spread."""
    return 1 / (1 + np.square(np.square(np.square(radii))))
