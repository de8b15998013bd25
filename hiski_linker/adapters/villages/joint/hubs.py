"""A hub is a parish or a region. Its state is a centre, a scale and a miss rate.

Those are continuous, and the solver takes candidates. So we keep each hub's likely modes, draw a
fixed pattern of states around them, and weight the states as importance sampling does. After each
solve the modes move to where the belief went.
"""

from dataclasses import dataclass, replace
from functools import cache
from statistics import NormalDist

import numpy as np

from hiski_linker.adapters.villages.joint.atlas import AREA, Ground
from hiski_linker.adapters.villages.verdicts import PLACED_MASS
from hiski_linker.solver.arrays import (
    Floats,
    Ints,
    Rows,
    expand,
    group_argmax,
    group_rank,
    group_sum,
    group_sum_rows,
    offsets_of,
)
from hiski_linker.solver.geometry import EARTH_RADIUS_KM

SEED_STATES, MINOR_STATES, MAJOR_STATES = 3, 8, 24  # for untried, unlikely and likely modes
MAJOR_MASS, LEAST_MASS, MOST_MODES = 0.1, 0.002, 24  # rarer modes change no answer
WIDENING = 1.15  # a proposal must be wider than the belief that it samples
MEMORY = 0.2  # of the old variance: stops a mode from collapsing on its best state
SEED_MEMORY = 0.6  # a seed's few states say little about its width
INFORMATION = (2.5, 0.2)  # Fisher's, in one member: on the log scale and the logit miss rate
LIKE_SCALES = 5.0  # the ratio of the largest to the smallest
SEED_SPREAD = 0.7  # scales
LOG_SCALE_RANGE = np.log([0.3, 5000])
LOGIT_MISS_RANGE = (-6, 6)
UNSEEN_ENTRIES, UNSEEN_SCALE_KM = 0.3, 6.0  # far fewer than any gazetteer has at that scale
EMPTY_LAND = 0.03  # the Z of land that counts as half empty
WIDEST_SPREAD = 1.5  # scales


@dataclass(frozen=True)
class Shapes(Rows):
    """Normal distributions over (log scale in km, logit miss rate)."""

    mean: Floats  # (rows, 2)
    deviation: Floats  # (rows, 2)


@dataclass(frozen=True)
class Modes(Shapes):
    hub: Ints
    centre: Floats  # (modes, 3) in space
    spread_km: Floats  # of the centre, along each axis
    mass: Floats  # the probability that the hub is here; NaN for a seed not yet tried

    @property
    def scale_km(self) -> Floats:
        return np.exp(self.mean[:, 0])

    def share(self) -> Floats:
        """Each mode's probability, given that its hub is at one of them."""
        return self.mass / (group_sum(self.hub, np.nan_to_num(self.mass), 0) + 1e-300)[self.hub]

    def placed(self) -> "Modes":
        """Those that hold most of their hub's probability."""
        return self.take(self.mass > PLACED_MASS)

    def best(self, hubs: int) -> Ints:
        """Each hub's likeliest mode, or -1."""
        return group_argmax(self.hub, np.nan_to_num(self.mass), hubs)

    def best_mass(self, hubs: int) -> Floats:
        return np.append(np.nan_to_num(self.mass), 0)[self.best(hubs)]


@dataclass(frozen=True)
class States(Rows):
    hub: Ints
    mode: Ints
    centre: Floats
    shape: Floats  # (states, 2) log scale, logit miss rate
    density: Floats  # Z, with UNSEEN_ENTRIES
    log_prior: Floats

    @property
    def scale_km(self) -> Floats:
        return np.exp(self.shape[:, 0])

    @property
    def found(self) -> Floats:
        """The probability that a member is in the gazetteer."""
        return (1 - unseen(self.scale_km) / self.density) / (1 + np.exp(self.shape[:, 1]))

    @property
    def weight(self) -> Floats:
        """Times an entry's weight and f: the probability that a member is that entry."""
        return 1 / (1 + np.exp(self.shape[:, 1])) / self.density


def unseen(scale_km: Floats) -> Floats:
    """Added to Z for the places that the gazetteer lacks, so that empty land is not free."""
    return UNSEEN_ENTRIES * np.maximum(scale_km / UNSEEN_SCALE_KM, 1) ** 2


def thickness(density: Floats, scale_km: Floats) -> Floats:
    """What a centre's prior is in proportion to: the entries there, and little on empty land."""
    entries = density - unseen(scale_km)
    return (entries + UNSEEN_ENTRIES) * (entries + EMPTY_LAND**2) / (entries + EMPTY_LAND)


def seeds(hub: Ints, centre: Floats, prior: Shapes) -> Modes:
    spread_km = SEED_SPREAD * np.exp(prior.mean[hub, 0])
    untried = np.full(len(hub), np.nan)
    return Modes(prior.mean[hub], prior.deviation[hub], hub, centre, spread_km, untried)


def with_seeds(modes: Modes, new: Modes) -> Modes:
    """Add the seeds that no mode of their hub already covers."""
    both = modes.plus(new)
    both = both.take(np.argsort(both.hub, kind="stable"))
    covered = ~np.isnan(both.mass[_absorber(both, np.nan_to_num(both.mass, nan=-1))])
    return both.take(~(np.isnan(both.mass) & covered))


