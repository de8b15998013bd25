"""What the links teach of geography: the maximisation step, for all but names.

Every estimate leans on the prior as if it had been seen a few times, so that a file of one parish
changes little and a national archive is heard in full.
"""

from dataclasses import replace

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.sites import cell_centres, cell_keys
from hiski_linker.linking.geography.chances import MEMBER, NEARBY, OUTSIDE, Chances
from hiski_linker.linking.geography.field import Field
from hiski_linker.linking.geography.placements import IN_FIELD, OF_FARMS, POSITION
from hiski_linker.linking.geography.positions import SHAPES, Modes, shape_class
from hiski_linker.linking.geography.prominence import FAR, NEAR
from hiski_linker.linking.inference.potentials import Solved
from hiski_linker.linking.model import Model, Shape
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import FARM
from hiski_linker.linking.weighing import Weighed
from hiski_linker.solver.arrays import Floats, group_sum
from hiski_linker.solver.numbering import number, sum_alike

# As how many observations each prior counts.
PRIOR_POSITIONS = 3.0  # for the scale and the miss rate
PRIOR_CHILDREN = 200.0  # for the reach, which as a quantile needs many
PRIOR_RATE = 20.0  # for each share of children
PRIOR_LINKS = 2.0  # for each type
POWER_DEVIATION, POWERS = 0.25, np.linspace(0.01, 1.5, 150)  # the prior's, and those tried

# This share of links stands for nine tenths of children: the farthest are the least often linked.
REACH_QUANTILE = 0.94
LEAST_MISSING = 0.17  # false links hide the lost places of a thin gazetteer, and none is whole
LEAST_DEVIATION = 0.3  # positions always differ somewhat
MEDIAN_SCALES = 1.08  # half of a bell lies within this many scales
FIELD_KM = 100.0  # the scale on which the field's mix of entries is judged


def learn_positions(
    model: Model, state: State, modes: Modes, weighed: Weighed, solved: Solved
) -> Model:
    """`modes` are those that were sampled."""
    tree, of_node = state.tree, shape_class(state.tree)
    of_sample = of_node[modes.node[solved.samples.mode]]
    shapes = {
        name: _shape(
            getattr(Model, name), solved.samples.shape, solved.sample_belief * (of_sample == n)
        )
        for n, name in enumerate(SHAPES)
    }
    placed = solved.placements.take(solved.placements.kind == POSITION)
    positioned = group_sum(placed.node, placed.mass, len(tree)) * (weighed.own_share > 0)
    named = group_sum(weighed.candidates.node, solved.candidate, len(tree)) - (
        1 - solved.lost - positioned
    )
    own = _rate(of_node, named.clip(0, positioned), positioned, Model.own_names)
    return replace(model, **shapes, own_names=own)  # type: ignore[arg-type]


def _shape(prior: Shape, shape: Floats, belief: Floats) -> Shape:
    usual = np.log([prior.scale_km, prior.miss_odds])
    count = belief.sum() + PRIOR_POSITIONS
    mean = (belief @ shape + PRIOR_POSITIONS * usual) / count
    squares = belief @ np.square(shape - mean)
    squares += PRIOR_POSITIONS * np.square([prior.scale_deviation, prior.miss_deviation])
    deviation = np.maximum(np.sqrt(squares / count), LEAST_DEVIATION).tolist()
    return Shape(float(np.exp(mean[0])), deviation[0], float(np.exp(mean[1])), deviation[1])


def _rate(
    group: np.ndarray, hits: Floats, trials: Floats, prior: tuple[float, ...]
) -> tuple[float, ...]:
    seen, count = (group_sum(group, x, len(prior))[: len(prior)] for x in (hits, trials))
    return tuple(
        ((seen + PRIOR_RATE * np.array(prior)) / (count + PRIOR_RATE)).clip(1e-4, 0.98).tolist()
    )


def learn_spreads(
    model: Model, state: State, weighed: Weighed, solved: Solved, chances: Chances
) -> Model:
    tree, candidates, best, spread = state.tree, weighed.candidates, chances.best, chances.spread
    parent = tree.parent
    is_sure = state.is_placed | np.isinf(best.scale_km) & (best.mass > 0.9)
    counted = weighed.share * tree.is_settlement * is_sure[parent] * ~tree.is_fixed
    found = (1 - solved.lost) * counted
    by_rate = np.isnan(best.miss)[parent]
    covered = counted * spread.covered[parent] * by_rate
    missing = _rate(spread.spread[parent], (covered - found * by_rate), covered, Model.missing)
    belief, above = solved.candidate * counted[candidates.node], parent[candidates.node]
    ways = chances.ways * belief[:, None]
    outsiders = _rate(spread.spread[above], ways[:, OUTSIDE], belief, Model.outsiders)
    in_area = (ways[:, MEMBER] + ways[:, NEARBY]) * (spread.member[above] > 0)
    members = _rate(np.zeros(len(above), int), ways[:, MEMBER], in_area, (Model.members,))[0]
    is_root = (above < 0) & (candidates.rank == ENTRY)
    parts = solved.field[is_root] * model.field_shares
    seen = belief[is_root] @ (parts / parts.sum(axis=1, keepdims=True))
    seen += PRIOR_RATE * np.array(Model.field_shares)
    sure = ways[:, NEARBY] > 0.5 * np.maximum(counted[candidates.node], 1e-9)
    scales = chances.distance_km / best.scale_km[above]
    of_position = np.where(best.kind[above] == POSITION, shape_class(tree)[above], -1)
    farms = (
        sure
        & (spread.spread[above] == OF_FARMS)
        & (best.source[above] >= 0)
        & (best.entry[above] >= 0)
    )
    usual_km = np.full(int(PRIOR_POSITIONS) + 2, Model.farm_scale_km)
    farm_km = np.median(np.append(chances.distance_km[farms] / MEDIAN_SCALES, usual_km))
    return replace(
        model,
        missing=tuple(np.maximum(missing, LEAST_MISSING).tolist()),
        outsiders=outsiders,
        members=members,
        field_shares=tuple((seen / seen.sum()).tolist()),
        reaches=tuple(
            _reach(scales[sure & (of_position == n)], usual)
            for n, usual in enumerate(Model.reaches)
        ),
        farm_scale_km=max(float(farm_km), Model.farm_scale_km / 3),
    )


