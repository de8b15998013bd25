"""GeoNames: its dumps, and fetching them by country."""

import math
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.tables.encoding import recode
from hiski_linker.files.tables.headers import words
from hiski_linker.files.tables.table import Table, from_grid
from hiski_linker.gazetteer.cache import cache_folder
from hiski_linker.gazetteer.named import NamedGazetteer
from hiski_linker.progress import Progress

CREDIT = "GeoNames (geonames.org), CC BY 4.0"
AUTO = "auto"
# These start the name and the origin of a country's whole file, and of what auto keeps of one.
PREFIX, AUTO_PREFIX = "geonames:", "auto:"
URL = "https://download.geonames.org/export/dump/"
# Long enough for a slow server to answer, short enough that being offline is soon plain.
TIMEOUT_SECONDS = 20
RETRIES = 2
# As cells, a dump takes several times its bytes. So it is read in pieces of this size.
PIECE_BYTES = 2**26
# Rough guesses at the larger files' sizes. Asking the server would tell it of the user unasked.
_ROUGH_MEGABYTES = {
    70: "US",
    30: "CN",
    15: "FI IN MX NO RU",
    10: "CA ID IR TH",
    7: "BR DE FR",
}

COLUMNS = words(
    "geonameid, name, ascii, alternatenames, lat, lon, feature class, feature code, country code, "
    "cc2, admin1 code, admin2 code, admin3 code, admin4 code, population"
)
WIDTH = 19
_FIRST_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*\d+(?:\t[^\t\r\n]*){3}(?:\t[-\d.,]*){2}\t[A-Z]?\t")


class NoFileError(InputError):
    """The server says that it has no such file."""


class OfflineError(InputError):
    """The server does not answer."""


class TooLargeError(InputError):
    """The file is larger than there is room for."""


def is_dump(data: bytes) -> bool:
    return _FIRST_LINE.match(data) is not None


def read_dump(data: bytes, name: str, encoding: str | None) -> Iterator[Table]:
    """A dump has no header and no quoting. Its last four columns do not matter here."""
    data, notes = recode(data, name, encoding)
    line_end = b"\n" if b"\n" in data else b"\r"
    start = lines = 0
    while start < len(data):
        end = data.find(line_end, start + PIECE_BYTES) + 1 or len(data)
        try:
            grid = pl.read_csv(
                data[start:end],
                has_header=False,
                separator="\t",
                quote_char=None,
                eol_char=line_end.decode(),
                schema=dict.fromkeys(COLUMNS, pl.String),
                truncate_ragged_lines=True,
                extra_columns="ignore",
                missing_columns="insert",
                raise_if_empty=False,
            )
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{name} is a damaged GeoNames dump. Download it again.") from error
        yield replace(from_grid(name, grid.lazy(), {}, lines), notes=notes)
        start, lines = end, lines + grid.height


def is_auto(gazetteer: NamedGazetteer) -> bool:
    return (gazetteer.origin or "").startswith(AUTO_PREFIX)


def country_of(gazetteer: NamedGazetteer) -> str | None:
    """The code of the country that it is a download of."""
    origin = gazetteer.origin or ""
    return origin[-2:] if origin.startswith((PREFIX, AUTO_PREFIX)) else None


def country_in(source: str) -> str:
    """The code in `geonames:FI`."""
    country = source[len(PREFIX) :].upper()
    if not re.fullmatch("[A-Z]{2}", country):
        raise InputError(
            f"{source}: give one two-letter country code, as in geonames:FI. "
            "Repeat --gazetteer for more countries."
        )
    return country


def path_of(country: str) -> Path:
    return cache_folder() / f"{country}.zip"


def size_in_words(country: str) -> str:
    if path_of(country).exists():
        return "downloaded already"
    sizes = (size for size, codes in _ROUGH_MEGABYTES.items() if country in codes.split())
    return next((f"about {size} MB" for size in sizes), "about 5 MB or less")


def fetch(country: str, progress: Progress, most_bytes: float = math.inf) -> Path:
    """A country's dump, downloaded the first time and cached from then on."""
    path = path_of(country)
    if not path.exists():
        server = os.environ.get("HISKI_LINKER_GEONAMES_URL", URL).rstrip("/") + "/"
        _download(server, path, _Bar(progress, path.name, most_bytes))
    elif path.stat().st_size > most_bytes:
        raise TooLargeError(path.name)
    return path


def is_sound(path: Path | str) -> bool:
    """Whether it is a zip archive whose members all have their checksums."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError):
        return False


def _download(server: str, path: Path, bar: Any) -> None:
    import pooch
    import requests

    url = server + path.name
    over_http = pooch.HTTPDownloader(bar, chunk_size=2**16, timeout=TIMEOUT_SECONDS)

    def download(url: str, scratch: Any, registry: Any, check_only: bool | None = False) -> None:
        bar.reset()
        try:
            over_http(url, scratch, registry)
        except requests.HTTPError as error:
            if error.response is not None and error.response.status_code == 404:
                raise NoFileError(f"GeoNames has no {url}. Check the country code.") from None
            raise
        # The dumps change daily and have no published checksum, but each zip holds its own.
        if not is_sound(scratch):
            raise ValueError("no sound zip archive")

    by_hand = f"Fetch {url} by hand, and pass that file to --gazetteer or save it as {path}."
    pooch.get_logger().setLevel("WARNING")
    try:
        dumps = pooch.Pooch(path.parent, server, {path.name: None}, retry_if_failed=RETRIES)
        dumps.fetch(path.name, downloader=download)
    except requests.RequestException as error:
        is_silent = isinstance(error, requests.ConnectionError | requests.Timeout)
        kind = OfflineError if is_silent else InputError
        raise kind(f"GeoNames cannot be reached. {by_hand}") from error
    except ValueError as error:
        raise InputError(f"What came from GeoNames is no sound zip archive. {by_hand}") from error
    except OSError as error:
        raise InputError(
            f"The download cannot be kept in {path.parent}: {error.strerror or error}. "
            "Set HISKI_LINKER_CACHE to a writable folder."
        ) from error


@dataclass
class _Bar:
    """Our progress, as pooch wants a progress bar. It stops a file that proves too large."""

    progress: Progress
    name: str
    most_bytes: float
    total: int = 0
    done: int = 0

    def update(self, more: int) -> None:
        self.done += more
        done = min(self.done, self.total)  # pooch counts whole chunks
        if (self.total or self.done) > self.most_bytes:
            raise TooLargeError(self.name)
        self.progress(f"Downloading {self.name} from GeoNames", done, self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
