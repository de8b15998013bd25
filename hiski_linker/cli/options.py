"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Out = Annotated[
    Path,
    Option(
        "--out",
        "-o",
        metavar="OUT",
        help="File to write: .csv, .tsv, .xlsx, .parquet, .geojson, .gpkg, .lp.json or .lp.tsv.",
    ),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The encoding of text files that are not Unicode, such as cp1257."),
]
SourceTitle = Annotated[
    str | None, Option(metavar="TEXT", help="For Linked Places: the title of the source.")
]
SourceYear = Annotated[
    int | None, Option(metavar="YEAR", help="For Linked Places: the year of the source.")
]
