"""`export`."""

from typing import Annotated

import typer

import hiski_linker
from hiski_linker.cli.options import Out, SourceTitle, SourceYear
from hiski_linker.cli.store_options import Store

commands = typer.Typer()


@commands.command()
def export(
    table: Annotated[str, typer.Argument(help="villages, parishes, candidates or decisions.")],
    store: Store,
    out: Out,
    source_title: SourceTitle = None,
    source_year: SourceYear = None,
) -> None:
    """Write a store's villages, parishes, ranked candidates or decisions to a file."""
    project = hiski_linker.Project(store)
    rows = project.export(table, out, source_title=source_title, source_year=source_year)
    typer.echo(f"Wrote {out}. Rows: {rows:,}.", err=True)
