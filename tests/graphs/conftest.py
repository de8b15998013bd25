"""Made-up social networks and photos."""

import numpy as np
import polars as pl
import pytest

from fixtures.photos import generate_photos


@pytest.fixture(scope="session")
def network():
    """Edges and every home: 900 users in twelve towns, with six friends in ten in their own."""
    rng = np.random.default_rng(0)
    town = np.sort(rng.integers(12, size=900))
    points = rng.uniform([35, -10], [60, 30], (12, 2))[town] + rng.normal(0, 0.04, (900, 2))
    one = np.r_[np.arange(900), rng.integers(900, size=2700)]
    local = rng.integers(np.searchsorted(town, town[one]), np.searchsorted(town, town[one] + 1))
    other = np.where(rng.random(3600) < 0.6, local, rng.integers(900, size=3600))
    homes = pl.DataFrame({"user": np.arange(900), "lat": points[:, 0], "lon": points[:, 1]})
    return pl.DataFrame({"user": one, "friend": other}), homes


@pytest.fixture(scope="session")
def city():
    return generate_photos(3000)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write
