"""Making, undoing and keeping decisions, and explaining a village."""

import json
import math
import re
from datetime import UTC, datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hiski_linker
from hiski_linker import InputError, Project
from tests.store.harness import dump

NIEMI = ("Niemi", "Haukivesi")
ITS_OWN, KORPISALOS = "x101", "x133"


def outcome(project, *names):
    village = project.explain(*names).node
    return village["geo_status"], village["geo_id"]


def in_force(project):
    return project.decisions().select("verdict", "entry_id").rows()


def test_explain_shows_the_models_own_numbers(project, store, run):
    explained = project.explain("  myllykylä ", "KORPISALO")
    absent = explained.node["absent_probability"]
    best = explained.candidates.row(0, named=True)
    odds = math.log10(best["probability"] / absent)
    assert best["spelling"] + best["geography"] == pytest.approx(odds, abs=0.02)
    assert best["spelling"] > 0 > best["geography"]
    assert "Sudenoja" in explained.witnesses["name"]

    text = run("explain", "Myllykylä", "--parish", "Korpisalo", "--store", store).out
    assert text == f"{explained}\n"
    numbers = re.escape(f"{best['spelling']:+.1f}"), f"{best['geography']:+.1f}"
    line = (
        rf"1 +Myllykylä +{best['id']} +village +{best['distance_km']:.1f} .*% +{' +'.join(numbers)}"
    )
    assert re.search(line, text)
    assert re.search(rf"Not in the gazetteer +{absent:.1%}", text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "Niemi"], "3 places are called Niemi.*Korpisalo.*--parish"),
        (["explain", "Hauckla"], "no place Hauckla.*Hauckala, Haukivesi"),
        (["explain"], "Name a village"),
        (["decide", "Hauckala"], "exactly one of"),
        (["decide", "Hauckala", "--absent", "--accept", "x014"], "exactly one of"),
        (["decide", "Hauckala", "--accept", "nope"], "no entry with the id 'nope'"),
        (["decide", "Hauckala", "--point", "63,2"], "not a point"),
        (["decide", "Hauckala", "--point", "6750000,400000"], "not a point"),
        (["decide", "Hauckala", "--point", "nan,24"], "not a point on the Earth"),
        (["decide", "Hauckala", "--absent", "--undo", "last"], "one thing at a time"),
        (["decide", "--undo", "last"], "no decision to undo"),
        (["decide", "--undo", "first"], "number"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(store, run, arguments, message):
    earlier = dump(store)
    said = run(*arguments, "--store", store)
    assert said.code == 1
    assert re.search(message, said.err)
    assert dump(store) == earlier


def test_a_decision_is_signed_and_shows_at_once(any_store, link, run):
    link(any_store)
    signed = ("--note", "Map of 1751", "--author", "Anna", "--store", any_store)
    said = run("decide", "Niemi", "--parish", "Haukivesi", "--accept", KORPISALOS, *signed)
    assert "Decided by a person: Niemi (x133)" in said.out
    project = Project(any_store)
    assert outcome(project, *NIEMI) == ("manual", KORPISALOS)
    made = project.decisions().row(0, named=True)
    assert (made["region"], made["note"], made["author"]) == ("Lounasmaa", "Map of 1751", "Anna")
    assert 0 <= (datetime.now(UTC) - datetime.fromisoformat(made["decided_at"])).seconds < 600
    assert "Decision 1: Niemi, Haukivesi" in run("decide", "--list", "--store", any_store).out


def test_each_verdict_has_its_effect(project):
    project.decide(*NIEMI, reject=ITS_OWN)
    assert outcome(project, *NIEMI) == ("not_found", None)
    project.decide("Hauckala", absent=True)
    absent = project.explain("Hauckala").node
    assert (absent["geo_status"], absent["geo_id"], absent["geo_level"]) == (
        "manual",
        None,
        "parish",
    )
    project.decide("Ketunpesä", point=(63.2, 28.1))
    placed = project.explain("Ketunpesä").node
    assert (placed["geo_status"], placed["geo_lat"], placed["geo_lon"]) == ("manual", 63.2, 28.1)


def test_undoing_revives_the_decision_before_and_then_the_runs_result(project):
    found = project.villages()
    project.decide(*NIEMI, accept=KORPISALOS)
    project.decide(*NIEMI, absent=True)
    assert in_force(project) == [("absent", None)]
    project.undo()
    assert outcome(project, *NIEMI) == ("manual", KORPISALOS)
    project.undo(1)
    assert_frame_equal(project.villages(), found, check_exact=True)
    assert project.decisions(history=True)["undone_at"].count() == 2
    with pytest.raises(InputError, match="undo"):
        project.undo(1)


def test_the_later_word_on_an_entry_stands(project):
    for verdict in ({"reject": ITS_OWN}, {"reject": KORPISALOS}, {"accept": ITS_OWN}):
        project.decide(*NIEMI, **verdict)
    assert in_force(project) == [("reject", KORPISALOS), ("accept", ITS_OWN)]
    project.decide(*NIEMI, reject=ITS_OWN)
    assert in_force(project) == [("reject", KORPISALOS), ("reject", ITS_OWN)]


@pytest.fixture
def twin_parishes(tmp_path, example):
    """A parish whose three villages fit two districts equally well."""
    names = ["Alapää", "Kirvesniemi", "Tuomaala"]
    gazetteer = pl.DataFrame(
        {
            "id": [f"{side}{n}" for side in "we" for n in range(3)],
            "name": names * 2,
            "lat": [61.0, 61.03, 61.06] * 2,
            "lon": [22.0] * 3 + [28.0] * 3,
        }
    )
    records = pl.DataFrame({"village": names, "parish": "Kaksola"})
    gazetteers = [gazetteer, example / "gazetteer.csv"]
    hiski_linker.link(records, gazetteers, store=tmp_path / "twins.db", threshold=0.6)
    return Project(tmp_path / "twins.db")


@pytest.mark.parametrize(
    "decision",
    [
        {"village": "Alapää", "accept": "e0"},
        {"village": "Alapää", "point": (61.01, 28.01)},
        {"parish": "Kaksola", "point": (61.02, 28.02)},
        {"parish": "Kaksola", "accept": "e1"},
    ],
)
def test_a_decision_settles_the_rest_of_the_parish(twin_parishes, decision):
    assert outcome(twin_parishes, "Tuomaala") == ("ambiguous", None)
    twin_parishes.decide(**decision)
    assert outcome(twin_parishes, "Tuomaala") == ("linked", "e2")
    twin_parishes.undo()
    assert outcome(twin_parishes, "Tuomaala") == ("ambiguous", None)


def test_decisions_outlive_new_records_and_a_renumbered_gazetteer(project, store, example):
    project.decide(*NIEMI, accept=KORPISALOS)
    project.decide("Hauckala", reject="x014")
    project.decide("Ketunpesä", point=(63.2, 28.1))
    made = project.decisions()
    records = pl.read_csv(example / "records.csv")
    hiski_linker.link(records.filter(parish="Sälvik"), store=store)

    renumbered = pl.read_csv(example / "gazetteer.csv").with_columns(pl.col("id").reverse())
    shouted = records.reverse().with_columns(pl.col("village").str.to_uppercase())
    table = hiski_linker.link(shouted, renumbered, store=store).table
    row = {row["id"]: row for row in table.iter_rows(named=True)}
    new_id = renumbered.filter(lat=61.4882)["id"].item()
    assert (row[1]["geo_status"], row[1]["geo_lat"], row[1]["geo_id"]) == (
        "manual",
        61.4882,
        new_id,
    )
    assert (row[4]["geo_status"], row[4]["geo_id"]) == ("not_found", None)
    assert (row[41]["geo_status"], row[41]["geo_lat"]) == ("manual", 63.2)
    assert_frame_equal(project.decisions(), made)
    assert project.import_decisions(made).already_there == 3


def test_the_next_run_learns_spelling_from_decisions(project, store, example):
    entries = pl.read_csv(example / "gazetteer.csv").filter(pl.col("name").str.contains("k"))
    # Every k as zzzz, and no edits allowed: nothing but the decisions can teach it.
    decided = entries.unique("name", keep="first", maintain_order=True).select(
        village=pl.col("name").str.replace_all("k", "zzzz"), entry_id="id", verdict=pl.lit("accept")
    )

    def learnt():
        records = decided.select("village")
        hiski_linker.link(records, store=store, max_edits=0, save_model=example / "model.json")
        rules = json.loads((example / "model.json").read_text(encoding="utf-8"))["spellings"]
        return sum(rule["count"] for rule in rules if "z" in rule["written"])

    untaught = learnt()
    project.import_decisions(decided)
    assert learnt() > untaught + decided.height / 2


def test_what_is_decided_and_undone_during_a_run_shows_in_its_results(any_store, link, example):
    link(any_store)
    project = Project(any_store)
    project.decide("Hauckala", absent=True)

    def meanwhile(stage, done, total):
        if stage == "Saving to the store":
            project.undo()
            project.decide(*NIEMI, accept=KORPISALOS)

    hiski_linker.link(example / "records.csv", store=any_store, progress=meanwhile)
    assert outcome(project, *NIEMI) == ("manual", KORPISALOS)
    assert outcome(project, "Hauckala") == ("linked", "x014")


def test_blank_levels_and_keys_tell_places_apart(tmp_path, example):
    records = pl.DataFrame(
        {"village": "Niemi", "parish": [None, "Haukivesi", "Haukivesi"], "part": [None, "1", "2"]}
    )
    store = tmp_path / "project.db"
    hiski_linker.link(records, example / "gazetteer.csv", key="part", store=store)
    with pytest.raises(InputError, match="--key"):
        Project(store).explain(*NIEMI)
    assert Project(store).explain("Niemi", "").wider == []
    Project(store).decide("Niemi", "", accept=KORPISALOS)
    Project(store).decide(*NIEMI, key="2", accept=ITS_OWN)
    table = hiski_linker.link(records, key="part", store=store).table
    assert (table["geo_status"] == "manual").to_list() == [True, False, True]
    assert table["geo_id"].gather([0, 2]).to_list() == [KORPISALOS, ITS_OWN]


@pytest.mark.parametrize("method", ["paper", "backstrom", "jurgens"])
def test_the_baselines_can_be_explained_and_corrected(tmp_path, example, method):
    store = tmp_path / "project.db"
    hiski_linker.link(
        example / "records.csv", example / "gazetteer.csv", method=method, store=store
    )
    project = Project(store)
    assert ITS_OWN in str(project.explain(*NIEMI))
    project.decide(*NIEMI, accept=KORPISALOS)
    assert outcome(project, *NIEMI) == ("manual", KORPISALOS)
    project.report(tmp_path / "report.html")
    assert f"<code>{method}</code>" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_queue_puts_doubt_that_touches_most_records_first(store, project, example):
    first, second = project.queue(limit=2).select("village", "parish").to_dicts()
    records = pl.read_csv(example / "records.csv")
    hiski_linker.link(pl.concat([records, *[records.filter(**second)] * 2000]), store=store)
    assert project.queue(limit=1).select("village", "parish").to_dicts() == [second]
    project.decide(**second, absent=True)
    assert project.queue().filter(**second).is_empty()
    # The decision solves its own parish again, which may put a neighbour first.
    elsewhere = project.queue().filter(pl.col("parish") != second["parish"])
    assert elsewhere.head(1).select("village", "parish").to_dicts() == [first]
    assert project.queue(status="manual")["records"].to_list() == [2001]
    assert project.queue("Kuikkaranta", status="linked")["parish"].unique().item() == "Kuikkaranta"


def test_search_forgives_spelling_and_favours_the_near(project):
    assert project.search("haukala", near=(63.2, 23.5))["id"][:2].to_list() == ["x061", "x014"]
    assert project.search("haukala", near=(61.0, 24.0))["id"][:2].to_list() == ["x014", "x061"]
    assert project.search("MYLLYKYLA")["name"][0] == "Myllykylä"
    assert [project.search(text)["id"][0] for text in ("kvarnby", "x133")] == ["x060", "x133"]
    assert project.search("(*?").is_empty()


def test_parishes_linked_without_villages_can_be_reviewed(tmp_path, example):
    records, store = pl.DataFrame({"parish": ["Niemi", "Hauckala"]}), tmp_path / "project.db"
    hiski_linker.link(records, example / "gazetteer.csv", store=store)
    project = Project(store)
    assert set(project.queue()["parish"]) == {"Niemi", "Hauckala"}
    assert ITS_OWN in project.explain(parish="Niemi").candidates["id"]
    project.decide(parish="Niemi", accept=ITS_OWN)
    project.import_decisions(
        pl.DataFrame({"parish": "Hauckala", "verdict": "accept", "entry_id": "x061"})
    )
    assert hiski_linker.link(records, store=store).table["geo_id"].to_list() == [ITS_OWN, "x061"]


def test_explain_shows_the_alternate_name_that_matched(project):
    assert "Myllykylä (Kvarnby)" in str(project.explain("Qvarnby"))
    assert "(Kvarnby)" not in str(project.explain("Myllykylä", "Korpisalo"))


def test_explain_says_the_evidence_in_words(project):
    explained = project.explain("Myllykylä", "Korpisalo")
    best, evidence = explained.candidates.row(0, named=True), explained.evidence(1)
    total = best["spelling"] + best["geography"]
    assert sum(power for _, power in evidence) == pytest.approx(total, abs=0.2)
    sentence, power = min(evidence, key=lambda factor: factor[1])
    assert "far from" in sentence
    assert f"{power:+.1f}  {sentence}" in str(explained)
