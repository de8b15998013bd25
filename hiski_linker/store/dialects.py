"""All that differs between SQLite, PostgreSQL and other databases."""

import io
from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import StoreError
from hiski_linker.extras import require
from hiski_linker.store.location import Location

# Longer than a run takes to save a national gazetteer, so that a decision can wait its turn.
LOCK_WAIT_S = 30
# In seconds. libpq would otherwise wait minutes for a server that is down, and hours for a
# network that has gone silent.
LIBPQ_PATIENCE = {"connect_timeout": 10, "keepalives_idle": 15, "keepalives_interval": 5}
# Any number serves, as long as every hiski-linker uses the same.
WRITER_LOCK = 0x4869734B69
# Rows sent at once: bounds the memory that Python objects take.
BATCH_ROWS = 50_000


def make_engine(location: Location) -> sa.Engine:
    """An engine that connects for each transaction, so a long run holds nothing open."""
    url = location.url
    options: dict[str, Any] = {}
    if location.path:
        # The driver's own transactions leave out reads and schema changes: `begin` starts ours.
        options = {"timeout": LOCK_WAIT_S, "isolation_level": None}
    elif url.drivername in ("postgresql", "postgresql+psycopg"):
        require("psycopg", "postgres", "A PostgreSQL store")
        url = url.set(drivername="postgresql+psycopg")
        options = {**LIBPQ_PATIENCE, "client_encoding": "utf8", **url.query}
    try:
        return sa.create_engine(
            url, connect_args=options, poolclass=sa.NullPool, hide_parameters=True
        )
    except (ImportError, sa.exc.ArgumentError) as error:
        raise StoreError(
            f"The store {location.label} needs a database driver that is not installed "
            f"({location.without_password(str(error))}). Install it, or correct the URL."
        ) from None


def begin(db: sa.Connection, *, write: bool) -> None:
    """Start a transaction. A reader sees one moment, and writers take turns."""
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
    elif db.dialect.name == "postgresql":
        db.execution_options(isolation_level="READ COMMITTED" if write else "REPEATABLE READ")
        db.exec_driver_sql(f"SET LOCAL lock_timeout = {int(LOCK_WAIT_S * 1000)}")
        if write:
            db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({WRITER_LOCK})")
    else:
        db.execution_options(isolation_level="SERIALIZABLE")


def extensions_tables(db: sa.Connection) -> set[str]:
    """The tables and views that came with an extension such as PostGIS, and are nobody's data."""
    if db.dialect.name != "postgresql":
        return set()
    query = (
        "SELECT relname FROM pg_class JOIN pg_depend ON objid = pg_class.oid "
        "WHERE classid = 'pg_class'::regclass AND deptype = 'e'"
    )
    return set(db.exec_driver_sql(query).scalars())


def replace_rows(db: sa.Connection, table: sa.Table, frame: pl.DataFrame) -> None:
    db.execute(table.delete())
    insert_frame(db, table, frame)


def insert_frame(db: sa.Connection, table: sa.Table, frame: pl.DataFrame) -> None:
    """Append the frame's rows, by the quickest way that the driver has."""
    frame = frame.select(name for name in table.columns.keys() if name in frame)  # noqa: SIM118
    # PostgreSQL's text cannot hold a NUL, and many readers of SQLite take one for the text's end.
    frame = frame.with_columns(pl.col(pl.String).str.replace_all("\0", "", literal=True))
    for batch in frame.iter_slices(BATCH_ROWS):
        if db.dialect.driver == "psycopg":
            _copy(db, table, batch)
        elif db.dialect.name == "sqlite":
            statement = table.insert().compile(db, column_keys=batch.columns)
            db.exec_driver_sql(str(statement), batch.rows())
        else:
            db.execute(table.insert(), batch.to_dicts())


def _copy(db: sa.Connection, table: sa.Table, frame: pl.DataFrame) -> None:
    as_hex = [
        (pl.lit("\\x") + pl.col(name).bin.encode("hex")).alias(name)
        for name, kind in frame.schema.items()
        if kind == pl.Binary
    ]
    rows = io.BytesIO()
    frame.with_columns(as_hex).write_csv(rows, include_header=False)
    columns = ", ".join(f'"{name}"' for name in frame.columns)
    cursor: Any = db.connection.cursor()
    with cursor, cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN (FORMAT csv)") as copy:
        copy.write(rows.getvalue())
