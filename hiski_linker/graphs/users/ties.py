"""What the known users teach: how the chance of a tie falls with distance."""

from dataclasses import dataclass

import numpy as np

from hiski_linker.graphs.users.friends import Friends
from hiski_linker.graphs.users.sites import Sites, site_size_km
from hiski_linker.solver.arrays import Floats, Ints
from hiski_linker.solver.fitting import Tally, mean_potential
from hiski_linker.solver.geometry import great_circle_km
from hiski_linker.solver.kernels import Kernel, PowerLaw

# Near Brightkite's fit. It stands in when too few friends both have a home.
USUAL_KERNEL = PowerLaw(0.01, -0.7)
# The kinds of tie: by the share of their friends that two users have in common, and by how many
# friends they have. A tie within a close circle is mostly local, and one between hubs seldom.
OVERLAPS, DEGREES = (1e-9, 0.08, 0.2), (5, 12, 30)
KINDS = (len(OVERLAPS) + 1) * (len(DEGREES) + 1)
# People in crowded places have no more friends than others, so each neighbour there counts less.
CROWDING = 0.8


@dataclass(frozen=True)
class Ties:
    """What `joint` knows about ties. Each kernel is 1 on average over pairs of users."""

    site_km: float
    overall: Kernel
    kernels: tuple[Kernel, ...]  # by kind


def tally_ties(friends: Friends, homes: Floats) -> Tally:
    """The friendships and all the pairs among users whose homes are known, by distance."""
    known = ~np.isnan(homes[:, 0])
    lengths = great_circle_km(homes[friends.source], homes[friends.target])
    return Tally.of(homes[known], great_circle_km).with_edges(lengths[~np.isnan(lengths)])


def fit_power_law(friends: Friends, homes: Floats) -> PowerLaw:
    return tally_ties(friends, homes).power_law() or USUAL_KERNEL


def fit_ties(friends: Friends, homes: Floats) -> Ties:
    known = ~np.isnan(homes[:, 0])
    both = known[friends.source] & known[friends.target]
    source, target = friends.source[both], friends.target[both]
    site_km = site_size_km(homes[known])
    sites = Sites.of(homes[known], site_km)
    at = sites.points[sites.of_home[np.cumsum(known) - 1]]
    lengths, kind = great_circle_km(at[source], at[target]), kinds(friends)[both]

    def tally(mass: Floats) -> Tally:
        return Tally.of(sites.points, great_circle_km, site_km, mass).with_edges(lengths)

    overall = tally(sites.people).binned(USUAL_KERNEL)
    weighted = tally(sites.people * site_weights(sites, overall))
    shape = weighted.binned(overall)
    kernels = (weighted.with_edges(lengths[kind == k]).binned(shape) for k in range(KINDS))
    return Ties(site_km, overall, tuple(kernels))


def kinds(friends: Friends) -> Ints:
    degree = np.sqrt(friends.degree[friends.source] * friends.degree[friends.target])
    overlap = np.digitize(friends.common / degree, OVERLAPS)
    return overlap * (len(DEGREES) + 1) + np.digitize(degree, DEGREES)


def site_weights(sites: Sites, overall: Kernel) -> Floats:
    weights = mean_potential(sites.points, great_circle_km, sites.people, overall) ** -CROWDING
    return (weights / np.average(weights, weights=sites.people)).astype(np.float32)
