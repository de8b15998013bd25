"""`solve`, on tables."""

from itertools import combinations, product

import numpy as np
import polars as pl
import pytest

from hiski_linker import InputError, solve
from hiski_linker.graphs import graph

CANDIDATES = """item,lat,lon,name
mill,60.0,25.0,South mill
mill,65.0,25.0,North mill
inn,64.9,25.1,North inn
inn,62.0,29.0,East inn
church,65.1,25.0,
"""
EDGES = "source,target,type\nmill,inn,road\ninn,church,road\nchurch,ghost,rumour\n"


@pytest.mark.parametrize("method", ["joint", "paper", "backstrom", "jurgens"])
def test_the_command_chooses_the_candidates_that_lie_together(run, write, tmp_path, method):
    files = write("c.csv", CANDIDATES), "--edges", write("e.csv", EDGES)
    done = run(
        "solve", *files, "-o", tmp_path / "out.csv", "--method", method, "--kernel", "road=-2"
    )
    assert "Type 'road': 1 * distance ^ -2.00 (given)." in done.err
    assert pl.read_csv(tmp_path / "out.csv").drop("geo_probability").rows() == [
        ("inn", "linked", 64.9, 25.1, "North inn"),
        ("mill", "linked", 65.0, 25.0, "North mill"),
        ("ghost", "not_found", None, None, None),
        ("church", "manual", 65.1, 25.0, None),
    ]


def plane(*rows, **more):
    return pl.DataFrame(rows, ["item", "x", "prior"], orient="row").with_columns(y=0, **more)


PAIR = pl.DataFrame({"source": ["a"], "target": ["b"]})


def test_probabilities_are_the_prior_times_the_kernel():
    candidates = plane(("a", 0, 1), ("b", 2, 1), ("b", 8, 1), ("b", 8, 1))
    answer = solve(candidates, PAIR, metric="manhattan", kernels=lambda far: 1 / far)
    assert answer.candidates["probability"].to_list() == pytest.approx([1, 2 / 3, 1 / 3])
    assert answer.table.row(1, named=True)["geo_x"] == 2
    assert answer.converged


def test_none_of_these_wins_over_a_distant_candidate_only():
    for x, status in ((900, "not_found"), (1, "linked")):
        candidates = plane(("a", 0, 1), ("b", x, 1), ("b", None, 1), ("c", 500, 1))
        assert solve(candidates, PAIR, metric="manhattan").table["geo_status"][1] == status


def test_a_fixed_item_is_not_moved():
    candidates = plane(("a", 0, 1), ("b", 1, 1), ("b", 90, 3), fixed=pl.col("item") == "b")
    assert solve(candidates, PAIR, metric="manhattan").table["geo_probability"][1] == 0.75


def all_tied(items):
    return pl.DataFrame(list(combinations(items, 2)), ["source", "target"], orient="row")


def test_a_toss_up_stays_one_however_many_loops_repeat_it():
    rows = [(item, x, 1) for item in "abcd" for x in (0, 500)] + [("a", 0, 0.5)]
    answer = solve(plane(*rows), all_tied("abcd"), metric="manhattan", kernels=-1)
    assert answer.table["geo_probability"].to_list() == pytest.approx([0.6] * 4, abs=0.001)


def test_a_small_graph_with_loops_gets_the_sum_over_every_assignment():
    rng = np.random.default_rng(0)
    sizes = {"a": 2, "b": 4, "c": 1, "d": 3, "e": 2}
    rows = [(item, *rng.uniform(1, 9, 2)) for item, size in sizes.items() for _ in range(size)]
    mass = dict.fromkeys(sorted(rows), 0)
    for chosen in product(*([row for row in rows if row[0] == item] for item in sizes)):
        near = [min(1, abs(one[1] - other[1]) ** -2) for one, other in combinations(chosen, 2)]
        for row in chosen:
            mass[row] += np.prod(near) * np.prod([prior for *_, prior in chosen])
    exact = np.array([*mass.values()]) * len(sizes) / sum(mass.values())
    answer = solve(plane(*rows), all_tied(sizes), metric="manhattan", kernels=-2)
    assert answer.candidates["probability"].to_list() == pytest.approx(exact)


