"""The same input gives the same links, however it is ordered or run."""

import os
import subprocess
import sys

import pytest

from hiski_linker import link
from hiski_linker.graphs.methods import METHODS


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_changes_nothing(country, method):
    land = country(farms=2, spellings=2)
    tables = {
        name: getattr(land, name) for name in ("records", "gazetteer", "parishes", "neighbours")
    }
    shuffled = {name: t.sample(fraction=1, shuffle=True, seed=1) for name, t in tables.items()}
    first, second = (link(**given, method=method).table.sort("id") for given in (tables, shuffled))
    assert first["geo_id"].is_not_null().mean() > 0.5
    assert first.equals(second)


def test_another_hash_seed_and_thread_count_give_the_same_bytes(country, tmp_path):
    country(farms=2, spellings=2).write(tmp_path)
    outputs = []
    for number in ("1", "3"):
        names = ("PYTHONHASHSEED", "POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")
        command = "link records.csv --gazetteer gazetteer.csv --parishes parishes.csv -o out.csv"
        subprocess.run(
            [sys.executable, "-m", "hiski_linker", *command.split(), "--save-model", "model.json"],
            cwd=tmp_path,
            env=os.environ | dict.fromkeys(names, number),
            check=True,
        )
        outputs.append([(tmp_path / name).read_bytes() for name in ("out.csv", "model.json")])
    assert outputs[0] == outputs[1]
