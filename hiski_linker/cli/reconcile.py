"""`reconcile`."""

from functools import partial
from typing import Annotated

import typer

import hiski_linker
from hiski_linker.cli.console import progress_bar
from hiski_linker.cli.options import Crs, Encoding, Gazetteers
from hiski_linker.errors import InputError
from hiski_linker.extras import require

commands = typer.Typer()

USUAL_PORT = 8766


@commands.command()
def reconcile(
    gazetteer: Gazetteers = None,
    store: Annotated[
        str | None,
        typer.Option(
            metavar="PATH_OR_URL", help="Serve a store's gazetteers, answers and decisions."
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help=f"Where to listen.  [default: {USUAL_PORT}, or any free port]"
        ),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A site elsewhere whose pages may ask. Can be repeated."),
    ] = None,
    gazetteer_columns: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=HEADER,...", help="As for `link`.")
    ] = None,
    crs: Crs = None,
    encoding: Encoding = None,
) -> None:
    """Match names in OpenRefine, through a service that only this computer can reach."""
    for module in ("flask", "waitress"):
        require(module, "review", "The service for OpenRefine")
    from hiski_linker.reconcile.app import create_app
    from hiski_linker.reconcile.service import warm_up
    from hiski_linker.reconcile.sources import GazetteerSource, Source, StoreSource
    from hiski_linker.serving import serve

    source: Source
    if store is None:
        columns = ",".join(gazetteer_columns or ()) or None
        with progress_bar() as progress:
            progress("Preparing the gazetteer", 0, 0)
            given = hiski_linker.Gazetteer(gazetteer, crs=crs, encoding=encoding, columns=columns)
        source = GazetteerSource(given)
    elif gazetteer or gazetteer_columns or crs or encoding:
        raise InputError(
            "A store is served with its own gazetteers. Leave out --store, or the options for a "
            "gazetteer. To add one to the store, give it to `link`."
        )
    else:
        source = StoreSource(hiski_linker.Project(store))

    def announce(url: str) -> None:
        typer.echo(f"In OpenRefine, add the standard service {url}\nCtrl-C stops.", err=True)

    app = create_app(source, allow_origin or ())
    serve(app, port, USUAL_PORT, announce, partial(warm_up, source))
