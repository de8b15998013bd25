"""A position that a node's children reveal: a centre, a scale and a miss rate.

Those are continuous, and the solver takes candidates. So we keep each node's likely modes, draw a
fixed pattern of samples around them, and weight the samples as importance sampling does. After each
solve the modes move to where the belief went.
"""

from dataclasses import replace
from functools import cache
from statistics import NormalDist

import numpy as np

from hiski_linker.gazetteer.density import AREA
from hiski_linker.gazetteer.sites import apart_km, on_surface
from hiski_linker.linking.geography.prominence import AS_FARM, NEAR, UNSEEN_ENTRIES, Prominence
from hiski_linker.linking.model import Model
from hiski_linker.linking.tree.arrays import PARISH, Tree
from hiski_linker.solver.arrays import (
    Floats,
    Ints,
    Rows,
    frozen,
    group_argmax,
    group_rank,
    group_sum,
    group_sum_rows,
    offsets_of,
    runs_of,
)
from hiski_linker.solver.geometry import EARTH_RADIUS_KM

SHAPES = ("parish", "region", "part")  # the fields of the model that hold each class's prior
SEED_SAMPLES, MINOR_SAMPLES, MAJOR_SAMPLES = 3, 8, 16  # for untried, unlikely and likely modes
LAST_SAMPLES = 4  # times as many for the answers, where noise would show
FEW_POSITIONS = 120  # fewer get up to four times as many samples, since they cost next to nothing
MAJOR_MASS, LEAST_MASS, MOST_MODES = 0.1, 0.002, 24  # rarer modes change no answer
WIDENING = 1.15  # a proposal must be wider than the belief that it samples
MEMORY = 0.2  # of the old variance: stops a mode from collapsing on its best sample
SEED_MEMORY = 0.6  # a seed's few samples say little about its width
INFORMATION = (2.5, 0.2)  # Fisher's, in one child: on the log scale and the logit miss rate
LIKE_SCALES = 5.0  # the ratio of the largest to the smallest
SEED_SPREAD, WIDEST_SPREAD = 0.7, 1.5  # scales
LOG_SCALE_RANGE = np.log([0.3, 5000])  # from a hamlet to a continent
LOGIT_MISS_RANGE = (-6, 6)
EMPTY_LAND = 0.03  # the Z of land that counts as half empty


@frozen
class Shapes(Rows):
    """Normal distributions over (log scale in km, logit miss rate)."""

    mean: Floats  # (rows, 2)
    deviation: Floats  # (rows, 2)


@frozen
class Modes(Shapes):
    node: Ints
    centre: Floats  # (modes, 3) in space
    spread_km: Floats  # of the centre, along each axis
    mass: Floats  # the probability that the node is here; NaN for a seed not yet tried

    @property
    def scale_km(self) -> Floats:
        return np.exp(self.mean[:, 0])

    def share(self) -> Floats:
        """Each mode's probability, given that its node is at one of them."""
        return self.mass / (group_sum(self.node, np.nan_to_num(self.mass), 0) + 1e-300)[self.node]


@frozen
class Samples(Rows):
    mode: Ints
    centre: Floats
    shape: Floats  # (samples, 2) log scale, logit miss rate
    density: Floats  # Z
    # As an entry's weight: a centre is as likely as entries are thick around it.
    weight: Floats


def shape_class(tree: Tree) -> Ints:
    """Each node's position in SHAPES."""
    return np.where(tree.is_parish_or_region, tree.level - PARISH, 2)


def shape_priors(tree: Tree, model: Model) -> Shapes:
    table = np.array([[*vars(getattr(model, name)).values()] for name in SHAPES])[shape_class(tree)]
    return Shapes(np.log(table[:, ::2]), table[:, 1::2])


def thickness(density: Floats) -> Floats:
    """What a centre's prior is in proportion to: the entries there, and little on empty land."""
    return (density + UNSEEN_ENTRIES) * (density + EMPTY_LAND**2) / (density + EMPTY_LAND)


