"""A Shapefile's text. Its .cpg file may be missing or wrong, so the bytes have the first word."""

import codecs
from contextlib import suppress
from types import ModuleType
from typing import Any

import polars as pl

from hiski_linker.files.tables.encoding import recode

_BYTES = "ISO-8859-1"  # gives each byte as it is, and is also what GDAL assumes for want of a .cpg


def read_shapefile(
    pyogrio: ModuleType, address: str, name: str, encoding: str | None
) -> tuple[dict[str, Any], pl.DataFrame, tuple[str, ...]]:
    """What pyogrio says of the layer, its features, and any note on a guessed encoding."""
    about, features = pyogrio.read_arrow(address, encoding=_BYTES)
    frame = pl.DataFrame(features)
    texts = frame.select(pl.col(pl.String).fill_null("").str.replace_all("\n", " "))
    cells = [*frame.columns, *(cell for column in texts for cell in column)]
    raw = [cell.encode(_BYTES) for cell in cells]
    decoded, notes = _as_utf8(raw), tuple[str, ...]()
    if decoded is None:
        with suppress(ValueError):  # as pyarrow and Python both say that the .cpg is wrong
            if not encoding and pyogrio.read_info(address)["encoding"] != _BYTES:
                about, features = pyogrio.read_arrow(address)
                features.validate(full=True)
                return about, pl.DataFrame(features), ()
        data, notes = recode(b"\n".join(raw), name, encoding)
        decoded = data.decode().split("\n")
    headers, text = decoded[: frame.width], pl.Series(decoded[frame.width :], dtype=pl.String)
    frame = frame.with_columns(
        text.slice(at * frame.height, frame.height).alias(column)
        for at, column in enumerate(texts.columns)
    )
    return about, frame.rename(dict(zip(frame.columns, headers, strict=True))), notes


def _as_utf8(cells: list[bytes]) -> list[str] | None:
    """A field is cut at a count of bytes, so a few may end in half a letter."""
    try:
        found = [codecs.utf_8_decode(cell, "strict", False) for cell in cells]
    except UnicodeDecodeError:
        return None
    cut = sum(used < len(cell) for cell, (_, used) in zip(cells, found, strict=True))
    whole = sum(not text.isascii() for text, _ in found)
    return [text for text, _ in found] if cut <= whole else None
