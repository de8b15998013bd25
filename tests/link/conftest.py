"""These tests run in a copy of the example."""

import polars as pl
import pytest


@pytest.fixture(autouse=True)
def in_example(example, monkeypatch):
    monkeypatch.chdir(example)


@pytest.fixture
def records():
    return pl.read_csv("records.csv", infer_schema=False)


@pytest.fixture
def link(run):
    """Run `link` with the example gazetteer, and return OUT's cells and the summary."""

    def call(*arguments, separator=","):
        outcome = run("link", *arguments, "--gazetteer", "gazetteer.csv", "-o", "out.csv")
        assert (outcome.code, outcome.out) == (0, ""), outcome.err
        return pl.read_csv("out.csv", infer_schema=False, separator=separator), outcome.err

    return call
