"""A prepared gazetteer's indexes answer as a look at every entry would."""

import numpy as np
import polars as pl
import pytest

from hiski_linker import Gazetteer
from hiski_linker.gazetteer.density import Density, closeness
from hiski_linker.gazetteer.prepared import Prepared, prepare, prepare_into
from hiski_linker.gazetteer.sites import Sites
from hiski_linker.linking.geography.smoothing import smoothed
from hiski_linker.linking.link import link_places
from hiski_linker.linking.tables import PLACES
from hiski_linker.solver.geometry import from_space, great_circle_km, to_space
from tests.linking.sketches import NAMES, entry, land, ring

MIDDLES = [(52, 20), (90, 0), (-88.5, 40), (-17, 180)]


def scattered(middle, count, km, seed):
    space = to_space(np.array([middle], float)) + np.random.default_rng(seed).normal(
        0, km, (count, 3)
    )
    return to_space(from_space(space))


def distances_km(centres, space):
    return great_circle_km(from_space(centres)[:, None], from_space(space))


@pytest.mark.parametrize("middle", MIDDLES)
def test_the_spatial_index_finds_every_point_in_reach_once_and_few_others(middle):
    space, centres = scattered(middle, 3000, 150, 0), scattered(middle, 60, 150, 1)
    radius_km = np.append(np.geomspace(1, 300, 58), [9000, 20_000])
    sites = Sites.of(space, 8.0)
    centre, row = sites.around(centres, radius_km)
    found = np.zeros((len(centres), len(space)), int)
    np.add.at(found, (centre, row), 1)
    within = distances_km(centres, space) <= radius_km[:, None]
    assert (found[within] == 1).all()
    assert found[:58].sum() < 2 * within[:58].sum()
    assert sites.count(centres, radius_km).tolist() == found.sum(axis=1).tolist()


@pytest.mark.parametrize("middle", MIDDLES)
def test_density_from_cells_is_near_the_sum_over_all_entries(middle):
    space, centres = scattered(middle, 20_000, 40, 0), scattered(middle, 40, 20, 1)
    entry_class, weight = np.arange(len(space)) % 3, np.array([1.0, 0.2, 5.0])
    scales_km = np.geomspace(1, 600, len(centres))
    exact = closeness(distances_km(centres, space) / scales_km[:, None]) @ weight[entry_class]
    density = Density.of(space, entry_class)
    found = density.at(weight, centres, scales_km)
    errors = np.abs(found / exact - 1)
    assert np.median(errors) < 0.05
    assert errors.max() < 0.2
    assert density.by_class(centres, scales_km, 3) @ weight == pytest.approx(found, rel=0.01)


def test_bells_are_summed_at_many_points_as_at_few():
    space, centres = scattered((52, 20), 3000, 100, 0), scattered((52, 20), 9000, 100, 1)
    density, ones = Density.of(space, np.zeros(len(space), int)), np.ones(len(space))
    for summed in (
        lambda at: smoothed(space, ones, at, 3.0),
        lambda at: density.at(ones, at, np.full(len(at), 3.0)),
        lambda at: density.by_class(at, np.full(len(at), 3.0), 1)[:, 0],
    ):
        by_few = np.concatenate([summed(few) for few in np.split(centres, 45)])
        assert (by_few > 0).mean() > 0.5
        assert summed(centres) == pytest.approx(by_few)


def test_a_saved_gazetteer_links_as_it_did_before(tmp_path):
    dated = entry("Zalesie/a", 5, 0, end=1700, alt_names="Залесье"), entry("Zalesie/b", 90, 0)
    table = land(*dated, *ring(NAMES[:9], county="Nadrzecze", population=900))
    entries = Gazetteer(table).prepared.entries.filter(pl.col("id").is_in(table["id"].implode()))
    made = prepare(entries)
    prepare_into(tmp_path, entries)
    loaded = Prepared.load(tmp_path)
    cells = ["Zalesie", "Залесье, Nadrzecze", f"{NAMES[0]}h, Nadrzecze, Polska", "Wymarłe, Polen"]
    places = pl.DataFrame({"place": cells, "records": 1, "first_year": 1800, "last_year": 1800})
    places = pl.concat([pl.DataFrame(schema=PLACES), places], how="diagonal_relaxed")
    (geo, before), (geo_again, after) = (link_places(places, each) for each in (made, loaded))
    assert geo["geo_id"].count() >= 2
    assert geo_again.equals(geo)
    assert after.candidates.equals(before.candidates)
    assert loaded.entries.equals(made.entries)


def test_ids_are_found_without_unpacking_the_entries(tmp_path):
    table = land(*(entry(name, 5, 0) for name in ("Łąka/a", "Zalesie/a", "zalesie/b")))
    entries = Gazetteer(table).prepared.entries
    prepare_into(tmp_path, entries.clone())
    loaded = Prepared.load(tmp_path)
    ids = pl.concat([entries["id"].reverse(), pl.Series([None, "", "Zalesie/", "\U0010ffff"])])
    assert loaded.rows_of_ids(ids).tolist() == [*reversed(range(len(entries))), -1, -1, -1, -1]
    assert loaded.rows_of_ids(ids.clear()).tolist() == []
    assert "entries" not in vars(loaded)
