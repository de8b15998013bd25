"""Looking things up by hand: entries by name or by view, an area's shape, and a typed point."""

import numpy as np
import polars as pl
import pytest
import shapely

from hiski_linker.errors import InputError
from hiski_linker.gazetteer.prepared import prepare
from hiski_linker.gazetteer.tables import as_entries
from hiski_linker.project.outlines import outline_of
from hiski_linker.project.search import EntrySearch
from hiski_linker.project.typed_point import typed_point

HERE = (61.0, 25.0)


def search_of(*rows):
    frame = pl.DataFrame(rows, ["name", "lat", "population"], orient="row")
    return EntrySearch(frame.with_columns(id=pl.format("e{}", pl.int_range(pl.len())), lon=25.0))


def names(search, text, near=HERE):
    return search.by_name(text, near, 9)["name"].to_list()


def test_a_far_exact_match_comes_before_a_near_likeness():
    search = search_of(("Hirvivaaro", 61.0, 90_000), ("Hirvivaara", 69.0, 0))
    assert names(search, "hirvivaara") == ["Hirvivaara", "Hirvivaaro"]
    assert names(search, "hirvivaari") == ["Hirvivaaro", "Hirvivaara"]
    assert names(search, "e1") == ["Hirvivaara"]
    assert names(search, " ?") == []


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("Wenlow, Great", "Great Wenlow"),
        ("wenlov great", "Great Wenlow"),
        ("jarvi iso", "Isojärvi"),
        ("marsh wenlow on", "Wenlow-on-Marsh"),
    ],
)
def test_words_may_come_in_any_order(typed, found):
    known = ("Wenlow", "Wenlow Gate", "Great Wenlow", "Isojärvi", "Järvis", "Wenlow-on-Marsh")
    assert names(search_of(*((name, 61.0, 0) for name in known)), typed)[0] == found


def test_of_namesakes_the_near_or_else_the_populous_comes_first():
    search = search_of(("Alby", 69.0, 0), ("Alby", 61.0, 0), ("Alby", 65.0, 5000))
    assert search.by_name("alby", HERE, 1)["id"].item() == "e1"
    assert search.by_name("alby", None, 1)["id"].item() == "e2"


def test_a_thinned_view_keeps_its_towns():
    search = search_of(*(("Hamlet", 61.0, 0) for _ in range(500)), ("Town", 61.1, 40_000))
    assert search.in_view(60, 24, 62, 26, 2)["name"].to_list() == ["Town", "Hamlet"]


def test_an_area_is_its_polygon_or_else_a_line_around_its_members():
    grid = np.mgrid[60:61:12j, 20:22:12j].reshape(2, -1).T
    members = [(*point, "parish:A|county:Ness") for point in grid]
    others = [(60.5, 25.0, "county:Inverness"), (70.0, 20.0, "county:Ness")]
    rows = pl.DataFrame(
        [(60.5, 21.0, "county:Ness"), *members, *others], ["lat", "lon", "within"], orient="row"
    )
    entries = as_entries(
        rows.with_columns(
            id=pl.int_range(pl.len()).cast(pl.String), is_area=pl.int_range(pl.len()) == 0
        )
    )
    drawn = outline_of(entries, "0")
    assert not drawn.exact
    assert [shapely.Polygon(ring).bounds for ring in drawn.rings] == [(20, 60, 22, 61)]
    assert outline_of(entries, "1") is None

    holed = shapely.box(0, 0, 4, 4) - shapely.box(1, 1, 2, 2)
    drawn = outline_of(entries.with_columns(outline=pl.lit(holed.wkb)), "0")
    assert drawn.exact
    assert [shapely.Polygon(ring).area for ring in drawn.rings] == [16, 1]


@pytest.mark.parametrize(
    "text",
    [
        *("60.75, -25.5", "60.75,-25.5", "60,75 −25,5", "60,75; -25,5", "(60.75, -25.5)"),
        *("60°45'N 25°30'W", "60° 45′ 0″ n, 25° 30′ 0″ w", "N60.75 W25.5", "25.5W 60.75N"),
        "POINT (-25.5 60.75)",
    ],
)
def test_a_point_may_be_typed_as_tables_write_it(text):
    assert typed_point(text) == (60.75, -25.5)


@pytest.mark.parametrize("text", ["Ness", "660013", "60.8", "Swen 2", ""])
def test_a_name_or_an_id_is_no_point(text):
    assert typed_point(text) is None


@pytest.mark.parametrize("text", ["63,2", "6750000 430000", "95.1, 20.2", "60,8,25"])
def test_a_pair_that_is_no_point_is_told_so(text):
    with pytest.raises(InputError, match="is not a point"):
        typed_point(text)


def test_an_area_after_a_comma_picks_among_namesakes():
    rows = [("Alby", 61.0, 9000, "county:Ness"), ("Alby", 63.0, 10, "county:Överland")]
    frame = pl.DataFrame(rows, ["name", "lat", "population", "within"], orient="row")
    entries = frame.with_columns(
        id=pl.Series(["a", "b"]), lon=25.0, alt_names=pl.lit([], pl.List(pl.String))
    )
    search = EntrySearch(prepare(entries))
    assert search.by_name("alby", None, 2)["held_by"].to_list() == ["Ness", "Överland"]
    assert search.by_name("alby, overland", None, 1)["id"].item() == "b"
