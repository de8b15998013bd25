"""`locate photos`."""

from datetime import datetime

import polars as pl
import pytest

from fixtures.photos import hide
from hiski_linker import InputError, locate_photos
from hiski_linker.files.networks.photos import read_photos
from hiski_linker.graphs.methods import METHODS
from hiski_linker.graphs.photos import cells, locate
from hiski_linker.solver.geometry import great_circle_km

TOWER, PARK = (45.76, 4.82), (45.78, 4.86)


def album(*extra, tower=TOWER, park=PARK):
    """Six users photograph the park, and four of them the tower too."""
    rows = [(f"u{n}", f"2020-01-0{n + 1} 10:00:00", *park, "park city") for n in range(6)]
    rows += [(f"u{n}", f"2020-02-0{n + 1} 10:00:00", *tower, "Tower,city") for n in range(4)]
    columns = ["user", "taken", "lat", "lon", "tags"]
    return pl.DataFrame([*rows, *extra], columns, orient="row").with_row_index("id")


def asked(time, tags, user="new"):
    return user, f"2021-05-05 {time}", None, None, tags


def sights(photos, places=(TOWER, PARK), **options):
    table = locate_photos(photos, **options).table.filter(photos["lat"].is_null())
    km = great_circle_km(
        table.select("geo_lat", "geo_lon").to_numpy()[:, None],
        pl.DataFrame(places, orient="row").to_numpy(),
    )
    assert (km.min(axis=1) < 1).all()
    return [("tower", "park")[index] for index in km.argmin(axis=1)]


@pytest.mark.parametrize("method", ["joint", "paper"])
def test_a_vague_photo_follows_the_one_taken_minutes_before(method):
    photos = album(
        asked("10:00:00", "tower"), asked("10:04:00", "city"), asked("10:04:00", "city", "other")
    )
    assert sights(photos, method=method) == ["tower", "tower", "park"]


def test_the_paper_links_photos_for_five_minutes_only():
    photos = album(asked("10:00:00", "tower"), asked("10:05:01", "city"))
    assert sights(photos, method="paper") == ["tower", "park"]


@pytest.mark.parametrize("method", METHODS)
def test_a_users_own_located_photo_places_the_next(method):
    photos = album(("new", "2021-05-05 10:00:00", *TOWER, None), asked("10:01:00", None))
    assert sights(photos, method=method) == ["tower"]


@pytest.mark.parametrize("method", ["joint", "paper"])
def test_bulk_uploads_and_rare_tags_teach_nothing_yet_every_photo_gets_a_row(method):
    bulk = [("u0", f"2020-03-01 10:{n}:00", *TOWER, "park rare") for n in range(10, 50)]
    again = [asked(f"1{n}:00:00", "park") for n in range(2)]
    photos = album(
        *bulk, *again, asked("10:00:00", "rare city", "x"), (None, None, None, None, "park")
    )
    assert sights(photos, method=method) == ["park"] * 4


def test_a_stray_photo_is_left_off_the_grid_and_keeps_its_point():
    result = locate_photos(album(("u0", None, -33.9, 151.2, "tower"), asked("10:00:00", "tower")))
    assert "hold a photo: 2. Stray photos left out of them: 1." in result.notes[1]
    assert result.table.row(10) == (10, "manual", -33.9, 151.2, 1)


def test_a_city_on_the_180th_meridian():
    places = (-16.8, 179.98), (-16.8, -179.98)
    photos = album(
        asked("10:00:00", "tower"), asked("10:00:00", "park", "x"), tower=places[0], park=places[1]
    )
    assert sights(photos, places) == ["tower", "park"]


def test_joint_beats_the_paper_and_knows_how_often_it_is_right(city):
    hidden, truth = hide(city), city.select("lat", "lon").to_numpy()

    def tried(method):
        table = locate_photos(hidden, method=method).table
        right = great_circle_km(table.select("geo_lat", "geo_lon").to_numpy(), truth) <= 1
        return table.with_columns(right=right).filter(hidden["lat"].is_null()).mean()

    joint = tried("joint")
    assert joint["right"].item() > tried("paper")["right"].item() + 0.05
    assert joint["geo_probability"].item() == pytest.approx(joint["right"].item(), abs=0.15)


@pytest.mark.parametrize("method", ["joint", "paper"])
def test_neither_the_order_of_rows_nor_the_batches_change_anything(city, method, monkeypatch):
    first = locate_photos(hide(city), method=method).table
    assert locate_photos(hide(city).reverse(), method=method).table.reverse().equals(first)
    monkeypatch.setattr(locate, "BATCH_BELIEFS", 3000)
    assert locate_photos(hide(city), method=method).table["geo_lat"].equals(first["geo_lat"])


def test_the_command_writes_a_row_for_each_photo_on_the_chosen_grid(run, tmp_path):
    album(asked("10:00:00", "tower")).write_csv(tmp_path / "photos.csv")
    done = run(
        "locate", "photos", tmp_path / "photos.csv", "-o", tmp_path / "out.csv", "--cell-km", 0.25
    )
    assert "Cells of 0.25 km" in done.err
    assert pl.read_csv(tmp_path / "out.csv").select("id", "geo_lat", "geo_lon").row(-1) == (
        10,
        *TOWER,
    )


@pytest.mark.parametrize(
    "written",
    [
        "2010-05-23T17:02:00Z",
        "2010:05:23 17:02:00",
        "23.5.2010 17.02",
        "5/23/2010 5:02 PM",
        "23/05/10 17:02",
        "2010-05-23T19:02:00.0+02:00",
        "1274634120",
    ],
)
def test_times_are_read_as_they_are_written(written):
    _, photos = read_photos(album().head(1).with_columns(taken=pl.lit(written)), None, None)
    assert photos["taken"].item() == datetime(2010, 5, 23, 17, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"taken": pl.lit("last May")}, "row 1, column 'taken': 'last May' is not a time"),
        ({"taken": pl.lit("05/06/2010")}, "the day or the month first"),
        ({"id": 7}, "row 2, column 'id': '7' is also above"),
        ({"lat": None}, "no row with coordinates"),
    ],
)
def test_bad_photos_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        locate_photos(album().with_columns(**change))


def test_too_fine_a_grid_is_refused(city, monkeypatch):
    with pytest.raises(InputError, match="out of range"):
        locate_photos(city, cell_km=0)
    monkeypatch.setattr(cells, "MOST_CELLS", 5)
    with pytest.raises(InputError, match="larger --cell-km"):
        locate_photos(city)


@pytest.mark.parametrize("method", METHODS)
def test_one_teaching_photo_and_no_tags_are_enough(method):
    photos = album(asked("10:00:00", None))[[0, 10]].with_columns(tags=None)
    assert sights(photos, method=method) == ["park"]
