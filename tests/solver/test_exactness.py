"""The solver against enumeration of every assignment."""

import itertools

import numpy as np
import pytest

from hiski_linker.solver import Candidates, Edges, Problem, listed, solve
from hiski_linker.solver.geometry import great_circle_km, manhattan
from hiski_linker.solver.kernels import PowerLaw


def random_tree(seed, metric):
    rng = np.random.default_rng(seed)
    sizes = rng.permutation([1, 2, 3, 4, 11])
    item = np.repeat(np.arange(5), sizes)
    points = rng.uniform(59, 61, (len(item), 2))
    points[rng.random(len(item)) < 0.2] = np.nan
    candidates = Candidates(5, item, points, rng.normal(size=len(item)))
    edges = []
    for children in ([4, 3], [2], [1]):
        parents = np.array([rng.integers(min(children)) for _ in children])
        reach, weight, none_weight = rng.uniform(0.2, 2, (3, len(item)))
        kernel = PowerLaw(rng.uniform(0.1, 2), -rng.uniform(0.5, 2))
        scale = rng.uniform(0.5, 3, len(children))
        edges.append(
            Edges(np.array(children), parents, kernel, scale, reach, weight, none_weight / 50)
        )
    return Problem(candidates, tuple(edges), metric)


def potential(problem, edges, edge, j, i):
    a, b = problem.candidates.points[[j, i]]
    if np.isnan(a + b).any():
        return edges.none_weight[j] * edges.none_weight[i]
    distance = problem.metric(a, b) / (edges.scale[edge] * edges.reach[j] * edges.reach[i])
    return edges.weight[j] * edges.weight[i] * edges.kernel(distance)


def choices(problem):
    return [range(*pair) for pair in itertools.pairwise(problem.candidates.offsets)]


def normalised(problem, mass):
    return mass / np.bincount(problem.candidates.item, mass)[problem.candidates.item]


@pytest.mark.parametrize("metric", [great_circle_km, manhattan])
@pytest.mark.parametrize("seed", range(8))
def test_one_round_of_propagation_is_exact_on_a_tree(seed, metric):
    problem = random_tree(seed, metric)
    mass = np.zeros(len(problem.candidates.item))
    for chosen in itertools.product(*choices(problem)):
        joint = np.exp(problem.candidates.log_prior[list(chosen)].sum())
        for edges in problem.edges:
            for edge, (u, v) in enumerate(zip(edges.source, edges.target, strict=True)):
                joint *= potential(problem, edges, edge, chosen[u], chosen[v])
        mass[list(chosen)] += joint
    assert solve(problem, max_rounds=1).belief == pytest.approx(normalised(problem, mass), abs=1e-3)
    solution = solve(problem)
    assert (solution.converged, solution.rounds) == (True, 2)


@pytest.mark.parametrize("rule", ["propagate", "paper"])
def test_a_graph_too_large_to_keep_its_potentials_gets_the_same_beliefs(rule, monkeypatch):
    problem = random_tree(0, great_circle_km)
    kept = solve(problem, rule).belief
    monkeypatch.setattr(listed, "KEPT_PAIRS", 0)
    assert np.array_equal(solve(problem, rule).belief, kept)


@pytest.mark.parametrize("seed", range(8))
def test_a_round_of_the_papers_rule_is_equation_1(seed):
    problem = random_tree(seed, great_circle_km)
    prior = normalised(problem, np.exp(problem.candidates.log_prior))
    mass, of = prior.copy(), choices(problem)
    for edges in problem.edges:
        for edge, ends in enumerate(zip(edges.source, edges.target, strict=True)):
            for u, v in (ends, ends[::-1]):
                for j in of[u]:
                    mass[j] *= sum(prior[i] * potential(problem, edges, edge, j, i) for i in of[v])
    solution = solve(problem, "paper", max_rounds=1)
    assert solution.belief == pytest.approx(normalised(problem, mass), abs=1e-3)
    assert not solution.converged


@pytest.mark.parametrize("rule", ["paper", "propagate"])
def test_figure_1_settles_in_the_upper_right_corner(rule):
    points = np.array([[0, 9], [8, 8], [1, 1], [9, 8], [9, 0], [4, 4], [9, 9]], float)
    candidates = Candidates(3, np.array([0, 0, 1, 1, 1, 2, 2]), points, np.zeros(7))
    edges = Edges(np.array([0, 1]), np.array([1, 2]), PowerLaw(1, -1))
    solution = solve(Problem(candidates, (edges,), manhattan), rule)
    assert solution.converged
    assert solution.points.tolist() == [[8, 8], [9, 8], [9, 9]]


@pytest.mark.parametrize("rule", ["paper", "propagate"])
def test_an_item_with_thousands_of_neighbours_does_not_underflow(rule):
    leaves = 5000
    points = np.tile([[60.0, 25.0], [65.0, 25.0]], (leaves + 1, 1))
    points[2:] += np.random.default_rng(0).normal(0, [[0.1], [0.4]] * leaves, (2 * leaves, 2))
    item = np.repeat(np.arange(leaves + 1), 2)
    edges = Edges(np.arange(1, leaves + 1), np.zeros(leaves, int), PowerLaw(0.01, -2))
    problem = Problem(Candidates(leaves + 1, item, points, np.zeros(len(item))), (edges,))
    assert (solve(problem, rule).points[:, 0] < 62).all()
