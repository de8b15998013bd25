"""Results as Markdown tables, ready for the docs."""

import math
from collections.abc import Iterable, Mapping


def print_table(title: str, rows: Iterable[Mapping[str, object]]) -> None:
    rows = list(rows)
    headers = list(dict.fromkeys(header for row in rows for header in row))
    cells = [headers, *([_cell(row.get(header)) for header in headers] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = ("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in cells)
    print(f"## {title}\n", *lines, "", sep="\n", flush=True)


def _cell(value: object) -> str:
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else str(value)
