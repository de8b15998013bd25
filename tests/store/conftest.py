"""A linked example in a store, on each kind of database."""

from pathlib import Path

import pytest

import hiski_linker
from tests.store.harness import connect


@pytest.fixture(params=["sqlite", "postgres"])
def any_store(request, tmp_path) -> str:
    """Where a store can be made. Nothing is there yet."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return str(tmp_path / "project.db")


@pytest.fixture
def link(run, example):
    """Run `link` on the example, with its gazetteer unless others are named."""

    def call(store, *gazetteers, stored_only=False):
        paths = () if stored_only else gazetteers or (example / "gazetteer.csv",)
        options = [part for path in paths for part in ("--gazetteer", path)]
        out = example / "out.csv"
        return run("link", example / "records.csv", *options, "-o", out, "--store", store)

    return call


@pytest.fixture(scope="session")
def linked_bytes(tmp_path_factory) -> bytes:
    store = tmp_path_factory.mktemp("linked") / "project.db"
    folder = Path(__file__).parents[2] / "fixtures" / "example"
    hiski_linker.link(folder / "records.csv", folder / "gazetteer.csv", store=store)
    return store.read_bytes()


@pytest.fixture
def store(linked_bytes, tmp_path) -> Path:
    """A SQLite store that holds the example's results."""
    path = tmp_path / "linked.db"
    path.write_bytes(linked_bytes)
    return path


@pytest.fixture
def project(store) -> hiski_linker.Project:
    return hiski_linker.Project(store)


@pytest.fixture
def same_by_sql():
    """Check that the documented SQL tables hold what the library gives."""

    def check(store):
        project = hiski_linker.Project(store)
        queries = {
            "villages": "villages JOIN results USING (village_id) ORDER BY village_id",
            "parishes": "parishes ORDER BY parish_id",
            "candidates": "candidates JOIN villages USING (village_id) ORDER BY village_id, rank",
        }
        for table, query in queries.items():
            with connect(store) as db:
                read = db.exec_driver_sql(f"SELECT * FROM {query}")
                rows = [dict(zip(read.keys(), row, strict=True)) for row in read]
            given = getattr(project, table)()
            assert [{name: row[name] for name in given.columns} for row in rows] == given.to_dicts()

    return check
