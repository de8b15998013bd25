"""Generated countries to link."""

from functools import cache

import numpy as np
import polars as pl
import pytest

from fixtures.countries import Recipe, generate
from hiski_linker.solver.geometry import great_circle_km


@pytest.fixture(scope="session")
def country():
    """Makes a generated country once for each recipe."""
    return cache(lambda **recipe: generate(Recipe(**{"villages": 400, **recipe})))


@pytest.fixture(scope="session")
def error_km():
    """For each row, how far its point lies from the truth."""

    def measure(table, truth):
        found = table.select("geo_lat", "geo_lon").to_numpy().astype(float)
        return great_circle_km(found, truth.select("lat", "lon").to_numpy())

    return measure


@pytest.fixture(scope="session")
def score(error_km):
    """The share of the villages in the gazetteer that are linked rightly, and of links that are."""

    def measure(table, truth):
        linked = (table["geo_status"] == "linked").to_numpy()
        right = linked & (error_km(table, truth) <= 3)
        return right[truth["entry_id"].is_not_null().to_numpy()].mean(), right.sum() / linked.sum()

    return measure


@pytest.fixture
def records(example):
    return pl.read_csv(example / "records.csv", infer_schema=False)


@pytest.fixture
def gazetteer(example):
    return pl.read_csv(example / "gazetteer.csv")


@pytest.fixture(scope="session")
def parish_of():
    """Records of one parish from a list of village names."""
    return lambda parish, names: pl.DataFrame({"village": np.asarray(names), "parish": parish})
