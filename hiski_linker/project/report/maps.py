"""The report's maps. Every kind of mark has its own shape or shade, so that grey print keeps it."""

from dataclasses import dataclass, replace
from textwrap import wrap

import numpy as np
import polars as pl

from hiski_linker.project.doubts import SURE_ENOUGH
from hiski_linker.project.report.drawing import INK, PAPER, Drawing, Line, Marks, Part, Text
from hiski_linker.project.report.sheet import Sheet
from hiski_linker.solver.arrays import Floats
from hiski_linker.wording import counted

DARK, AMBER, LAND = "#123f5e", "#f2b33d", "#e4e1da"
# Gazetteer entries are drawn one to a cell of this many pixels: they show where the land is.
BACKDROP_CELL = 3
# The room that text takes, in pixels.
LETTER_WIDTH, LINE_HEIGHT = 6.4, 17
# One name to this many square pixels leaves the marks in sight.
PIXELS_A_LABEL = 16_000
WIDEST_FLOW = 4.5

_NOWHERE = np.empty((0, 2))


def _mark(name: str, shape: str, size: float, fill: str, edge: str | None) -> Marks:
    return Marks(_NOWHERE, shape, size, fill, edge, name)


_IN_DOUBT = pl.col("doubt").is_not_null()
_WIDER = pl.col("geo_level").is_in(["parish", "region", "country"]).fill_null(False)
_UNSURE = (pl.col("geo_probability") < SURE_ENOUGH).fill_null(True)
_BY_MODEL = pl.col("geo_status") == "linked"
# A place gets the first that fits, and the first lie on top. Sizes are in plain dots.
_KINDS = (
    ("Wider place in doubt", _WIDER & _IN_DOUBT, _mark("doubted", "triangle", 1.7, AMBER, INK)),
    ("Decided by a person", ~_BY_MODEL, _mark("decided", "square", 1.2, AMBER, INK)),
    ("Linked, under 90%", _UNSURE & ~_WIDER, _mark("unsure", "circle", 1, PAPER, DARK)),
    ("Linked, 90% or more", ~_WIDER, _mark("sure", "circle", 1, DARK, None)),
    ("Only an area is named", _WIDER, _mark("wider", "diamond", 1.3, PAPER, INK)),
)
_LAND = _mark("backdrop", "circle", 4.4, LAND, None)

Key = tuple[str, Marks | Line]


@dataclass(frozen=True)
class Ground:
    """What every map of a project stands on."""

    entries: pl.DataFrame
    credits: list[str]


def places_map(places: pl.DataFrame, ground: Ground, width: int) -> Drawing:
    """`places` are nodes that have a point of their own, with their `doubt`."""
    sheet = Sheet.around(places["geo_lat", "geo_lon"].to_numpy(), width)
    placed = sheet.place(places)
    # A place that only holds others would hide them. It may still be named.
    left = placed.filter((pl.col("own_records") > 0) | _IN_DOUBT)
    # Dots shrink as they crowd.
    dot = float(np.clip(0.17 * width / np.sqrt(1 + left.height), 2.6, 7))
    layers: list[Part] = []
    keys: list[Key] = []
    for words, fits, style in _KINDS:
        some, left = left.filter(fits), left.filter(~fits)
        if some.height:
            size = style.size * (dot if style.shape == "circle" else max(dot, 4))
            layers.insert(0, replace(style, points=some["x", "y"].to_numpy(), size=size))
            keys.insert(0, (words, replace(style, size=7 * style.size)))
    keys.sort(key=lambda key: not key[0].startswith("Linked"))
    outside = places.height - placed.height
    notes = [f"Beyond the frame: {counted(outside, 'place')}."] if outside else []
    names = _labels(sheet, placed.sort("records", descending=True, maintain_order=True))
    return _framed("The located places", sheet, ground, [*layers, *names], keys, notes)


