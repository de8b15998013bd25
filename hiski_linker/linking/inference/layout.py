"""The hypotheses of every item of the tree's problem, as one list. See `potentials`."""

from dataclasses import replace

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY, RANKS
from hiski_linker.linking.candidates.pool import USUALLY_LOST
from hiski_linker.linking.evidence import kinds
from hiski_linker.linking.geography.chances import chance_outside
from hiski_linker.linking.geography.field import COARSE_KM, Field
from hiski_linker.linking.geography.given import WIDEST_DECIDED
from hiski_linker.linking.geography.placements import (
    MISSING,
    NAMED,
    NO_PARENT,
    NOT_INHERITED,
    POSITION,
    Placements,
    Spread,
    at_candidates,
    at_modes,
    spread_of,
    with_missing,
)
from hiski_linker.linking.geography.positions import Modes, Samples, Shapes, sample, shape_priors
from hiski_linker.linking.geography.prominence import FAR, LEAST_RENOWN, NEAR, UNLISTED_NAMES
from hiski_linker.linking.geography.within import field_factors
from hiski_linker.linking.schedule import ANSWER
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import FREE
from hiski_linker.linking.weighing import Weighed
from hiski_linker.solver.arrays import Bools, Floats, Ints, Rows, frozen, group_sum, marked

DECIDED_OUTSIDERS = 1e-6  # or a parish that a person moves would keep its links, all as outsiders
MOST_WITNESSES = 10  # more would only underflow
SETTLING_KM = 5.0  # leaves out the field's finest bell
OWN_AREA = 0.5  # a position is named after an area this often, against once after an entry
# In single precision, since there may be millions.
_USUAL: dict[str, np.generic] = {
    **dict.fromkeys(("near", "far", "in_field", "radius_km"), np.float32(0)),
    **dict.fromkeys(("candidate", "area", "entry", "sampled"), np.int32(-1)),
    "renown": np.float32(1),
    "is_area": np.False_,
    "origin": np.int32(NO_PARENT),
    "passes_on": np.int32(NOT_INHERITED),
}
_NORMAL_POINTS = np.polynomial.hermite_e.hermegauss(9)


@frozen
class Hypotheses(Rows):
    item: Ints
    space: Floats  # NaN for one that is lost and has inherited no centre
    prior: Floats
    candidate: Ints  # or -1
    # As a child.
    near: Floats  # its weights, or 0 if it is lost
    far: Floats
    in_field: Floats  # its chance in the file's field, or as an outsider
    renown: Floats
    area: Ints  # the narrowest that holds it, or -1
    entry: Ints  # or -1
    is_area: Bools
    radius_km: Floats
    is_lost: Bools
    origin: Ints  # the only placement of its parent that it can go with, or NO_PARENT
    # As a parent.
    passes_on: Ints  # its placement, if its children inherit that, or NOT_INHERITED
    sampled: Ints  # its row in `Layout.sampled`, or -1


@frozen
class Layout:
    items: int  # the nodes, the names of `named_positions`, and last the file
    hypotheses: Hypotheses
    named_positions: Ints
    placements: Placements
    samples: Samples
    sampled: Placements  # those that are no position, and then the samples
    placement_of_sampled: Ints
    spread: Spread  # of each of those
    field: Floats  # (candidates, parts)
    outside: Floats  # of each candidate


