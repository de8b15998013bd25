"""The `experiment` commands on made-up data, and the paper's figures on the real."""

import json

import numpy as np
import pytest

from fixtures.countries import Recipe, generate
from hiski_linker.experiments import photos, users, villages
from hiski_linker.experiments.statistics import mcnemar


@pytest.fixture
def experiment(run, tmp_path):
    def experiment(*arguments, figures):
        done = run(
            "experiment", *arguments, "--json", tmp_path / "x.json", "--figures", tmp_path / "f"
        )
        assert done.code == 0, done.err
        assert "backstrom |" in done.out
        assert sorted(path.stem for path in (tmp_path / "f").iterdir()) == figures
        return json.loads((tmp_path / "x.json").read_text())

    return experiment


@pytest.fixture(scope="module")
def register(tmp_path_factory):
    folder = generate(Recipe(villages=400)).write(tmp_path_factory.mktemp("country"))
    return (
        folder / "records.csv",
        "-g",
        folder / "gazetteer.csv",
        "--parishes",
        folder / "parishes.csv",
    )


def accuracy(rows):
    return {row["method"]: row["accuracy"] for row in rows}


def test_mcnemars_test_is_the_exact_binomial():
    one, other = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [9, 1, 30, 5], axis=1).astype(bool)
    assert mcnemar(one, other) == {"wins": 9, "losses": 1, "p": pytest.approx(22 / 1024)}
    assert mcnemar(one, one)["p"] == 1


def test_users(experiment, network, tmp_path):
    edges, homes = tmp_path / "edges.csv", tmp_path / "homes.csv"
    network[0].write_csv(edges)
    network[1].write_csv(homes)
    arguments = "users", "--edges", edges, "--homes", homes, "--repeats", 1
    found = experiment(*arguments, figures=["figure-2", "figure-3"])
    *by_known, mean = found["accuracy"]
    assert [row["known"] for row in by_known] == list(range(10, 100, 10))
    assert mean["joint"] > mean["jurgens"]
    same, other = (users.run(*network, repeats=1, methods=["paper"], seed=seed) for seed in (0, 1))
    assert same.tables["accuracy"][1][-1]["paper"] == pytest.approx(mean["paper"])
    assert other.tables != same.tables


def test_photos(experiment, city, tmp_path):
    city.write_csv(tmp_path / "photos.csv")
    found = experiment("photos", tmp_path / "photos.csv", "--all-photos", figures=["figure-5"])
    right = accuracy(found["linked"])
    assert right["joint"] > right["tags alone"]
    assert right["joint"] > right["busiest cell"] > 0
    assert accuracy(found["all"])["joint"] > accuracy(found["all"])["paper"]


def test_villages(experiment, register):
    right = accuracy(experiment("villages", *register, figures=["figure-4a"])["accuracy"])
    assert min(right["joint"], right["paper"]) > right["random"] + 20


def test_parishes(experiment, register):
    assert (
        accuracy(experiment("parishes", *register, figures=["figure-4b"])["accuracy"])["joint"] > 80
    )


def test_too_little_data_and_overwriting_an_input_are_refused(run, write):
    edges, homes = write("e.csv", "a,b\n"), write("h.csv", "a,60,25\nb,61,25\n")
    arguments = "experiment", "users", "--edges", edges, "--homes", homes
    assert "use a larger network" in run(*arguments).err
    assert "also an input" in run(*arguments, "--json", homes).err


def test_brightkite_lands_near_the_paper_and_joint_above_it(shared_data):
    files = shared_data / "brightkite" / "edges.txt.gz", shared_data / "brightkite" / "homes.txt"
    rows = users.run(*files, methods=["joint"], repeats=1).tables["accuracy"][1]
    assert rows[4]["paper"] == pytest.approx(47.1, abs=2)
    assert rows[0]["joint"] > rows[0]["paper"] + 4
    assert rows[-1]["joint"] > rows[-1]["paper"] + 3


def test_lyon_ranks_the_methods_as_the_paper_does(shared_data):
    outcome = photos.run(shared_data / "flickr-lyon" / "photos.csv", methods=["joint"])
    right = accuracy(outcome.tables["linked"][1])
    assert right["paper"] == pytest.approx(38, abs=4)
    assert right["joint"] - 5 > right["paper"] > right["tags alone"] > right["busiest cell"]


def test_finland_has_the_papers_villages_and_accuracy(shared_data):
    files = (
        shared_data / "finland" / f"{name}.csv" for name in ("records", "gazetteer", "parishes")
    )
    outcome = villages.run(*files, methods=["paper"])
    assert outcome.facts["ambiguous_villages"] == pytest.approx(4574, rel=0.01)
    assert accuracy(outcome.tables["accuracy"][1]) == pytest.approx(
        {"paper": 87, "random": 27}, abs=3
    )
