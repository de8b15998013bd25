"""`locate photos`."""

from typing import Annotated

import typer

from hiski_linker.cli.located import Photos, locate_and_write
from hiski_linker.cli.options import Crs, Encoding, Method, Out, SourceTitle, SourceYear

commands = typer.Typer()


@commands.command()
def photos(
    context: typer.Context,
    photos: Photos,
    out: Out,
    method: Method = "joint",
    cell_km: Annotated[float, typer.Option(metavar="KM", help="The width of a grid cell.")] = 1,
    crs: Crs = None,
    encoding: Encoding = None,
    source_title: SourceTitle = None,
    source_year: SourceYear = None,
) -> None:
    """Place the photos of a city that lack coordinates, from those that have them."""
    from hiski_linker import locate_photos

    locate_and_write(locate_photos, context.params, ("photos",))
