"""`experiment`: the paper's four experiments."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from hiski_linker.cli.console import progress_bar
from hiski_linker.cli.located import Checkins, Friendships, Homes, Photos

commands = typer.Typer(help="Run the paper's experiments.", no_args_is_help=True)

Records = Annotated[list[str], typer.Argument(metavar="RECORDS", help="Villages and parishes.")]
Gazetteers = Annotated[
    list[str], Option("--gazetteer", "-g", metavar="GAZETTEER", help="Can be repeated.")
]
Parishes = Annotated[str, Option(metavar="FILE", help="The parishes' points: the truth.")]
Methods = Annotated[
    list[str] | None,
    Option("--method", metavar="NAME", help="Run only this beside paper. Can be repeated."),
]
Seed = Annotated[int, Option(metavar="N", min=0, help="Fixes every random choice.")]
Splits = Annotated[int, Option(metavar="N", min=1, help="Pool this many random splits.")]
Json = Annotated[Path | None, Option(metavar="FILE", help="Also write the results as JSON.")]
Figures = Annotated[Path | None, Option(metavar="FOLDER", help="Draw the paper's figures there.")]

INPUTS = ("records", "gazetteer", "parishes", "edges", "homes", "checkins", "photos")


@commands.command()
def villages(
    context: typer.Context,
    records: Records,
    gazetteer: Gazetteers,
    parishes: Parishes,
    methods: Methods = None,
    seed: Seed = 0,
    splits: Splits = 1,
    json: Json = None,
    figures: Figures = None,
) -> None:
    """Link villages that have namesakes (section 4.2, Figure 4a)."""
    _run("villages", context.params)


@commands.command()
def parishes(
    context: typer.Context,
    records: Records,
    gazetteer: Gazetteers,
    parishes: Parishes,
    methods: Methods = None,
    parish: Annotated[str | None, Option(metavar="NAME", help="The parish to draw.")] = None,
    seed: Seed = 0,
    json: Json = None,
    figures: Figures = None,
) -> None:
    """Place parishes from their villages (section 4.2, Figure 4b)."""
    _run("parishes", context.params)


@commands.command()
def users(
    context: typer.Context,
    edges: Friendships,
    homes: Homes = None,
    checkins: Checkins = None,
    methods: Methods = None,
    seed: Seed = 0,
    splits: Splits = 1,
    repeats: Annotated[int, Option(metavar="N", min=1, help="Runs for each share known.")] = 5,
    json: Json = None,
    figures: Figures = None,
) -> None:
    """Locate hidden users of a social network (section 4.1, Figures 2 and 3)."""
    _run("users", context.params)


@commands.command()
def photos(
    context: typer.Context,
    photos: Photos,
    methods: Methods = None,
    centre: Annotated[
        tuple[float, float] | None,
        Option(metavar="LAT LON", help="The middle of the grid. By default, the median photo."),
    ] = None,
    side_km: Annotated[float, Option(metavar="KM", help="The width of the grid.")] = 10,
    cell_km: Annotated[float, Option(metavar="KM", help="The width of a cell.")] = 1,
    all_photos: Annotated[
        bool, Option("--all-photos", help="Also test `locate photos` itself, on every photo.")
    ] = False,
    seed: Seed = 0,
    splits: Splits = 1,
    json: Json = None,
    figures: Figures = None,
) -> None:
    """Place hidden photos on a city's grid (section 4.3, Figure 5)."""
    _run("photos", context.params)


def _run(name: str, options: dict[str, Any]) -> None:
    from hiski_linker.experiments.outcome import prepare_drawing
    from hiski_linker.files.atomic import check_writable
    from hiski_linker.files.kinds import EXPERIMENT
    from hiski_linker.files.sources import as_list

    json, figures = options.pop("json"), options.pop("figures")
    if json is not None:
        inputs = [path for key in INPUTS for path in as_list(options.get(key))]
        check_writable(json, inputs, EXPERIMENT)
    if figures is not None:
        prepare_drawing(figures)
    with progress_bar() as progress:
        outcome = import_module(f"hiski_linker.experiments.{name}").run(
            **options, progress=progress
        )
    typer.echo(str(outcome))
    if json is not None:
        outcome.write_json(json)
    if figures is not None:
        typer.echo(f"\nDrew {', '.join(map(str, outcome.draw(figures)))}.", err=True)
