"""Tables out of a store, and decisions back in."""

import re

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hiski_linker
from hiski_linker import Project
from tests.store.harness import dump


@pytest.fixture
def sheet(tmp_path, run, store):
    """Import a sheet typed as this text."""

    def call(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_text(text, encoding=encoding)
        return run("decide", "--import", tmp_path / "sheet.csv", "--store", store)

    return call


@pytest.mark.parametrize("table", ["villages", "parishes", "candidates"])
def test_export_writes_the_table(project, store, run, tmp_path, table):
    rows = getattr(project, table)()
    for name in ("t.parquet", "t.csv", "t.xlsx", "t.geojson", "t.lp.tsv"):
        cited = ("--source-title", "Baptisms", "--source-year", 1750)
        assert run("export", table, "--store", store, "-o", tmp_path / name, *cited).code == 0
    assert_frame_equal(pl.read_parquet(tmp_path / "t.parquet"), rows)
    assert pl.read_csv(tmp_path / "t.csv")["parish"].to_list() == rows["parish"].to_list()
    assert pl.read_excel(tmp_path / "t.xlsx").shape == rows.shape
    assert (tmp_path / "t.geojson").read_text(encoding="utf-8").count('"Point"') == rows.height


@pytest.mark.parametrize("command", [["export", "villages"], ["report"]])
def test_the_store_is_never_written_over(store, run, command):
    disguised = store.rename(store.with_suffix(".html" if command == ["report"] else ".csv"))
    earlier = disguised.read_bytes()
    assert "overwritten" in run(*command, "--store", disguised, "-o", disguised).err
    assert disguised.read_bytes() == earlier


def test_an_unknown_table_is_refused(store, run, tmp_path):
    assert "Choose from" in run("export", "undo", "--store", store, "-o", tmp_path / "t.csv").err


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_decisions_travel_to_another_store(project, linked_bytes, tmp_path, extension):
    project.decide("Niemi", "Haukivesi", reject="x101", note="=1+1", author="Åsa")
    project.decide("Niemi", "Haukivesi", accept="x133", note='Two\nlines, "quoted"')
    project.decide("Ketunpesä", point=(63.2, 28.1))
    project.decide("Hauckala", absent=True)
    project.decide(parish="Sälvik", point=(60.5, 23.1))
    path, other = tmp_path / f"decisions.{extension}", tmp_path / "other.db"
    project.export("decisions", path)
    other.write_bytes(linked_bytes)
    colleague = Project(other)

    assert colleague.import_decisions(path).added == 5
    assert_frame_equal(colleague.decisions(), project.decisions())
    assert colleague.counts() == project.counts()
    again = colleague.import_decisions(path)
    assert (again.added, again.already_there) == (0, 5)
    assert colleague.undo().height == 5


def test_a_sheet_typed_by_hand(sheet, project):
    said = sheet(
        "Korjaukset\n\nKylä;Seurakunta;Verdict;Entry id;Lat;Lon\n"
        "niemi;Haukivesi;Accept;x133;;\nKetunpesä;Kuikkaranta;place;;63,2;28,1\n"
        ";Sälvik;place;;60,5;23,1\nKetunpesa;Kuikkaranta;absent;;;\n",
        encoding="cp1252",
    )
    assert re.search("Imported 4.*lacks 1 place.*Ketunpesa, Kuikkaranta", said.out, re.DOTALL)
    decided = project.queue(status="manual").sort("village").select("village", "geo_lat")
    assert decided.rows() == [("Ketunpesä", 63.2), ("Niemi", 61.4882)]
    assert project.explain(parish="Sälvik").node["geo_status"] == "manual"


def test_an_old_sheet_does_not_override_a_newer_decision(sheet, project):
    project.decide("Hauckala", accept="x014")
    said = sheet("village,verdict,decided_at\nHauckala,absent,2001-01-01\n")
    assert "older than the store's own: 1" in said.out
    assert project.decisions()["verdict"].to_list() == ["accept"]
    sheet("village,verdict,decided_at\nHauckala,absent,\n")
    assert project.decisions()["verdict"].to_list() == ["absent"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Hauckala,maybe,,,,,", "row 3, column 'verdict': 'maybe' is not a verdict"),
        ("Hauckala,accept,,,,,", "row 3.*needs an entry_id"),
        ("Hauckala,accept,x999,,,,", "row 3.*no entry with the id 'x999'"),
        ("Hauckala,accept,x061,Haukkala,61.0672,23.9139,", "row 3.*Clear lat and lon"),
        ("Hauckala,place,,,61.1,,", "row 3.*needs a point"),
        ("Hauckala,place,,,610,24,", "row 3, column 'lat'"),
        ("Hauckala,absent,,,,,1.2.2026", "row 3, column 'decided_at'"),
        ("Niemi,absent,,,,,", "row 3: 3 places.*column headed parish"),
        (",absent,,,,,", "row 3.*names no place"),
        ("Ketunpesä,accept,x014,,,,", "rows 2 and 3.*contradict"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_imported(sheet, store, row, message):
    earlier = dump(store)
    header = "village,verdict,entry_id,entry_name,lat,lon,decided_at"
    said = sheet(f"{header}\nKetunpesä,absent,,,,,\n{row}\n")
    assert said.code == 1
    assert re.search(f"sheet.csv.*{message}", said.err)
    assert dump(store) == earlier


def test_others_can_decide_while_a_large_import_is_solved(any_store, link, monkeypatch):
    link(any_store)
    project = Project(any_store)
    absent = {"village": "Niemi", "parish": ["Haukivesi", "Korpisalo"], "verdict": "absent"}
    monkeypatch.setattr("hiski_linker.project.catch_up.MOST_SOLVED_UNDER_LOCK", 1)
    monkeypatch.setattr("hiski_linker.store.dialects.LOCK_WAIT_S", 0.1)

    tries = []

    def meanwhile(stage, done, total):
        if not tries:  # in a parish that the import is solving
            assert project.decisions().is_empty()
            Project(any_store).decide("Koski", "Haukivesi", point=(61, 24))
        tries.append(stage)

    assert project.import_decisions(pl.DataFrame(absent), progress=meanwhile).added == 2
    decided = project.villages().filter(geo_status="manual")
    assert sorted(decided["village"]) == ["Koski", "Niemi", "Niemi"]
    assert project.undo().height == 2
    assert project.villages().filter(geo_status="manual")["village"].to_list() == ["Koski"]


def test_decisions_that_lose_their_place_are_reported_and_can_be_moved(project, store, example):
    project.decide("Niemi", "Haukivesi", absent=True)
    respelt = pl.col("parish").replace("Haukivesi", "Haukiwesi")
    records = pl.read_csv(example / "records.csv").with_columns(respelt)
    [note] = hiski_linker.link(records, store=store).notes
    assert "lack their places: 1, such as Niemi, Haukivesi, Lounasmaa" in note
    assert project.import_decisions(project.decisions().with_columns(respelt)).added == 1
    assert project.explain("Niemi", "Haukiwesi").node["geo_status"] == "manual"


@pytest.mark.parametrize("extension", ["csv", "xlsx", "geojson"])
def test_a_sheet_that_nobody_typed_in_is_renewed(project, tmp_path, extension):
    path = tmp_path / f"decisions.{extension}"
    assert project.export("decisions", path) == 0
    project.decide("Niemi", "Haukivesi", accept="x133", note="=1+1")
    project.decide("Ketunpesä", point=(63.2, 28.1))
    assert project.export("decisions", path) == 2
    project.undo()
    project.decide("Niemi", "Haukivesi", absent=True)
    assert project.export("decisions", path) == 1


@pytest.mark.parametrize(
    ("typed", "height"),
    [
        ({"village": "hauckala", "verdict": "Absent", "parish": "Haukivesi"}, 2),
        ({"verdict": "accept", "entry_id": "x101"}, 1),
        ({"verdict": "absent", "note": "Not on the map of 1751"}, 1),
    ],
)
def test_what_was_typed_into_a_sheet_stays_until_it_is_imported(project, tmp_path, typed, height):
    path = tmp_path / "decisions.csv"
    project.decide("Niemi", "Haukivesi", absent=True)
    project.export("decisions", path)
    rows = pl.read_csv(path, infer_schema=False)
    if "village" in typed:
        pl.concat([rows, pl.DataFrame(typed)], how="diagonal").write_csv(path)
    else:
        rows.with_columns(pl.DataFrame(typed)).write_csv(path)
    before = path.read_bytes()
    with pytest.raises(hiski_linker.InputError, match=f"row {height + 1}.*decide --import"):
        project.export("decisions", path)
    assert path.read_bytes() == before
    project.import_decisions(path)
    assert project.export("decisions", path) == height


def test_a_half_typed_row_is_not_erased(project, tmp_path):
    path = tmp_path / "decisions.csv"
    project.export("decisions", path)
    path.write_bytes(path.read_bytes() + b",,,Haukivesi,Niemi\n")
    with pytest.raises(hiski_linker.InputError, match=r"row 2.*not a verdict.*not overwritten"):
        project.export("decisions", path)


@pytest.mark.parametrize("column", ["verdict", "note"])
def test_a_new_sample_waits_for_what_was_typed_into_the_audits_sheet(
    project, store, run, tmp_path, column
):
    path = tmp_path / "audit.csv"
    audit = ("audit", "--store", store)
    run(*audit, "--size", 3, "-o", path)
    rows, drawn = pl.read_csv(path), project.audit.sample()
    rows.with_columns(pl.lit("wrong").alias(column)).write_csv(path)
    assert "that the store lacks" in run(*audit, "--size", 3, "--seed", 1, "-o", path).err
    assert_frame_equal(project.audit.sample(), drawn)
    rows.with_columns(pl.lit("wrong").alias(name) for name in {column, "verdict"}).write_csv(path)
    run(*audit, "--import", path)
    assert run(*audit, "--size", 3, "--seed", 1, "-o", path).code == 0
