"""A picture as marks, lines and texts in pixels, and the same picture as SVG, PDF or PNG."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from markupsafe import Markup

from hiski_linker.extras import require
from hiski_linker.files.atomic import Kind
from hiski_linker.solver.arrays import Floats

INK, PAPER = "#1d1b18", "#ffffff"
FONT_PIXELS = 11
PIXELS_AN_INCH = 96
PRINT_DOTS_AN_INCH = 600  # what journals ask of line art
EDGE_PIXELS = 0.9

FORMATS = (".svg", ".pdf", ".png")
# Each format keeps this as plain text, by which a map knows an earlier one.
_MAKER = "A map by hiski-linker"
MAP = Kind("an earlier map of hiski-linker's", lambda path: _MAKER.encode() in path.read_bytes())

# Each shape is one unit across: as an SVG path from its middle, and as matplotlib's marker.
_SHAPES = {
    "circle": ("m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0-{d} 0z", "o"),
    "square": ("m-{r}-{r}h{d}v{d}h-{d}z", "s"),
    "diamond": ("m-{r} 0l{r}-{r} {r} {r}-{r} {r}z", "D"),
    "triangle": ("m-{r} {r}l{r}-{d} {r} {d}z", "^"),
}


@dataclass(frozen=True)
class Marks:
    points: Floats  # (n, 2)
    shape: str
    size: float
    fill: str
    edge: str | None = None
    name: str = ""  # the SVG element's class


@dataclass(frozen=True)
class Line:
    points: Floats  # (n, 2)
    width: float = 1
    colour: str = INK
    filled: bool = False
    name: str = ""


@dataclass(frozen=True)
class Text:
    x: float
    y: float  # of the baseline
    text: str
    align: Literal["left", "center", "right"] = "left"


Part = Marks | Line | Text


@dataclass(frozen=True)
class Drawing:
    title: str
    width: int
    height: int
    parts: list[Part]  # the later lie on top

    def svg(self) -> Markup:
        return Markup(
            '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" '
            'viewBox="0 0 {0} {1}" '
            'role="img" font-family="DejaVu Sans, Verdana, sans-serif" font-size="{2}" '
            'stroke-linejoin="round" stroke-linecap="round"><title>{3}</title>'
            '<rect width="{0}" height="{1}" fill="{4}"/>\n{5}\n</svg>'
        ).format(
            *(self.width, self.height, FONT_PIXELS, self.title, PAPER),
            Markup("\n").join(map(_element, self.parts)),
        )

    def save(self, path: Path) -> None:
        """In the format that the extension names."""
        if path.suffix.lower() == ".svg":
            path.write_text(f"<!-- {_MAKER} -->\n{self.svg()}\n", encoding="utf-8")
        else:
            _print(self, path)


def _element(part: Part) -> Markup:
    if isinstance(part, Text):
        anchor = {"left": "start", "center": "middle", "right": "end"}[part.align]
        return Markup(
            '<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}" stroke="{}" stroke-width="3" '
            'paint-order="stroke">{}</text>'
        ).format(part.x, part.y, anchor, INK, PAPER, "".join(filter(str.isprintable, part.text)))
    points = [f"{x:g} {y:g}" for x, y in part.points.round(1).tolist()]
    path = Markup('<path class="{}" d="{}" fill="{}" stroke="{}" stroke-width="{:.1f}"/>')
    if isinstance(part, Line):
        fill = part.colour if part.filled else "none"
        return path.format(part.name, "M" + "L".join(points), fill, part.colour, part.width)
    if part.shape == "circle" and not part.edge:
        # A round line cap draws a dot in far fewer letters.
        dots = "".join(f"M{point}h0" for point in points)
        return path.format(part.name, dots, "none", part.fill, part.size)
    radius = round(part.size / 2, 1)
    shape = _SHAPES[part.shape][0].format(r=radius, d=2 * radius)
    shapes = "".join(f"M{point}{shape}" for point in points)
    return path.format(part.name, shapes, part.fill, part.edge or "none", EDGE_PIXELS)


def _print(drawing: Drawing, path: Path) -> None:
    matplotlib = require("matplotlib", "plot", f"A map as {path.suffix}")
    from matplotlib.figure import Figure
    from matplotlib.patheffects import withStroke

    pt = 72 / PIXELS_AN_INCH
    figure = Figure((drawing.width / PIXELS_AN_INCH, drawing.height / PIXELS_AN_INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, drawing.width), ylim=(drawing.height, 0))
    axes.set_axis_off()
    style: dict[str, Any]
    for order, part in enumerate(drawing.parts):
        if isinstance(part, Text):
            style = {
                "ha": part.align,
                "size": FONT_PIXELS * pt,
                "parse_math": False,
                "zorder": order,
            }
            # The halo is a text of its own, so that the one on top stays text in a PDF.
            for effects in ([withStroke(linewidth=3 * pt, foreground=PAPER)], []):
                axes.text(part.x, part.y, part.text, color=INK, path_effects=effects, **style)
        elif isinstance(part, Line):
            draw = axes.fill if part.filled else axes.plot
            draw(*part.points.T, color=part.colour, linewidth=part.width * pt, zorder=order)
        else:
            across = part.size * pt / (np.sqrt(2) if part.shape == "diamond" else 1)
            style = {"ms": across, "mfc": part.fill, "mec": part.edge or "none", "zorder": order}
            axes.plot(*part.points.T, _SHAPES[part.shape][1], mew=EDGE_PIXELS * pt, **style)
    # Publishers refuse the default, Type 3 fonts.
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        metadata = {"Title": drawing.title, "Creator": _MAKER}
        figure.savefig(path, dpi=PRINT_DOTS_AN_INCH, metadata=metadata)
