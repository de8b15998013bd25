"""Keep places as a tree of nodes, and add what a store remembers, its changes, moves and audits.

Regions, parishes and villages become nodes. Rows with a blank village end at the node above them.
"""

import io
from typing import Any

import polars as pl
import sqlalchemy as sa
from alembic import op

from hiski_linker.names.normalise import identity
from hiski_linker.store.dialects import insert_frame, replace_rows
from hiski_linker.store.schema import read_frame

revision = "0002"
down_revision = "0001"

TYPES = {"text": sa.Text, "int": sa.BigInteger, "real": sa.Double, "bool": sa.Boolean}
TYPES |= {"bytes": sa.LargeBinary, "json": sa.JSON}
PLACE = "path:text level:text key:text"
LINK = "geo_level:text geo_lat:real geo_lon:real geo_radius_km:real"
ENTRY = "geo_id:text geo_name:text geo_within:text"
# A star marks the primary key.
TABLES = {
    "nodes": f"""*node_id:int parent_id:int name:text {PLACE} same_as:int records:int
        own_records:int first_year:int last_year:int known_lat:real known_lon:real listed_as:text
        recorded_lat:real recorded_lon:real geo_status:text {LINK} geo_probability:real {ENTRY}
        absent_probability:real witness:real centre_radius_km:real extent_km:real
        contradicted:bool state:bytes revision:int""",
    "node_candidates": """*node_id:int *rank:int id:text name:text alt_names:text type:text
        lat:real lon:real within:text distance_km:real probability:real spelling:real
        geography:real evidence:text""",
    "parish_names": "*parish_id:int region:text parish:text villages:int records:int node_id:int",
    "ties": "kind:text one:int other:int days:int count:int",
    "replaced": "*number:int decided:text nodes:bytes candidates:bytes",
    "moves": "from_set:text to_set:text one:int other:int count:int",
    "changes": f"""change:text {PLACE} records:int geo_status:text geo_id:text geo_name:text
        geo_lat:real geo_lon:real old_geo_status:text old_geo_id:text old_geo_name:text
        old_geo_lat:real old_geo_lon:real""",
    "remembered": "parishes:bytes neighbours:bytes options:json model:json",
    "audits": """*audit_id:int drawn_at:text run_id:text seed:int size:int places:int records:int
        parquet:bytes""",
    "audit_links": f"""*audit_id:int *number:int {PLACE} records:int {LINK} {ENTRY} place_draw:int
        row_draws:text verdict:text note:text author:text checked_at:text""",
}
COLUMNS = {
    "gazetteers": "origin:text",
    "entries": "population:int within:text",
    "villages": "node_id:int",
    "decisions": """path:text farm:text same_path:text same_level:text same_key:text node_id:int
        namesakes:text made_by:text made_in:int undone_by:text""",
}
VIEWS = {
    "results": """
        SELECT village_id, coalesce(geo_status, 'not_found') AS geo_status, geo_level, geo_lat,
            geo_lon, geo_radius_km, geo_probability, geo_id, geo_name, geo_within,
            absent_probability, witness, known_lat, known_lon
        FROM villages v LEFT JOIN nodes n ON n.node_id = v.node_id""",
    "parishes": """
        SELECT parish_id, region, parish, villages,
            (SELECT count(*) FROM villages v JOIN nodes m ON m.node_id = v.node_id
                WHERE v.parish_id = p.parish_id AND (m.geo_status = 'linked'
                    OR m.geo_status = 'manual' AND m.geo_probability IS NOT NULL)) AS linked,
            p.records, coalesce(geo_status, 'not_found') AS geo_status, geo_level, geo_lat, geo_lon,
            coalesce(centre_radius_km, geo_radius_km) AS geo_radius_km, geo_probability, geo_id,
            geo_name, geo_within, extent_km, listed_as, recorded_lat, recorded_lon,
            coalesce(contradicted, false) AS contradicted, p.node_id
        FROM parish_names p LEFT JOIN nodes n ON n.node_id = p.node_id""",
    "candidates": """
        SELECT village_id, c.* FROM villages v JOIN node_candidates c ON c.node_id = v.node_id""",
}

NAMES = ("region", "parish", "village", "key")
GEO = tuple(
    f"geo_{name}"
    for name in ("status", "level", "lat", "lon", "radius_km", "probability", "id", "name")
)
OF_VILLAGES = (*GEO, "absent_probability", "witness", "known_lat", "known_lon")
OF_PARISHES = (*GEO, "extent_km", "listed_as", "recorded_lat", "recorded_lon", "contradicted")
DEFAULTS = {"method": "joint", "max_edits": None, "threshold": 0.5}
BY_HAND_KM = 1.0  # the radius that told a point given by a person from a borrowed one

