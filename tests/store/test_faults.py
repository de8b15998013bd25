"""Whatever goes wrong, the store and the earlier output stay whole, and the message is clear."""

import shutil
import signal
import socket
import tempfile
from pathlib import Path

import polars as pl
import pytest
import sqlalchemy as sa

from hiski_linker import Project
from hiski_linker.store import Store, dialects
from tests.store import harness
from tests.store.harness import before, connect, dump, exit_code, start


@pytest.fixture
def second_run(example):
    """The arguments, less the store, of a run that changes both the gazetteer and the results."""
    for name in ("records.csv", "gazetteer.csv"):
        changed = example / "changed" / name
        changed.parent.mkdir(exist_ok=True)
        pl.read_csv(example / name, infer_schema=False).slice(2).write_csv(changed)
    records, gazetteer = changed.with_name("records.csv"), changed
    return ["link", records, "--gazetteer", gazetteer, "-o", example / "out.csv", "--store"]


def state(store, example):
    return dump(store), (example / "out.csv").read_bytes()


def test_a_kill_while_creating_the_store_leaves_it_empty(any_store, second_run, run, example):
    for stage in ("CREATE TABLE node_candidates", "INSERT INTO run"):
        child = start(harness.killed, stage, [*second_run, any_store])
        assert exit_code(child) == -signal.SIGKILL
        assert not (example / "out.csv").exists()
    assert dump(any_store) == {}
    assert run(*second_run, any_store).code == 0
    assert Project(any_store).villages().height == 39


def test_a_kill_at_any_stage_of_a_run_changes_nothing(any_store, link, second_run, run, example):
    link(any_store)
    Project(any_store).decide("Ketunpesä", absent=True)
    earlier = state(any_store, example)
    for stage in ("INSERT INTO gazetteers", "DELETE FROM villages", "INSERT INTO run", "COMMIT"):
        child = start(harness.killed, stage, [*second_run, any_store])
        assert exit_code(child) == -signal.SIGKILL
        assert state(any_store, example) == earlier
    assert run(*second_run, any_store).code == 0
    assert Project(any_store).counts()["manual"] == 1


def test_a_kill_while_importing_decisions_changes_nothing(store, tmp_path, run):
    sheet = tmp_path / "decisions.csv"
    sheet.write_text("village,verdict\nKetunpesä,absent\nHauckala,absent\n", encoding="utf-8")
    arguments, earlier = ["decide", "--import", sheet, "--store", store], dump(store)
    assert exit_code(start(harness.killed, "COMMIT", arguments)) == -signal.SIGKILL
    assert dump(store) == earlier
    assert run(*arguments).out == "Imported 2 decisions.\n"


