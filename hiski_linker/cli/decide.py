"""`decide`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import hiski_linker
from hiski_linker.cli.console import progress_bar
from hiski_linker.cli.options import Encoding
from hiski_linker.cli.store_options import Author, Key, Parish, Region, Store, Village
from hiski_linker.errors import InputError

if TYPE_CHECKING:
    import polars as pl

commands = typer.Typer()

NEXT_STEP = "Run `link` again with this store to bring decisions into your table."


@commands.command()
def decide(
    store: Store,
    village: Village = None,
    parish: Parish = None,
    region: Region = None,
    key: Key = None,
    accept: Annotated[str | None, typer.Option(metavar="ID", help="It is this entry.")] = None,
    reject: Annotated[str | None, typer.Option(metavar="ID", help="It is not this entry.")] = None,
    absent: Annotated[bool, typer.Option("--absent", help="It is not in the gazetteer.")] = False,
    point: Annotated[
        str | None, typer.Option(metavar="LAT,LON", help="It is here, as in 60.80,25.73.")
    ] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, or the source.")] = None,
    author: Author = None,
    undo: Annotated[
        str | None,
        typer.Option(metavar="NUMBER|last", help="Undo a decision, or the last one or import."),
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Add a sheet of decisions.")
    ] = None,
    encoding: Encoding = None,
    show: Annotated[bool, typer.Option("--list", help="List the decisions in force.")] = False,
) -> None:
    """Correct a village or a parish, and solve its parish again at once."""
    deciding = absent or (village, parish, region, key, accept, reject, point, note) != (None,) * 8
    if sum((deciding, undo is not None, sheet is not None, show)) != 1:
        raise InputError(
            "Do one thing at a time: name a place with --accept, --reject, --absent or --point; "
            "or give --undo, --import or --list."
        )
    project = hiski_linker.Project(store)
    if show:
        typer.echo(_lines(project.decisions()) or "There are no decisions in force.")
        return
    if undo is not None:
        typer.echo(f"Undone:\n{_lines(project.undo(_number(undo)))}")
    elif sheet is not None:
        with progress_bar() as bar:
            added = project.import_decisions(sheet, author=author, encoding=encoding, progress=bar)
        typer.echo(str(added))
    else:
        names = (village, parish, region, key)
        at = None if point is None else _point(point)
        project.decide(
            *names, accept=accept, reject=reject, absent=absent, point=at, note=note, author=author
        )
        typer.echo(str(project.explain(*names)))
    typer.echo(NEXT_STEP, err=True)


def _lines(decisions: "pl.DataFrame") -> str:
    from hiski_linker.project.decision_text import decision_text

    return "\n".join(map(decision_text, decisions.iter_rows(named=True)))


def _number(text: str) -> int | None:
    if text != "last" and not text.isdecimal():
        raise InputError("--undo takes a decision's number, which --list shows, or the word last.")
    return None if text == "last" else int(text)


def _point(text: str) -> tuple[float, float]:
    try:
        lat, lon = map(float, text.split(","))
    except ValueError:
        raise InputError(
            f"--point {text!r} is not a latitude and a longitude. "
            "Write them with decimal points and a comma between, as in 60.80,25.73."
        ) from None
    return lat, lon