Row = dict[str, Any]


def upgrade() -> None:
    for name, columns in TABLES.items():
        op.create_table(name, *_columns(columns))
    for name, columns in COLUMNS.items():
        for column in _columns(columns):
            op.add_column(name, column)
    for name in ("nodes", "decisions"):
        op.create_index(f"{name}_by_revision", name, ["revision"])
    db = op.get_bind()
    if run := db.execute(sa.select(_table("run"))).one_or_none():
        _convert(db, run)
    for name, query in VIEWS.items():
        op.drop_table(name)
        op.execute(f"CREATE VIEW {name} AS {query}")


def _columns(listed: str) -> list[sa.Column]:
    return [
        sa.Column(name.lstrip("*"), TYPES[kind], primary_key="*" in name, autoincrement=False)
        for name, kind in (column.split(":") for column in listed.split())
    ]


def _table(name: str) -> sa.Table:
    """A table as it now stands, with the plain types that `read_frame` knows."""
    columns = sa.inspect(op.get_bind()).get_columns(name)
    return sa.Table(
        name,
        sa.MetaData(),
        *(
            sa.Column(c["name"], next(t for t in TYPES.values() if isinstance(c["type"], t)))
            for c in columns
        ),
    )


def _read(db: sa.Connection, name: str) -> pl.DataFrame:
    table = _table(name)
    rows = read_frame(db, sa.select(*(c for c in table.columns if c.name != "state")))
    plain = (identity(pl.col(name)).alias(f"{name}_is") for name in NAMES if name in rows)
    return rows.with_columns(plain).sort(rows.columns[0])


def _convert(db: sa.Connection, run: sa.Row) -> None:
    parishes, names = _read(db, "parishes"), _read(db, "villages")
    villages = names.join(_read(db, "results"), on="village_id", maintain_order="left")
    columns = run.about["columns"]
    tree = Tree(
        # With no village column, farms stood as the villages.
        "village" if columns.keys() & {"village", "place"} or "farm" not in columns else "farm",
        parishes_only=not villages["village"].count(),
    )
    homes = [tree.add_parish(row) for row in parishes.to_dicts()]
    ends = [tree.add_village(row, homes[row["parish_id"]]) for row in villages.to_dicts()]
    names = names.with_columns(node_id=pl.Series(ends, dtype=pl.Int64))
    parishes = parishes.with_columns(node_id=pl.Series(homes, dtype=pl.Int64))
    # A blank village had no candidates of its own, unless the parish was what was linked.
    ranked = names.filter(pl.col("village").is_not_null() | tree.parishes_only).drop_nulls(
        "node_id"
    )
    ranked = ranked.unique("node_id", keep="first").select("village_id", "node_id")
    decisions = _read(db, "decisions")
    decided = _placed_decisions(decisions.to_dicts(), tree, names, homes)
    insert_frame(db, _table("nodes"), _frame(db, "nodes", tree.nodes))
    insert_frame(db, _table("node_candidates"), _read(db, "candidates").join(ranked, "village_id"))
    insert_frame(db, _table("parish_names"), parishes)
    replace_rows(db, _table("villages"), names)
    replace_rows(db, _table("decisions"), _frame(db, "decisions", decided))
    # Only what a run would not come to by itself.
    options = {name: value for name, value in run.settings.items() if value != DEFAULTS[name]}
    options |= {role: header for role, header in columns.items() if header != role}
    options["parishes"] = run.about["parishes"]
    listed = None if "parish_code" in columns else _listed_parishes(parishes, names)
    db.execute(_table("remembered").insert(), {"options": options, "parishes": listed})


