"""Homes from friendships and known homes, by any of the methods."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from hiski_linker.graphs.methods import RULE_OF
from hiski_linker.graphs.users.friends import Friends
from hiski_linker.graphs.users.joint import locate_jointly
from hiski_linker.graphs.users.sites import NEAR_KM, Homes
from hiski_linker.graphs.users.ties import fit_power_law, fit_ties
from hiski_linker.solver import Edges, Network, Solution, solve
from hiski_linker.solver.arrays import Floats, group_sum, points_at
from hiski_linker.solver.geometry import great_circle_km
from hiski_linker.solver.kernels import Kernel

ROUNDS = 4  # the paper's choice


def locate(friends: Friends, homes: Floats, method: str) -> Homes:
    """Learn from the users whose `homes` are not NaN, and place all who are connected to one."""
    if method == "joint":
        found = locate_jointly(friends, homes, fit_ties(friends, homes))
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
    return _homes(solution)


def _homes(solution: Solution) -> Homes:
    candidates, points = solution.candidates, solution.points
    said = np.flatnonzero(solution.belief > 1e-5)
    item = candidates.item[said]
    near = great_circle_km(candidates.points[said], points[item]) <= NEAR_KM
    probability = group_sum(item, solution.belief[said] * near, candidates.items)
    return Homes(points, np.where(solution.best < 0, np.nan, probability))


def _fill_from_nearest(friends: Friends, points: Floats) -> Floats:
    """Users too many ties away for the rounds to reach take the nearest placed user's point."""
    placed = np.flatnonzero(~np.isnan(points[:, 0]))
    *_, nearest = dijkstra(friends.matrix, indices=placed, min_only=True, return_predecessors=True)
    return points_at(points, np.maximum(nearest, -1))
