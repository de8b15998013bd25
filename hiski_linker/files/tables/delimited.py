"""CSV and its kin: finding the separator and the header, then handing the rest to Polars."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.sources import MAX_ROWS
from hiski_linker.files.tables.headers import (
    HEADER_ROWS,
    count_known,
    filled_width,
    find_header,
    unique_headers,
)
from hiski_linker.files.tables.table import Table, from_grid

SEPARATORS = ",;\t|"
# Enough to hold a title block, the header and a hundred rows that confirm the separator.
SAMPLE_BYTES, SAMPLE_ROWS = 2**18, HEADER_ROWS + 100
_LITERAL_QUOTE = re.compile(r'(?m)(?:^|\t)"(?!(?:[^"\n]|"")*+"(?:\t|\r?$))')


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    rows_above: int  # the rows before the data, and the lines that they take up
    lines_above: int
    fit: tuple[float, ...]  # how well the separator explains the file: greater is better


def read_delimited(data: bytes, name: str, known: Collection[str], names: Sequence[str]) -> Table:
    """Read UTF-8 `data`. A file with no header takes `names`, if there are any."""
    if b"\n" not in data[:SAMPLE_BYTES].rstrip():
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if len(data) > MAX_ROWS and data.count(b"\n") > MAX_ROWS + 1:
        raise InputError(
            f"{name} has more than the limit of {MAX_ROWS:,} lines. "
            "Split it, and link each part by itself."
        )
    sample = data[:SAMPLE_BYTES].decode("utf-8-sig", errors="replace")
    if not sample.strip():
        raise InputError(f"{name} is empty. Check that it is the right file.")
    layouts = (_layout(sample, separator, known, names) for separator in SEPARATORS)
    layout = max(layouts, key=lambda layout: layout.fit)
    if len(names) > 1 and len(layout.header) == 1 and b" " in data:
        spaced = re.sub(rb" +", b"\t", re.sub(rb"(?m)^ +| +(?=\r?$)", b"", data))
        return read_delimited(spaced, name, known, names)
    return _parse(data, name, layout, sample)


def _parse(data: bytes, name: str, layout: Layout, sample: str) -> Table:
    padded = f'{layout.separator} "' in sample and layout.header[-1].startswith(" ")
    if not padded:
        # Much TSV, and all LP-TSV, has no quoting: a quotation mark there is an ordinary letter.
        literal = layout.separator == "\t" and _LITERAL_QUOTE.search(sample.rpartition("\n")[0])
        if not literal:
            with suppress(pl.exceptions.PolarsError):
                return _scan(data, name, layout)
        if layout.separator == "\t" and _has_a_row_to_a_line(data, layout):
            with suppress(pl.exceptions.PolarsError):
                return _scan(data, name, layout, quote=None)
    return _scan(_tidy(data, name, layout, padded), name, replace(layout, lines_above=0))


def _has_a_row_to_a_line(data: bytes, layout: Layout) -> bool:
    lines = islice(io.BytesIO(data), layout.lines_above, None)
    return all(line.count(b"\t") == len(layout.header) - 1 for line in lines if line.strip())


def _layout(sample: str, separator: str, known: Collection[str], names: Sequence[str]) -> Layout:
    reader = csv.reader(io.StringIO(sample), delimiter=separator)
    rows, lines = [], [0]
    with suppress(csv.Error):
        for row in islice(reader, SAMPLE_ROWS):
            rows.append(row)
            lines.append(reader.line_num)
    rows = rows or [[""]]
    above, header = find_header(rows, known, names)
    matched = count_known(rows[above - 1], known) if above else 0
    body = [row for row in rows[above:] if filled_width(row)]
    fitting = sum(len(row) == len(header) for row in body) / len(body) if body else 1
    fit = (matched, len(header) > 1 and fitting > 0.5, fitting, len(header))
    return Layout(separator, header, above, lines[min(above, len(lines) - 1)], fit)


def _scan(data: bytes, name: str, layout: Layout, quote: str | None = '"') -> Table:
    headers = unique_headers(layout.header)
    grid = pl.scan_csv(
        data,
        has_header=False,
        separator=layout.separator,
        quote_char=quote,
        skip_lines=layout.lines_above,
        schema=dict.fromkeys(headers, pl.String),
        missing_columns="insert",
        raise_if_empty=False,
    )
    return replace(from_grid(name, grid, headers, layout.rows_above), separator=layout.separator)


def _tidy(data: bytes, name: str, layout: Layout, padded: bool) -> bytes:
    """Rewrite what Polars refuses (stray quotes, spare separators), or name the row at fault."""
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")
    reader = csv.reader(
        islice(lines, layout.lines_above, None),
        delimiter=layout.separator,
        skipinitialspace=padded,
        strict=True,
    )
    tidied = io.BytesIO()
    writer = csv.writer(codecs.getwriter("utf-8")(tidied), delimiter=layout.separator)
    width, number = len(layout.header), layout.rows_above
    try:
        for row in reader:
            number += 1
            if len(row) > width and filled_width(row) > width:
                raise InputError(
                    f"{name}, row {number}: there are {filled_width(row)} cells, but {width} "
                    f"headers. Put quotation marks around a cell that holds {layout.separator!r}, "
                    "or give every column a header."
                )
            writer.writerow(row[:width])
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: a quotation mark opens a cell and does not close it "
            f"({error}). Remove the mark, or save the file again from a spreadsheet."
        ) from error
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name}, after row {number}: the text is not UTF-8 throughout. Save it as UTF-8."
        ) from error
    return tidied.getvalue()
