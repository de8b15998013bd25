"""`find`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from hiski_linker.cli.console import printable
from hiski_linker.cli.options import Gazetteers
from hiski_linker.wording import percent

if TYPE_CHECKING:
    from hiski_linker.runs.result import Result

commands = typer.Typer()

MOST_RIVALS, LEAST_RIVAL = 5, 0.001
STATUSES = {
    "ambiguous": "No one place is likely enough.",
    "not_found": "Probably not in the gazetteer.",
}


@commands.command()
def find(
    texts: Annotated[
        list[str], typer.Argument(metavar="TEXT...", help='Such as "Perth, Scotland".')
    ],
    gazetteer: Gazetteers = None,
) -> None:
    """Say where each place is, and what else it might be. Each is taken by itself."""
    import polars as pl

    from hiski_linker.runs.gazetteers import Gazetteer
    from hiski_linker.runs.geocode import linked

    prepared = Gazetteer(gazetteer)
    answers = ((text, linked(pl.DataFrame({"place": [text]}), prepared)) for text in texts)
    typer.echo("\n\n".join("\n".join(map(printable, _lines(*each))) for each in answers))


def _lines(text: str, result: "Result") -> Iterator[str]:
    geo = result.geo.row(0, named=True)
    yield text
    if geo["node_id"] is None:
        yield "  That names no place."
        return
    where = ", ".join(filter(None, (geo["geo_name"], geo["geo_within"])))
    if geo["geo_status"] in STATUSES:
        yield f"  {STATUSES[geo['geo_status']]}" + (f" It lies in {where}." if where else "")
    else:
        yield f"  {where} ({percent(geo['geo_probability'])}, id {geo['geo_id']})"
    if geo["geo_lat"] is not None:
        point = f"{geo['geo_lat']:.4f}, {geo['geo_lon']:.4f}"
        yield f"  {point}, within {geo['geo_radius_km']:,.0f} km, level {geo['geo_level']}"
    listed = result.linkage.candidates.filter(node_id=geo["node_id"]).to_dicts()
    # The answer's probability takes in the entries that are the same place, which are no rivals.
    rivals, left = [], 1 + LEAST_RIVAL - (geo["geo_probability"] if geo["geo_id"] else 0)
    for entry in listed:
        if entry["id"] != geo["geo_id"] and LEAST_RIVAL <= entry["probability"] <= left:
            rivals.append(entry)
            left -= entry["probability"]
    if rivals:
        yield "  Or:" if geo["geo_id"] else "  The likeliest:"
    for entry in rivals[:MOST_RIVALS]:
        name = ", ".join(filter(None, (entry["name"], entry["within"])))
        point = f"{entry['lat']:.4f}, {entry['lon']:.4f}"
        yield f"  {percent(entry['probability']):>7}  {name} ({point}, id {entry['id']})"
