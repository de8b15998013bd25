"""Ties between rows, by date, order or group: the paper's own edges.

Each label of tie is a mixture of bells and of chance, which is learnt. So where tied rows lie no
nearer each other than any two of the file's places, the tie falls silent.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from hiski_linker.gazetteer.density import closeness
from hiski_linker.gazetteer.sites import apart_km, on_surface
from hiski_linker.linking.geography.smoothing import smoothed
from hiski_linker.linking.model import Model
from hiski_linker.linking.state import NO_TIES, State, Ties
from hiski_linker.linking.tables import TIES
from hiski_linker.linking.tree.arrays import Tree
from hiski_linker.names.texts import in_batches
from hiski_linker.solver.arrays import (
    Bools,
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

SCALES_KM = np.array([6.0, 20.0, 60.0, 200.0])  # and a last share for chance
# Dates come unasked, and must show that they say something. Order and groups were asked for.
BY_CHANCE, ASKED_FOR = (
    np.array([1e-3, 1e-3, 1e-3, 1e-3, 0.996]),
    np.array([0.15, 0.2, 0.15, 0.1, 0.4]),
)
PRIOR_PAIRS = 5.0  # as how many those priors count
LEAST_GAIN, LEAST_EVIDENCE = 0.1, 5.0  # nats: for each pair, and for all of a label's
GAP_DAYS = (2, 8, 64)  # ties of one kind are learnt apart between these
LAGS = 5  # of rows in order
FURTHER = 0.4  # the power of a tie across other rows, which partly repeats the ties through them
MOST_TIES = 6  # the many ties of a much-named place repeat one another, and count as this many
MOST_COUNTED = 24  # of them, so that the cost follows the places and not the rows
FAINTEST_ANCHOR, MOST_LOG_ODDS = 0.05, 200.0  # the second keeps the odds finite
BLUR = 0.95  # a lost place lies about this many of its tie's scales from the other end
NARROW_KM = 30.0  # a parent of this scale says more of where a lost place lies than its ties do
SILENT = 0.97  # a tie that is chance this often is left out
WIDEST_KM = 30.0  # a row that names a wider area says too little of where it was
STEPS = 40  # of expectation-maximisation
MOST_ANCHORS = 8  # tied places that a lost one takes its point from
FEWEST_TRIALS = 20  # linked places, by which the radius of such a point is measured
BATCH_POINTS = 8000  # their ties fit the processor's cache
USUAL_SPREADS = 2.0  # what that gives before there are any


def ties_between_nodes(
    ties: pl.DataFrame | None, places: pl.DataFrame, ends: pl.Series, tree: Tree
) -> pl.DataFrame:
    """TIES between nodes, from those between places and from the order of their visits."""
    if (ties is None or ties.is_empty()) and not places["visit"].count():
        return pl.DataFrame(schema=TIES)
    visits = places.select("visit", row=pl.int_range(pl.len())).drop_nulls()
    in_order = [
        visits.join(visits.with_columns(pl.col("visit") - lag), on="visit").select(
            kind=pl.lit("order" if lag == 1 else "order, further"),
            one="row",
            other="row_right",
            count=1,
        )
        for lag in range(1, LAGS + 1)
    ]
    given = pl.DataFrame(schema=TIES) if ties is None else ties
    rows = pl.concat([given, *in_order], how="diagonal_relaxed")
    node = pl.lit(pl.Series(tree.stands_for).gather(ends))
    one, other = node.gather("one"), node.gather("other")
    rows = rows.with_columns(one=one, other=other).filter(pl.col("one") != pl.col("other"))
    rows = rows.with_columns(
        one=pl.min_horizontal("one", "other"), other=pl.max_horizontal("one", "other")
    )
    # Two places are tied once, however often their rows meet, and by their shortest gap.
    rows = rows.group_by("kind", "one", "other").agg(pl.min("days"), pl.sum("count"))
    return rows.select(*TIES).cast(pl.Schema(TIES)).sort("kind", "one", "other")


def labelled(ties: pl.DataFrame) -> Ties:
    if ties.is_empty():
        return NO_TIES
    gap = pl.col("days").fill_null(0)
    gaps = pl.sum_horizontal(gap >= days for days in GAP_DAYS)
    label = ties.select(pl.format("{}:{}", "kind", gaps)).to_series()
    return Ties(label.to_numpy().astype(str), ties["one"].to_numpy(), ties["other"].to_numpy())


def _prior(label: str) -> Floats:
    return BY_CHANCE if label.rpartition(":")[0] in ("date", "row") else ASKED_FOR


def _speaking(ties: Ties, model: Model) -> dict[str, Floats]:
    """The shares of each label that says something."""
    shares = {label: np.array(model.ties.get(label, _prior(label))) for label in ties.by_label}
    return {label: each for label, each in shares.items() if each[-1] < SILENT}


def without_silent(ties: Ties, model: Model) -> Ties:
    return ties.take(np.isin(ties.label, list(_speaking(ties, model))))


def by_label(state: State) -> Iterator[tuple[Ties, Floats]]:
    for label, shares in _speaking(state.task.ties, state.model).items():
        yield state.task.ties.by_label[label], shares


def sure_points(state: State) -> tuple[Floats, Floats]:
    """Each node's likeliest point, and the belief in it; 0 for a node that has none to speak of."""
    links, fixed, nodes = state.links, state.task.fixed, len(state.tree)
    radius_km = state.task.gazetteer.within.radius_km
    node, entry = np.append(links.node, fixed.node), np.append(links.entry, fixed.entry)
    belief = np.append(links.belief, fixed.mass * (fixed.source >= 0))
    belief = belief * ((entry < 0) | (radius_km[entry] <= WIDEST_KM))
    best = group_argmax(node, belief, nodes)
    space = np.vstack([links.space, fixed.space, np.zeros(3)])
    # Entries that lie together are one point.
    near = apart_km(space[:-1], space[best[node]]) < SCALES_KM[0]
    return space[best], group_sum(node, belief * near, nodes).clip(0, 1)


