"""The audit's sample, its sheet, and whether its interval holds."""

import numpy as np
import polars as pl
import pytest

import hiski_linker
from benchmarks.accuracy import scoring
from hiski_linker import InputError
from hiski_linker.project.naming import Place
from hiski_linker.project.precision import draw, estimate


def coverage(records, is_right, size, audits=400):
    """In how many of a hundred audits each interval holds the true share: by place, and by row."""
    truths = is_right.mean(), np.average(is_right, weights=records)
    verdicts, held = np.where(is_right, "right", "wrong"), np.zeros(2)
    intervals = {}
    for seed in range(audits):
        populations = len(records), int(records.sum())
        for unit, drawn in enumerate(draw(records, size, seed)):
            seen = (unit, is_right[drawn].sum())
            if seen not in intervals:
                intervals[seen] = estimate(verdicts[drawn].tolist(), populations[unit])
            held[unit] += intervals[seen].low <= truths[unit] <= intervals[seen].high
    return 100 * held / audits


def test_the_intervals_hold_where_big_places_are_wrong_more_often():
    random = np.random.default_rng(1)
    records = random.zipf(1.8, 2000).clip(1, 3000)
    is_right = random.random(2000) > np.where(records > 10, 0.4, 0.1)
    assert is_right.mean() - np.average(is_right, weights=records) > 0.1
    for held in coverage(records, is_right, 100, audits=1000):
        assert 94 <= held <= 98.5


def test_the_intervals_hold_with_a_real_truth_as_the_checker(shared_data):
    folder = shared_data / "england-1086"
    table = scoring.with_error(scoring.link(folder), scoring.read(folder / "truth.csv"))
    links = table.filter(scoring.LINKED).group_by("village", "parish", "region")
    links = links.agg(pl.len(), pl.median("km")).sort(pl.all())
    is_right = (links["km"] <= scoring.RIGHT_KM).to_numpy()
    for held in coverage(links["len"].cast(pl.Int64).to_numpy(), is_right, 100, audits=1000):
        assert 94 <= held <= 99


def test_an_interval_is_the_exact_one():
    found = estimate(["right"] * 95 + ["wrong"] * 5, 10**7)
    assert (found.low, found.high) == pytest.approx((0.8872, 0.9836), abs=1e-4)  # Clopper-Pearson
    everything = estimate(["right"] * 9 + ["wrong"], 10)
    assert (everything.low, everything.high) == (0.9, 0.9)
    untold = estimate(["right"] * 8 + ["wrong", "unsure"], 10)
    assert (untold.low, untold.high) == (0.8, 0.9)


def test_no_row_is_drawn_twice_and_a_larger_sample_extends_a_smaller():
    records = np.array([1, 3, 2])
    places, rows = draw(records, 10, 5)
    assert (sorted(places), sorted(rows)) == ([0, 1, 2], [0, 1, 1, 1, 2, 2])
    assert draw(records, 2, 5) == (places[:2], rows[:2])


def test_an_audit_by_spreadsheet(any_store, link, run, tmp_path):
    link(any_store)
    sheet, store = tmp_path / "audit.csv", ("--store", any_store)
    said = run("audit", *store, "--size", 10, "-o", sheet)
    assert "The model's own estimate" in said.out
    assert "Precision" not in said.out
    rows = pl.read_csv(sheet)
    assert (rows.height, "geo_probability" in rows) == (10, False)
    filled = rows.with_columns(verdict=pl.Series(["Right"] * 8 + ["no", "wrong"])).reverse()
    filled.write_csv(sheet, separator=";")
    assert "verdicts that the store lacks" in run("audit", *store, "-o", sheet).err
    said = run("audit", *store, "--import", sheet)
    assert "Precision by place: 80.0% (95% interval" in said.out
    assert "own estimate" not in said.out
    assert run("audit", *store).out == said.out

    run("audit", *store, "--seed", 7, "--size", 10)
    assert "does not have this number" in run("audit", *store, "--import", sheet).err
    filled.with_columns(verdict=pl.lit("maybe")).write_csv(sheet)
    assert "row 2, column 'verdict'" in run("audit", *store, "--import", sheet).err


