"""The rules over items whose candidates are renewed each round (section 4.1).

Each edge is two arcs, each from a speaker to a listener. What is said in a round is a sparse
matrix of probabilities with a column for each location and a row for each voice. An item has one
voice, and under `propagate` one more for each arc that it answers.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    Ints,
    expand,
    group_max,
    group_rank,
    group_sum,
    offsets_of,
)
from hiski_linker.solver.potentials import BLOCK_PAIRS
from hiski_linker.solver.problem import Candidates, Edges, Network, Round
from hiski_linker.solver.rules import RULES, Rule


def network_rounds(network: Network, rule: Rule) -> Iterator[Round]:
    arcs = _Arcs(network, rule)
    before = arcs.fixed
    said = named = vstack([before, csr_array((arcs.voices - arcs.items, before.shape[1]))], "csr")
    while True:
        candidates, location = arcs.renew(named)
        item, log_belief = candidates.item, candidates.log_prior.copy()
        heard = []
        for arc, candidate, message in arcs.messages(candidates, location, said):
            np.add.at(log_belief, candidate, message.astype(float))
            if rule.leaves_out:
                heard.append((arc, candidate, message))
        log_elsewhere = _log_elsewhere(network, candidates)
        belief = _normalise(item, log_belief, log_elsewhere)
        belief = rule.cut(candidates, belief)
        now = arcs.matrix(item, location, belief, arcs.items)
        yield candidates, belief, float(np.abs((now - before).data).max(initial=0))
        before = now
        if rule.leaves_out:
            said = named = arcs.answers(heard, location, log_belief, log_elsewhere)
        else:
            said = arcs.say(item, location, belief, arcs.items)
            best = RULES["backstrom"].cut(candidates, belief) > 0
            named = arcs.matrix(item[best], location[best], np.ones(best.sum()), arcs.items)


def _log_elsewhere(network: Network, candidates: Candidates) -> Floats:
    """The prior that each item has left outside its candidates."""
    if network.prior is None:
        return np.full(candidates.items, -np.inf)
    listed = group_sum(candidates.item, np.exp(candidates.log_prior), candidates.items)
    return np.where(network.known < 0, np.log1p(-listed), -np.inf)


def _normalise(group: Ints, log_belief: Floats, log_elsewhere: Floats) -> Floats:
    groups = len(log_elsewhere)
    top = np.maximum(group_max(group, log_belief, groups), log_elsewhere)
    belief = np.exp(log_belief - top[group])
    elsewhere = np.exp(log_elsewhere - np.nan_to_num(top))
    return belief / (group_sum(group, belief, groups) + elsewhere)[group]


class _Arcs:
    """The arcs that end at free items, type by type."""

    def __init__(self, network: Network, rule: Rule) -> None:
        self.network, self.rule, self.items = network, rule, len(network.known)
        self.types = [rule.view(edges) for edges in network.edges]
        self.axes = network.metric.embed(network.points).T.astype(np.float32, order="C")
        self.free = free = network.known < 0
        ends = np.vstack([np.zeros((0, 2), int), *(np.c_[e.source, e.target] for e in self.types)])
        kept: Bools = free[ends[:, ::-1].ravel()]  # arc 2e runs along edge e, and 2e + 1 back
        speaker, self.listener = ends.ravel()[kept], ends[:, ::-1].ravel()[kept]
        position = np.append(0, np.cumsum(kept))
        self.bounds = position[2 * np.cumsum([0, *(len(edges.source) for edges in self.types)])]
        shares = [np.ones(len(e.source)) if e.share is None else e.share for e in self.types]
        self.share = np.concatenate([[], *shares]).repeat(2)[kept].astype(np.float32)
        self.voice, self.voices = speaker, self.items
        if rule.leaves_out:
            answer = self.items + position[np.flatnonzero(kept) ^ 1]
            self.voice = np.where(free[speaker], answer, speaker)
            self.voices += len(speaker)
        self.hears = csr_array((self.share, (self.listener, self.voice)), (self.items, self.voices))
        fixed = np.flatnonzero(~free)
        self.fixed = self.matrix(fixed, network.known[fixed], np.ones(len(fixed)), self.items)

    def matrix(self, row: Ints, location: Ints, values: Floats, rows: int) -> csr_array:
        shape = rows, len(self.network.points)
        return csr_array((values.astype(np.float32), location, offsets_of(row, rows)), shape)

    def say(self, voice: Ints, location: Ints, belief: Floats, voices: int) -> csr_array:
        kept = belief > self.network.least_said * group_max(voice, belief, voices)[voice]
        return self.matrix(voice[kept], location[kept], belief[kept], voices)

    def renew(self, named: csr_array) -> tuple[Candidates, Ints]:
        """The new candidates, and the location of each."""
        network = self.network
        votes = self.hears @ named + self.fixed
        votes.sort_indices()
        sizes = np.diff(votes.indptr)
        item = np.repeat(np.arange(self.items), sizes)
        kept = (sizes <= network.most_candidates)[item]
        kept[~kept] = group_rank(item[~kept], votes.data[~kept]) < network.most_candidates
        item, location = item[kept], votes.indices[kept].astype(int)
        log_prior: Floats = np.zeros(len(item))
        if network.prior is not None:
            log_prior = self.rule.log_prior(np.log(network.prior)[location])
        return Candidates(self.items, item, network.points[location], log_prior, location), location

    def messages(
        self, candidates: Candidates, location: Ints, said: csr_array
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """In pieces: each arc, each candidate of its listener, and the evidence for that."""
        first, sizes = candidates.offsets[self.listener], np.diff(candidates.offsets)[self.listener]
        spoken = np.diff(said.indptr)[self.voice]
        piece = np.cumsum(sizes * np.maximum(spoken, 1)) // BLOCK_PAIRS
        cuts = np.union1d(self.bounds, np.flatnonzero(np.diff(piece)) + 1)
        elsewhere: Floats = (spoken == 0).astype(np.float32)  # so that silence changes nothing
        if self.network.prior is not None:
            elsewhere = np.maximum(1 - said.sum(axis=1), 0)[self.voice]
        for start, stop in pairwise(cuts):
            edges = self.types[np.searchsorted(self.bounds, start, "right") - 1]
            arc, candidate = expand(first[start:stop], sizes[start:stop])
            arc += start
            row, word = expand(said.indptr[self.voice[arc]], spoken[arc])
            potential = self._potential(edges, location[candidate][row], said.indices[word])
            sums = group_sum(row, potential * said.data[word], len(arc)).astype(np.float32)
            yield arc, candidate, self.rule.evidence(sums + elsewhere[arc]) * self.share[arc]

    def _potential(self, edges: Edges, here: Ints, there: Ints) -> Floats:
        there = there.astype(int)
        potential = edges.kernel(
            self.network.metric.length([a[here] - a[there] for a in self.axes])
        )
        if edges.weight is None:
            return potential
        return potential * edges.weight[here] * edges.weight[there]

    def answers(
        self,
        heard: list[tuple[Ints, Ints, Floats]],
        location: Ints,
        log_belief: Floats,
        log_elsewhere: Floats,
    ) -> csr_array:
        """What each listener says back along an arc: its belief, less what came by that arc."""
        if not heard:
            return self.fixed
        arc, candidate, message = map(np.concatenate, zip(*heard, strict=True))
        cavity = _normalise(arc, log_belief[candidate] - message, log_elsewhere[self.listener])
        answers = self.say(arc, location[candidate], cavity * self.network.trust, len(self.voice))
        return vstack([self.fixed, answers], "csr")