def test_groups_with_loops_do_not_affect_each_other():
    def beliefs(*groups):
        rows = [(item, ord(item) * x, 1) for g in groups for item in g for x in range(1, len(g))]
        edges = pl.concat(map(all_tied, groups))
        found = solve(plane(*rows), edges, metric="manhattan", kernels=-2).candidates
        return found.filter(pl.col("id").is_in([*"bdfh"]))["probability"].to_list()

    assert beliefs("ace", "bdfh", "gijkl") == pytest.approx(beliefs("bdfh"))


def test_none_of_these_counts_in_a_loop_as_it_does_on_a_tree():
    def flat(distance):
        return 0 * distance + 1

    candidates = plane(*((item, x, 1) for item in "ab" for x in (ord(item), 150, None)))
    twice = pl.concat([PAIR.with_columns(type=pl.lit(kind)) for kind in ("real", "flat")])
    loop = solve(candidates, twice, metric="manhattan", kernels={"real": -1, "flat": flat})
    tree = solve(candidates, PAIR, metric="manhattan", kernels=-1)
    assert loop.candidates["probability"].to_list() == pytest.approx(
        tree.candidates["probability"].to_list(), abs=1e-5
    )


@pytest.fixture
def blind(network):
    """Every user has the true home and someone else's."""
    homes = network[1].rename({"user": "item"})
    return pl.concat([homes, homes.with_columns(pl.col("item").shuffle(0))])


@pytest.mark.parametrize("kernel", ["power", "binned"])
def test_kernels_are_fitted_for_each_type_with_nothing_known(network, blind, kernel):
    edges, homes = network
    noise = edges.with_columns(pl.col("friend").shuffle(1), type=pl.lit("noise"))
    answer = solve(
        blind, pl.concat([edges.with_columns(type=pl.lit("real")), noise]), kernels=kernel
    )
    fall = {kind: np.divide(*f(np.array([5.0, 1500]))) for kind, f in answer.kernels.items()}
    assert fall["real"] > 4 * fall["noise"]
    assert ((answer.table["geo_lat"] - homes["lat"]).abs() < 0.3).mean() > 0.9


@pytest.mark.parametrize("method", ["joint", "backstrom"])
def test_the_order_of_rows_changes_nothing(network, blind, method):
    edges, options = network[0], {"method": method, "max_rounds": 5}
    again = solve(blind.reverse(), edges.reverse(), **options)
    assert solve(blind, edges, **options).table.equals(again.table)


def test_unsettled_beliefs_are_reported(network, blind):
    answer = solve(blind, network[0], max_rounds=1)
    assert not answer.converged
    assert "had not settled by round 1" in answer.notes[-1]
    assert "large groups with loops" in answer.notes[-2]


@pytest.mark.parametrize(
    ("prior", "options", "message"),
    [
        (-1, {}, "row 2, column 'prior': '-1' is negative"),
        (None, {}, "all of an item's priors, or none"),
        (1, {"kernels": "steep"}, "'steep' is not a kernel"),
        (1, {"kernels": {"road": -1}}, "no edge has that type"),
        (1, {"kernels": lambda far: -far}, "negative or not finite"),
        (1, {"method": "best"}, "no method 'best'"),
    ],
)
def test_bad_input_is_refused(prior, options, message):
    with pytest.raises(InputError, match=message):
        solve(plane(("a", 0, 1), ("b", 1, prior), ("b", 2, 1)), PAIR, metric="manhattan", **options)


def test_too_large_a_graph_is_refused(network, blind, monkeypatch):
    monkeypatch.setattr(graph, "MOST_PAIRS", 1000)
    with pytest.raises(InputError, match="Drop unlikely candidates"):
        solve(blind, network[0])
