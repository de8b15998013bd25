"""A decision solves its parish as the run did, and undoing it restores the run's answers."""

import polars as pl
import pytest

from hiski_linker import Project, link

SHOWN = ("village", "geo_status", "geo_id", "geo_probability", "geo_lat")


@pytest.fixture
def project_of(gazetteer, tmp_path):
    def make(records):
        link(records, gazetteer, store=tmp_path / "project.db")
        return Project(tmp_path / "project.db")

    return make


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
    assert row.rows() == [("not_found", "parish", 61.0)]
