"""GeoJSON and its dialects, and the replies of Wikidata and Overpass, as a flat table."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from hiski_linker.errors import InputError
from hiski_linker.files.tables.table import Table

X, Y, OUTLINE = "feature longitude", "feature latitude", "feature outline"
"""The columns that hold a feature's point and polygon (as WKB), in the file's own system."""
_NOT_SPACE = re.compile(r"\S")


@dataclass(frozen=True)
class Layer:
    """What a file of places holds."""

    tables: Iterable[Table]  # one, or a large dump in pieces
    crs: str | None = None  # the coordinate system, if the file names one
    page: str | None = None  # the address of a server's paged reply
    next_page: str | None = None  # and of the one after it: blank if it does not say


def is_json(data: bytes) -> bool:
    return re.match(rb"""(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[{\]])""", data) is not None


def parse_json(data: bytes, name: str) -> Any:
    with _as_json(name):
        return json.loads(data)


def _parse_document(data: bytes, name: str, decoder: json.JSONDecoder) -> Any:
    """One JSON value, or the list of those that follow one another, as in JSON lines."""
    values, at = [], 0
    with _as_json(name):
        text = data.decode("utf-8-sig")
        while start := _NOT_SPACE.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    return values[0] if len(values) == 1 else values


@contextmanager
def _as_json(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}. Save or fetch it again.") from error


def read_features(data: bytes, name: str, notes: tuple[str, ...] = ()) -> Layer:
    """One row for each feature."""
    from hiski_linker.files.gazetteers import feature_rows

    try:
        # Flattening each feature as it is parsed keeps a national register's memory small.
        document = _parse_document(data, name, json.JSONDecoder(object_hook=feature_rows.flatten))
        rows = feature_rows.rows_of(document)
        about = document if isinstance(document, dict) and "features" in document else {}
        crs = about["crs"]["properties"]["name"] if about.get("crs") else None
        table = replace(Table.of(feature_rows.as_frame(rows), name), notes=notes)
        return Layer([table], crs, *_pages(about, len(rows)))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} is JSON, but not a GeoJSON or Linked Places feature collection. "
            "Save it as one, or as a table with name, lat and lon."
        ) from error


def _pages(document: dict[str, Any], features: int) -> tuple[str | None, str | None]:
    """As OGC API Features tells that there is more, and as WFS and ArcGIS do."""
    listed = document.get("links")
    links = listed if isinstance(listed, list) else []
    pages = {link.get("rel"): _address(link) for link in links if isinstance(link, dict)}
    matched = document.get("numberMatched")
    if isinstance(matched, int) and matched <= features:
        return None, None
    is_cut = (isinstance(matched, int) and not pages) or any(
        part.get("exceededTransferLimit") for part in (document, document.get("properties") or {})
    )
    return pages.get("self"), pages.get("next", "" if is_cut else None)


def _address(link: dict[str, Any]) -> str:
    """In one spelling: a server may order and escape the same parameters in several ways."""
    path, mark, query = (link.get("href") or "").partition("?")
    return path + mark + urlencode(sorted(parse_qsl(query, keep_blank_values=True)))
