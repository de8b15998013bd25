"""Decisions that come back into force bring back their answers exactly."""

import pytest

import hiski_linker
from hiski_linker import Project
from tests.store.harness import connect

ACTIONS = [
    (("Myllykylä", "Korpisalo"), {"accept": "x128"}),
    (("Niemi", "Haukivesi"), {"absent": True}),
    (("Niemi", "Korpisalo"), {"reject": "x133"}),
]


def figures(project):
    return project.places().rows(), project.candidates().rows()


def changes_kept(store):
    with connect(store) as db:
        return db.exec_driver_sql("SELECT count(*) FROM replaced").scalar()


def test_each_undo_and_redo_restores_every_figure(any_store, link):
    link(any_store)
    project, watching = Project(any_store), Project(any_store)
    seen = [figures(watching)]
    for names, verdict in ACTIONS:
        project.decide(*names, **verdict)
        seen.append(figures(watching))
    assert seen[0] != seen[1] != seen[2] != seen[3]
    editor = project.editor(None)
    for step, back in [(editor.undo, 2), (editor.undo, 1), (editor.redo, 2), (editor.undo, 1)]:
        step()
        assert figures(watching) == seen[back]
    # In the order in which they were made, which passes through a new set of decisions.
    editor.redo()
    project.undo(1)
    project.undo(2)
    assert figures(watching) == figures(Project(any_store)) == seen[0]


def test_a_new_note_changes_no_figure(project, store, link):
    project.decide("Myllykylä", "Korpisalo", accept="x128")
    link(store)
    before = figures(project)
    project.editor(None).edit_note(1, "Checked")
    assert figures(project) == before


def test_few_changes_are_kept_and_none_outlives_its_run(project, store, link, monkeypatch):
    monkeypatch.setattr("hiski_linker.store.replaced.CHANGES_KEPT", 2)
    for names, verdict in ACTIONS:
        project.decide(*names, **verdict)
    assert changes_kept(store) == 2
    for _ in ACTIONS:
        project.undo()
    assert project.counts()["manual"] == 0
    link(store)
    assert changes_kept(store) == 0


@pytest.mark.parametrize("earlier", [0, 1])
def test_undoing_a_decision_made_during_a_run_gives_that_runs_result(
    project, store, example, earlier
):
    for names, verdict in ACTIONS[:earlier]:
        project.decide(*names, **verdict)
    hiski_linker.link(example / "records.csv", store=store)
    before = figures(project)

    def meanwhile(stage, *_):
        if stage == "Saving to the store":
            project.decide("Niemi", "Korpisalo", absent=True)

    hiski_linker.link(example / "records.csv", store=store, progress=meanwhile)
    assert figures(project) != before
    project.undo()
    assert figures(project) == before
