"""`explain`."""

import typer

import hiski_linker
from hiski_linker.cli.store_options import Farm, Key, Parish, Region, Store, Village

commands = typer.Typer()


@commands.command()
def explain(
    store: Store,
    village: Village = None,
    parish: Parish = None,
    region: Region = None,
    key: Key = None,
    farm: Farm = None,
) -> None:
    """Show a place's candidates and the evidence for each."""
    typer.echo(str(hiski_linker.Project(store).explain(village, parish, region, key, farm=farm)))
