"""The page's requests. Places go by their names, which a new run of `link` does not change."""

import io
import tempfile
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request, send_file, send_from_directory
from werkzeug.exceptions import HTTPException
from xstatic.pkg import leaflet

from hiski_linker.errors import LinkerError, StoreError
from hiski_linker.project.decision_text import verdict_text
from hiski_linker.project.decisions import login
from hiski_linker.project.project import Project
from hiski_linker.review import views
from hiski_linker.review.guard import guard
from hiski_linker.review.views import Json

# As many gazetteer points as a map can draw without lag.
POINTS_IN_VIEW = 2500


def create_app(project: Project, author: str | None, tiles: str | None) -> Flask:
    app = Flask(__name__)
    guard(app)
    _add_files(app, project)
    _add_questions(
        app, project, {"name": project.name, "author": author or login(), "tiles": tiles}
    )
    _add_decisions(app, project)

    @app.errorhandler(LinkerError)
    def refuse(error: LinkerError) -> tuple[Json, int]:
        return {"error": str(error)}, 503 if isinstance(error, StoreError) else 400

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    return app


def _add_files(app: Flask, project: Project) -> None:
    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/leaflet/<path:name>")
    def map_library(name: str) -> Response:
        return send_from_directory(leaflet.BASE_DIR, name)

    @app.get("/download/villages.<any(csv, xlsx, geojson):extension>")
    def download(extension: str) -> Response:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"villages.{extension}")
            project.export("villages", path)
            content = io.BytesIO(path.read_bytes())
        return send_file(content, as_attachment=True, download_name=path.name)


def _add_questions(app: Flask, project: Project, about: Json) -> None:
    @app.get("/api/project")
    def overview() -> Json:
        return {**about, "parishes": views.parishes(project.parishes())}

    @app.get("/api/queue")
    def queue() -> Json:
        asked = request.args
        rows = project.queue(
            asked.get("parish"),
            asked.get("region"),
            status=asked.get("status") or None,
            limit=asked.get("limit", type=int),
        )
        return {"villages": views.villages(rows)}

    @app.get("/api/counts")
    def counts() -> Json:
        return project.counts(request.args.get("parish"), request.args.get("region"))

    @app.get("/api/place")
    def place() -> Json:
        return views.explanation(project.explain(*_names(request.args)))

    @app.get("/api/search")
    def search() -> Json:
        near = (_degrees("lat"), _degrees("lon")) if "lat" in request.args else None
        return {"entries": views.entries(project.search(request.args["text"], near))}

    @app.get("/api/entries")
    def entries() -> Json:
        south, west, north, east = map(_degrees, ("south", "west", "north", "east"))
        found = project.entries_in(south, west, north, east, POINTS_IN_VIEW)
        return {"entries": views.entries(found.drop("alt_names"))}


def _add_decisions(app: Flask, project: Project) -> None:
    @app.post("/api/decide")
    def decide() -> Json:
        sent = _sent()
        texts = {name: _field(sent, name, str) for name in ("accept", "reject", "note", "author")}
        lat, lon = (_field(sent, name, int | float) for name in ("lat", "lon"))
        point = None if lat is None or lon is None else (lat, lon)
        made = project.decide(*_names(sent), absent=bool(sent.get("absent")), point=point, **texts)
        return {
            "decision": {**made, "text": verdict_text(made)},
            "explanation": views.explanation(project.explain(*_names(sent))),
        }

    @app.post("/api/undo")
    def undo() -> Json:
        number = _field(_sent(), "decision_id", int) or abort(400, "Say which decision to undo.")
        undone = project.undo(number).row(0, named=True)
        return {"decision": {**undone, "text": verdict_text(undone)}}


def _sent() -> Json:
    """The request's body. It must be declared JSON, which no other site can do unasked."""
    sent = request.get_json()
    return sent if isinstance(sent, dict) else abort(400, "Send a JSON object.")


def _field(sent: Json, name: str, kind: Any) -> Any:
    value = sent.get(name)
    return value if isinstance(value, kind | None) else abort(400, f"{name} has the wrong type.")


def _names(sent: Json) -> list[str | None]:
    return [_field(sent, name, str) for name in ("village", "parish", "region", "key")]


def _degrees(name: str) -> float:
    value = request.args.get(name, type=float)
    return abort(400, f"{name} must be a number.") if value is None else value
