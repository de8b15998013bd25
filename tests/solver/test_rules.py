"""The baselines, fixed items, and the three layouts against each other and against plain loops."""

from itertools import count, product

import numpy as np
import pytest

from hiski_linker.solver import Candidates, Edges, Grid, Network, Problem, solve
from hiski_linker.solver.geometry import manhattan
from hiski_linker.solver.kernels import PowerLaw
from hiski_linker.solver.rules import RULES

KERNEL = PowerLaw(0.5, -1.5)


def on_a_line(*places, priors=None):
    item = np.repeat(np.arange(len(places)), [len(own) for own in places])
    x = np.concatenate(places).astype(float)
    log_prior = np.zeros(len(x)) if priors is None else np.log(np.concatenate(priors))
    return Candidates(len(places), item, np.c_[x, x], log_prior)


def star(candidates, fixed=None):
    leaves = np.arange(1, candidates.items)
    return Problem(candidates, (Edges(leaves, 0 * leaves, KERNEL),), manhattan, fixed)


@pytest.mark.parametrize(("rule", "expected"), [("backstrom", 0), ("jurgens", 40)])
def test_backstrom_joins_a_close_pair_and_jurgens_takes_the_middle(rule, expected):
    problem = star(on_a_line([0, 40, 100], [0], [0], [40], [90], [100]))
    solution = solve(problem, rule)
    assert solution.points[0, 0] == expected
    assert set(solution.belief) == {0, 1}


def test_backstrom_hears_only_a_neighbours_best_candidate():
    candidates = on_a_line([0, 50], [0, 50], [50, 0], priors=[[1, 1], [0.55, 0.45], [0.99, 0.01]])
    assert solve(star(candidates), "paper", max_rounds=1).belief[1] > 0.95
    assert solve(star(candidates), "backstrom", max_rounds=1).points[0, 0] == 0


def test_jurgens_never_prefers_none_of_these():
    assert solve(star(on_a_line([np.nan, 500], [0])), "jurgens").points[0, 0] == 500


@pytest.mark.parametrize("rule", RULES)
def test_a_fixed_item_keeps_its_prior_and_informs_others(rule):
    candidates = on_a_line([0, 50], [0], [0], [3, 51], priors=[[0.1, 0.9], [1], [1], [1, 1]])
    assert solve(star(candidates), rule).points[[0, 3], 0].tolist() == [0, 3]
    held = solve(star(candidates, np.array([True, False, False, False])), rule)
    assert held.points[[0, 3], 0].tolist() == [50, 51]
    assert held.belief[1] == pytest.approx(1 if RULES[rule].best_only else 0.9)


@pytest.mark.parametrize("rule", RULES)
def test_a_grid_gives_what_listed_candidates_give_in_every_round(rule):
    rng = np.random.default_rng(0)
    points, log_prior = rng.uniform(0, 5, (6, 2)), rng.normal(0, 2, (5, 6))
    weight = rng.uniform(0.5, 2, 6)
    ends = np.array([[[0, 2], [1, 3]], [[1, 3], [2, 4]], [[4, 0], [0, 3]]])

    def edges(weight):
        return tuple(Edges(*pair, KERNEL, weight=weight) for pair in ends)

    listed = Candidates(5, np.repeat(np.arange(5), 6), np.tile(points, (5, 1)), log_prior.ravel())
    grid = Grid(points, log_prior, edges(weight), manhattan)
    problem = Problem(listed, edges(np.tile(weight, 5)), manhattan)
    start = rng.dirichlet(np.ones(6), 5)
    for rounds, starts in product((1, 2, 3), [(None, None), (start, start.ravel())]):
        dense, sparse = (
            solve(each, rule, max_rounds=rounds, tolerance=-1, start=beliefs)
            for each, beliefs in zip((grid, problem), starts, strict=True)
        )
        assert dense.belief.ravel() == pytest.approx(sparse.belief, abs=1e-4)
        assert dense.points.tolist() == sparse.points.tolist()