def sample(modes: Modes, prior: Shapes, ground: Ground) -> States:
    """States around each mode. A centre is as likely as entries of `total` weight are thick."""
    counts = np.select(
        [np.isnan(modes.mass), modes.share() < MAJOR_MASS],
        [SEED_STATES, MINOR_STATES],
        MAJOR_STATES,
    )
    parts = []
    for count in (SEED_STATES, MINOR_STATES, MAJOR_STATES):
        mode = np.flatnonzero(counts == count)
        chosen, draws = modes.take(mode), _pattern(count)
        shape = chosen.mean[:, None] + chosen.deviation[:, None] * draws[:, 2:]
        scale_km = np.exp(shape[..., 0])
        # The wider a hub is, the less its members say about its centre.
        spread_km = scale_km * (chosen.spread_km / chosen.scale_km)[:, None]
        centre = _displace(chosen.centre, spread_km[..., None] * draws[:, :2])
        density = _density(ground, centre, scale_km) + unseen(scale_km)
        usual = prior.take(chosen.hub)
        surprise = np.square((shape - usual.mean[:, None]) / usual.deviation[:, None]).sum(axis=2)
        volume = (
            2 * np.pi * spread_km**2 * (chosen.deviation / usual.deviation).prod(axis=1)[:, None]
        )
        log_prior = np.log(
            thickness(density, scale_km) / (ground.total * AREA * scale_km**2) * volume / count
        )
        log_prior += (np.square(draws).sum(axis=1) - surprise) / 2
        mode = np.repeat(mode, count)
        flat = (centre.reshape(-1, 3), shape.reshape(-1, 2), density.ravel(), log_prior.ravel())
        parts.append(States(modes.hub[mode], mode, *flat))
    states = parts[0].plus(*parts[1:])
    return states.take(np.argsort(states.hub, kind="stable"))


def _density(ground: Ground, centre: Floats, scale_km: Floats) -> Floats:
    """The atlas wants groups of like scale, and a mode's states are in order of scale."""
    density = np.empty(scale_km.shape)
    varied = scale_km[:, -1] > LIKE_SCALES * scale_km[:, 0]
    for rows, size in ((~varied, scale_km.shape[1]), (varied, -(-scale_km.shape[1] // 4))):
        groups = centre[rows].reshape(-1, size, 3), scale_km[rows].reshape(-1, size)
        density[rows] = ground.density(*groups).reshape(-1, scale_km.shape[1])
    return density


def at_modes(modes: Modes, states: States) -> States:
    """The states with priors that make each mode as likely as it is already believed to be."""
    share = modes.mass[states.mode] / np.bincount(states.mode)[states.mode]
    return replace(states, log_prior=np.log(share))


def follow(modes: Modes, states: States, belief: Floats, prior: Shapes, members: Floats) -> Modes:
    """The modes moved to their states' belief, with near ones merged and unlikely ones dropped."""
    count = len(modes.hub)
    belief = belief + 1e-200
    mode = _absorber(modes, group_sum(states.mode, belief, count))[states.mode]
    mass = group_sum(mode, belief, count)
    weight = belief / mass[mode]
    values = np.hstack([states.centre, states.shape])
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
    # Few states make a belief look narrower than its members could have made it.
    known = np.maximum(members[modes.hub], 1)
    information = (
        prior.deviation[modes.hub] ** -2 + np.outer(known, INFORMATION) - [INFORMATION[0], 0]
    )
    scale_km = np.exp(shape[:, 0])
    spread_km = np.sqrt(spread).clip(scale_km / np.sqrt(known), scale_km * WIDEST_SPREAD)
    moved = Modes(
        shape,
        np.sqrt(np.maximum(deviation, 1 / information)),
        modes.hub,
        mean[:, :3],
        spread_km,
        mass,
    )
    rank = group_rank(modes.hub, mass)
    moved = moved.take((moved.share() > LEAST_MASS) & (rank < MOST_MODES))
    return replace(moved, centre=on_surface(moved.centre))


def _absorber(modes: Modes, mass: Floats) -> Ints:
    """For each mode, the heaviest of its hub's that overlaps it, which may be itself."""
    offsets = offsets_of(modes.hub, 0)
    mode, other = expand(offsets[modes.hub], np.diff(offsets)[modes.hub])
    apart_km = np.linalg.norm(modes.centre[mode] - modes.centre[other], axis=1)
    reach_km = modes.spread_km + modes.scale_km / 2
    overlap = apart_km <= reach_km[mode] + reach_km[other]
    overlap &= np.abs(modes.mean[mode, 0] - modes.mean[other, 0]) < np.log(LIKE_SCALES)
    heaviest = other[group_argmax(mode, np.where(overlap, mass[other], -np.inf), len(mass))]
    return heaviest[heaviest]


@cache
def _pattern(count: int) -> Floats:
    """(count, 4) evenly spread standard normal draws, the same in every run."""
    if count == SEED_STATES:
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
    """(modes, 3) points moved by (modes, states, 2) steps along the ground."""
    up = centre / EARTH_RADIUS_KM
    across = np.cross(up, np.eye(3)[np.abs(up).argmin(axis=1)])
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return on_surface(centre[:, None] + offsets_km @ np.stack([across, np.cross(up, across)], 1))


def on_surface(space: Floats) -> Floats:
    return space * (EARTH_RADIUS_KM / np.linalg.norm(space, axis=-1, keepdims=True))
