"""A decision solves its parish as the run did, and undoing it restores the run's answers."""

from datetime import date

import polars as pl
import pytest

from hiski_linker import Project, link
from hiski_linker.linking.update import again
from tests.linking.sketches import NAMES, entry, land, ring

SHOWN = ("village", "geo_status", "geo_id", "geo_probability", "geo_lat")


@pytest.fixture
def project_of(gazetteer, tmp_path):
    def make(records):
        link(records, gazetteer, store=tmp_path / "project.db")
        return Project(tmp_path / "project.db")

    return make


def as_text(records):
    return records.select(place=pl.concat_str("village", "parish", "region", separator=", "))


@pytest.mark.parametrize("shape", ["list", "farms", "free text"])
def test_solving_again_agrees_with_a_whole_run_at_the_same_parameters(country, tmp_path, shape):
    made = country(villages=200, age=0.5, farms=3 * (shape == "farms"))
    records = as_text(made.records) if shape == "free text" else made.records
    store = tmp_path / "project.db"
    model = link(records, made.gazetteer).model
    first = link(records, made.gazetteer, store=store, model=model)
    project, candidates = Project(store), first.linkage.candidates
    villages = first.places.filter(geo_status="linked", geo_level="village")
    doubtful = villages.join(candidates.filter(rank=2), on="node_id").sort("probability", "node_id")
    accepted, rejected, absent = doubtful.tail(3).to_dicts()
    project.decide(accepted["node_id"], accept=accepted["id"], anyway=True)
    project.decide(rejected["node_id"], reject=rejected["geo_id"])
    project.decide(absent["node_id"], absent=True)
    again = project.nodes()
    whole = link(records, store=store, model=model).places
    assert again["path"].equals(whole["path"])
    assert (again["geo_id"].ne_missing(first.places["geo_id"])).sum() >= 3
    apart = (again["geo_probability"] - whole["geo_probability"]).abs()
    both = again.select("path", "geo_probability", whole=whole["geo_probability"])
    assert both.filter(apart > 0.02).rows() == []


def test_undo_restores_every_figure(records, project_of):
    project = project_of(records)
    before = project.villages().select(SHOWN)
    project.decide("Myllykylä", "Korpisalo", accept="x128")
    assert not project.villages().select(SHOWN).equals(before)
    project.undo()
    assert project.villages().select(SHOWN).equals(before)


def test_villages_on_their_own_are_not_moved_by_a_decision_on_another(records, project_of):
    alone = pl.col("village").is_in(["Lexwalla", "Hauckala", "Myllykylä"])
    project = project_of(records.with_columns(pl.when(~alone).then(pl.col("parish", "region"))))

    def others():
        return project.villages().filter(pl.col("village") != "Lexwalla").select(SHOWN[:3])

    before = others()
    project.decide("Lexwalla", absent=True)
    assert others().equals(before)


def test_a_parish_with_only_blank_villages_is_not_taken_for_a_village(records, project_of):
    blank = records.head(1).with_columns(village=pl.lit(None, pl.String), parish=pl.lit("Koski"))
    project = project_of(pl.concat([records, blank]))
    project.decide(parish="Koski", point=(61.0, 25.0))
    row = project.villages().filter(parish="Koski").select("geo_status", "geo_level", "geo_lat")
    assert row.rows() == [("manual", "parish", 61.0)]


def test_a_parish_that_is_moved_lets_go_of_its_old_links(country, tmp_path):
    made, store = country(), tmp_path / "project.db"
    parishes = link(made.records, made.gazetteer, store=store).parishes
    largest = parishes.sort("linked").row(-1, named=True)
    far = parishes.sort((pl.col("geo_lat") - largest["geo_lat"]).abs())
    project = Project(store)
    project.decide(parish=largest["parish"], point=far["geo_lat", "geo_lon"].row(-1))
    for villages in (project.villages(), link(made.records, store=store).villages):
        own = villages.filter(parish=largest["parish"])
        assert (own["geo_status"] == "linked").sum() < largest["linked"] / 4
        assert own["geo_radius_km"].max() < 80


@pytest.mark.parametrize(
    ("change", "followed"),
    [
        ({"name": pl.lit("Koskenkylä"), "alt_names": pl.lit("Koski")}, True),
        ({"lat": pl.col("lat") + 0.03}, True),
        ({"lat": pl.col("lat") + 0.3}, False),  # the id now stands for a namesake
    ],
)
def test_decisions_follow_an_entry_that_is_renamed_or_corrected(
    records, gazetteer, project_of, tmp_path, change, followed
):
    project = project_of(records)
    changed = gazetteer.update(gazetteer.filter(id="x078").with_columns(**change), on="id")
    project.decide("Koski", "Haukivesi", reject="x078")
    project.decide("Niemi", "Haukivesi", accept="x078")
    link(records, changed, store=tmp_path / "project.db")
    rejected = project.explain("Koski", "Haukivesi").candidates.filter(id="x078")
    assert (rejected["probability"].item() < 1e-9) == followed
    accepted = project.explain("Niemi", "Haukivesi").node
    assert (accepted["geo_lat"] == changed.filter(id="x078")["lat"].item()) == followed


def test_a_decision_outranks_a_known_point(records, project_of, tmp_path):
    project_of(records).decide("Niemi", "Haukivesi", accept="x101")
    known = records.with_columns(y=pl.when(village="Niemi", parish="Haukivesi").then(61.0), x=24.0)
    result = link(known, store=tmp_path / "project.db", lat="y", lon="x")
    notes = " ".join(result.notes)
    assert set(result.table.filter(village="Niemi", parish="Haukivesi")["geo_id"]) == {"x101"}
    assert "gave way to a decision: 1." in notes
    assert "rows with no known point, which were linked by name: 40" in notes


@pytest.mark.parametrize("part", ["St Mary's Church", "Piaski"])
def test_a_part_that_is_solved_without_its_town_keeps_the_towns_answer(tmp_path, part):
    """The town holds too many places to be solved again with one of them."""
    hamlets = ring(NAMES[:70], km=3)
    gazetteer = land(entry("Piaski", 0, 0, population=90_000), entry("Wola", 200, 0), *hamlets)
    records = pl.DataFrame({"place": [f"{name}, Piaski" for name in (part, *NAMES[:70])]})
    before = link(records, gazetteer, store=tmp_path / "project.db").table.row(0, named=True)
    project = Project(tmp_path / "project.db")
    node = project.nodes().filter(path=f"{part}\nPiaski")["node_id"].item()
    project.decide(node, reject="Piaski" if part == "Piaski" else "Wola")
    after = project.explain(node).node
    assert (after["geo_status"], after["geo_id"]) == (before["geo_status"], "Piaski")


def test_a_decision_does_not_reach_along_ties_that_say_nothing(tmp_path, monkeypatch):
    scopes, scope_of = [], again.scope_of
    monkeypatch.setattr(
        again, "scope_of", lambda *given: scopes.append(scope_of(*given)) or scopes[-1]
    )
    days = pl.date_range(date(1650, 3, 1), date(1650, 4, 29), eager=True).shuffle(0)
    records = pl.DataFrame({"place": NAMES[:60], "date": days.cast(pl.String)})
    linked = link(records, land(*ring(NAMES[:60], km=120)), store=tmp_path / "project.db")
    assert linked.linkage.ties.height > 50
    Project(tmp_path / "project.db").decide(7, absent=True)
    assert [inside.tolist() for inside, _ in scopes] == [[7]]