def moves_map(flows: pl.DataFrame, ground: Ground, width: int) -> Drawing:
    """`flows` have `count`, and `name`, `lat` and `lon` after both `from_` and `to_`."""
    starts, ends = (
        flows.select("count", **{name: f"{end}_{name}" for name in ("name", "lat", "lon")})
        for end in ("from", "to")
    )
    towns = pl.concat([starts, ends]).group_by("name", "lat", "lon").agg(pl.sum("count"))
    sheet = Sheet.around(towns["lat", "lon"].to_numpy(), width)
    tails, heads = (sheet.pixels(rows["lat", "lon"].to_numpy()) for rows in (starts, ends))
    counts = flows["count"].to_numpy()

    def thickness(count: int) -> float:
        return max(0.6, WIDEST_FLOW * count / max(counts.max(), 3))

    arrows = [
        line
        for tail, head, count in reversed([*zip(tails, heads, counts, strict=True)])
        for line in _arrow(tail, head, thickness(count))
    ]
    placed = sheet.place(towns.sort(-pl.col("count"), "name"), "lat", "lon")
    dots = Marks(placed["x", "y"].to_numpy(), "circle", 6, PAPER, INK)
    keys: list[Key] = [
        (counted(count, "record"), Line(_NOWHERE, thickness(count), DARK))
        for count in sorted({int(counts.min()), int(counts.max())})
    ]
    parts: list[Part] = [*arrows, dots, *_labels(sheet, placed)]
    return _framed("The commonest moves", sheet, ground, parts, keys, [])


def _arrow(tail: Floats, head: Floats, width: float) -> list[Line]:
    """It bows to one side, so that the way back does not hide it."""
    way = head - tail
    along = np.linspace(0, 1, 25)[:, None]
    curve = tail + along * way + 0.5 * along * (1 - along) * np.array([way[1], -way[0]])
    step = curve[15] - curve[13]
    forward = (4 + width) * step / max(float(np.hypot(*step)), 1e-9)
    side = 0.7 * np.array([-forward[1], forward[0]])
    barb = curve[14] + np.array([forward, -forward / 2 + side, -forward / 2 - side])
    casing = Line(curve, width + 1.6, PAPER)  # so that crossing arrows can be followed
    return [casing, Line(curve, width, DARK, name="flow"), Line(barb, 0.5, DARK, filled=True)]


def _labels(sheet: Sheet, placed: pl.DataFrame) -> list[Text]:
    """The names that fit the sheet without crowding an earlier one."""
    kept: list[Text] = []
    for name, x, y in placed.select("name", "x", "y").drop_nulls().iter_rows():
        if len(kept) * PIXELS_A_LABEL >= sheet.width * sheet.height:
            break
        half = LETTER_WIDTH * len(name) / 2 + 4
        label = Text(min(max(x, half), sheet.width - half), max(y - 8, 12), name, "center")
        if not any(_crowds(label, other) for other in kept):
            kept.append(label)
    return kept


def _crowds(one: Text, other: Text) -> bool:
    room = LETTER_WIDTH * (len(one.text) + len(other.text) + 6) / 2
    return abs(one.x - other.x) < room and abs(one.y - other.y) < 1.5 * LINE_HEIGHT


def _framed(
    title: str, sheet: Sheet, ground: Ground, parts: list[Part], keys: list[Key], notes: list[str]
) -> Drawing:
    """The land under `parts`, and below them the scale, the legend and the credits."""
    width, height = sheet.width, sheet.height
    land = sheet.place(ground.entries.select("lat", "lon"), "lat", "lon")
    cells = land.select((pl.col("x", "y") / BACKDROP_CELL).round() * BACKDROP_CELL)
    backdrop = replace(_LAND, points=cells.unique().sort("y", "x").to_numpy())
    frame = Line(np.array([[0, 0], [width, 0], [width, height], [0, height], [0, 0]]), 0.6)
    km, length = sheet.scale_bar
    y = height + LINE_HEIGHT + 2
    bar = Line(np.array([[2, y - 7], [2, y], [2 + length, y], [2 + length, y - 7]]), name="scale")
    below: list[Part] = [bar, Text(length + 9, y, f"{km:,} km")]
    x = float(width)
    for words, sample in [*keys, ("Gazetteer", replace(_LAND, size=8))]:
        room = 34 + LETTER_WIDTH * len(words)
        x, y = (0, y + LINE_HEIGHT + 2) if x + room > width else (x, y)
        points = (
            [[x + 8, y - 4]] if isinstance(sample, Marks) else [[x + 4, y - 4], [x + 13, y - 4]]
        )
        below += [replace(sample, points=np.array(points), name="key"), Text(x + 20, y, words)]
        x += room
    caption = " ".join(
        [
            *notes,
            "Lambert azimuthal equal-area projection, to scale at its centre.",
            *ground.credits,
        ]
    )
    y += 4
    for line in wrap(caption, int(width / LETTER_WIDTH)):
        y += LINE_HEIGHT - 2
        below.append(Text(1, y, line))
    return Drawing(title, width, round(y + 6), [backdrop, *parts, frame, *below])
