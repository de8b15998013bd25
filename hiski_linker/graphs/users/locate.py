"""Friendships and known homes as a solver's network, and its solution as homes."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from hiski_linker.graphs.calibration import calibrate, held_out
from hiski_linker.graphs.methods import RULE_OF
from hiski_linker.graphs.users.friends import Friends
from hiski_linker.graphs.users.sites import Sites
from hiski_linker.graphs.users.ties import Ties, fit_power_law, fit_ties, kinds, site_weights
from hiski_linker.solver import Edges, Network, Solution, solve
from hiski_linker.solver.arrays import Floats, Ints, expand, group_argmax, group_sum, points_at
from hiski_linker.solver.geometry import great_circle_km
from hiski_linker.solver.kernels import Kernel

ROUNDS = 4  # the paper's choice. Later rounds mostly add echoes, under `joint` too.
NEAR_KM = 40  # the paper counts a home this near as right
# The constants of `joint`, from a search on splits of Brightkite that no reported figure uses.
CANDIDATES = 8  # four times as many gain nothing
LEAST_SAID = 0.05  # nor does passing on fainter candidates
TRUST = 0.7  # loops make an estimated friend seem surer than it is
UNSEEN_PEOPLE = 2  # added to each site, so that a small town is not ruled out
SEEN = 0.9  # the share of users who live at some known user's site
ECHO = 0.2  # each common friend repeats this much of a tie's evidence


@dataclass(frozen=True)
class Homes:
    points: Floats  # (users, 2) NaN for a user who was not reached
    probability: Floats  # (users,) that the home is within NEAR_KM of the point


def locate(friends: Friends, homes: Floats, method: str) -> Homes:
    """Learn from the users whose `homes` are not NaN, and place all who are connected to one."""
    if method == "joint":
        found = _calibrated(friends, homes, fit_ties(friends, homes))
    else:
        found = locate_as_published(friends, homes, method, fit_power_law(friends, homes))
    points = np.where(np.isnan(homes), found.points, homes)
    return Homes(_fill_from_nearest(friends, points), found.probability)


def locate_as_published(friends: Friends, homes: Floats, method: str, kernel: Kernel) -> Homes:
    known = np.flatnonzero(~np.isnan(homes[:, 0]))
    # Numbered by their first user, so that ties between candidates favour no compass direction.
    _, first, same = np.unique(homes[known] @ [1, 1j], return_index=True, return_inverse=True)
    location = np.full(friends.users, -1)
    location[known] = first[same]
    network = Network(homes[known], location, (Edges(friends.source, friends.target, kernel),))
    solution = solve(network, RULE_OF[method], max_rounds=ROUNDS)
    return _homes(solution, solution.best)


def locate_jointly(friends: Friends, homes: Floats, ties: Ties) -> Homes:
    known = ~np.isnan(homes[:, 0])
    sites = Sites.of(homes[known], ties.site_km)
    location = np.full(friends.users, -1)
    location[known] = sites.of_home
    kind, share = kinds(friends), 1 / (1 + ECHO * friends.common)
    weight = site_weights(sites, ties.overall)
    edges = tuple(
        Edges(friends.source[of], friends.target[of], kernel, weight=weight, share=share[of])
        for number, kernel in enumerate(ties.kernels)
        if (of := kind == number).any()
    )
    network = Network(
        sites.points,
        location,
        edges,
        prior=SEEN * (sites.people + UNSEEN_PEOPLE) / (sites.people + UNSEEN_PEOPLE).sum(),
        most_candidates=CANDIDATES,
        least_said=LEAST_SAID,
        trust=TRUST,
    )
    solution = solve(network, "propagate", max_rounds=ROUNDS)
    return _homes(solution, _best_neighbourhood(solution, 2 * ties.site_km))


def _calibrated(friends: Friends, homes: Floats, ties: Ties) -> Homes:
    """`joint`, with its probabilities corrected by a trial on known homes that are hidden."""
    found = locate_jointly(friends, homes, ties)
    hidden = held_out(np.flatnonzero(~np.isnan(homes[:, 0])))
    fewer = homes.copy()
    fewer[hidden] = np.nan
    trial = locate_jointly(friends, fewer, ties)
    right = great_circle_km(trial.points[hidden], homes[hidden]) <= NEAR_KM
    return Homes(found.points, calibrate(found.probability, trial.probability[hidden], right))


def _best_neighbourhood(solution: Solution, radius_km: float) -> Ints:
    """Each user's candidate with most belief around it: neighbouring towns support each other."""
    candidates = solution.candidates
    item, offsets = candidates.item, candidates.offsets
    one, other = expand(offsets[item], np.diff(offsets)[item])
    axes = great_circle_km.embed(candidates.points).T.astype(np.float32, order="C")
    distance = great_circle_km.length([axis[one] - axis[other] for axis in axes])
    around = solution.belief[other] / (1 + np.square(np.square(distance / radius_km)))
    return group_argmax(item, group_sum(one, around, len(item)), candidates.items)


def _homes(solution: Solution, chosen: Ints) -> Homes:
    candidates = solution.candidates
    points = points_at(candidates.points, chosen)
    said = np.flatnonzero(solution.belief > 1e-5)
    item = candidates.item[said]
    near = great_circle_km(candidates.points[said], points[item]) <= NEAR_KM
    probability = group_sum(item, solution.belief[said] * near, candidates.items)
    return Homes(points, np.where(chosen < 0, np.nan, probability))


def _fill_from_nearest(friends: Friends, points: Floats) -> Floats:
    """Users too many ties away for the rounds to reach take the nearest placed user's point."""
    placed = np.flatnonzero(~np.isnan(points[:, 0]))
    *_, nearest = dijkstra(friends.matrix, indices=placed, min_only=True, return_predecessors=True)
    return points_at(points, np.maximum(nearest, -1))