def rarity_of_nearness(state: State, space: Floats) -> Floats:
    """(points, bells): the mean of each bell from a point to the file's tied places, to the −½."""
    ties, (points, belief) = state.task.ties, sure_points(state)
    mass = belief * np.bincount(np.append(ties.one, ties.other), minlength=len(belief))
    points, mass = points[belief > 0.3], mass[belief > 0.3]
    usual = mass.mean() if mass.any() else 1.0
    sums = [smoothed(points, mass, space, scale_km) for scale_km in SCALES_KM.tolist()]
    return ((np.column_stack(sums) + usual) / (mass.sum() + usual)) ** -0.5


def learn_ties(model: Model, state: State) -> Model:
    if not len(state.task.ties.one):
        return model
    points, belief = sure_points(state)
    rarity, learnt = rarity_of_nearness(state, points + (belief == 0)[:, None]), {}
    for label, ties in state.task.ties.by_label.items():
        is_sure = (belief[ties.one] > 0.5) & (belief[ties.other] > 0.5)
        if not is_sure.any():
            continue
        one, other = ties.one[is_sure], ties.other[is_sure]
        near = closeness(apart_km(points[one], points[other])[:, None] / SCALES_KM)
        odds = np.column_stack([near * rarity[one] * rarity[other], np.ones(len(one))])
        shares, weight = np.full(len(BY_CHANCE), 1 / len(BY_CHANCE)), belief[one] * belief[other]
        for _ in range(STEPS):
            seen = (weight / (odds @ shares)) @ odds * shares + PRIOR_PAIRS * _prior(label)
            shares = seen / seen.sum()
        gain, is_asked_for = weight @ np.log(odds @ shares), _prior(label) is ASKED_FOR
        is_silent = gain < max(LEAST_GAIN * weight.sum(), LEAST_EVIDENCE)
        is_silent &= not is_asked_for or weight.sum() > LEAST_EVIDENCE / LEAST_GAIN
        learnt[label] = tuple((BY_CHANCE if is_silent else shares).tolist())
    return replace(model, ties=learnt) if learnt else model


def tied_positions(state: State) -> tuple[Floats, Floats]:
    """Where each node's tied places say that it lies, and within what radius, or NaN.

    The radius is measured: by how far the linked nodes lie from the point that they would get.
    """
    nodes = len(state.tree)
    centres, radius_km = np.ones((nodes, 3)), np.full(nodes, np.nan)
    parts = [_anchors(ties, shares) for ties, shares in by_label(state)]
    if not parts:
        return centres, radius_km
    points, belief = sure_points(state)
    node, anchor, pull, usual_km = map(np.concatenate, zip(*parts, strict=True))
    pull = pull * belief[anchor] * (belief[anchor] > 0.5)
    order = np.lexsort((anchor, -pull, node))
    order = order[pull[order] > 0]
    order = order[
        np.arange(len(order)) - offsets_of(node[order], nodes)[node[order]] < MOST_ANCHORS
    ]
    node, space, pull, usual_km = node[order], points[anchor[order]], pull[order], usual_km[order]
    # Start from the anchor that most others lie near, and take the mean of those.
    offsets = offsets_of(node, nodes)
    one, other = runs_of(offsets, node)
    near = closeness(apart_km(space[one], space[other]) / (2 * usual_km[other])) * pull[other]
    best = group_argmax(node, group_sum(one, near, len(node)), nodes)
    weight = closeness(apart_km(space, space[best[node]]) / (2 * usual_km)) * pull
    has = best >= 0
    centres[has] = on_surface(group_sum_rows(node, weight[:, None] * space, nodes)[has])
    log_km = np.log(np.hypot(apart_km(space, centres[node]), usual_km))
    spread_km = np.exp(
        group_sum(node, pull * log_km, nodes) / (group_sum(node, pull, nodes) + 1e-300)
    )
    trials = has & (belief > 0.8)
    errors = apart_km(points[trials], centres[trials]) / spread_km[trials]
    spreads = np.quantile(errors, 0.9) if len(errors) >= FEWEST_TRIALS else USUAL_SPREADS
    radius_km[has] = spreads * spread_km[has]
    return centres, radius_km


