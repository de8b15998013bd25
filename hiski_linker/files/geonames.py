"""GeoNames: its dumps, and fetching them by country."""

import os
import re
import zipfile
from pathlib import Path

import polars as pl
from platformdirs import user_cache_path

from hiski_linker.errors import InputError
from hiski_linker.files.atomic import atomic_path
from hiski_linker.files.headers import words
from hiski_linker.files.table import Table, from_grid
from hiski_linker.progress import Progress

CREDIT = "GeoNames (geonames.org), CC BY 4.0"
PREFIX = "geonames:"
URL = "https://download.geonames.org/export/dump/"
# Long enough for a slow server to answer, short enough that being offline is soon plain.
TIMEOUT_SECONDS = 20

COLUMNS = words(
    "geonameid, name, ascii, alternatenames, lat, lon, feature class, feature code, country code, "
    "cc2, admin1 code, admin2 code, admin3 code, admin4 code, population"
)
WIDTH = 19
_FIRST_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*\d+(?:\t[^\t\r\n]*){3}(?:\t[-\d.,]*){2}\t[A-Z]?\t")


def is_dump(data: bytes) -> bool:
    return _FIRST_LINE.match(data) is not None


def read_dump(data: bytes, name: str) -> Table:
    """A dump has no header and no quoting. Its last four columns do not matter here."""
    try:
        grid = pl.read_csv(
            data,
            has_header=False,
            separator="\t",
            quote_char=None,
            eol_char="\n" if b"\n" in data else "\r",
            schema=dict.fromkeys(COLUMNS, pl.String),
            truncate_ragged_lines=True,
            extra_columns="ignore",
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} is a damaged GeoNames dump. Download it again.") from error
    return from_grid(name, grid.lazy(), {}, 0)


def fetch(source: str, progress: Progress) -> Path:
    """The dump for `geonames:FI`, downloaded the first time and cached from then on."""
    country = source[len(PREFIX) :].upper()
    if not re.fullmatch("[A-Z]{2}", country):
        raise InputError(
            f"{source}: give one two-letter country code, as in geonames:FI. "
            "Repeat --gazetteer for more countries."
        )
    cache = Path(os.environ.get("HISKI_LINKER_CACHE") or user_cache_path("hiski-linker"))
    path = cache / f"{country}.zip"
    if not path.exists():
        server = os.environ.get("HISKI_LINKER_GEONAMES_URL", URL).rstrip("/")
        _download(f"{server}/{path.name}", path, progress)
    return path


def _download(url: str, path: Path, progress: Progress) -> None:
    import requests

    by_hand = f"Fetch {url} by hand, and pass that file to --gazetteer or save it as {path}."
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"The cache {path.parent} cannot be made: {error.strerror}. "
            "Set HISKI_LINKER_CACHE to a writable folder."
        ) from error
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        try:
            with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as reply:
                if reply.status_code == 404:
                    raise InputError(f"GeoNames has no {url}. Check the country code.")
                reply.raise_for_status()
                total = int(reply.headers.get("content-length", 0))
                for chunk in reply.iter_content(2**16):
                    file.write(chunk)
                    progress(f"Downloading {path.name} from GeoNames", file.tell(), total)
        except requests.RequestException as error:
            raise InputError(f"GeoNames cannot be reached. {by_hand}") from error
        file.flush()
        if not zipfile.is_zipfile(scratch):
            raise InputError(f"What came from GeoNames is not a zip archive. {by_hand}")