def seeds(node: Ints, centre: Floats, prior: Shapes) -> Modes:
    spread_km = SEED_SPREAD * np.exp(prior.mean[node, 0])
    untried = np.full(len(node), np.nan)
    return Modes(prior.mean[node], prior.deviation[node], node, centre, spread_km, untried)


NO_MODES = seeds(np.empty(0, np.int64), np.empty((0, 3)), Shapes(*np.empty((2, 0, 2))))


def with_seeds(modes: Modes, new: Modes) -> Modes:
    """Add the seeds that no mode of their node already covers."""
    both = modes.plus(new)
    both = both.take(np.argsort(both.node, kind="stable"))
    covered = ~np.isnan(both.mass[_absorber(both, np.nan_to_num(both.mass, nan=-1))])
    return both.take(~(np.isnan(both.mass) & covered))


def sample(
    modes: Modes, prior: Shapes, prominence: Prominence, tree: Tree, elsewhere: int, is_last: bool
) -> Samples:
    """Samples around each mode, in the modes' order.

    The file has so many positions `elsewhere`: a part that is solved again is sampled as the whole.
    """
    more = int(np.clip(FEW_POSITIONS // (1 + tree.may_have_position.sum() + elsewhere), 1, 4))
    more *= LAST_SAMPLES if is_last else 1
    sizes = SEED_SAMPLES, more * MINOR_SAMPLES, more * MAJOR_SAMPLES
    counts = np.select([np.isnan(modes.mass), modes.share() < MAJOR_MASS], sizes[:2], sizes[2])
    parts = [Samples(NO_MODES.node, NO_MODES.centre, NO_MODES.mean, *np.empty((2, 0)))]
    channels = np.where(tree.holds_farms[modes.node], AS_FARM, NEAR)
    for count, channel in sorted({*zip(counts.tolist(), channels.tolist(), strict=True)}):
        mode = np.flatnonzero((counts == count) & (channels == channel))
        chosen, draws = modes.take(mode), _pattern(count)
        shape = chosen.mean[:, None] + chosen.deviation[:, None] * draws[:, 2:]
        scale_km = np.exp(shape[..., 0])
        # The wider a node is, the less its children say about its centre.
        spread_km = scale_km * (chosen.spread_km / chosen.scale_km)[:, None]
        centre = _displace(chosen.centre, spread_km[..., None] * draws[:, :2])
        density = _density(prominence, channel, centre, scale_km)
        usual = prior.take(chosen.node)
        surprise = np.square((shape - usual.mean[:, None]) / usual.deviation[:, None]).sum(axis=2)
        volume = 2 * np.pi * spread_km**2
        volume *= (chosen.deviation / usual.deviation).prod(axis=1)[:, None]
        weight = thickness(density) / (AREA * scale_km**2) * volume / count
        weight *= np.exp((np.square(draws).sum(axis=1) - surprise) / 2)
        weight *= prominence.total[NEAR] / prominence.total[channel]
        flat = (centre.reshape(-1, 3), shape.reshape(-1, 2), density.ravel(), weight.ravel())
        parts.append(Samples(np.repeat(mode, count), *flat))
    samples = parts[0].plus(*parts[1:])
    return samples.take(np.argsort(samples.mode, kind="stable"))


def _density(prominence: Prominence, channel: int, centre: Floats, scale_km: Floats) -> Floats:
    """Z is summed for groups of like scale, and a mode's samples are in order of scale."""
    density, count = np.empty(scale_km.shape), scale_km.shape[1]
    varied = scale_km[:, -1] > LIKE_SCALES * scale_km[:, 0]
    for rows, size in ((~varied, count), (varied, -(-count // 4))):
        groups = centre[rows].reshape(-1, size, 3), scale_km[rows].reshape(-1, size)
        found = prominence.gazetteer.density.total(prominence.by_class[channel], *groups)
        density[rows] = found.reshape(-1, count)
    return density


def follow(modes: Modes, samples: Samples, belief: Floats, prior: Shapes, members: Floats) -> Modes:
    """The modes moved to their samples' belief, with near ones merged and unlikely ones dropped."""
    count = len(modes.node)
    belief = belief + 1e-200
    mode = _absorber(modes, group_sum(samples.mode, belief, count))[samples.mode]
    mass = group_sum(mode, belief, count)
    weight = belief / mass[mode]
    values = np.hstack([samples.centre, samples.shape])
    mean = group_sum_rows(mode, weight[:, None] * values, count)
    # Measuring from half-way back keeps a mode wide while it is still travelling.
    origin = (mean + np.hstack([modes.centre, modes.mean])) / 2
    squares = np.square(values - origin[mode]) * weight[:, None]
    variance = group_sum_rows(mode, squares, count)
    memory = np.where(np.isnan(modes.mass), SEED_MEMORY, MEMORY)
    spread = (1 - memory) * variance[:, :3].sum(axis=1) / 2 * WIDENING**2
    spread += memory * modes.spread_km**2
    deviation = (1 - memory[:, None]) * variance[:, 3:] * WIDENING**2
    deviation += memory[:, None] * modes.deviation**2
    shape = mean[:, 3:].clip(*np.transpose([LOG_SCALE_RANGE, LOGIT_MISS_RANGE]))
    # Few samples make a belief look narrower than the children could have made it.
    known = np.maximum(members[modes.node], 1)
    information = prior.deviation[modes.node] ** -2 + np.outer(known, INFORMATION)
    deviation = np.sqrt(np.maximum(deviation, 1 / (information - [INFORMATION[0], 0])))
    scale_km = np.exp(shape[:, 0])
    spread_km = np.sqrt(spread).clip(scale_km / np.sqrt(known), scale_km * WIDEST_SPREAD)
    moved = Modes(shape, deviation, modes.node, mean[:, :3], spread_km, mass)
    moved = moved.take((moved.share() > LEAST_MASS) & (group_rank(modes.node, mass) < MOST_MODES))
    return replace(moved, centre=on_surface(moved.centre))


def _absorber(modes: Modes, mass: Floats) -> Ints:
    """For each mode, the heaviest of its node's that overlaps it, which may be itself."""
    offsets = offsets_of(modes.node, 0)
    mode, other = runs_of(offsets, modes.node)
    reach_km = modes.spread_km + modes.scale_km / 2
    overlap = apart_km(modes.centre[mode], modes.centre[other]) <= reach_km[mode] + reach_km[other]
    overlap &= np.abs(modes.mean[mode, 0] - modes.mean[other, 0]) < np.log(LIKE_SCALES)
    heaviest = other[group_argmax(mode, np.where(overlap, mass[other], -np.inf), len(mass))]
    return heaviest[heaviest]


@cache
def _pattern(count: int) -> Floats:
    """(count, 4) evenly spread standard normal draws, the same in every run."""
    if count == SEED_SAMPLES:
        # All at the seed itself: one usual, one with most names missed (as old spellings are, until
        # they are learnt), and one wide.
        return np.array([[0, 0, -0.3, 0], [0, 0, 0, 2.5], [0, 0, 1.1, 0]])
    # Roberts's additive sequence, whose ratio solves x⁵ = x + 1, with each draw mirrored.
    uniform = (0.5 + np.outer(np.arange(1, count // 2 + 1), 1.1673039783 ** -np.arange(1, 5))) % 1
    draws = np.vectorize(NormalDist().inv_cdf)(uniform)
    draws = np.vstack([draws, -draws])
    variances, axes = np.linalg.eigh(draws.T @ draws / count)
    draws = draws @ axes / np.sqrt(variances) @ axes.T
    return draws[np.argsort(draws[:, 2])]


def _displace(centre: Floats, offsets_km: Floats) -> Floats:
    """(modes, 3) points moved by (modes, samples, 2) steps along the ground."""
    up = centre / EARTH_RADIUS_KM
    across = np.cross(up, np.eye(3)[np.abs(up).argmin(axis=1)])
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return on_surface(centre[:, None] + offsets_km @ np.stack([across, np.cross(up, across)], 1))
