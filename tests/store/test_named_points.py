"""A point that a person named stays theirs, and the places linked to it follow its corrections."""

import polars as pl
import pytest

import hiski_linker
from hiski_linker import Project
from tests.store.places import KOSKI, LOST, NIEMI, SAARI, answer

MILL, CORRECTED = ("Vanha mylly", 61.45, 24.95), ("Vanha mylly", 61.47, 24.9)


def where(project, *places):
    nodes = (project.explain(place).node for place in places)
    return {(node["geo_name"], node["geo_lat"], node["geo_lon"]) for node in nodes}


@pytest.fixture
def mill(project):
    """Anna's named point. Bo has linked a place to it, and called another the same as that one."""
    own = project.decide(LOST, point="61°27'N 24°57'E", name=MILL[0], author="Anna")["entry_id"]
    project.decide(SAARI, accept=own, author="Bo")
    project.decide(KOSKI, same_as=SAARI, author="Bo")
    return own


def test_a_named_point_is_found_and_travels(project, mill, store, example, linked_bytes, tmp_path):
    assert project.search("vanha myly")["id"][0] == mill
    table = hiski_linker.link(example / "records.csv", store=store).table.filter(geo_id=mill)
    assert table["geo_name", "geo_lat", "geo_probability"].rows() == [("Vanha mylly", 61.45, 1)] * 3
    project.decide(LOST, point=CORRECTED[1:])
    made = project.decisions()
    project.export("decisions", tmp_path / "decisions.xlsx")
    store.write_bytes(linked_bytes)
    colleague = Project(store)
    colleague.import_decisions(tmp_path / "decisions.xlsx")
    assert colleague.decisions().drop("decision_id").equals(made.drop("decision_id"))
    assert where(colleague, LOST, SAARI, KOSKI) == {CORRECTED}


def test_the_gazetteers_namesake_is_not_the_named_point(project, store, example):
    entry = project.explain(NIEMI).node
    point = round(entry["geo_lat"] + 0.01, 4), entry["geo_lon"]
    own = project.decide(NIEMI, point=point, name="Niemi")["entry_id"]
    project.decide(KOSKI, accept=own)
    assert where(project, NIEMI, KOSKI) == {("Niemi", *point)}
    hiski_linker.link(example / "records.csv", store=store)
    assert where(project, NIEMI, KOSKI) == {("Niemi", *point)}
    project.undo(1)
    project.decide(NIEMI, reject=own)
    assert answer(project, NIEMI) == ("linked", "x101")


@pytest.mark.parametrize(
    ("correction", "now"),
    [
        ({"point": CORRECTED[1:], "name": MILL[0]}, CORRECTED),
        ({"point": CORRECTED[1:]}, CORRECTED),
        ({"point": MILL[1:], "name": "Wanha mylly"}, ("Wanha mylly", *MILL[1:])),
    ],
)
def test_linked_places_follow_a_correction_and_its_undoing(
    project, mill, store, example, correction, now
):
    changed = project.editor("Anna").decide(LOST, **correction).changes
    assert {SAARI.path, KOSKI.path} <= set(changed["path"])
    assert where(project, LOST, SAARI, KOSKI) == {now}
    assert project.own_places()["name", "lat", "lon"].rows() == [now]
    assert project.explain(SAARI).decisions["author", "lat"].rows() == [("Bo", now[1])]
    hiski_linker.link(example / "records.csv", store=store)
    assert where(project, LOST, SAARI, KOSKI) == {now}
    project.editor("Anna").undo()
    assert where(Project(store), LOST, SAARI, KOSKI) == {MILL}


def test_a_point_that_is_undone_and_given_anew_is_corrected(project, mill):
    project.undo(1)
    project.decide(LOST, point=CORRECTED[1:], name=MILL[0])
    assert where(project, LOST, SAARI) == {CORRECTED}


def test_another_name_at_another_point_is_no_correction(project, mill):
    project.decide(LOST, point=CORRECTED[1:], name="Uusi mylly")
    assert where(project, SAARI) == {MILL}


def test_a_point_is_corrected_in_a_sheet(project, mill):
    is_point = pl.col("verdict") == "place"
    sheet = project.decisions().with_columns(lat=pl.when(is_point).then(61.47).otherwise("lat"))
    assert project.import_decisions(sheet, author="Anna").added == 1
    assert where(project, LOST, SAARI) == {("Vanha mylly", 61.47, 24.95)}
    assert project.import_decisions(sheet, author="Anna").added == 0