def _anchors(ties: Ties, shares: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """Each tie both ways, with how much it says, and the usual distance when it does."""
    says = 1 - shares[-1]
    usual_km = np.exp(shares[:-1] @ np.log(SCALES_KM) / says)
    node, anchor = np.append(ties.one, ties.other), np.append(ties.other, ties.one)
    pull = says / usual_km * (says > 0.5)
    return node, anchor, np.full(len(node), pull), np.full(len(node), usual_km)


def says_nothing(model: Model, kind: str) -> bool:
    return all(
        shares[-1] >= SILENT for label, shares in model.ties.items() if label.startswith(kind)
    )


def power_of(ties: Ties) -> float:
    return FURTHER if str(ties.label[0]).startswith("order, further") else 1.0


@frozen
class TiedPoints(Rows):
    """Each tie both ways, by the node that it speaks for, from a place that has a point."""

    node: Ints
    other: Ints
    is_direct: Bools
    space: Floats
    belief: Floats
    rarity: Floats  # see `rarity_of_nearness`
    shares: Floats
    power: Floats

    @classmethod
    def of(cls, state: State) -> "TiedPoints":
        points, belief = sure_points(state)
        rarity = rarity_of_nearness(state, points + (belief == 0)[:, None])
        parts = []
        for ties, shares in by_label(state):
            node, other = np.append(ties.one, ties.other), np.append(ties.other, ties.one)
            each = np.tile(shares, (len(node), 1)), np.full(len(node), power_of(ties))
            parts.append(
                cls(node, other, each[1] == 1, points[other], belief[other], rarity[other], *each)
            )
        tied = parts[0].plus(*parts[1:])
        tied = tied.take(tied.belief > FAINTEST_ANCHOR)
        tied = tied.take(group_rank(tied.node, tied.power * tied.belief) < MOST_COUNTED)
        count = group_sum(tied.node, tied.power, 0)[tied.node]
        tied = replace(tied, power=tied.power * np.minimum(MOST_TIES / count, 1))
        return tied.take(np.argsort(tied.node, kind="stable"))

    def at(
        self, node: Ints, space: Floats, rarity: Floats, blur_km: Floats, nodes: int
    ) -> tuple[Floats, Floats]:
        """For each node at a point: the log of its ties' product, and their sum."""
        offsets, bells = offsets_of(self.node, nodes), (self.shares[:, :-1] * self.rarity).T

        def part(rows: slice) -> Floats:
            which, tie = runs_of(offsets, node[rows])
            step = space[rows].take(which, 0) - self.space.take(tie, 0)
            km = np.sqrt(np.einsum("ij,ij->i", step, step) + blur_km[rows].take(which) ** 2)
            odds = self.shares[:, -1].take(tie)
            for scale_km, theirs, own in zip(SCALES_KM, bells, rarity[rows].T, strict=True):
                odds += closeness(km / scale_km) * theirs.take(tie) * own.take(which)
            odds = 1 + self.belief[tie] * (odds ** self.power[tie] - 1)
            return np.array([group_sum(which, x, len(node[rows])) for x in (np.log(odds), odds)])

        product, total = np.hstack(in_batches(part, len(node), BATCH_POINTS))
        return product, total


def log_odds_if_lost(state: State, tied: TiedPoints) -> Floats:
    """What each node's ties say of it on average, wherever it lies.

    A lost place lies near its tied places too. Without this, any look-alike there would beat it.
    The tied places themselves serve as importance samples, or a narrow parent does.
    """
    nodes = len(state.tree)
    count = np.bincount(tied.node, minlength=nodes)
    drawn = tied.take(group_rank(tied.node, tied.belief * tied.power) < MOST_ANCHORS)
    says = (1 - drawn.shares[:, -1] ** drawn.power) * drawn.belief
    usual_km = np.exp(drawn.shares[:, :-1] @ np.log(SCALES_KM) / (1 - drawn.shares[:, -1]))
    product, total = tied.at(drawn.node, drawn.space, drawn.rarity, BLUR * usual_km, nodes)
    by_chance = 1 + tied.belief * (tied.shares[:, -1] ** tied.power - 1)
    far = np.exp(group_sum(tied.node, np.log(by_chance), nodes))
    # Only what the bells add is sampled, so that a faint tie changes little.
    added = np.exp(product.clip(max=MOST_LOG_ODDS)) - far[drawn.node]
    near = says * added / (total - group_sum(tied.node, by_chance, nodes)[drawn.node]).clip(1e-9)
    odds = far + group_sum(drawn.node, near, nodes) * (count / MOST_ANCHORS).clip(1)
    found = np.log(odds + 1e-100)
    above = state.placements.take(state.placements.best(nodes)[state.tree.parent])
    inside = np.flatnonzero(state.is_placed[state.tree.parent] & (above.scale_km < NARROW_KM))
    space, blur_km = above.space[inside], above.scale_km[inside]
    found[inside] = tied.at(inside, space, rarity_of_nearness(state, space), blur_km, nodes)[0]
    return found.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)
