"""The generator must keep its promises, for tests and benchmarks rest on them."""

import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import DamerauLevenshtein
from rapidfuzz.process import cpdist

from fixtures.countries import LANGUAGES, Recipe, generate


def edits(country):
    written, modern = country.records["village"], country.truth["modern"]
    return cpdist(written.to_list(), modern.to_list(), scorer=DamerauLevenshtein.distance)


def test_a_seed_picks_one_country():
    first, again, other = (generate(Recipe(seed, villages=100, farms=1)) for seed in (1, 1, 2))
    assert all(table.equals(vars(again)[name]) for name, table in vars(first).items())
    assert not first.records.equals(other.records)


def test_sizes_are_as_asked():
    country = generate(Recipe(villages=300, entries=5000, rows=2000, spellings=2, parish_size=30))
    assert len(country.gazetteer) == country.gazetteer["id"].n_unique() == 5000
    assert len(country.records) == 2000
    assert country.truth.n_unique(["lat", "lon"]) == 300
    assert country.records["parish"].n_unique() == len(country.parishes) == 10


def test_the_truth_names_the_entries_of_villages_and_farms():
    country = generate(Recipe(farms=2))
    for level in ("", "farm_"):
        truth = country.truth.drop_nulls(f"{level}entry_id")
        entries = truth.select(id=f"{level}entry_id").join(
            country.gazetteer, on="id", maintain_order="left"
        )
        assert entries.select("lat", "lon").rows() == truth[f"{level}lat", f"{level}lon"].rows()
    lost = dict(country.truth.group_by("covered").agg(pl.col("entry_id").is_null().mean()).rows())
    assert lost == {False: 1, True: pytest.approx(0.15, abs=0.05)}


@pytest.mark.parametrize("language", LANGUAGES)
def test_age_changes_the_spelling_and_nothing_else(language):
    modern, old = (generate(Recipe(language=language, age=age)) for age in (0, 1))
    assert not edits(modern).any()
    assert np.mean(edits(old) > 2) > 0.5
    assert old.truth.equals(modern.truth)
    assert old.gazetteer.equals(modern.gazetteer)


@pytest.mark.parametrize(("lat", "lon"), [(90, 0), (-17, 180)])
def test_a_country_can_straddle_the_180th_meridian(lat, lon):
    gazetteer = generate(Recipe(lat=lat, lon=lon)).gazetteer
    assert -180 <= gazetteer["lon"].min() < -179 and 179 < gazetteer["lon"].max() <= 180
    assert lat - 3 < gazetteer["lat"].min() and gazetteer["lat"].max() <= min(lat + 3, 90)
