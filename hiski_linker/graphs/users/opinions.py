"""Opinions on where each user lives: sparse (users, sites) matrices whose rows sum to 1 or less.

Belief propagation multiplies what friends say. It is sharp where they are independent, and carried
away where they repeat each other. A random walk adds it up, and errs the other way.
"""

from itertools import islice

import numpy as np
from scipy.sparse import csr_array, diags_array

from hiski_linker.graphs.users.friends import Friends
from hiski_linker.graphs.users.sites import Sites
from hiski_linker.graphs.users.ties import Ties, kinds, site_weights
from hiski_linker.solver import Edges, Network
from hiski_linker.solver.arrays import Ints
from hiski_linker.solver.rules import RULES

# These only shape the opinions: how much each counts is learnt, and makes up for a poor fit.
HEARD_ROUNDS = (2, 4)  # the later reaches further, and holds more echoes
CANDIDATES = 8  # three times as many gain nothing
LEAST_SAID = 0.05  # nor does passing on fainter candidates
TRUST = 0.7  # loops make an estimated friend seem surer than it is
UNSEEN_PEOPLE = 2  # added to each site, so that a small town is not ruled out
SEEN = 0.9  # the share of users who live at some known user's site
ECHO = 0.1  # each common friend repeats this much of a tie's evidence
STEPS = 6  # of a walk
LEAST_WALKED = 0.03  # a site with less of a user's walks is dropped, which keeps the rows short


class Opinions:
    """What is the same whichever of the known homes are shown."""

    def __init__(self, friends: Friends, sites: Sites, ties: Ties) -> None:
        self.sites = sites
        kind, share = kinds(friends), 1 / (1 + ECHO * friends.common)
        weight = site_weights(sites, ties.overall)
        self.edges = tuple(
            Edges(friends.source[of], friends.target[of], kernel, weight=weight, share=share[of])
            for number, kernel in enumerate(ties.kernels)
            if (of := kind == number).any()
        )
        # A walk prefers close ties: those with friends in common, to users who have few others.
        degrees = friends.degree[friends.source] * friends.degree[friends.target]
        self.step = shares(friends.weighted(np.sqrt((1 + friends.common) / degrees)))

    def given(self, site: Ints) -> list[csr_array]:
        """Each opinion, from the `site` of each user whose home is shown and -1 for the rest."""
        return [*self._beliefs(site), self._walks(site)]

    def _beliefs(self, site: Ints) -> list[csr_array]:
        people = np.bincount(site[site >= 0], minlength=len(self.sites.points)) + UNSEEN_PEOPLE
        network = Network(
            self.sites.points,
            site,
            self.edges,
            prior=SEEN * people / people.sum(),
            most_candidates=CANDIDATES,
            least_said=LEAST_SAID,
            trust=TRUST,
        )
        rounds = islice(network.rounds(RULES["propagate"], None), max(HEARD_ROUNDS))
        return [
            csr_array((belief, np.asarray(found.location), found.offsets), (len(site), len(people)))
            for number, (found, belief, _) in enumerate(rounds, 1)
            if number in HEARD_ROUNDS
        ]

    def _walks(self, site: Ints) -> csr_array:
        """Where the walks from each user first meet a known home."""
        known = np.flatnonzero(site >= 0)
        shape = len(site), len(self.sites.points)
        ends = homes = csr_array((np.ones(len(known), np.float32), (known, site[known])), shape)
        step = (diags_array((site < 0).astype(np.float32)) @ self.step).tocsr()
        for _ in range(STEPS):
            ends = _without_faint(step @ ends) + homes
        return shares(ends)


def shares(matrix: csr_array) -> csr_array:
    """Each row over its sum."""
    totals = np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    values = (matrix.data / np.maximum(totals, 1e-30)).astype(np.float32)
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def _without_faint(matrix: csr_array) -> csr_array:
    matrix.data[shares(matrix).data < LEAST_WALKED] = 0
    matrix.eliminate_zeros()
    return matrix
