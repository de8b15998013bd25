"""A store's answer for a place that a query names. Nothing of the records or notes is read."""

from collections import defaultdict

import polars as pl
import sqlalchemy as sa

from hiski_linker.linking.tables import SEPARATOR, SURE
from hiski_linker.linking.tree.views import has_own_point
from hiski_linker.project.naming import Row
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.reconcile.entities import point_id
from hiski_linker.store import results


def stored_candidates(
    db: sa.Connection, stored: StoredRun, asked: list[tuple[int, list[str]]]
) -> list[list[Row]]:
    """The `id`, `name`, `probability` and `sure` of each, for nodes with their paths."""
    nodes = stored.nodes[pl.Series([node_id for node_id, _ in asked], dtype=pl.Int64)]
    is_entry = stored.sources.gazetteer(db).rows_of_ids(nodes["geo_id"]) >= 0
    is_entry |= nodes["geo_id"].is_in(stored.own_places["id"].implode()).fill_null(False).to_numpy()
    nodes = nodes.with_columns(
        placed=has_own_point(), is_entry=is_entry, solved_as=pl.coalesce("same_as", "node_id")
    )
    rejected = set(stored.in_force.filter(verdict="reject")["node_id", "entry_id"].rows())
    ranked = defaultdict[int, list[Row]](list)
    listed = results.candidates_of(db, nodes["solved_as"]).sort("rank")
    for node_id, entry_id, name, probability in listed[
        "node_id", "id", "name", "probability"
    ].rows():
        if (node_id, entry_id) not in rejected:
            ranked[node_id].append(
                {"id": entry_id, "name": name, "probability": probability, "sure": False}
            )
    return [
        _with_answer(own, path, [] if own["geo_status"] == "manual" else ranked[own["solved_as"]])
        for own, (_, path) in zip(nodes.to_dicts(), asked, strict=True)
    ]


def _with_answer(own: Row, path: list[str], ranked: list[Row]) -> list[Row]:
    if not own["placed"]:
        return ranked
    # A name alone may be a namesake of the stored place, from some other parish.
    is_certain = len(path) > 1 or SEPARATOR not in own["path"]
    probability = own["geo_probability"] or 0.0
    answer = {
        "id": own["geo_id"] if own["is_entry"] else point_id(own["geo_lat"], own["geo_lon"]),
        "name": own["geo_name"] or path[0],
        "probability": probability,
        "sure": is_certain and probability >= SURE,
    }
    return [answer, *(rival for rival in ranked if rival["id"] != answer["id"])]
