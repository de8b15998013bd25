"""The user's own rows, and the files that the page offers."""

import io
import tempfile
from pathlib import Path

from flask import Flask, Response, abort, request, send_file

from hiski_linker.review import asking
from hiski_linker.review.views import Json
from hiski_linker.runs.project import Project

_OTHERS = {
    "places.xlsx": "The distinct places (Excel)",
    "places.geojson": "The distinct places (GeoJSON)",
    "decisions.xlsx": "The decisions (Excel)",
    "report.html": "The report",
    "map.html": "A map to explore and to send",
    "map.svg": "A map to print (SVG)",
    "names.xlsx": "The standard names and their spellings (Excel)",
    "counts.xlsx": "Counts by region (Excel)",
}


def downloads(project: Project) -> list[Json]:
    sources = project.run().about.get("records") or []
    formats = {"xlsx": "Excel", "csv": "CSV"}
    own = {
        f"geocoded.{end}": f"My table, with the decisions ({name})" for end, name in formats.items()
    }
    if len(sources) == 1 and sources[0].lower().endswith(".ged"):
        own["geocoded.ged"] = "My tree, with the decisions (GEDCOM)"
    return [{"name": name, "title": title} for name, title in (own | _OTHERS).items()]


def add_files(app: Flask, project: Project) -> None:
    @app.get("/api/sources")
    def sources() -> Json:
        limit = max(int(asking.number(request.args, "limit")), 1)
        return {"files": project.records.rows_of(asking.place(request.args), limit)}

    @app.get("/download/<name>")
    def download(name: str) -> Response:
        if name not in (offered["name"] for offered in downloads(project)):
            abort(404)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            if path.stem == "geocoded":
                project.records.write(path)
            elif path.stem == "report":
                project.report(path)
            else:
                project.export(path.stem, path)
            content = io.BytesIO(path.read_bytes())
        return send_file(content, as_attachment=True, download_name=name)