def lay_out(state: State, weighed: Weighed, modes: Modes, field: Field) -> Layout:
    tree, model = state.tree, state.model
    prominence, candidates = state.prominence, weighed.candidates
    shapes = shape_priors(tree, model)
    samples = sample(
        modes, shapes, prominence, tree, state.task.other_positions, state.stage is ANSWER
    )
    own = at_modes(modes).plus(
        at_candidates(tree, candidates, _guess(state, weighed), model), state.task.fixed
    )
    placements, passed = with_missing(tree, own)
    # The file comes first, and then the modes.
    rows = np.arange(len(placements.node))
    plain = rows[(rows == 0) | (rows > len(modes.node))]
    placement = np.append(plain, 1 + samples.mode)
    sampled, count = placements.take(placement), len(plain)
    sampled.space[count:], sampled.scale_km[count:] = samples.centre, np.exp(samples.shape[:, 0])
    sampled.miss[count:] = 1 / (1 + np.exp(-samples.shape[:, 1]))
    spread = spread_of(sampled, tree, prominence, model, samples.density)
    is_decided = np.append(weighed.given.is_decided, False)[sampled.node]
    spread = replace(spread, outside=spread.outside * np.where(is_decided, DECIDED_OUTSIDERS, 1))
    parts, at_centres = _field_parts(state, weighed, modes, field)
    as_candidates = _of_candidates(state, weighed, parts)
    named = np.flatnonzero((weighed.own_share > 0) & marked(modes.node, len(tree)))
    items = len(tree) + len(named) + 1
    is_named = (sampled.kind == NAMED) & ~np.append(tree.is_fixed, True)[sampled.node]
    held = _hypotheses(sampled.node % items, _priors(state, weighed, sampled, shapes))
    # Each kind of placement fills its own rows of `held`.
    _put(held, is_named, as_candidates.take(sampled.source[is_named]))
    held.prior[is_named] *= sampled.share[is_named] * ~is_decided[is_named]
    if len(modes.node):
        as_samples = _of_samples(state, weighed, modes, samples, held.prior[count:], at_centres)
        _put(held, np.arange(count, len(placement)), as_samples)
    is_fixed = np.append(tree.is_fixed, False)[sampled.node]
    is_point = is_fixed & (sampled.source >= 0)
    has_centre = is_point | np.isfinite(sampled.scale_km)
    held.space[has_centre], held.is_lost[is_point] = sampled.space[has_centre], False
    held.prior[is_fixed] = sampled.mass[is_fixed]
    held.radius_km[is_point] = np.where(
        sampled.entry >= 0, prominence.gazetteer.within.radius_km[sampled.entry], 0
    )[is_point]
    held.origin[:] = np.where((sampled.kind == MISSING) & ~is_fixed, sampled.source, NO_PARENT)
    held.passes_on[:] = np.where(passed[placement], placement, NOT_INHERITED)
    held.sampled[:] = np.arange(len(placement))
    leaves = np.flatnonzero(~tree.holds & ~tree.is_fixed)
    hypotheses = held.plus(
        as_candidates.take(~tree.holds[candidates.node]),
        _hypotheses(leaves, np.ones(len(leaves))),
        _own_names(weighed, as_candidates, named, len(tree)),
    )
    outside = as_candidates.in_field.astype(float)
    del as_candidates  # millions of rows, at first
    hypotheses = hypotheses.take(np.argsort(hypotheses.item, kind="stable"))
    return Layout(
        items, hypotheses, named, placements, samples, sampled, placement, spread, parts, outside
    )


def _guess(state: State, weighed: Weighed) -> Floats:
    """The last stage's belief in each candidate, or else what its name alone suggests."""
    candidates = weighed.candidates
    odds = weighed.decided_odds * candidates.weight[:, FAR] / state.prominence.total[FAR]
    by_name = odds / (group_sum(candidates.node, odds, 0)[candidates.node] + USUALLY_LOST)
    earlier = state.links.belief_in(candidates)
    return np.where(np.isnan(earlier), by_name, earlier)


def _field_parts(
    state: State, weighed: Weighed, modes: Modes, field: Field
) -> tuple[Floats, Floats]:
    tree, candidates = state.tree, weighed.candidates
    node = np.append(candidates.node, modes.node)
    # Spellings of one name would agree on any namesake before the wider field has formed.
    finest_km = SETTLING_KM * (state.stage.is_early or state.stage.search == "first")
    least_km = np.where(((tree.parent < 0) & tree.is_settlement)[node], finest_km, COARSE_KM)
    least_km = np.maximum(least_km, np.append(candidates.radius_km, modes.scale_km))
    narrowing, share = field_factors(state, candidates, modes.node, modes.centre)
    space = np.vstack([candidates.space, modes.centre])
    entry = np.append(candidates.entry, 0 * modes.node)
    parts = field.parts(space, least_km, narrowing, field.unheard(tree, node, entry))
    parts *= share[:, None]
    return parts[: len(candidates.node)], parts[len(candidates.node) :] @ state.model.field_shares


def _hypotheses(item: Ints, prior: Floats, **given: np.ndarray) -> Hypotheses:
    """They are lost unless they have a `space`."""
    usual = _USUAL | {"is_lost": np.bool_("space" not in given)}
    space = given["space"] if "space" in given else np.full((len(item), 3), np.nan)
    columns = {
        name: np.full(len(item), given.get(name, value), value.dtype)
        for name, value in usual.items()
    }
    return Hypotheses(item, space.astype("f"), prior, **columns)


def _put(table: Hypotheses, rows: Ints | Bools, values: Hypotheses) -> None:
    for name, column in vars(table).items():
        column[rows] = getattr(values, name)


def _of_candidates(state: State, weighed: Weighed, parts: Floats) -> Hypotheses:
    candidates, is_area = weighed.candidates, weighed.candidates.rank > ENTRY
    in_field = parts @ state.model.field_shares
    may_be_parent = state.tree.bracketed[candidates.node]
    may_be_parent |= (state.tree.repeats[candidates.node] >= 0) & ~is_area
    return _hypotheses(
        candidates.node,
        weighed.decided_odds,
        space=candidates.space,
        candidate=np.arange(len(candidates.node)),
        near=candidates.weight[:, NEAR],
        far=candidates.weight[:, FAR],
        renown=candidates.renown,
        in_field=chance_outside(state, candidates, in_field),
        area=state.task.gazetteer.lies_in(candidates.entry),
        # A name in brackets, or a town's written twice, may well be the same entry's.
        entry=np.where(may_be_parent, -1, candidates.entry),
        is_area=is_area,
        radius_km=candidates.radius_km * is_area,
    )


