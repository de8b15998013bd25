"""What is and is not a store, and migrations."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from hiski_linker import Project, StoreError
from hiski_linker.store import Store, migrate
from hiski_linker.store.schema import metadata
from tests.store.harness import connect, dump


def test_migrations_make_the_schema(any_store):
    with Store(any_store).writing() as db:
        context = MigrationContext.configure(db, opts={"version_table": migrate.VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


def test_head_is_the_newest_migration():
    assert ScriptDirectory(str(migrate.MIGRATIONS)).get_heads() == [migrate.HEAD]


@pytest.fixture
def later_version(tmp_path, monkeypatch):
    """Become a version with one more migration, which adds a table and then runs `last_line`."""

    def become(last_line):
        folder = tmp_path / f"migrations-{len(last_line)}"
        shutil.copytree(migrate.MIGRATIONS, folder, ignore=shutil.ignore_patterns("later.py"))
        (folder / "versions" / "later.py").write_text(
            f"from alembic import op\nrevision, down_revision = 'later', {head!r}\n"
            f"def upgrade():\n    op.execute('CREATE TABLE added (x integer)')\n    {last_line}\n"
        )
        monkeypatch.setattr(migrate, "MIGRATIONS", folder)
        monkeypatch.setattr(migrate, "HEAD", "later")

    head = migrate.HEAD
    return become


def test_an_older_store_is_migrated_on_opening_whole_or_not_at_all(any_store, link, later_version):
    link(any_store)
    old = dump(any_store)
    later_version("raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        Project(any_store)
    assert dump(any_store) == old
    later_version("pass")
    Project(any_store)
    assert dump(any_store) == old | {"added": [], migrate.VERSION_TABLE: [("later",)]}


def test_a_store_from_a_newer_version_is_refused_untouched(any_store, link):
    link(any_store)
    with connect(any_store) as db:
        db.exec_driver_sql(f"UPDATE {migrate.VERSION_TABLE} SET version_num = '9999'")
    old = dump(any_store)
    outcome = link(any_store)
    assert (outcome.code, "newer hiski-linker" in outcome.err) == (1, True)
    assert dump(any_store) == old


@pytest.mark.parametrize("table", ["villages", "alembic_version"])
def test_another_programs_database_is_refused_untouched(any_store, link, table):
    with connect(any_store) as db:
        db.exec_driver_sql(f"CREATE TABLE {table} (version_num text)")
        db.exec_driver_sql(f"INSERT INTO {table} VALUES ('0001')")
    outcome = link(any_store)
    assert (outcome.code, "not a hiski-linker store" in outcome.err) == (1, True)
    assert dump(any_store) == {table: [("0001",)]}


def test_an_extensions_tables_do_not_make_a_database_another_programs(postgres_url, link):
    with connect(postgres_url) as db:
        # As PostGIS brings spatial_ref_sys and geometry_columns.
        db.exec_driver_sql("CREATE EXTENSION pg_buffercache")
        db.exec_driver_sql("CREATE TABLE spatial_ref_sys (srid integer)")
        db.exec_driver_sql("ALTER EXTENSION pg_buffercache ADD TABLE spatial_ref_sys")
    assert link(postgres_url).code == 0


@pytest.mark.parametrize("content", [b"x", b"village,parish\nNiemi,Hollola\n" * 50])
def test_a_file_that_is_no_database_is_refused_untouched(tmp_path, link, content):
    path = tmp_path / "notes.txt"
    path.write_bytes(content)
    assert "not a hiski-linker store" in link(path).err
    assert path.read_bytes() == content


def test_a_store_cut_short_is_called_damaged(store, run):
    store.write_bytes(store.read_bytes()[:20_000])
    assert "is damaged" in run("explain", "Ketunpesä", "--store", store).err


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a folder"), ("no/project.db", "folder that does not exist")]
)
def test_a_path_that_cannot_be_a_store(tmp_path, link, name, cause):
    assert cause in link(tmp_path / name).err


def test_a_missing_store_is_not_created_by_reading_or_by_a_failed_run(tmp_path, link):
    with pytest.raises(StoreError, match="does not exist"):
        Project(tmp_path / "project.db")
    assert link(tmp_path / "project.db", tmp_path / "missing.csv").code == 1
    assert list(tmp_path.iterdir()) == []


def test_odd_paths_and_sqlite_urls_name_the_same_file(tmp_path, link):
    path = tmp_path / "100% kylät? #1@home.db"
    link(path)
    assert list(tmp_path.iterdir()) == [path]
    plain = path.rename(tmp_path / "plain.db")
    with closing(sqlite3.connect(plain)) as db:
        assert db.execute("SELECT count(*) FROM entries").fetchone() == (144,)
    assert Project(f"sqlite:///{plain}").villages().height == 41


def test_a_current_store_opens_without_alembic(store):
    code = "import sys, hiski_linker as h; h.Project(sys.argv[1]); print('alembic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, store], text=True) == "False\n"
