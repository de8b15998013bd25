"""`--gazetteer auto`, against a server on loopback that has one very large country."""

import os
import sys
import threading
import zipfile
from collections.abc import Iterator
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import polars as pl

from benchmarks.speed.bench import Bench, Row, once
from fixtures.dump import write_dump

DUMP_ROWS = 2_000_000  # about as many as the United States' file has
PLACES = 100
LEAST_LINKED = 0.8  # of those, to entries of the download: or its time would mean nothing


def auto(bench: Bench) -> Iterator[Row]:
    """Downloading a large country with --gazetteer auto"""
    dump, records = bench.scratch / "US.txt", bench.scratch / "towns.csv"
    rows = bench.scaled(DUMP_ROWS)
    write_dump(dump, rows, country="US").head(PLACES).to_frame("place").write_csv(records)
    with zipfile.ZipFile(
        dump.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as to:
        to.write(dump, dump.name)
    command = [*bench.linking(records), "--within", "United States"]
    once(*command)  # prepares the built-in gazetteer
    yield once(*command).row(f"{PLACES} places, with no download")
    handler = partial(SimpleHTTPRequestHandler, directory=os.fspath(bench.scratch))
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for run in ("first", "second"):
            timing = once(
                *command, "--gazetteer", "auto", HISKI_LINKER_GEONAMES_URL=url, no_proxy="127.0.0.1"
            )
            yield timing.row(f"With a file of {rows:,} rows, {run} run")
        server.shutdown()
    table = pl.read_csv(bench.scratch / "out.csv")
    own = table.filter(pl.col("place").str.starts_with(pl.col("geo_name") + ","))
    if own.height < LEAST_LINKED * table.height:
        sys.exit(f"Only {own.height} of {table.height} places were linked to the download.")
