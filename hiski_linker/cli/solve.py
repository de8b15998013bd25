"""`solve`."""

from typing import Annotated

import typer

from hiski_linker.cli.located import locate_and_write
from hiski_linker.cli.options import Crs, Encoding, Method, Out, SourceTitle, SourceYear

commands = typer.Typer()


@commands.command()
def solve(
    context: typer.Context,
    candidates: Annotated[
        str,
        typer.Argument(
            metavar="CANDIDATES", help="A table of item, lat and lon, and perhaps prior and name."
        ),
    ],
    edges: Annotated[
        str, typer.Option(metavar="FILE", help="A table of source and target, and perhaps type.")
    ],
    out: Out,
    method: Method = "joint",
    kernel: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[TYPE=]KERNEL",
            help="power (the default) or binned to fit one, or an exponent such as -1.5. "
            "Can be repeated.",
        ),
    ] = None,
    metric: Annotated[
        str, typer.Option(metavar="NAME", help="great-circle, or manhattan on columns x and y.")
    ] = "great-circle",
    max_rounds: Annotated[int, typer.Option(metavar="N", help="Stop after this many.")] = 100,
    crs: Crs = None,
    encoding: Encoding = None,
    source_title: SourceTitle = None,
    source_year: SourceYear = None,
) -> None:
    """Choose among the candidate locations of any linked items."""
    import hiski_linker

    parts = (text.rpartition("=") for text in context.params.pop("kernel") or ())
    options = context.params | {"kernels": {kind or "*": choice for kind, _, choice in parts}}
    locate_and_write(hiski_linker.solve, options, ("candidates", "edges"))
