"""The store's tables. A change here needs a migration, and a test holds the two together."""

from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.adapters.villages.linkage import (
    CANDIDATES,
    DECISIONS,
    ENTRIES,
    NAMES,
    PARISHES,
    VILLAGES,
)

_SQL_TYPES: dict[Any, Any] = {
    pl.String: sa.Text,
    pl.Int64: sa.BigInteger,
    pl.Float64: sa.Double,
    pl.Boolean: sa.Boolean,
    pl.Binary: sa.LargeBinary,
}
_FRAME_TYPES = {sql: kind for kind, sql in _SQL_TYPES.items()}

metadata = sa.MetaData()


def _table(name: str, columns: dict[str, Any], *more: Any, key: tuple[str, ...] = ()) -> sa.Table:
    plain = (
        sa.Column(column, _SQL_TYPES[kind], primary_key=column in key, autoincrement=False)
        for column, kind in columns.items()
    )
    return sa.Table(name, metadata, *plain, *more)


gazetteers = _table(
    "gazetteers",
    {
        "gazetteer_id": pl.Int64,
        "name": pl.String,
        "credit": pl.String,
        "entries": pl.Int64,
        "sha256": pl.String,
        "position": pl.Int64,  # among those that the latest run used, or null
        "forgotten": pl.Boolean,  # it stays only as long as the results rest on it
        # A copy of its entries: rows take seconds to load, and this a tenth of one.
        "parquet": pl.Binary,
    },
    key=("gazetteer_id",),
)

entries = _table("entries", {"gazetteer_id": pl.Int64, **ENTRIES, "alt_names": pl.String})

run = _table(
    "run",
    {"run_id": pl.String, "finished_at": pl.String, "revision": pl.Int64},
    *(sa.Column(name, sa.JSON) for name in ("settings", "about", "versions", "model")),
)
"""One row. Its results take in every change to the decisions up to `revision`."""

parishes = _table("parishes", PARISHES, key=("parish_id",))

_VILLAGE = {name: VILLAGES[name] for name in ("village_id", "parish_id", *NAMES, "records")}
villages = _table(
    "villages", _VILLAGE, sa.Index("villages_by_parish", "parish_id"), key=("village_id",)
)

_RESULT = {name: kind for name, kind in VILLAGES.items() if name not in _VILLAGE}
results = _table("results", {"village_id": pl.Int64, **_RESULT}, key=("village_id",))

candidates = _table("candidates", CANDIDATES, key=("village_id", "rank"))

decisions = _table(
    "decisions",
    {
        "decision_id": pl.Int64,
        **DECISIONS,
        **dict.fromkeys(("note", "author", "decided_at", "undone_at"), pl.String),
        "revision": pl.Int64,  # rises with every decision made or undone
    },
    key=("decision_id",),
)


def read_frame(db: sa.Connection, query: sa.Select) -> pl.DataFrame:
    """The query's rows, typed as its columns are even when there are none."""
    schema = {column.name: _FRAME_TYPES[type(column.type)] for column in query.selected_columns}
    columns = list(zip(*db.execute(query).all(), strict=True))
    return pl.DataFrame(columns or None, schema=schema, orient="col").fill_nan(None)
