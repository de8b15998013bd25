"""`audit`."""

from pathlib import Path
from typing import Annotated

import typer

import hiski_linker
from hiski_linker.cli.options import Encoding
from hiski_linker.cli.store_options import Author, Store
from hiski_linker.errors import InputError

commands = typer.Typer()

NEXT_STEP = (
    "Check the sample in `review`, or write it to a sheet with -o, fill in its verdicts (right, "
    "wrong or unsure) from the top, and bring it back with --import."
)


@commands.command()
def audit(
    store: Store,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="Write the sample as a sheet to fill in."),
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Read a sheet's verdicts.")
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(metavar="N", help="Draw anew: N places and N rows.  [default: 100]"),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Draw anew, with this seed.  [default: 0]")
    ] = None,
    author: Author = None,
    encoding: Encoding = None,
) -> None:
    """Draw a random sample of links to check, and give the precision that it shows."""
    drawing = {name: value for name, value in (("size", size), ("seed", seed)) if value is not None}
    if sheet is not None and drawing:
        raise InputError("Do one thing at a time: --import a sheet, or draw with --size or --seed.")
    project = hiski_linker.Project(store)
    if sheet is not None:
        taken = project.audit.import_checks(sheet, author=author, encoding=encoding)
        typer.echo(f"Verdicts imported: {taken:,}.", err=True)
    elif drawing or project.audit.sample().is_empty():
        if out is not None:
            project.audit.check_export(out)
        project.audit.draw(**drawing)
    if out is not None:
        typer.echo(f"Wrote {out}. Rows: {project.audit.export(out):,}.", err=True)
    found = project.audit.precision()
    typer.echo(str(found))
    if found.checked < found.sampled:
        typer.echo(NEXT_STEP, err=True)