def test_correcting_the_wrong_links_does_not_improve_the_figure(project, store, example):
    sample = project.audit.draw(10, seed=3)
    for link in sample.iter_rows(named=True):
        is_wrong = link["number"] <= 3
        if is_wrong:
            project.decide(Place.of(link), absent=True)
        project.audit.check(Place.of(link), "wrong" if is_wrong else "right")
    assert project.queue(audit=True)["path"].to_list() == sample["path"].to_list()
    larger = project.audit.draw(20, seed=3)
    assert (larger.height, larger["verdict"].count()) == (20, 10)
    hiski_linker.link(example / "records.csv", store=store)
    found = project.audit.precision()
    assert (found.by_place.value, found.by_row.value, found.by_place.untold) == (0.7, 0.7, 0)


def test_skipping_links_widens_the_interval_but_stopping_early_does_not_bias_it(project):
    project.audit.draw(20)
    for number in (1, 2, 5):
        project.audit.check(number, "right")
    found = project.audit.precision().by_place
    assert (found.right, found.untold) == (3, 2)
    assert found.low == estimate(["right"] * 3 + ["wrong"] * 2, project.counts()["linked"]).low


def test_a_new_sample_has_no_figure_from_the_few_links_checked_before(project, monkeypatch):
    monkeypatch.setattr("hiski_linker.project.decisions.now", lambda: "2001-01-01T00:00:00Z")
    project.audit.draw(5)
    project.audit.check(1, "right")
    assert project.audit.draw(40, seed=1)["verdict"].arg_max() > 0
    found = project.audit.precision()
    assert (found.checked, found.by_place) == (1, None)


def test_a_sheet_that_repeats_a_verdict_leaves_its_note_and_author(project):
    sheet = project.audit.draw(2).select("number", "place", verdict=pl.lit("right"))
    project.audit.check(1, "right", note="On the map", author="Anna")
    project.audit.import_checks(sheet, author="Bo")
    assert project.audit.sample()["note", "author"].rows() == [("On the map", "Anna"), (None, "Bo")]


def test_a_new_verdict_leaves_the_note_and_its_author(project):
    def held():
        return project.audit.sample()["verdict", "author", "note", "note_author"].row(0)

    sheet = project.audit.draw(2).head(1).select("number", "place", verdict=pl.lit("unsure"))
    project.audit.check(1, "right", note="On the map", author="Anna")
    project.audit.check(1, "wrong", author="Bo")
    assert held() == ("wrong", "Bo", "On the map", "Anna")
    project.audit.import_checks(sheet, author="Cy")
    assert held() == ("unsure", "Cy", "On the map", "Anna")
    project.audit.check(1, "unsure", note="Too faint", author="Bo")
    assert held() == ("unsure", "Cy", "Too faint", "Bo")
    project.audit.check(1, None)
    assert project.audit.draw(3)["verdict", "note"].row(0) == (None, "Too faint")


def test_verdicts_on_links_that_have_since_moved_give_no_figure(project, store, example, tmp_path):
    seen = project.audit.draw(5).row(0, named=True)
    project.audit.export(tmp_path / "old.csv")
    sheet = pl.read_csv(tmp_path / "old.csv").with_columns(verdict=pl.lit("right"))
    moved = pl.read_csv(example / "gazetteer.csv").with_columns(pl.col("lat") + 0.3)
    hiski_linker.link(example / "records.csv", moved, store=store)
    project.audit.import_checks(sheet)
    found = project.audit.precision()
    assert (found.by_place, found.by_row) == (None, None)
    assert "5 found right count as unsure" in str(found)

    assert project.audit.draw(5)["place"].equals(sheet["place"])
    for old in (sheet, sheet.select("number", "place", "verdict")):
        with pytest.raises(InputError, match="has another link"):
            project.audit.import_checks(old)
    with pytest.raises(InputError, match="new sample"):
        project.audit.check(1, "right", seen=seen)
    assert project.audit.precision().checked == 0
    rounded = project.audit.sample().with_columns(pl.col("geo_lat", "geo_lon").round(2))
    project.audit.import_checks(rounded.with_columns(verdict=pl.lit("right")))
    assert project.audit.precision().by_place.value == 1
