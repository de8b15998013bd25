"""What `locate users`, `locate photos` and `solve` share: options, writing and the summary."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from hiski_linker.cli.console import progress_bar

Friendships = Annotated[
    str, typer.Option(metavar="FILE", help="Two columns of friends, or SNAP's edge file.")
]
Homes = Annotated[str | None, typer.Option(metavar="FILE", help="User, latitude and longitude.")]
Checkins = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Many positions a user, or SNAP's check-in file."),
]
Photos = Annotated[
    str, typer.Argument(metavar="PHOTOS", help="A table of id, user, taken, lat, lon and tags.")
]

STATUSES = {
    "manual": "the point that you gave",
    "linked": "a probability of 0.5 or more",
    "ambiguous": "a best guess, less sure than that",
    "not_found": "nothing to place it by",
}


def locate_and_write(
    call: Callable[..., Any], options: dict[str, Any], inputs: tuple[str, ...]
) -> None:
    """Hand `call` the options by their names. Those in `inputs` are files to protect."""
    from hiski_linker.files.exports.formats import check_export

    out = options.pop("out")
    citation = {name: options.pop(name) for name in ("source_title", "source_year")}
    check_export(out, [options[name] for name in inputs], **citation)
    with progress_bar() as progress:
        result = call(**options, progress=progress)
        progress("Writing the results", 0, 0)
        result.write(out, **citation)
    lines = [*result.notes, ""]
    for status, meaning in STATUSES.items():
        count = (result.rows["geo_status"] == status).sum()
        lines.append(f"  {status.replace('_', ' '):<9} {count:>9,}   {meaning}")
    typer.echo("\n".join([*lines, "", f"Wrote {out}."]), err=True)
