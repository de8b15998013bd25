"""An audit's sample as a spreadsheet, out and back in."""

import polars as pl

from hiski_linker.files.atomic import PathLike
from hiski_linker.files.sources import Source
from hiski_linker.files.table import Table
from hiski_linker.files.tables import read_table
from hiski_linker.names.normalise import words
from hiski_linker.project.decision_sheets import cell_text
from hiski_linker.project.naming import written

VERDICTS = ("right", "wrong", "unsure")
_SPELLINGS = {"yes": "right", "y": "right", "no": "wrong", "n": "wrong", "?": "unsure"}


def as_sheet(sample: pl.DataFrame) -> pl.DataFrame:
    """The model's probability is left out, since it would sway the checker."""
    link = ("geo_name", "geo_within", "geo_level", "geo_lat", "geo_lon", "geo_radius_km", "geo_id")
    return sample.select("number", "verdict", "note", "place", "key", "records", *link)


def unimported(path: PathLike, checks: pl.DataFrame) -> str | None:
    """What to say of a sheet with verdicts or notes that none of the store's `checks` has."""
    table = read_table(path, "The audit's sheet", expect=("verdict", "place"))
    filled = pl.DataFrame({name: cell_text(table, name) for name in ("place", "note")})
    filled = filled.with_columns(verdict=_verdicts(table, "verdict"))
    held = checks.with_columns(place=written())
    for name, remedy in (("verdict", "Bring"), ("note", "Give each a verdict, and bring")):
        if filled.drop_nulls(name).join(held, on=["place", name], how="anti").height:
            return f"{path} has {name}s that the store lacks. {remedy} them in with --import."
    return None


def _verdicts(table: Table, column: str) -> pl.Series:
    return table.text(column).str.to_lowercase().replace(_SPELLINGS)


def read_checks(source: Source, encoding: str | None, sample: pl.DataFrame) -> pl.DataFrame:
    """The `number`, `verdict` and `note` of each row that has a verdict."""
    headers = ("number", "verdict", "place", "note")
    table = read_table(source, "The audit's sheet", expect=headers, encoding=encoding)
    columns = {name: table.require((name,)) for name in headers[:3]}
    rows = pl.DataFrame(
        {
            "number": table.numbers(columns["number"]).cast(pl.Int64, strict=False),
            "verdict": _verdicts(table, columns["verdict"]),
            "note": cell_text(table, table.find(("note",))),
            "place": cell_text(table, columns["place"]),
        }
    )
    drawn = sample.select("number", written())
    rows = rows.join(drawn, on="number", how="left", maintain_order="left")
    same_place = (words(pl.col("place")) == words(pl.col("path"))).fill_null(False)
    faults = {
        "verdict": (
            ~pl.col("verdict").is_in(VERDICTS),
            f"is not a verdict. Write one of {', '.join(VERDICTS)}.",
        ),
        "place": (
            ~same_place,
            "does not have this number in the store's sample. Fill in the sheet that "
            "`audit -o` now writes, and leave its numbers and places as they are.",
        ),
        "number": (
            pl.col("verdict").drop_nulls().n_unique().over("number") > 1,
            "has two different verdicts. Delete one of them.",
        ),
    }
    for name, (wrong, problem) in faults.items():
        checked = pl.col("verdict").is_not_null()
        table.refuse(rows.select(checked & wrong).to_series(), columns[name], problem)
    return rows.drop_nulls("verdict").select("number", "verdict", "note")
