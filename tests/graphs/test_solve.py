"""`solve`, on tables."""

import re
from pathlib import Path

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


def test_the_example_in_the_docs_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "graphs.md").read_text("utf-8")
    (example,) = (
        code for code in re.findall(r"```python\n(.*?)```", page, re.S) if ".solve(" in code
    )
    monkeypatch.chdir(tmp_path)
    exec(example, names := {})
    assert names["answer"].table["geo_name"].to_list() == [
        "Newton, Porthcawl",
        "Bristol",
        "Newport, Wales",
    ]
