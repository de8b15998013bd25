"""`review`."""

import re
import webbrowser
from typing import Annotated

import typer

import hiski_linker
from hiski_linker.cli.store_options import Author, Store
from hiski_linker.errors import InputError
from hiski_linker.extras import require

commands = typer.Typer()

OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
USUAL_PORT = 8765


@commands.command()
def review(
    store: Store,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Where to listen.  [default: 8765, or any free port]"),
    ] = None,
    author: Author = None,
    tiles: Annotated[
        str, typer.Option(metavar="URL|none", help="The background map's tiles.")
    ] = OPENSTREETMAP,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Check and correct the links on a map, in a page that only this computer can reach."""
    if tiles != "none" and not re.search(r"(?=.*\{z\})(?=.*\{x\})(?=.*\{-?y\})", tiles):
        raise InputError(f"--tiles takes none, or an address like {OPENSTREETMAP}")
    for module in ("flask", "waitress"):
        require(module, "review", "The review page")
    from hiski_linker.review.app import create_app
    from hiski_linker.serving import serve

    def announce(url: str) -> None:
        typer.echo(f"Review at {url}\nDecisions are saved as you go. Ctrl-C stops.", err=True)
        if browser:
            webbrowser.open(url)

    project = hiski_linker.Project(store)
    app = create_app(project, author, None if tiles == "none" else tiles)
    serve(app, port, USUAL_PORT, announce, project.warm_up)
