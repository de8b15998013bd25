"""The examples of docs/graphs.md run as written, on the files that it names."""

import re
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest

ROOT = Path(__file__).parents[2]


def examples(language):
    page = (ROOT / "docs" / "graphs.md").read_text("utf-8")
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE))


@pytest.fixture(autouse=True)
def among_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "fixtures" / "graphs", tmp_path / "graphs"))


def test_the_commands_run_and_link_something(run):
    lines = [line for line in examples("sh").splitlines() if line.startswith("hiski-linker ")]
    assert len(lines) == 3
    for line in lines:
        done = run(*shlex.split(line)[1:])
        assert done.code == 0, done.err
        assert re.search(r"linked +[1-9]", done.err)
    assert pl.read_csv("places.csv")["geo_name"].to_list() == [
        "Kievari on the coast road",
        "Myllykylä by the coast",
        "Satamala",
    ]


def test_the_library_example_runs():
    exec(examples("python"), names := {})
    assert names["answer"].table["geo_name"].to_list() == [
        "Newton, Porthcawl",
        "Bristol",
        "Newport, Wales",
    ]
