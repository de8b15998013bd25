"""`export`."""

from typing import Annotated

import typer

import hiski_linker
from hiski_linker.cli.options import Out, SourceTitle, SourceYear
from hiski_linker.cli.store_options import Store

commands = typer.Typer()


@commands.command()
def export(
    table: Annotated[
        str,
        typer.Argument(
            help="places, villages, parishes, candidates, decisions, comments, changes or moves."
        ),
    ],
    store: Store,
    out: Out,
    source_title: SourceTitle = None,
    source_year: SourceYear = None,
) -> None:
    """Write a table of a store to a file: its places, decisions, changes and so on."""
    project = hiski_linker.Project(store)
    rows = project.export(table, out, source_title=source_title, source_year=source_year)
    typer.echo(f"Wrote {out}. Rows: {rows:,}.", err=True)
