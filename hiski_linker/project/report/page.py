"""Gather what the report says, and write it as a page, or its map alone as a figure."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from jinja2 import Environment, PackageLoader

from hiski_linker.errors import InputError
from hiski_linker.files.atomic import PathLike, atomic_path, check_distinct
from hiski_linker.files.kinds import REPORT
from hiski_linker.linking.tree.views import has_own_point
from hiski_linker.project.decision_text import verdict_text
from hiski_linker.project.doubts import SURE_ENOUGH
from hiski_linker.project.naming import label
from hiski_linker.project.report.drawing import FORMATS, MAP, Drawing
from hiski_linker.project.report.maps import Ground, moves_map, places_map
from hiski_linker.wording import counted, percent

if TYPE_CHECKING:
    from hiski_linker.project.project import Project

STATUSES = {
    "linked": ("Linked", "One answer is likely enough."),
    "manual": ("Decided", "A person decided, or the records gave a point."),
    "ambiguous": ("Ambiguous", "Probably in the gazetteer, but no one entry is likely enough."),
    "not_found": ("Not found", "Probably not in the gazetteer."),
}
# Longer tables belong in an export.
MOST_ROWS = 200
MOST_SPELLINGS = 24
# More arrows than this hide each other.
MOST_FLOWS = 30
# In pixels. A paper's is 170 mm, a journal's full width. A phone gets a map of its own, because a
# shrunken one's names could not be read.
PAPER_WIDTH = 642
PAGE_WIDTHS = {"wide": 860, "narrow": 350}


def write_report(project: "Project", path: PathLike, *, moves: bool = False) -> None:
    """With `moves`, a figure shows the moves instead of the places. A page has both."""
    check_distinct(path, project.protected_files())
    extension = Path(path).suffix.lower()
    if extension in (".html", ".htm"):
        with atomic_path(path, REPORT) as scratch:
            scratch.write_text(_page(project), encoding="utf-8")
    elif extension in FORMATS:
        with atomic_path(path, MAP) as scratch:
            _figure(project, moves).save(scratch)
    else:
        raise InputError(
            f"{path}: end the name in .html for the report, or for its map alone in one of "
            f"{', '.join(FORMATS)}."
        )


def _figure(project: "Project", moves: bool) -> Drawing:
    rows = _flows(project.moves()) if moves else _located(project.nodes())
    if rows.is_empty():
        lack = "No row names two located places" if moves else "No place has a point"
        raise InputError(f"{lack}, so there is no map to draw.")
    return (moves_map if moves else places_map)(rows, _ground(project), PAPER_WIDTH)


def _page(project: "Project") -> str:
    nodes, run, ground = project.nodes(), project.run(), _ground(project)
    places = nodes.filter(pl.col("own_records") > 0)
    located, flows = _located(nodes), _flows(project.moves())
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True
    )
    templates.filters |= {"percent": percent, "counted": counted, "number": "{:,}".format}
    templates.filters |= {"label": label, "verdict": verdict_text}
    maps = {
        name: {size: draw(rows, ground, width).svg() for size, width in PAGE_WIDTHS.items()}
        for name, draw, rows in (("places", places_map, located), ("moves", moves_map, flows))
        if rows.height
    }
    links = places.filter(geo_status="linked")
    return templates.get_template("report.html").render(
        run=run,
        whole=_tally(places),
        located=_tally(_located(places)),
        statuses=[
            {"status": status, "name": name, "meaning": meaning}
            | _tally(places.filter(geo_status=status))
            for status, (name, meaning) in STATUSES.items()
        ],
        links=links.height,
        unsure=(links["geo_probability"] < SURE_ENOUGH).sum(),
        precision=project.audit.precision(),
        maps=maps,
        flows=flows.to_dicts(),
        spellings=run.model.get("spellings", [])[:MOST_SPELLINGS],
        doubtful=project.queue(doubtful=True).to_dicts(),
        decisions=project.decisions().reverse().to_dicts(),
        gazetteers=project.gazetteers(used=True).to_dicts(),
        most_rows=MOST_ROWS,
    )


def _tally(places: pl.DataFrame) -> dict[str, Any]:
    return {"places": places.height, "records": places["own_records"].sum()}


def _located(nodes: pl.DataFrame) -> pl.DataFrame:
    return nodes.filter(has_own_point()).drop_nulls("geo_lat")


def _flows(moves: pl.DataFrame) -> pl.DataFrame:
    """The commonest moves between two places that are known to lie apart."""
    apart = moves.filter(pl.col("distance_km") > 0)
    ends = [f"{end}_{part}" for end in ("from", "to") for part in ("lat", "lon")]
    # Two spellings of a place are one end.
    flows = apart.group_by(ends, maintain_order=True).agg(
        pl.sum("count"), pl.first("from_place", "to_place", "distance_km")
    )
    return (
        flows.sort("count", descending=True, maintain_order=True)
        .head(MOST_FLOWS)
        .with_columns(
            pl.col(f"{end}_place").str.split(",").list.first().alias(f"{end}_name")
            for end in ("from", "to")
        )
    )


def _ground(project: "Project") -> Ground:
    credits = project.gazetteers(used=True)["credit"].drop_nulls().unique(maintain_order=True)
    return Ground(project.entry_search().entries, [f"{c.rstrip('.')}." for c in credits])