def _reach(scales: Floats, usual: float) -> float:
    """The bell fits the bulk of a position's children. How far its outskirts lie is measured."""
    measured = np.quantile(np.append(scales, usual), REACH_QUANTILE)
    weight = len(scales) / (len(scales) + PRIOR_CHILDREN)
    return float(weight * measured + (1 - weight) * usual)


def learn_weights(
    model: Model, state: State, weighed: Weighed, solved: Solved, chances: Chances
) -> Model:
    """Weigh types and sizes by their links, against what the land around their parents offers."""
    tree, candidates = state.tree, weighed.candidates
    prominence, best = state.prominence, chances.best
    gazetteer, classes = prominence.gazetteer, prominence.gazetteer.classes
    parent = tree.parent[candidates.node]
    is_field = chances.spread.spread[parent] == IN_FIELD
    counted = (tree.is_settlement & (tree.level != FARM))[candidates.node] & (
        candidates.rank == ENTRY
    )
    belief = solved.candidate * (
        counted & (candidates.entry >= 0) & (state.is_placed[parent] | is_field)
    )
    # An entry that is written in ten ways was still chosen once.
    belief /= np.maximum(
        sum_alike(belief, np.where(is_field, 0, parent + 1) << 32 | candidates.entry + 1), 1
    )
    local, far = belief * (1 - chances.ways[:, OUTSIDE]), belief * chances.ways[:, OUTSIDE]
    links = group_sum(parent + 1, local, len(tree) + 1)[1:]
    nodes = np.flatnonzero(links > 0.2)
    offered = gazetteer.density.by_class(best.space[nodes], best.scale_km[nodes], len(classes))
    area = chances.spread.area[nodes]
    rows = np.flatnonzero(area >= 0)
    members = gazetteer.areas.members
    offered[rows] = members.by_class(
        np.arange(len(rows)), area[rows], np.ones(len(rows)), (len(rows), len(classes))
    )
    local = local * np.append(links > 0.2, False)[parent]
    offered = np.vstack([offered, _offered_in_field(Field.of(state))]) + 1e-9
    count = np.append(links[nodes], far.sum())
    channel = np.append(chances.spread.channel[nodes], FAR)
    entry_class, log_size = gazetteer.entry_class[candidates.entry], np.log(classes.size)
    types, powers, expected = prominence.types[NEAR][classes.type], [], np.zeros(len(classes))
    for each, usual in zip((NEAR, FAR), Model.size_powers, strict=True):
        own = local * (chances.spread.channel[parent] == each) + far * (each == FAR)
        mix, weight = offered[channel == each] * types, count[channel == each]
        fit = POWERS * (own @ log_size[entry_class]) - weight @ np.log(
            mix @ np.exp(np.outer(log_size, POWERS))
        )
        power = float(POWERS[np.argmax(fit - ((POWERS - usual) / POWER_DEVIATION) ** 2 / 2)])
        mix *= classes.size**power
        expected += weight @ (mix / mix.sum(axis=1, keepdims=True))
        powers.append(power)
    kinds, prior = len(classes.types), classes.priors[:, 0]
    names = classes.types.all().to_list()
    now = np.array([model.types.get(*known) for known in zip(names, prior, strict=True)])
    seen = group_sum(classes.type[entry_class], local + far, kinds)
    learnt = (seen + PRIOR_LINKS) / (
        group_sum(classes.type, expected, kinds) / now + PRIOR_LINKS / prior
    )
    return replace(
        model, size_powers=tuple(powers), types=dict(zip(names, learnt.tolist(), strict=True))
    )


def _offered_in_field(field: Field) -> Floats:
    """How many entries of each class a link in the field had to choose from."""
    gazetteer = field.prominence.gazetteer
    if not len(field.mass):
        return gazetteer.classes.count
    keys, cell = number(cell_keys(field.space, FIELD_KM))
    near = gazetteer.density.by_class(
        cell_centres(keys, FIELD_KM), np.full(len(keys), FIELD_KM), len(gazetteer.classes)
    )
    total = near @ field.prominence.by_class[FAR] + 1e-9
    return group_sum(cell, field.mass, len(keys)) / total @ near
