"""The endpoints of the Reconciliation API 0.2. None of them changes anything."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from flask import Flask, abort, render_template, request
from werkzeug.exceptions import HTTPException

from hiski_linker.errors import InputError, LinkerError, StoreError
from hiski_linker.linking.tables import MAX_NAME_LETTERS
from hiski_linker.reconcile.entities import PROPERTIES, Entity, cells, description
from hiski_linker.reconcile.guard import guard
from hiski_linker.reconcile.queries import WIDER_PLACES, read_extension, read_queries
from hiski_linker.reconcile.service import answer, suggest
from hiski_linker.reconcile.sources import Source
from hiski_linker.serving import local_app

Json = dict[str, Any]

PLACE = {"id": "place", "name": "Place"}  # the only type: a name's level is the model's to infer
BATCH_SIZE = 100
SUGGESTIONS = 10  # at a time


def create_app(source: Source, also_allowed: Sequence[str] = ()) -> Flask:
    app = local_app(__name__)
    guard(app, also_allowed)
    _add_suggestions(app, source)

    @app.route("/", methods=["GET", "POST"])
    @app.route("/reconcile", methods=["GET", "POST"])  # where most other services are
    def endpoint() -> Json:
        if "queries" in request.values:
            return _reconcile(source, request.values["queries"])
        if "extend" in request.values:
            return _extend(source, request.values["extend"])
        if request.method == "POST":
            abort(400, "Send a form with the field `queries` or `extend`.")
        return _manifest(source, request.host_url.rstrip("/"))

    @app.get("/entity")
    def preview() -> str:
        asked = request.args.get("id", "")
        entity = source.entities().by_id([asked]).get(asked) or abort(404, "No place has that id.")
        return render_template("entity.html", entity=entity, description=description(entity))

    @app.get("/properties")
    def propose_properties() -> Json:
        limit = request.args.get("limit", type=int)
        proposed = {"type": request.args.get("type", PLACE["id"])}
        return {**proposed, "properties": _listed(PROPERTIES)[:limit]}

    @app.errorhandler(LinkerError)
    @app.errorhandler(HTTPException)
    def refuse(error: LinkerError | HTTPException) -> tuple[Json, int]:
        if isinstance(error, HTTPException):
            return {"status": "error", "message": error.description}, error.code or 500
        return {"status": "error", "message": str(error)}, 503 if isinstance(
            error, StoreError
        ) else 400

    return app


def _manifest(source: Source, address: str) -> Json:
    def service(path: str) -> Json:
        return {"service_url": address, "service_path": path}

    page = address + "/entity?id={{id}}"
    return {
        "versions": ["0.2"],
        "name": f"hiski-linker: {source.name}",
        "serviceVersion": version("hiski-linker"),
        "identifierSpace": address + "/entity?id=",
        "schemaSpace": address + "/properties#",
        "defaultTypes": [PLACE],
        "batchSize": BATCH_SIZE,
        "view": {"url": page},
        "preview": {"url": page, "width": 420, "height": 130},
        "suggest": {kind: service(f"/suggest/{kind}") for kind in ("entity", "property", "type")},
        "extend": {"propose_properties": service("/properties"), "property_settings": []},
    }


def _reconcile(source: Source, text: str) -> Json:
    queries = read_queries(text)
    if len(queries) > BATCH_SIZE:
        abort(413, f"A batch may have {BATCH_SIZE} queries, and this has {len(queries):,}.")
    return {
        key: {"result": [_candidate(entity) for entity in found]}
        for key, found in zip(queries, answer(source, list(queries.values())), strict=True)
    }


def _candidate(entity: Entity) -> Json:
    score = round(entity["probability"], 4)
    return {**_named(entity), "type": [PLACE], "score": score, "match": entity["sure"]}


def _named(entity: Entity) -> Json:
    return {"id": entity["id"], "name": entity["name"], "description": description(entity)}


def _extend(source: Source, text: str) -> Json:
    ids, wanted = read_extension(text)
    wanted = list(dict.fromkeys(wanted))
    if unknown := [name for name in wanted if name not in PROPERTIES]:
        raise InputError(f"A place has no {unknown[0]!r} to add. Use {', '.join(PROPERTIES)}.")
    found = source.entities().by_id(ids)
    return {
        "meta": [{"id": name, "name": PROPERTIES[name]} for name in wanted],
        "rows": {each: {name: cells(found.get(each, {}), name) for name in wanted} for each in ids},
    }


def _add_suggestions(app: Flask, source: Source) -> None:
    def typed() -> tuple[str, int]:
        skipped = max(request.args.get("cursor", 0, int), 0)
        return request.args.get("prefix", "").strip()[:MAX_NAME_LETTERS], skipped

    def holding_prefix(named: list[Json]) -> Json:
        prefix, skipped = typed()
        fitting = [n for n in named if prefix.lower() in f"{n['id']} {n['name']}".lower()]
        return {"result": fitting[skipped:]}

    @app.get("/suggest/entity")
    def entities() -> Json:
        prefix, skipped = typed()
        found = suggest(source, prefix)[skipped : skipped + SUGGESTIONS]
        return {"result": [{**_named(entity), "notable": [PLACE]} for entity in found]}

    @app.get("/suggest/property")
    def properties() -> Json:
        # OpenRefine asks here both for a query's properties and for columns to add.
        columns = {key: name for key, name in PROPERTIES.items() if key not in WIDER_PLACES}
        to_add = [{**each, "description": "Only as a column to add"} for each in _listed(columns)]
        return holding_prefix(_listed(WIDER_PLACES) + to_add)

    @app.get("/suggest/type")
    def types() -> Json:
        return holding_prefix([PLACE])


def _listed(names: Mapping[str, str]) -> list[Json]:
    return [{"id": key, "name": name} for key, name in names.items()]
