"""What an experiment found, as text, as JSON and as figures."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hiski_linker.errors import LinkerError
from hiski_linker.extras import require
from hiski_linker.files.atomic import PathLike, atomic_path
from hiski_linker.files.kinds import EXPERIMENT, FIGURE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Outcome:
    facts: dict[str, Any]  # the settings, and the sizes of the data
    tables: dict[str, tuple[str, Rows]]  # each with its caption
    figures: Mapping[str, Callable[["Figure"], None]]

    def __str__(self) -> str:
        facts = "\n".join(f"{_words(name)}: {_cell(name, v)}" for name, v in self.facts.items())
        tables = (f"{caption}\n\n{_markdown(rows)}" for caption, rows in self.tables.values())
        return "\n\n".join([facts, *tables])

    def write_json(self, path: PathLike) -> None:
        data = self.facts | {name: rows for name, (_, rows) in self.tables.items()}
        with atomic_path(path, EXPERIMENT) as scratch:
            scratch.write_text(json.dumps(data, indent=1, allow_nan=False) + "\n", "utf-8")

    def draw(self, folder: PathLike) -> list[Path]:
        """Save each figure in `folder` as a PNG, named by its number in the paper."""
        new_figure, paths = prepare_drawing(folder), []
        for name, draw in self.figures.items():
            figure = new_figure(figsize=(6.4, 4.4), layout="constrained")
            draw(figure)
            paths.append(Path(folder, f"{name}.png"))
            with atomic_path(paths[-1], FIGURE) as scratch:
                figure.savefig(scratch, dpi=110)
        return paths


def prepare_drawing(folder: PathLike) -> Callable[..., "Figure"]:
    """Raise now if figures cannot be drawn in `folder`, which is made if need be."""
    new_figure = require("matplotlib.figure", "plot", "Drawing figures").Figure
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LinkerError(
            f"{folder} cannot be a folder for figures: {error.strerror}. Choose another."
        ) from error
    return new_figure


def _words(name: str) -> str:
    return name.replace("_", " ")


def _cell(name: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if name == "p" else f"{value:,.1f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _markdown(rows: Rows) -> str:
    if not rows:
        return "(none)"
    header = [_words(name) for name in rows[0]]
    body = [[_cell(name, value) for name, value in row.items()] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]

    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(map(str.rjust, cells, widths)) + " |"

    return "\n".join(map(line, [header, ["-" * (width - 1) + ":" for width in widths], *body]))
