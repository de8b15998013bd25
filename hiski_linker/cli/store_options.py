"""The options that the commands on a store share."""

from typing import Annotated

import typer

Store = Annotated[
    str,
    typer.Option("--store", metavar="PATH_OR_URL", help="The store that `link --store` filled."),
]
Village = Annotated[
    str | None,
    typer.Argument(
        metavar="[PLACE]",
        help='As the records write it: a village, or any place, such as "Perth, Scotland".',
    ),
]
Farm = Annotated[str | None, typer.Option(metavar="NAME", help="A farm of that village.")]
Parish = Annotated[
    str | None,
    typer.Option(metavar="NAME", help='Its parish, or "" for a blank. Alone, the parish itself.'),
]
Region = Annotated[
    str | None, typer.Option(metavar="NAME", help="Its region, if parishes share a name.")
]
Key = Annotated[
    str | None, typer.Option(metavar="VALUE", help="Its value in the column of `link --key`.")
]
Author = Annotated[
    str | None, typer.Option(metavar="NAME", help="Who decides.  [default: your login name]")
]
