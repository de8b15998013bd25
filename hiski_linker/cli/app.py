"""The `hiski-linker` command. Its modules import the library only when a command runs."""

import gc
import sys

import typer

from hiski_linker.cli import (
    audit,
    decide,
    experiment,
    explain,
    export,
    find,
    gazetteers,
    link,
    parishes,
    photos,
    reconcile,
    report,
    review,
    solve,
    users,
)
from hiski_linker.cli.console import write_utf8
from hiski_linker.errors import LinkerError

INTERRUPTED = 130  # how Typer exits on Ctrl-C
# Imports and tables make many objects and few cycles. At Python's 700, a tenth of a short run goes
# to looking for them.
OBJECTS_BETWEEN_COLLECTIONS = 500_000
# Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise the system
# clears new pages for each array, which is a twentieth of a short run.
KEPT_BLOCK_BYTES = 30 << 20

locate = typer.Typer(help="Locate parishes, social-network users or photos.", no_args_is_help=True)
for module in (parishes, users, photos):
    locate.add_typer(module.commands)

app = typer.Typer(
    help="Link the places of archival records to a gazetteer, and say how sure each link is.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    *(link, find, export, review, explain, decide),
    *(audit, report, reconcile, gazetteers, solve),
):
    app.add_typer(module.commands)
app.add_typer(locate, name="locate")
app.add_typer(experiment.commands, name="experiment")


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    bytes(KEPT_BLOCK_BYTES)
    write_utf8()
    try:
        app()
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            print("Interrupted. Nothing was left half written.", file=sys.stderr)
        raise
    except MemoryError:
        sys.exit("Error: Memory ran out. Close other programs, or work on part of the input.")
    except LinkerError as error:
        sys.exit(f"Error: {error}")
    finally:
        gc.freeze()  # or Python searches every module for cycles on its way out