def _of_samples(
    state: State, weighed: Weighed, modes: Modes, samples: Samples, prior: Floats, in_field: Floats
) -> Hypotheses:
    prominence, node = state.prominence, modes.node[samples.mode]
    scale_km = np.exp(samples.shape[:, 0])
    given = weighed.given
    prior = prior * given.odds(node, samples.centre, scale_km, samples.density, prominence)
    area = _areas_at(state, modes)[samples.mode]
    far = samples.weight * prominence.total[FAR] / prominence.total[NEAR]
    return _hypotheses(
        node,
        prior,
        space=samples.centre,
        near=samples.weight,
        far=far,
        in_field=far * in_field[samples.mode],
        renown=np.where(area >= 0, LEAST_RENOWN, 1),
        area=area,
        radius_km=scale_km,
    )


def _areas_at(state: State, modes: Modes) -> Ints:
    """A position is a member of whatever holds the entry nearest to it."""
    gazetteer, area = state.task.gazetteer, np.full(len(modes.node), -1)
    placed = state.placements
    in_areas = placed.node[(placed.entry >= 0) & (gazetteer.within.own_area[placed.entry] >= 0)]
    rows = np.flatnonzero(np.isin(state.tree.parent[modes.node], in_areas))
    area[rows] = gazetteer.areas_at(modes.centre[rows])
    return area


def _own_names(weighed: Weighed, as_candidates: Hypotheses, named: Ints, nodes: int) -> Hypotheses:
    """How a position is named does not depend on what else the node might have been."""
    candidates = weighed.candidates
    rows = np.flatnonzero(marked(named, nodes)[candidates.node])
    odds = weighed.odds / weighed.factors["kinds"].odds
    if recorded := weighed.factors.get("recorded"):
        odds = odds / recorded.odds
    own = replace(
        as_candidates.take(rows),
        item=nodes + np.searchsorted(named, candidates.node[rows]),
        prior=odds[rows] * np.where(candidates.rank[rows] > ENTRY, OWN_AREA, 1),
        in_field=np.zeros(len(rows), "f"),
    )
    return own.plus(_hypotheses(nodes + np.arange(len(named)), np.ones(len(named))))


def _priors(state: State, weighed: Weighed, sampled: Placements, shapes: Shapes) -> Floats:
    """Of each placement's kind. Those that are named get theirs with their candidates."""
    tree, nodes = state.tree, len(state.tree)
    chances = kinds.chances(state.model)[kinds.roles(state), len(RANKS) :]
    position, missing, beyond = chances.T.copy()
    witnesses = tree.over_children(weighed.share * tree.is_settlement)
    # Anywhere but at its modes, all of a position's children would have to be lost.
    beyond += position * _all_lost(shapes, witnesses) * (witnesses > 0) * tree.may_have_position
    # In a short gazetteer, children that agree on a place would hardly be told from chance.
    total = state.prominence.total[NEAR]
    by_chance = (total / (total + UNLISTED_NAMES)) ** witnesses.clip(2, MOST_WITNESSES)
    missing *= np.where(tree.may_have_position, by_chance, 1)
    missing += position * ~(tree.may_have_position | tree.is_settlement)
    placed, absent = state.task.decided.placed.node, np.zeros(nodes, bool)
    absent[state.task.decided.settled.node], absent[placed] = True, False
    position[absent] = 0
    missing[absent & tree.is_parish_or_region] = 0
    # No count of children outweighs a person's word.
    missing[placed] = beyond[placed] = 0
    position[placed] *= weighed.given.is_decided[placed]
    table = np.column_stack([np.ones(nodes), position, missing, beyond])
    prior = np.vstack([table, np.ones(4)])[sampled.node, sampled.kind]
    # A parish that a person has placed cannot grow to keep its old links.
    widest_km = np.exp(shapes.mean[:, 0] + WIDEST_DECIDED * shapes.deviation[:, 0])
    widest_km[~weighed.given.is_decided] = np.inf
    # Nor can a part outgrow its wider place, to take in far namesakes of its lost children.
    parts = np.flatnonzero((tree.level == FREE) & state.is_placed[tree.parent])
    widest_km[parts] = state.likeliest.scale_km[tree.parent[parts]].clip(state.model.part.scale_km)
    prior[
        (sampled.kind == POSITION) & (sampled.scale_km > np.append(widest_km, 0)[sampled.node])
    ] = 0
    return prior


def _all_lost(shapes: Shapes, children: Floats) -> Floats:
    """The mean of m ** children over the prior of the miss rate m."""
    points, weights = _NORMAL_POINTS
    rows, found = np.flatnonzero(children), np.ones(len(children))
    miss = 1 / (1 + np.exp(-points * shapes.deviation[rows, 1:] - shapes.mean[rows, 1:]))
    found[rows] = miss ** children[rows, None] @ weights / weights.sum()
    return found