def test_any_layout_is_solved_until_its_beliefs_settle():
    class Halving:
        def rounds(self, rule, start):
            for number in count(1):
                yield on_a_line([0, 9]), np.array([0.5**number, 1 - 0.5**number]), 0.5**number

    solution = solve(Halving(), tolerance=0.1)
    assert (solution.rounds, solution.converged, solution.points[0, 0]) == (4, True, 9)
    assert not solve(Halving(), tolerance=0.1, max_rounds=3).converged


def renewed_by_loops(points, known, pairs, rule, rounds):
    """Section 4.1 as it reads: candidates are the neighbours' best points of the last round."""
    beliefs = {item: {place: 1.0} for item, place in enumerate(known) if place >= 0}
    for _ in range(rounds):
        last = dict(beliefs)
        for item in np.flatnonzero(known < 0):
            friends = [b if a == item else a for a, b in pairs if item in (a, b)]
            heard = [last[friend] for friend in friends if friend in last]
            places = sorted({max(belief, key=belief.get) for belief in heard})
            if not places:
                continue
            far = manhattan(points[places, None], points)
            if rule == "jurgens":
                score = 1 / (1 + sum(far[:, place] for belief in heard for place in belief))
            else:
                sums = [sum(p * KERNEL(far[:, at]) for at, p in b.items()) for b in heard]
                score = np.prod(sums, axis=0)
            if rule != "paper":
                places, score = [places[np.argmax(score.astype(np.float32))]], np.ones(1)
            beliefs[item] = dict(zip(places, score / score.sum(), strict=True))
    return {(item, *points[at]): p for item, own in beliefs.items() for at, p in own.items()}


@pytest.mark.parametrize("rule", ["paper", "backstrom", "jurgens"])
@pytest.mark.parametrize("seed", range(4))
def test_renewed_candidates_follow_the_papers_procedure(rule, seed):
    rng = np.random.default_rng(seed)
    points, known = rng.integers(0, 60, (8, 2)).astype(float), np.r_[np.arange(8), [-1] * 17]
    pairs = np.argwhere(np.triu(rng.random((25, 25)) < 0.15, 1))
    network = Network(points, known, (Edges(*pairs.T, KERNEL),), manhattan, least_said=0)
    solution = solve(network, rule, max_rounds=2)
    found = zip(solution.candidates.item, solution.candidates.points, solution.belief, strict=True)
    beliefs = {(item, *point): belief for item, point, belief in found if belief > 0}
    assert beliefs == pytest.approx(renewed_by_loops(points, known, pairs, rule, 2), abs=1e-4)


def test_renewed_propagation_is_exact_on_a_chain_once_every_item_has_every_location():
    points, prior = np.array([[0.0, 0], [3, 1]]), np.array([0.7, 0.3 - 1e-9])
    edges = (
        Edges(np.array([0, 1]), np.array([1, 2]), KERNEL),
        Edges(np.array([2]), np.array([3]), PowerLaw(1, -1)),
    )
    network = Network(points, np.array([0, -1, -1, 1]), edges, manhattan, prior, least_said=0)
    log_prior = np.log(np.r_[1, prior, prior, 1])
    listed = Candidates(4, np.array([0, 1, 1, 2, 2, 3]), points[[0, 0, 1, 0, 1, 1]], log_prior)
    exact = solve(Problem(listed, edges, manhattan))
    solution = solve(network)
    assert solution.converged
    assert solution.belief == pytest.approx(exact.belief, abs=1e-4)


def test_a_hub_keeps_the_candidates_that_most_neighbours_name():
    leaves = np.arange(1, 10_001)
    points, known = np.c_[leaves, leaves].astype(float), np.r_[-1, leaves - 1]
    known[-3:] = 9000
    network = Network(points, known, (Edges(leaves, 0 * leaves, KERNEL),), manhattan)
    candidates = solve(network, "paper").candidates
    assert candidates.offsets[1] == network.most_candidates
    assert points[9000] in candidates.points[candidates.item == 0]
