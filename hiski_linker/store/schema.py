"""The store's tables. A change here needs a migration, and a test holds the two together."""

from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.gazetteer.tables import ENTRIES
from hiski_linker.linking.tables import CANDIDATES, DECISIONS, GEO, NODES, PLACE, TIES
from hiski_linker.linking.tree.views import PARISH_NAMES, VILLAGE_NAMES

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
        "origin": pl.String,  # a hash of its file's path
        "position": pl.Int64,  # among those that the latest run used, or null
        "forgotten": pl.Boolean,  # it stays only as long as the results rest on it
        # A copy of its entries: rows take seconds to load, and this a tenth of one.
        "parquet": pl.Binary,
    },
    key=("gazetteer_id",),
)

_ENTRY = ("id", "name", "lat", "lon", "type", "alt_names", "population", "within")
entries = _table(
    "entries",
    {"gazetteer_id": pl.Int64, **{name: ENTRIES[name] for name in _ENTRY}, "alt_names": pl.String},
)

run = _table(
    "run",
    {"run_id": pl.String, "finished_at": pl.String, "revision": pl.Int64},
    *(sa.Column(name, sa.JSON) for name in ("settings", "about", "versions", "model")),
)
"""One row. Its results take in every change to the decisions up to `revision`."""

remembered = _table(
    "remembered",
    {"parishes": pl.Binary, "neighbours": pl.Binary},  # as Parquet
    *(sa.Column(name, sa.JSON) for name in ("options", "model")),
)
"""One row: what the next run takes, unless it is given anew."""

nodes = _table(
    "nodes",
    {**NODES, "revision": pl.Int64},  # of the decisions, when it was last solved again
    sa.Index("nodes_by_revision", "revision"),
    key=("node_id",),
)
node_candidates = _table("node_candidates", CANDIDATES, key=("node_id", "rank"))
ties = _table("ties", TIES)

replaced = _table(
    "replaced",
    {
        "number": pl.Int64,  # of the change, from 1 in each run
        "decided": pl.String,  # a digest of the decisions in force before it
        **dict.fromkeys(("nodes", "candidates"), pl.Binary),  # as Parquet
    },
    key=("number",),
)

# With these two, the migration's views give `results`, `parishes` and `candidates`.
villages = _table(
    "villages", VILLAGE_NAMES, sa.Index("villages_by_parish", "parish_id"), key=("village_id",)
)
parish_names = _table("parish_names", PARISH_NAMES, key=("parish_id",))

MOVES: dict[str, Any] = {
    **dict.fromkeys(("from_set", "to_set"), pl.String),
    **dict.fromkeys(("one", "other", "count"), pl.Int64),  # two nodes, and the rows that name both
}
moves = _table("moves", MOVES)

ANSWER = {name: GEO[name] for name in ("geo_status", "geo_id", "geo_name", "geo_lat", "geo_lon")}
CHANGES: dict[str, Any] = {
    "change": pl.String,  # added, dropped or relinked
    **PLACE,
    "records": pl.Int64,
    **ANSWER,
    **{f"old_{name}": kind for name, kind in ANSWER.items()},
}
changes = _table("changes", CHANGES)

SIGNED: dict[str, Any] = {
    **DECISIONS,
    **dict.fromkeys(("region", "parish", "village", "farm"), pl.String),  # its path, by level
    **dict.fromkeys(("author", "decided_at"), pl.String),
    **dict.fromkeys(("node_id", "same_id"), pl.Int64),  # null while it waits for that place
    # Only then: see `linking.tree.paths.namesakes`.
    **dict.fromkeys(("namesakes", "same_namesakes"), pl.String),
}
decisions = _table(
    "decisions",
    {
        "decision_id": pl.Int64,
        **SIGNED,
        "made_by": pl.String,  # the author, or whoever imported it
        "made_in": pl.Int64,  # a revision, shared by all that one action made
        **dict.fromkeys(("undone_at", "undone_by"), pl.String),
        "revision": pl.Int64,  # rises with every decision made, undone or redone
    },
    sa.Index("decisions_by_revision", "revision"),
    key=("decision_id",),
)

COMMENT: dict[str, Any] = {
    "comment_id": pl.Int64,  # shared by its versions
    "decision_id": pl.Int64,  # if it is that decision's note. If not, it has a place:
    **{name: SIGNED[name] for name in (*PLACE, "node_id", "namesakes")},
    **dict.fromkeys(("text", "author", "written_at"), pl.String),
}
comments = _table("comments", {"revision": pl.Int64, **COMMENT}, key=("revision",))

audits = _table(
    "audits",
    {
        "audit_id": pl.Int64,
        **dict.fromkeys(("drawn_at", "run_id"), pl.String),
        **dict.fromkeys(("seed", "size", "places", "records"), pl.Int64),  # the last two, of all
        "parquet": pl.Binary,  # all the links, so that the sample can be enlarged
    },
    key=("audit_id",),
)

SAMPLE: dict[str, Any] = {
    "number": pl.Int64,  # from 1, in the order in which to check them
    **PLACE,
    "records": pl.Int64,
    **{name: kind for name, kind in GEO.items() if name not in ("geo_status", "geo_probability")},
    "place_draw": pl.Int64,  # its turn in the sample of places, from 0, or null
    "row_draws": pl.String,  # its rows' turns in the sample of rows, parted by spaces
    **dict.fromkeys(("verdict", "note", "author", "checked_at", "note_author"), pl.String),
}
"""Links as they were when drawn."""
audit_links = _table("audit_links", {"audit_id": pl.Int64, **SAMPLE}, key=("audit_id", "number"))


def read_frame(db: sa.Connection, query: sa.Select) -> pl.DataFrame:
    """The query's rows, typed as its columns are even when there are none."""
    schema = {column.name: _FRAME_TYPES[type(column.type)] for column in query.selected_columns}
    columns = list(zip(*db.execute(query).all(), strict=True))
    return pl.DataFrame(columns or None, schema=schema, orient="col").fill_nan(None)
