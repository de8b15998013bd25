"""`locate users`."""

import typer

from hiski_linker.cli.located import Checkins, Friendships, Homes, locate_and_write
from hiski_linker.cli.options import Crs, Encoding, Method, Out, SourceTitle, SourceYear

commands = typer.Typer()


@commands.command()
def users(
    context: typer.Context,
    edges: Friendships,
    out: Out,
    homes: Homes = None,
    checkins: Checkins = None,
    method: Method = "joint",
    crs: Crs = None,
    encoding: Encoding = None,
    source_title: SourceTitle = None,
    source_year: SourceYear = None,
) -> None:
    """Estimate the homes of a social network's users from their friends'."""
    from hiski_linker import locate_users

    locate_and_write(locate_users, context.params, ("edges", "homes", "checkins"))
