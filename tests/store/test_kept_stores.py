"""Stores made by released versions open whole, and work goes on in them."""

import json
import shutil
from pathlib import Path

import pytest

import hiski_linker

KEPT = sorted((Path(__file__).parents[2] / "fixtures" / "stores").glob("*.sqlite"))


def test_there_is_a_kept_store():
    assert KEPT


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.stem)
def test_a_kept_store_opens_whole(kept, tmp_path, example):
    store = shutil.copy(kept, tmp_path)
    project = hiski_linker.Project(store)
    for line in kept.with_suffix(".jsonl").read_text().splitlines():
        [(table, columns)] = json.loads(line).items()
        assert getattr(project, table)().select(*columns).to_dict(as_series=False) == columns
    assert project.decisions(history=True)["undone_at"].count() == 1

    project.report(tmp_path / "report.html")
    project.decide("Hauckala", accept="x014")
    assert project.counts()["manual"] == 4
    table = hiski_linker.link(example / "records.csv", store=store).table
    assert (table["geo_status"] == "manual").sum() == 4