@pytest.fixture
def as_in_a_terminal():
    """A job that a shell starts in the background ignores Ctrl-C."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


def test_ctrl_c_changes_nothing(any_store, link, second_run, run, example, as_in_a_terminal):
    link(any_store)
    earlier = state(any_store, example)
    with before("INSERT INTO run", lambda db: signal.raise_signal(signal.SIGINT)):
        outcome = run(*second_run, any_store)
    assert outcome.code != 0
    assert "Interrupted" in outcome.err
    assert state(any_store, example) == earlier


def test_a_full_disk_leaves_no_new_store(tmp_path, link):
    with before("BEGIN IMMEDIATE", lambda db: db.connection.execute("PRAGMA max_page_count = 18")):
        outcome = link(tmp_path / "project.db")
    assert "the disk is full" in outcome.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("share", "cause"), [(0.5, "ulimit -f"), (1.0, "the disk is full")])
def test_a_write_that_the_system_refuses_leaves_the_file_as_it_was(store, example, share, cause):
    earlier, log, more = store.read_bytes(), example / "log", example / "more.csv"
    more.write_text("name,lat,lon\n" + "".join(f"Paikka {n},10,{n / 99}\n" for n in range(3000)))
    arguments = ["link", example / "records.csv", "--gazetteer", more, "-o", example / "out.csv"]
    limit = int(share * len(earlier))
    child = start(harness.with_files_limited_to, limit, log, [*arguments, "--store", store])
    assert exit_code(child) == 1
    assert cause in log.read_text()
    assert (list(store.parent.iterdir()), store.read_bytes()) == ([store], earlier)


def test_a_half_written_copy_never_ends_in_a_traceback(store, second_run, run):
    earlier = store.read_bytes()
    run(*second_run, store)
    later, said = store.read_bytes(), []
    for cut in range(4096, len(earlier), 3 * 4096):
        store.write_bytes(later[:cut] + earlier[cut:])
        said.append(run("decide", "Ketunpesä", "--absent", "--store", store))
    assert {"is damaged" in outcome.err for outcome in said if outcome.code} == {True}


def test_a_read_only_folder_can_be_read_but_not_written(store, second_run, tmp_path):
    log = tmp_path / "log"
    # Not under tmp_path, which only its owner may enter.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(store, folder))
        Path(folder).chmod(0o555)
        for arguments in (second_run, ["decide", "Ketunpesä", "--absent", "--store"]):
            assert exit_code(start(harness.unprivileged, log, [*arguments, copy])) == 1
            assert "read-only" in log.read_text()
        reading = ["explain", "Ketunpesä", "--store", copy]
        assert exit_code(start(harness.unprivileged, log, reading)) == 0
        assert copy.read_bytes() == store.read_bytes()


def test_a_locked_store_changes_nothing(any_store, link, second_run, run, example, monkeypatch):
    link(any_store)
    earlier = state(any_store, example)
    monkeypatch.setattr(dialects, "LOCK_WAIT_S", 0.05)
    with Store(any_store).writing():
        outcome = run(*second_run, any_store)
    assert (outcome.code, "is locked" in outcome.err) == (1, True)
    assert state(any_store, example) == earlier


@pytest.mark.parametrize("stage", ["DELETE FROM nodes", "COMMIT"])
def test_a_dropped_connection_changes_nothing(postgres_url, link, second_run, run, example, stage):
    def drop(db):
        with connect(postgres_url) as other:
            backend = db.connection.driver_connection.info.backend_pid
            other.exec_driver_sql(f"SELECT pg_terminate_backend({backend}, 5000)")

    link(postgres_url)
    earlier = state(postgres_url, example)
    with before(stage, drop):
        outcome = run(*second_run, postgres_url)
    assert (outcome.code, "connection was lost" in outcome.err) == (1, True)
    assert state(postgres_url, example) == earlier


def test_two_runs_at_once_leave_the_whole_of_one(any_store, second_run, example):
    whole = ["link", example / "records.csv", "--gazetteer", example / "gazetteer.csv"]
    runs = (second_run, [*whole, "-o", example / "other.csv", "--store"])
    children = [start(harness.command, [*arguments, any_store]) for arguments in runs]
    assert [exit_code(child) for child in children] == [0, 0]
    rows = {table: len(rows) for table, rows in dump(any_store).items()}
    counts = [rows[table] for table in ("run", "villages", "nodes", "entries")]
    assert counts in ([1, 41, 48, 144], [1, 39, 46, 142])


def test_a_run_keeps_the_gazetteer_that_it_used(store, link, second_run, example):
    def other_run(db):
        assert exit_code(start(harness.command, [*second_run, store])) == 0

    with before("BEGIN IMMEDIATE", other_run):
        link(store, stored_only=True)
    assert (Project(store).villages().height, len(dump(store)["entries"])) == (41, 144)


def test_the_password_reaches_no_message_report_or_store(postgres_url, link, run, tmp_path):
    url = sa.make_url(postgres_url)
    report = tmp_path / "report.html"
    said = [link(postgres_url), run("report", "--store", postgres_url, "-o", report)]
    said.append(run("explain", "Nowhere", "--store", postgres_url))
    assert [outcome.code for outcome in said] == [0, 0, 1]
    for text in (said, report.read_text(), dump(postgres_url), Project(postgres_url).name):
        assert url.password not in str(text)
    wrong = link(url.set(password="sala5ana").render_as_string(hide_password=False))
    assert ("cannot be reached" in wrong.err, "sala5ana" in wrong.err) == (True, False)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://user:sala5ana@{server}/db",
        "postgres://user@{server}/db?password=sala5ana",
        "postgresql://user@{server}/db?password=x@sala5ana",
        "postgresql://user:x@sala5ana@{server}/db",
        "postgresql://user:sala5ana/db",
        "postgresql:/user:sala5ana@{server}/db",
        "postgresql//user:sala5ana@{server}/db",
        "user:sala5ana@{server}/db",
        "nosuch://user:sala5ana@{server}/db",
        "dbname=db password=sala5ana",
    ],
)
def test_a_faulty_url_does_not_show_its_password(link, url):
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        outcome = link(url.format(server=f"127.0.0.1:{closed_port.getsockname()[1]}"))
    assert (outcome.code, "URL" in outcome.err, "sala5ana" in outcome.err) == (1, True, False)
