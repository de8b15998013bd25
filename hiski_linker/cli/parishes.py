"""`locate parishes`."""

import typer

from hiski_linker.cli.link import command_for

commands = typer.Typer()
commands.command(
    "parishes",
    help="""Place each parish in RECORDS.

    The evidence is its villages, its own name, any point in --parishes and its --neighbours.
    OUT gets one row for each parish.""",
)(command_for("locate_parishes"))
