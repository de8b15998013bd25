"""With a store, its answers and decisions come first, and its records and notes stay private."""

import polars as pl
import pytest

from hiski_linker import Project, link
from hiski_linker.reconcile.app import create_app
from hiski_linker.reconcile.entities import PROPERTIES
from hiski_linker.reconcile.sources import StoreSource


@pytest.fixture
def project(example):
    link(example / "records.csv", example / "gazetteer.csv", store=example / "project.db")
    return Project(example / "project.db")


@pytest.fixture
def source(project, example):
    return StoreSource(Project(example / "project.db"))


@pytest.fixture
def client(source):
    return create_app(source).test_client()


def test_every_stored_link_is_served_with_its_probability(project, ask):
    linked = project.villages().filter(geo_status="linked")
    assert linked.height > 30
    for row in linked.iter_rows(named=True):
        best = ask(row["village"].upper(), parish=row["parish"])[0]
        assert best["id"] == row["geo_id"]
        assert best["score"] == pytest.approx(row["geo_probability"], abs=1e-3)
        assert best["match"] == (row["geo_probability"] >= 0.95)


def test_decisions_count_as_soon_as_they_are_made(project, ask):
    def offered():
        return [(found["id"], found["match"]) for found in ask("Hauckala", parish="Haukivesi")]

    assert offered()[0][0] == "x014"
    project.decide("Hauckala", reject="x014")
    assert "x014" not in dict(offered())
    project.decide("Hauckala", accept="x029")
    assert offered() == [("x029", True)]
    project.decide("Hauckala", absent=True)
    assert offered() == []


def test_a_place_set_by_hand_gives_its_point(project, ask, extend):
    project.decide("Ketunpesä", point=(63.2, 27.9))
    project.decide("Myllykylä", "Peurajärvi", point=(62.7, 27.0), name="Old mill")
    [bare], [named] = ask("Ketunpesä", parish="Kuikkaranta"), ask("Myllykylä, Peurajärvi")
    assert (bare["name"], bare["match"], named["name"]) == ("Ketunpesä", True, "Old mill")
    rows = extend([bare["id"], named["id"]], "lat")["rows"]
    assert [rows[bare["id"]], rows[named["id"]]] == [{"lat": [{"float": n}]} for n in (63.2, 62.7)]


def test_a_name_alone_is_not_sure_to_be_the_stored_place(project, ask):
    project.decide("Hauckala", accept="x029")
    assert [(found["id"], found["match"]) for found in ask("Hauckala")] == [("x029", False)]
    assert not any(found["match"] for found in ask("Niemi"))


def test_a_place_that_the_store_lacks_is_looked_up_in_its_gazetteer(project, ask):
    assert project.villages().filter(pl.col("village") == "Kaislaaho").is_empty()
    assert ask("Kaislaaho")[0]["id"] == "x002"


def test_nothing_is_written_and_no_note_or_author_is_served(project, example, client, ask, extend):
    project.decide("Ketunpesä", point=(63.2, 27.9), name="Den", note="private", author="private")
    before = (example / "project.db").read_bytes()
    [own] = ask("Ketunpesä", parish="Kuikkaranta")
    pages = ["/", "/suggest/entity?prefix=Den", "/suggest/property", f"/entity?id={own['id']}"]
    said = f"{own} {extend([own['id']], *PROPERTIES)} {[client.get(page).text for page in pages]}"
    assert said.count("Den") >= 4
    assert "private" not in said
    assert "project.db" not in said
    assert (example / "project.db").read_bytes() == before
