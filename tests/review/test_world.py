"""The search and the map, on the built-in gazetteer."""

import polars as pl
import pytest
from playwright.sync_api import expect

import hiski_linker
from tests.review.harness import decided

PLACES = [
    *("Richmond, Virginia", "Oxford, England", "Abingdon, England", "Kidlington, England"),
    *("Qqxzy, Zzyqw, Oxfordshire, England", "Xqqzy, Zzyqw, Oxfordshire, England"),
]


@pytest.fixture(scope="module")
def linked_world(tmp_path_factory):
    path = tmp_path_factory.mktemp("world") / "world.db"
    hiski_linker.link(pl.DataFrame({"place": PLACES}), store=path)
    return path.read_bytes()


@pytest.fixture
def world(linked_world, tmp_path):
    (tmp_path / "world.db").write_bytes(linked_world)
    return hiski_linker.Project(tmp_path / "world.db")


@pytest.fixture
def tab(review, world):
    return review(world.name)


@pytest.mark.parametrize(("text", "near"), [("Virginia", (37.5, -77.4)), ("Kent", (51.7, -1.2))])
def test_a_state_and_a_county_are_found(world, text, near):
    assert world.search(text, near)["is_area"][0]
    assert world.search(text).filter("is_area", name=text).height


def test_a_point_set_by_hand_is_found_only_by_its_name(world):
    world.decide("Qqxzy", point=(51.8, -1.3), name="Milton")
    assert [world.search(text)["name"][0] for text in ("Wilton", "Milton")] == ["Wilton", "Milton"]
    assert world.search("milton")["lat"][0] == 51.8


def test_a_far_entry_is_accepted_only_once_confirmed(tab, world):
    tab.write("f", "Qqxzy", "Enter")
    tab.write("/", "Perth, Australia", "Enter", "1")
    tab.says("#question", "km from")
    tab("#working").evaluate("(notice) => notice.getAnimations().forEach((each) => each.finish())")
    expect(tab("#working")).to_be_hidden()
    tab.answer("Go back")
    assert decided(world) == []
    tab.press("1")
    tab.answer("It is there")
    assert world.decisions()["entry_name"].to_list() == ["Perth"]


def test_same_as_forgives_a_slip(tab):
    tab.write("f", "Qqxzy", "Enter")
    tab.write("s", "abbington", "Enter")
    expect(tab("#found .card b").first).to_have_text("Abingdon")


def test_an_unlinked_place_is_shown_in_its_county_where_the_city_is_named(tab):
    tab.write("f", "Zzyqw", "Enter")
    tab.is_at("Zzyqw")
    tab.map_at_rest()
    assert int(tab("#scale").inner_text().split()[0]) <= 20
    expect(tab("#labels").get_by_text("Oxford", exact=True)).to_be_visible()


def test_a_popup_at_the_top_edge_is_whole(tab):
    tab.write("f", "Abingdon", "Enter")
    tab.map_at_rest()
    pin, frame = tab("#pins .chosen").bounding_box(), tab("#map").bounding_box()
    x, top, mouse = pin["x"] + 13, frame["y"] + 20, tab.page.mouse
    mouse.move(x, pin["y"] + 13)
    mouse.down()
    mouse.move(x, top, steps=3)
    mouse.up()
    tab.map_at_rest()
    mouse.click(x, top)
    expect(tab("#popup")).to_be_in_viewport(ratio=1)
