"""Look into a store from outside, and make things go wrong at a chosen point of a command."""

import multiprocessing
import os
import resource
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from hiski_linker import Project
from hiski_linker.cli.app import main
from hiski_linker.store.location import locate

NOBODY = 65534

# Children are forked from one process that has done the slow imports.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        __name__,
        "hiski_linker.runs.link",
        "hiski_linker.project.explanation_text",
        "alembic.command",
        "psycopg",
        "sqlalchemy.dialects.postgresql",
        "sqlalchemy.dialects.sqlite",
    ]
)


@contextmanager
def connect(store) -> Iterator[sa.Connection]:
    with sa.create_engine(locate(store).url, poolclass=sa.NullPool).begin() as db:
        yield db


def dump(store) -> dict[str, list]:
    """Every row of every table."""
    with connect(store) as db:
        return {
            table: sorted(db.exec_driver_sql(f"SELECT * FROM {table}").all(), key=repr)
            for table in sa.inspect(db).get_table_names()
        }


@contextmanager
def before(stage: str, action: Callable[[sa.Connection], object]) -> Iterator[None]:
    """Call `action` once, before the first statement that starts with `stage`.

    The stage COMMIT is the end of the transaction that wrote a run's or a decision's results.
    """
    state = {"armed": True, "wrote": False}

    def on_statement(db, cursor, statement, *_):
        state["wrote"] |= statement.startswith("DELETE FROM nodes")
        if state["armed"] and statement.strip().startswith(stage):
            state["armed"] = False
            action(db)

    def on_commit(db):
        if state["wrote"]:
            on_statement(db, None, "COMMIT")

    listeners = (("before_cursor_execute", on_statement), ("commit", on_commit))
    for name, listener in listeners:
        sa.event.listen(sa.Engine, name, listener)
    try:
        yield
    finally:
        for name, listener in listeners:
            sa.event.remove(sa.Engine, name, listener)
    assert not state["armed"], f"the command never reached {stage}"


def start(target: Callable, *arguments) -> multiprocessing.Process:
    child = PROCESSES.Process(target=target, args=arguments)
    child.start()
    return child


def exit_code(child: multiprocessing.Process) -> int | None:
    child.join(120)
    return child.exitcode


def command(arguments: list) -> None:
    sys.argv = ["hiski-linker", *map(str, arguments)]
    main()


def _spill_early(db: sa.Connection) -> None:
    """Make SQLite write into the file before it commits, as it does with a big gazetteer."""
    db.connection.execute("PRAGMA cache_size = 1")
    db.connection.execute("PRAGMA cache_spill = 1")


def killed(stage: str, arguments: list) -> None:
    with (
        before("BEGIN IMMEDIATE", _spill_early),
        before(stage, lambda db: os.kill(os.getpid(), signal.SIGKILL)),
    ):
        command(arguments)


def with_files_limited_to(size: int, log: Path, arguments: list) -> None:
    sys.stderr = log.open("w")
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    sa.event.listen(sa.Engine, "begin", _spill_early)
    command(arguments)


def unprivileged(log: Path, arguments: list) -> None:
    """Permissions do not bind root."""
    sys.stderr = log.open("w")
    if os.getuid() == 0:
        # Python itself may be installed where only root can read, so finish importing first.
        Project(arguments[-1]).explain("Ketunpesä")
        os.setuid(NOBODY)
    command(arguments)
