"""A local stand-in for the GeoNames server."""

import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
import pytest

from hiski_linker.files.gazetteers.read import read_gazetteers


@pytest.fixture
def geonames(monkeypatch, tmp_path_factory, example):
    """A stand-in for GeoNames on loopback, whose FI.zip holds the example gazetteer."""
    places = pl.read_csv(example / "gazetteer.csv").with_row_index("number", 1)
    rest = {str(index): pl.lit(cell) for index, cell in enumerate(["P", "PPL", "FI", *"0" * 10])}
    places = places.with_columns(ascii="name")
    dump = places.select("number", "name", "ascii", "alt_names", "lat", "lon", **rest)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("readme.txt", "Made up.")
        members.writestr("FI.txt", dump.write_csv(separator="\t", include_header=False))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            busy = len(server.requests) <= server.busy_for
            body = ({"/FI.zip": server.body} | server.files).get(self.path, b"")
            self.send_response(503 if busy else 200 if body else 404)
            self.send_header("Content-Length", str(len(body) + server.missing_bytes))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.body, server.missing_bytes = [], archive.getvalue(), 0
        server.busy_for = 0  # requests
        server.files = {}  # more of them, by their paths
        monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
        server.cache = tmp_path_factory.mktemp("cache")
        monkeypatch.setenv("HISKI_LINKER_GEONAMES_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HISKI_LINKER_CACHE", str(server.cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def read(tmp_path):
    """Read some text, or JSON data, as a gazetteer."""

    def call(text, name="places.csv", **options):
        (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")
        return read_gazetteers(tmp_path / name, **options)[0]

    return call
