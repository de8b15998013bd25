"""A store's answer for a place that a query names. Nothing of the records or notes is read."""

import polars as pl
import sqlalchemy as sa

from hiski_linker.linking.tables import SEPARATOR, SURE
from hiski_linker.linking.tree.views import has_own_point
from hiski_linker.project.naming import Row
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.reconcile.entities import Entities, point_id
from hiski_linker.store import results


def stored_candidates(
    db: sa.Connection, stored: StoredRun, named: Row, path: list[str], entities: Entities
) -> list[Row]:
    """The `id`, `name`, `probability` and `sure` of each, for the node that `path` has `named`."""
    node_id = named["node_id"]
    own = stored.nodes[node_id].with_columns(placed=has_own_point()).row(0, named=True)
    ranked = []
    if own["geo_status"] != "manual":
        solved_as = node_id if own["same_as"] is None else own["same_as"]
        rejected = stored.in_force.filter(node_id=solved_as, verdict="reject")["entry_id"]
        listed = results.load_candidates(db, solved_as)
        listed = listed.filter(~pl.col("id").is_in(rejected.implode()))
        ranked = listed.select("id", "name", "probability", sure=False).to_dicts()
    if not own["placed"]:
        return ranked
    # A name alone may be a namesake of the stored place, from some other parish.
    is_certain = len(path) > 1 or SEPARATOR not in own["path"]
    is_entry = own["geo_id"] and entities.by_id([own["geo_id"]])
    probability = own["geo_probability"] or 0.0
    answer = {
        "id": own["geo_id"] if is_entry else point_id(own["geo_lat"], own["geo_lon"]),
        "name": own["geo_name"] or path[0],
        "probability": probability,
        "sure": is_certain and probability >= SURE,
    }
    return [answer, *(rival for rival in ranked if rival["id"] != answer["id"])]
