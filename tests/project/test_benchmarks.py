"""The benchmarks measure what they say. How fast anything is, is not tested."""

import math
import sys

import polars as pl
import pytest

from benchmarks.accuracy.__main__ import main as accuracy
from benchmarks.accuracy.conditions import in_order_alone, widest_level_only
from benchmarks.accuracy.scoring import against_truth
from benchmarks.speed.bench import Bench, once

KM = 1 / 111.195  # in degrees along the equator


def test_figures_match_a_case_worked_by_hand():
    rows = [  # status, km from the truth, radius, probability
        ("linked", 0, 1, 0.99),
        ("linked", 2.9, 1, 0.97),
        ("linked", 3.1, 1, 0.98),
        ("linked", 0, 1, 0.6),
        ("not_found", 9, 10, 0.1),
        ("ambiguous", 26, 20, 0.4),
        ("not_found", None, None, None),
        ("not_found", 0, 60, 0.0),
        ("linked", 500, 1, 1.0),  # its place is not known, so it does not count
    ]
    columns = ["geo_status", "km", "geo_radius_km", "geo_probability"]
    table = pl.DataFrame(rows, columns, orient="row").with_row_index("id")
    table = table.with_columns(geo_lat=pl.col("km") * 0, geo_lon=pl.col("km") * KM).drop("km")
    truth = table.head(8).select("id", lat=0.0, lon=0.0)
    assert against_truth(table, truth) == {
        "right": 37.5,
        "precision": 75.0,
        "sure": 66.7,
        "gap": 33.5,  # (|2.94 - 2| + |0.6 - 1|) / 4
        "near": 75.0,
        "covered": 66.7,
        "radius": 20.0,
        "wild": 0.0,
    }
    assert math.isnan(against_truth(table.slice(4, 4), truth)["precision"])


def test_the_accuracy_benchmark_scores_a_set_and_draws_its_plot(example, tmp_path, capsys):
    plot = tmp_path / "calibration.png"
    accuracy(
        [str(example), "--only", "methods", "--methods", "joint", "paper", "--plot", str(plot)]
    )
    table = [line.split("|") for line in capsys.readouterr().out.splitlines() if "|" in line]
    right = {cells[2].strip(): float(cells[3]) for cells in table[2:]}
    assert right["joint"] > right["paper"] > 50
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_the_accuracy_benchmark_thins_a_set_to_test_doubt_and_ties():
    listed = pl.DataFrame(
        {"id": ["1", "2"], "village": ["a", "b"], "parish": ["z", "y"], "region": "r"}
    )
    assert widest_level_only(listed).columns == ["id", "village", "region"]
    assert in_order_alone(listed).rows() == [("2", "b"), ("1", "a")]
    cells = pl.DataFrame({"place": ["a, b, c, d", "a, b", "a"]})
    assert widest_level_only(cells)["place"].to_list() == ["a, d", "a, b", "a"]


def test_peak_memory_is_the_commands_own():
    pytest.importorskip("resource")
    idle, busy = (once(sys.executable, "-c", f"b'x' * {size}") for size in (1, 200_000_000))
    assert idle.megabytes < 50
    assert 200 < busy.megabytes < 250


def test_work_with_nothing_cached_has_an_empty_cache_each_time(tmp_path):
    pytest.importorskip("resource")
    fill = "import os; os.mkdir(os.environ['HISKI_LINKER_CACHE'] + '/used'); print('was empty')"
    timing = Bench(tmp_path, tmp_path, scale=1, repeats=3).uncached(sys.executable, "-c", fill)
    assert timing.output == "was empty\n"
