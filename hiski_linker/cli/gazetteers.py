"""`gazetteers`."""

from typing import Annotated

import typer

import hiski_linker
from hiski_linker.cli.store_options import Store

commands = typer.Typer()


@commands.command()
def gazetteers(
    store: Store,
    forget: Annotated[
        str | None, typer.Option(metavar="NAME", help="Leave this one out of later runs.")
    ] = None,
) -> None:
    """List the gazetteers that a store keeps, or forget one."""
    project = hiski_linker.Project(store)
    if forget is not None:
        project.forget_gazetteer(forget)
        typer.echo(f"Forgot {forget}. The results change when you run `link` again.", err=True)
    for name, entries, credit in project.gazetteers().iter_rows():
        typer.echo(f"{name}: {entries:,} entries. {credit or ''}".rstrip())