def _frame(db: sa.Connection, name: str, rows: list[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, read_frame(db, sa.select(_table(name)).limit(0)).schema)


def _path(*names: str | None) -> str:
    return "\n".join(" ".join(name.split()) for name in names if name)


def _answer(row: Row, names: tuple[str, ...]) -> Row:
    answer = {name: row[name] for name in names}
    if row["geo_status"] == "manual":
        answer["geo_probability"] = 1.0 if row["geo_radius_km"] == BY_HAND_KM else None
    return answer


class Tree:
    def __init__(self, finest: str, parishes_only: bool) -> None:
        self.finest, self.parishes_only = finest, parishes_only
        self.nodes: list[Row] = []
        self.regions: dict[str, int] = {}

    def add(self, level: str, path: str, parent: int | None, key: str | None = None) -> Row:
        node = {"node_id": len(self.nodes), "parent_id": parent, "name": path.partition("\n")[0]}
        node |= {"path": path, "level": level, "key": key, "records": 0, "own_records": 0}
        self.nodes.append(node | {"geo_status": "not_found"})
        return self.nodes[-1]

    def add_parish(self, row: Row) -> int | None:
        """Its node, which for a nameless parish is its region's."""
        if row["region"] and row["region_is"] not in self.regions:
            region = self.add("region", _path(row["region"]), None)
            self.regions[row["region_is"]] = region["node_id"]
        parent = self.regions.get(row["region_is"])
        if parent is not None and row["geo_level"] == "region":
            self.nodes[parent] |= {name: row[name] for name in GEO[1:5]}
        if parent is None and not row["parish"]:
            return None
        path = _path(row["parish"], row["region"])
        node = self.add("parish", path, parent) if row["parish"] else self.nodes[parent or 0]
        node |= _answer(row, OF_PARISHES)
        node |= {"centre_radius_km": row["geo_radius_km"], "geo_radius_km": row["extent_km"]}
        return node["node_id"]

    def add_village(self, row: Row, home: int | None) -> int | None:
        """The node on which its rows end."""
        path = _path(row["village"], row["parish"], row["region"])
        if row["village"]:
            node = self.add(self.finest, path, home, row["key"])
        elif home is None:
            return None
        elif row["key"]:
            wider = self.nodes[home]
            node = self.add(wider["level"], path, wider["parent_id"], row["key"])
        else:
            node = self.nodes[home]
        by_hand = row["geo_status"] == "manual" and row["geo_radius_km"] == BY_HAND_KM
        is_own = node["node_id"] != home or self.parishes_only
        if is_own or (by_hand and node["geo_status"] != "manual"):
            node |= _answer(row, OF_VILLAGES)
        node["own_records"] += row["records"]
        above = node["node_id"]
        while above is not None:
            self.nodes[above]["records"] += row["records"]
            above = self.nodes[above]["parent_id"]
        return node["node_id"]


def _placed_decisions(
    rows: list[Row], tree: Tree, villages: pl.DataFrame, homes: list[int | None]
) -> list[Row]:
    """Each decision with its path and its node. A listed parish may have gone by several names."""
    plain = [f"{name}_is" for name in NAMES]
    ends = {tuple(names): end for *names, end in villages.select(*plain, "node_id").rows()}
    wider = {(r, p): homes[i] for r, p, i in villages.select(*plain[:2], "parish_id").rows()}
    settled = {
        wider.get((row["region_is"], row["parish_is"]))
        for row in rows
        if row["level"] == "parish" and row["verdict"] != "reject" and not row["undone_at"]
    }
    for row in rows:
        names = tuple(row[name] for name in plain)
        node_id = wider.get(names[:2]) if row["level"] == "parish" else ends.get(names)
        path = _path(row["village"], row["parish"], row["region"])
        level = tree.finest if row["village"] else "parish" if row["parish"] else "region"
        on_blank = row["level"] == "village" and not (row["village"] or row["key"])
        says_where = row["verdict"] in ("accept", "place") and node_id not in settled
        if on_blank and not (tree.parishes_only or says_where):
            # It would now speak for the whole parish. No node has a blank name, so it waits.
            node_id, path, level = None, f"\n{path}", "village"
        if node_id is not None:
            path, level = (tree.nodes[node_id][name] for name in ("path", "level"))
        if level == "farm":
            row |= {"farm": row["village"], "village": None}
        row |= {"path": path, "level": level, "node_id": node_id, "made_by": row["author"]}
        row["made_in"] = row["revision"]
    return rows


def _listed_parishes(parishes: pl.DataFrame, villages: pl.DataFrame) -> bytes | None:
    """The rows of the user's table of parishes that the run matched, as Parquet."""
    written = villages.group_by("parish_id").agg(alt_names=pl.col("parish").drop_nulls().unique())
    listed = parishes.drop_nulls("listed_as").join(written, on="parish_id", maintain_order="left")
    file = io.BytesIO()
    listed.select(
        id=pl.lit(None, pl.String),
        name="listed_as",
        region="region",
        lat="recorded_lat",
        lon="recorded_lon",
        alt_names=pl.col("alt_names").list.sort(),
    ).write_parquet(file)
    return file.getvalue() if listed.height else None
