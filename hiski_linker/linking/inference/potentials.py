"""The tree as one problem for the general solver.

Each node is an item. A leaf's hypotheses are its candidates and "missing". Those of a node that
holds others are its placements, with samples in place of each position. A node that may be a
position has a second item for its own name, which witnesses to that position as a child would. With
the edges listed from the leaves up, one round of belief propagation is exact; ties and neighbours
add loops.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from hiski_linker import solver
from hiski_linker.gazetteer.areas import Areas
from hiski_linker.gazetteer.density import closeness
from hiski_linker.linking.geography.field import Field
from hiski_linker.linking.geography.placements import NO_PARENT, POSITION, Placements, Spread
from hiski_linker.linking.geography.positions import Modes, Samples, shape_class
from hiski_linker.linking.geography.prominence import FAR
from hiski_linker.linking.inference import loops
from hiski_linker.linking.inference.layout import Hypotheses, lay_out
from hiski_linker.linking.schedule import ANSWER
from hiski_linker.linking.state import State
from hiski_linker.linking.weighing import Weighed
from hiski_linker.solver import Edges, Problem, solve
from hiski_linker.solver.arrays import Bools, Floats, Ints, frozen, group_sum
from hiski_linker.solver.geometry import straight
from hiski_linker.solver.problem import Ends

STRAY_AREA = np.float32(0.05)  # borders move under towns far more often than under whole counties
ITSELF = np.float32(1e-4)  # in "Albany, Albany" the two names are not one place
RULED_OUT = -1e6  # a log prior that no count of children outweighs
LOOPY_ROUNDS = 3  # evidence from further off than this is faint


@frozen
class Solved:
    candidate: Floats  # the belief in each, as people decided
    lost: Floats  # for each node: that it is missing, or beyond the gazetteer
    # The same with no ties, from which those are learnt: else they would prove themselves.
    untied: Floats
    untied_lost: Floats
    placements: Placements  # with their beliefs as `mass`
    samples: Samples
    sample_belief: Floats
    field: Floats  # (candidates, parts): see `Field.parts`
    outside: Floats  # see `chance_outside`


def solve_tree(state: State, weighed: Weighed, modes: Modes, field: Field) -> Solved:
    laid = lay_out(state, weighed, modes, field)
    hypotheses, tree, nodes = laid.hypotheses, state.tree, len(state.tree)
    columns = _Columns(hypotheses, laid.spread, state.task.gazetteer.areas)
    own_names = np.append(np.array(state.model.own_names)[shape_class(tree)], 0)
    is_position = columns.of_rows(laid.sampled.kind == POSITION)
    found = {
        "own": is_position * own_names[np.minimum(hypotheses.item, nodes)].astype("f"),
        "settlement": 1 - columns.of_rows(laid.spread.miss),
        "wider": None,
    }

    def edges(kind: str, source: Ints, target: Ints, share: Floats) -> Edges:
        potential = partial(columns.potential, found[kind])
        return Edges(source, target, closeness, share=share, potential=potential)

    own = laid.named_positions
    all_edges = (
        [edges("own", nodes + np.arange(len(own)), own, weighed.own_share[own])] if len(own) else []
    )
    parent = np.where(tree.parent < 0, laid.items - 1, tree.parent)
    for depth in range(int(tree.depth.max(initial=0)), -1, -1):
        for kind, which in (("settlement", tree.is_settlement), ("wider", ~tree.is_settlement)):
            source = np.flatnonzero((tree.depth == depth) & which & ~tree.is_fixed)
            if len(source):
                all_edges.append(edges(kind, source, parent[source], weighed.share[source]))
    log_prior = np.where(hypotheses.prior > 0, np.log(hypotheses.prior + 1e-300), RULED_OUT)

    def solved(loopy: list[Edges], log_prior: Floats) -> Floats:
        problem = Problem(
            solver.Candidates(laid.items, hypotheses.item, hypotheses.space, log_prior),
            tuple(each for each in (*all_edges, *loopy) if len(each.source)),
            straight,
        )
        return solve(problem, max_rounds=LOOPY_ROUNDS if loopy else 1).belief

    tied, by_ties = loops.tie_edges(state, hypotheses)
    neighbours = loops.neighbour_edges(state, laid)
    belief = untied = solved([*tied, *neighbours], log_prior + by_ties)
    if by_ties.any() and (state.task.learns or state.stage is ANSWER):
        untied = solved(neighbours, log_prior)
    of_candidate, of_sampled = hypotheses.candidate >= 0, laid.hypotheses.sampled >= 0

    def by_candidate(each: Floats) -> Floats:
        return group_sum(hypotheses.candidate[of_candidate], each[of_candidate], len(weighed.odds))

    def lost(each: Floats) -> Floats:
        return group_sum(hypotheses.item, each * hypotheses.is_lost, laid.items)[:nodes]

    by_sampled = group_sum(
        laid.hypotheses.sampled[of_sampled], belief[of_sampled], len(laid.sampled.node)
    )
    mass = group_sum(laid.placement_of_sampled, by_sampled, len(laid.placements.node))
    return Solved(
        *(by_candidate(belief), lost(belief), by_candidate(untied), lost(untied)),
        replace(laid.placements, mass=mass),
        laid.samples,
        by_sampled[len(by_sampled) - len(laid.samples.mode) :],
        laid.field,
        laid.outside,
    )


class _Columns:
    """Each hypothesis's values as a parent, in single precision."""

    def __init__(self, hypotheses: Hypotheses, spread: Spread, areas: Areas) -> None:
        self.hypotheses, self._areas = hypotheses, areas
        self.per_km = self.of_rows(1 / spread.scale_km)
        self.bell, self.wider_bell, self.member, self.outside, self.covered = map(
            self.of_rows,
            (spread.bell, spread.wider_bell, spread.member, spread.outside, spread.covered),
        )
        self.binds, self.is_bell = self.of_rows(spread.binds) > 0, self.bell > 0
        self.is_far = self.is_bell & (self.of_rows(spread.channel == FAR) > 0)
        self.own_area = np.append(spread.area, -1).astype("i")[hypotheses.sampled]

    def of_rows(self, values: Floats | Bools) -> Floats:
        return np.append(values, 0).astype("f")[self.hypotheses.sampled]

    def potential(self, found: Floats | None, ends: Ends) -> Floats:
        """P(the child's hypothesis | the parent's). See `placements.Spread`."""
        child, parent, own = ends.source, ends.target, self.hypotheses
        chance = closeness(ends.distance * parent(self.per_km))
        chance *= parent(self.wider_bell if found is None else self.bell)
        outside = parent(self.outside) * child(own.in_field)
        if has_areas := own.is_area[ends.sources].any():
            is_area = child(own.is_area)
            outside *= np.where(is_area & parent(self.is_bell), STRAY_AREA, 1)
        if self.member[ends.targets].any():
            member, renown = parent(self.member), child(own.renown)
            chance *= np.where(parent(self.binds), renown, 1)
            outside *= np.where(member > 0, renown, 1)
            if has_areas:
                chance *= np.where(is_area & (member > 0), STRAY_AREA, 1)
            chance += member * self._areas.membership(parent(self.own_area), child(own.area))
        if self.is_far[ends.targets].any():
            chance *= np.where(parent(self.is_far), child(own.far), child(own.near))
        else:
            chance *= child(own.near)
        chance += outside
        if has_areas:  # one that outweighs its parent is as unlikely as one that is a speck in it
            chance = np.where(is_area & (chance > 1), 1 / (chance + 1e-30), chance)
        if own.entry[ends.targets].max() >= 0:
            entry = child(own.entry)
            chance *= np.where((entry == parent(own.entry)) & (entry >= 0), ITSELF, 1)
        is_lost = child(own.is_lost)
        if (own.origin[ends.sources] != NO_PARENT).any():
            origin = child(own.origin)
            is_lost = is_lost & ((origin == NO_PARENT) | (origin == parent(own.passes_on)))
        if found is None:
            return chance + is_lost
        share = parent(found)
        return share * chance + is_lost * (1 - share * parent(self.covered))
