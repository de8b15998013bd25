"""The accuracy that no change may lose, with default options, on real data."""

import contextlib
import json
import runpy
import subprocess
import sys
from functools import cache
from unittest import mock

import polars as pl
import pytest

from benchmarks.accuracy import conditions, finland, generated
from benchmarks.accuracy.scoring import link, read, score, with_error
from tests.conftest import missing

FIGURES = ("right", "precision", "sure", "gap", "near", "covered", "wild", "areas")
MEASURED = {  # a failure prints the line as it now is
    ("finland", "as it is"): (89.8, 95.8, 97.0, 2.2, 95.6, 53.4, 2.1),
    ("england-1086", "as it is"): (73.5, 95.5, 98.2, 1.3, 98.6, 92.9, 0.3),
    ("england-1086", "in order"): (67.5, 91.8, 96.2, 3.3, 94.6, 80.0, 1.2),
    ("england-1680", "as it is"): (72.2, 94.2, 98.6, 2.5, 97.3, 91.2, 0.4),
    ("finland-towns", "as it is"): (83.2, 93.8, 96.7, 3.4, 85.3, 93.9, 1.4),
    ("king-john", "as it is"): (80.8, 94.3, 98.7, 1.1, 89.0, 91.2, 1.3),
    ("king-john-bare", "as it is"): (75.3, 90.8, 97.5, 3.5, 85.0, 91.7, 2.5),
    ("sailors", "as it is"): (56.0, 89.6, 95.2, 3.7, 57.7, 83.2, 1.9),
    ("presidents", "as it is"): (87.4, 96.5, 98.4, 2.0, 92.6, 61.9, 3.1, 91.6),
    ("presidents", "built-in"): (86.5, 96.2, 97.1, 2.3, 91.9, 64.4, 3.8, 91.6),
    ("jesuits", "built-in"): (74.2, 92.9, 96.9, 2.6, 79.8, 85.3, 3.7),
}


@pytest.fixture(scope="module")
def geocoded(shared_data):
    @cache
    def table(name, how):
        folder = shared_data / name
        records = read(folder / "records.csv")
        if how == "in order":
            return link(folder, conditions.in_order_alone(records), in_order=True)
        return link(folder, records, built_in=how == "built-in")

    return lambda name, how="as it is": table(name, how)


@pytest.fixture
def finnish(shared_data):
    return shared_data / "finland"


@pytest.mark.parametrize(("name", "how"), MEASURED)
def test_every_figure_is_within_a_point_of_that_measured(shared_data, geocoded, name, how):
    figures = score(geocoded(name, how), shared_data / name)
    found = tuple(figures[figure] for figure in FIGURES if figure in figures)
    line = f'("{name}", "{how}"): {found},'
    assert found == pytest.approx(MEASURED[name, how], abs=1, nan_ok=True), line


@pytest.mark.parametrize("how", ["as it is", "built-in"])
def test_a_lost_townships_radius_holds_it_where_the_truth_is_near_its_county(
    shared_data, geocoded, how
):
    truth = read(shared_data / "presidents/truth.csv")
    lost = with_error(geocoded("presidents", how), truth).filter(geo_status="not_found")
    near = lost.filter(pl.col("km") < 70)
    assert len(near) > 20
    assert (near["km"] <= near["geo_radius_km"]).mean() >= 0.8


@pytest.mark.parametrize("cases", ["places.toml", "files.toml"])
def test_the_cases_that_come_with_the_data_pass(shared_data, run, monkeypatch, cases):
    """Their own runner judges them, but its commands run in this process."""
    folder, report = shared_data.parent / "cases", []
    if not folder.is_dir():
        missing(f"the cases in {folder}")

    def in_process(command, cwd, **_):
        with contextlib.chdir(cwd), mock.patch.object(sys, "argv"):  # `run` replaces it
            outcome = run(*command[1:])
        return subprocess.CompletedProcess(command, outcome.code, outcome.out, outcome.err)

    monkeypatch.setattr(subprocess, "run", in_process)
    monkeypatch.setattr(sys, "argv", ["run", str(folder / cases)])
    with pytest.raises(SystemExit) as stop:
        runpy.run_path(str(folder / "run"), {"print": lambda *lines, **_: report.extend(lines)})
    assert not stop.value.code, "\n".join(report)


@pytest.mark.parametrize("name", ["finland", "england-1680", "presidents"])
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
