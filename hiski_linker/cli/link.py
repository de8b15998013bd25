"""`link`, and the options that it shares with `locate parishes`."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from hiski_linker.cli.console import progress_bar
from hiski_linker.cli.options import Crs, Encoding, Method, Out, SourceTitle, SourceYear

commands = typer.Typer()


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def _column(help: str) -> Any:
    return _option("COLUMN", help)


def command_for(call: str) -> Callable[..., None]:
    """A command that hands its options, by their names, to the library's function `call`."""

    def command(
        context: typer.Context,
        records: Annotated[
            list[str],
            typer.Argument(
                metavar="RECORDS", help="CSV, Excel or Parquet. book.xlsx#NAME is one sheet."
            ),
        ],
        out: Out,
        gazetteer: Annotated[
            list[str] | None,
            typer.Option(
                "--gazetteer",
                "-g",
                metavar="GAZETTEER",
                help="A table or map layer of places, or geonames:FI to download. Can be repeated.",
            ),
        ] = None,
        parishes: Annotated[
            str | None,
            _option("FILE", "A table of parishes, with any points, ids and other names."),
        ] = None,
        neighbours: Annotated[
            str | None, _option("FILE", "Two columns of parishes that border each other.")
        ] = None,
        store: Annotated[
            str | None,
            _option("PATH_OR_URL", "Keep the gazetteer and results here, and apply its decisions."),
        ] = None,
        village: Annotated[str | None, _column("The column of villages.")] = None,
        parish: Annotated[str | None, _column("The column of parishes.")] = None,
        region: Annotated[str | None, _column("The column of counties or provinces.")] = None,
        farm: Annotated[str | None, _column("The column of farms.")] = None,
        place: Annotated[str | None, _column('A column like "Niemi, Orimattila, Finland".')] = None,
        place_levels: Annotated[
            str, _option("LEVELS", "What the parts of the place column are.")
        ] = "village,parish,region",
        parish_code: Annotated[str | None, _column("Codes that match --parishes' ids.")] = None,
        key: Annotated[str | None, _column("Keeps a parish's same-named places apart.")] = None,
        lat: Annotated[str | None, _column("Latitudes that you already know.")] = None,
        lon: Annotated[str | None, _column("Longitudes that you already know.")] = None,
        method: Method = "joint",
        threshold: Annotated[
            float, _option("P", "The least probability that counts as a link.")
        ] = 0.5,
        max_edits: Annotated[
            int | None,
            _option("N", "Link no name more edits away. By default 2, and any near the parish."),
        ] = None,
        model: Annotated[str | None, _option("FILE", "Use a saved model as it is.")] = None,
        save_model: Annotated[str | None, _option("FILE", "Save what was learnt, as JSON.")] = None,
        crs: Crs = None,
        encoding: Encoding = None,
        source_title: SourceTitle = None,
        source_year: SourceYear = None,
    ) -> None:
        import hiski_linker
        from hiski_linker.cli.summary import summarise

        with progress_bar() as progress:
            result = getattr(hiski_linker, call)(**context.params, progress=progress)
        typer.echo(summarise(result, context.params, of_parishes=call != "link"), err=True)

    return command


commands.command(
    "link",
    help="""Link the villages in RECORDS to a gazetteer.

    OUT gets every row back, followed by its point and how sure that is. Columns with the usual
    English, Finnish or Swedish headers need no option.""",
)(command_for("link"))
