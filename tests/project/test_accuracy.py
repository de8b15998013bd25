"""The accuracy that no change may lose, with default options, on real data."""

import json
import subprocess
import sys
from functools import cache

import pytest

from benchmarks.accuracy import finland, generated
from benchmarks.accuracy.scoring import link, read, score
from tests.conftest import missing

AT_LEAST = {
    "finland": {"right": 90, "precision": 95, "sure": 97, "near": 95},
    "england-1086": {"right": 72, "precision": 91, "sure": 96.5, "near": 97, "covered": 85},
    "england-1680": {
        "right": 70,
        "precision": 89,
        "sure": 95.5,
        "near": 96,
        "covered": 85,
        "coarse": 60,
    },
}
AT_MOST = {
    "finland": {"gap": 2.5, "astray": 3.1},
    "england-1086": {"gap": 4.5, "covered": 95, "radius": 20},
    "england-1680": {"gap": 5, "covered": 95, "radius": 20},
}


def each(bounds):
    return [(name, *bound) for name, figures in bounds.items() for bound in figures.items()]


@pytest.fixture(scope="module")
def geocoded(shared_data):
    return cache(lambda name: link(shared_data / name))


@pytest.fixture
def finnish(shared_data):
    return shared_data / "finland"


@pytest.mark.parametrize(("name", "figure", "floor"), each(AT_LEAST))
def test_figure_is_at_least(shared_data, geocoded, name, figure, floor):
    assert score(geocoded(name), shared_data / name)[figure] >= floor


@pytest.mark.parametrize(("name", "figure", "ceiling"), each(AT_MOST))
def test_figure_is_at_most(shared_data, geocoded, name, figure, ceiling):
    assert score(geocoded(name), shared_data / name)[figure] <= ceiling


@pytest.mark.parametrize("name", ["finland", "england-1680"])
def test_our_scoring_agrees_with_the_scorer_that_comes_with_the_data(
    shared_data, geocoded, name, tmp_path
):
    scorer, out = shared_data.parent / "score", tmp_path / "out.csv"
    if not scorer.exists():
        missing(f"the scorer, {scorer}")
    geocoded(name).write_csv(out)
    command = [sys.executable, scorer, shared_data / name, out, "--json"]
    assert score(read(out), shared_data / name) == json.loads(subprocess.check_output(command))


def test_the_papers_method_does_as_well_as_published(finnish):
    assert score(link(finnish, method="paper"), finnish)["right"] >= 89


def test_recorded_parish_points_do_no_harm(finnish, geocoded):
    without = score(geocoded("finland"), finnish)
    helped = score(link(finnish, parishes=finnish / "parishes.csv"), finnish)
    assert helped["astray"] <= without["astray"]
    assert helped["near"] >= without["near"]


def test_villages_outside_the_gazetteer_are_seldom_linked(finnish, geocoded):
    outside = finland.linked_outside(finnish, geocoded("finland"))
    assert (outside["parishes"], outside["villages"]) == (31, 1089)
    assert outside["linked"] <= 15


def test_parishes_are_placed_by_their_villages(finnish):
    placed = finland.parishes_placed(finnish)
    assert placed["parishes"] == 403
    assert placed["within 25 km"] >= 98


def test_villages_outweigh_a_misplaced_entry_with_their_parishs_name(finnish):
    assert finland.saaminki_error_km(finnish) <= 25


def test_raw_church_book_rows_are_linked(finnish):
    assert sum(row["right"] for row in finland.church_book_rows(finnish)) >= 4


def test_a_farm_column_does_no_harm_in_a_generated_country():
    without, with_farms = generated.farms(villages=1000)
    assert with_farms["right"] >= without["right"]
    assert with_farms["precision"] >= without["precision"]
    assert with_farms["farms found"] > 50
