"""`link`, and the options that it shares with `locate parishes`."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hiski_linker.cli.console import printable, terminal
from hiski_linker.cli.options import (
    Areas,
    Crs,
    Encoding,
    MapColumns,
    Out,
    SourceTitle,
    SourceYear,
    WithLiving,
)

if TYPE_CHECKING:
    from hiski_linker.runs.result import Result

commands = typer.Typer()
Several = list[str] | None  # so that a repeated option is seen, and not replaced by its last


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def _column(help: str) -> Any:
    return _option("[NAME=]COLUMN", help)


def command_for(call: str) -> Callable[..., None]:
    """A command that hands its options, by their names, to the library's function `call`."""

    def command(
        context: typer.Context,
        records: Annotated[
            list[str],
            typer.Argument(
                metavar="RECORDS",
                help="Tables, GEDCOM files or saved HisKi pages. book.xlsx#NAME is one sheet.",
            ),
        ],
        out: Out,
        gazetteer: Annotated[
            Several,
            typer.Option(
                *("--gazetteer", "-g"),
                metavar="GAZETTEER",
                help="A table or map layer of places; built-in, which is the default; auto, which "
                "adds downloads for the places' countries; or geonames:FI. Can be repeated.",
            ),
        ] = None,
        gazetteer_columns: Annotated[
            Several,
            _option("ROLE=HEADER,...", "The gazetteer's own headers: name=Ort,lat=Br,lon=Lg."),
        ] = None,
        parishes: Annotated[
            Several,
            _option("FILE", "A table of parishes, with any points, ids and other names."),
        ] = None,
        neighbours: Annotated[
            Several, _option("FILE", "Two columns of parishes that border each other.")
        ] = None,
        within: Annotated[
            Several,
            _option("AREA", "The country or area where the places lie. Can be repeated."),
        ] = None,
        areas: Areas = None,
        store: Annotated[
            str | None,
            _option("PATH_OR_URL", "Keep the run here, and apply its decisions and options."),
        ] = None,
        forget: Annotated[
            list[str] | None,
            _option("OPTION", "Drop an option that the store remembers, such as parishes, or all."),
        ] = None,
        place: Annotated[
            Several,
            _column(
                'A column like "Niemi, Orimattila, Finland". For several places in a row, repeat '
                "this or any option below with a name: --place birth=Born --place death=Died."
            ),
        ] = None,
        farm: Annotated[Several, _column("The column of farms.")] = None,
        village: Annotated[Several, _column("The column of villages.")] = None,
        parish: Annotated[Several, _column("The column of parishes.")] = None,
        region: Annotated[Several, _column("The column of counties or provinces.")] = None,
        state: Annotated[Several, _column("The column of states, above the counties.")] = None,
        country: Annotated[Several, _column("The column of countries.")] = None,
        parish_code: Annotated[Several, _column("Codes that match --parishes' ids.")] = None,
        key: Annotated[Several, _column("Keeps a parish's same-named places apart.")] = None,
        lat: Annotated[Several, _column("Latitudes that you already know.")] = None,
        lon: Annotated[Several, _column("Longitudes that you already know.")] = None,
        date: Annotated[Several, _column('Years or days. --date "" leaves them unused.')] = None,
        place_levels: Annotated[
            str | None,
            _option("LEVELS", "Fix what the parts of a place are, as in village,parish,region."),
        ] = None,
        tie: Annotated[
            Several,
            _option("COLUMN", "Equal values join rows: a person, a family. Can be repeated."),
        ] = None,
        in_order: Annotated[
            bool | None,
            typer.Option("--in-order", help="Neighbouring rows tend to be neighbouring places."),
        ] = None,
        method: Annotated[
            str | None, _option("NAME", "joint (the default), paper, backstrom or jurgens.")
        ] = None,
        threshold: Annotated[
            float | None, _option("P", "The least probability of a link. By default 0.5.")
        ] = None,
        max_edits: Annotated[
            int | None,
            _option("N", "Link no name more edits away. By default 2, and any near the parish."),
        ] = None,
        model: Annotated[Several, _option("FILE", "Use a saved model as it is.")] = None,
        save_model: Annotated[str | None, _option("FILE", "Save what was learnt, as JSON.")] = None,
        rough_points: Annotated[
            bool | None,
            typer.Option(
                "--rough-points", help="Give a GEDCOM its doubtful points too, with notes."
            ),
        ] = None,
        standard_names: Annotated[
            bool | None,
            typer.Option(
                "--standard-names", help="Give a GEDCOM standard names, with the old in notes."
            ),
        ] = None,
        map_columns: MapColumns = None,
        with_living: WithLiving = None,
        crs: Crs = None,
        encoding: Encoding = None,
        source_title: SourceTitle = None,
        source_year: SourceYear = None,
    ) -> None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones spin while NumPy loads
        import hiski_linker
        from hiski_linker.runs.summary import summarise

        with terminal() as (progress, ask):
            result = getattr(hiski_linker, call)(**context.params, progress=progress, ask=ask)
        summary = summarise(result, of_parishes=call != "link")
        lines = summary, "", *_next_steps(result, context.params)
        typer.echo(printable("\n".join(lines)), err=True)

    return command


def _next_steps(result: "Result", options: Mapping[str, Any]) -> Iterator[str]:
    if result.changes is not None and (changes := str(result.changes)):
        yield changes
    yield f"Wrote {options['out']}."
    yield from result.output_notes
    if options["save_model"]:
        yield f"Saved the model as {options['save_model']}."
    if options["store"] is None:
        yield "Next, to check and correct the links: run this again with --store project.db"
        yield "and then: hiski-linker review --store project.db"
    else:
        from hiski_linker.store.location import locate

        store = shlex.quote(locate(options["store"]).label)
        yield f"Next, check the doubtful links: hiski-linker review --store {store}"
        yield "Then run this command again to bring your decisions into the table."


commands.command(
    "link",
    help="""Link the places in RECORDS to a gazetteer.

    OUT gets every row back, followed by its point and how sure that is; or as .html, a map.
    Columns with usual headers, such as Birthplace, Kylä or Geburtsort, need no option.""",
)(command_for("link"))
