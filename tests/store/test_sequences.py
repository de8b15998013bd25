"""Two people act at random on stale views, between runs. A plain list says what should hold."""

import random
from dataclasses import dataclass

import polars as pl
import pytest

import hiski_linker
from hiski_linker import InputError, Project
from hiski_linker.project.naming import Place
from tests.store.places import KOSKI, LOST, NIEMI, SAARI

PLACES = (NIEMI, KOSKI, LOST, SAARI)
STEPS = 60


@dataclass
class Said:
    number: int
    place: Place
    author: str
    verdict: str
    what: object  # the entry's latitude, or the other place
    note: str | None
    stands: bool = True


class Story:
    def __init__(self, store, example, seed):
        self.store, self.random = store, random.Random(seed)
        self.records = pl.read_csv(example / "records.csv").filter(region="Lounasmaa")
        self.entries = pl.read_csv(example / "gazetteer.csv")
        self.projects = {name: Project(store) for name in ("Anna", "Bo")}
        self.views = {name: self.look(name, NIEMI) for name in self.projects}
        self.present, self.said, self.comments = PLACES, [], []
        self.undone = {name: [] for name in self.projects}

    def look(self, who, place):
        return self.projects[who].explain(place)

    def in_force(self):
        """By place, since no entry is rejected here."""
        return {said.place: said for said in self.said if said.stands}

    def decide(self, who, editor, text):
        seen, other = self.views[who], self.random.choice(self.present)
        place, lat = Place.of(seen.node), round(self.random.uniform(61.1, 61.4), 4)
        choices = [
            ({"absent": True}, "absent", None),
            ({"point": (lat, 24.5), "anyway": True}, "place", lat),
            ({"same_as": other}, "same", other),
            *(({"accept": e["id"]}, "accept", e["lat"]) for e in seen.candidates[:2].to_dicts()),
        ]
        if seen.node["geo_id"]:
            choices += [({"confirm": True}, "accept", seen.node["geo_lat"])] * 2
        given, verdict, what = self.random.choice(choices)
        overridden = self.in_force().get(place)
        try:
            made = editor.decide(seen.node["node_id"], seen=seen.stamp, note=text, **given)
        except InputError as error:
            is_fresh = place in self.present and self.look(who, place).stamp == seen.stamp
            assert not is_fresh or verdict == "same", error
        else:
            if overridden and not self.waits(overridden):
                assert overridden.number in seen.decisions["decision_id"]
            self.said.append(
                Said(made.decisions["decision_id"][0], place, who, verdict, what, text)
            )
            self.undone[who].clear()
        self.views[who] = self.look(who, self.random.choice(self.present))

    def undo(self, who, editor, _):
        mine = [said for said in self.said if said.stands and said.author == who]
        if not mine:
            with pytest.raises(InputError, match="no decision"):
                editor.undo()
        elif succeeds(editor.undo, "in turn the same"):
            mine[-1].stands = False
            self.undone[who].append(mine[-1])

    def redo(self, who, editor, _):
        if not self.undone[who]:
            with pytest.raises(InputError, match="nothing undone"):
                editor.redo()
        elif succeeds(editor.redo, "in turn the same", "decided since"):
            self.undone[who].pop().stands = True

    def undo_theirs(self, who, editor, _):
        for said in self.in_force().values():
            if said.author != who:
                with pytest.raises(InputError, match="someone else's"):
                    editor.undo(said.number)

    def edit_note(self, who, editor, text):
        if in_force := list(self.in_force().values()):
            said = self.random.choice(in_force)
            editor.edit_note(said.number, text)
            if said.author == who:
                said.note = text
            else:
                self.comments.append((said.place.path, who, text))

    def rerun(self, *_):
        """With a place less, which renumbers the rest, and perhaps a renumbered gazetteer."""
        gone = self.random.choice(PLACES)
        village, parish, _ = gone.path.split("\n")
        records = self.records.remove(village=village, parish=parish)
        if self.random.random() < 0.5:
            self.entries = self.entries.with_columns(pl.col("id").reverse())
        notes = hiski_linker.link(records, self.entries, store=self.store).notes
        self.present = tuple(place for place in PLACES if place != gone)
        waiting = any(map(self.waits, self.in_force().values()))
        assert any("kept but not used" in note for note in notes) == waiting

    def waits(self, said):
        named = {said.place, said.what} if said.verdict == "same" else {said.place}
        return not named <= set(self.present)

    def check(self, who):
        project, in_force = self.projects[who], self.in_force()
        expected = [
            (s.number, s.place.path, s.author, s.verdict, s.note) for s in in_force.values()
        ]
        held = project.decisions()["decision_id", "path", "author", "verdict", "note"]
        assert held.rows() == sorted(expected)
        assert project.comments()["path", "author", "note"].rows() == self.comments
        nodes = {Place.of(node): node for node in project.nodes().to_dicts()}
        for place in self.present:
            node, said = nodes[place], in_force.get(place)
            is_decided = said is not None and not self.waits(said)
            assert (node["geo_status"] == "manual") == is_decided
            if is_decided and said.verdict != "absent":
                lat = nodes[said.what]["geo_lat"] if said.verdict == "same" else said.what
                assert node["geo_lat"] == lat


def succeeds(action, *excuses):
    try:
        action()
    except InputError as error:
        if not any(excuse in str(error) for excuse in excuses):
            raise
        return False
    return True


@pytest.mark.parametrize("seed", range(3))
def test_every_word_stays_its_authors_and_falls_on_what_they_saw(store, example, seed):
    story = Story(store, example, seed)
    actions = {"decide": 10, "undo": 3, "redo": 2, "undo_theirs": 1, "edit_note": 2, "rerun": 1}
    for step in range(STEPS):
        who = story.random.choice(list(story.projects))
        [action] = story.random.choices(list(actions), list(actions.values()))
        getattr(story, action)(who, story.projects[who].editor(who), f"{who} wrote {step}")
        story.check(story.random.choice(list(story.projects)))
    assert len(story.said) > STEPS / 10
