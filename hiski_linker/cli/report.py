"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

import hiski_linker
from hiski_linker.cli.store_options import Store

commands = typer.Typer()


@commands.command()
def report(
    store: Store,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help="An .html file.")],
) -> None:
    """Write one self-contained page on the results, to send to a colleague."""
    hiski_linker.Project(store).report(out)
    typer.echo(f"Wrote {out}.", err=True)
