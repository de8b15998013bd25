"""An audit's sample as a spreadsheet, out and back in."""

import polars as pl

from hiski_linker.files.atomic import PathLike
from hiski_linker.files.sources import Source
from hiski_linker.files.tables.read import read_table
from hiski_linker.files.tables.table import Table
from hiski_linker.names.normalise import words
from hiski_linker.project.decision_sheets import cell_text
from hiski_linker.project.naming import written
from hiski_linker.project.points import SAME_POINT_KM, apart_km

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


def _degrees(table: Table, header: str) -> pl.Series:
    text = table.text(table.find((header,)))
    return text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def read_checks(
    source: Source, encoding: str | None, sample: pl.DataFrame, ever_drawn: pl.DataFrame
) -> pl.DataFrame:
    """The `number`, `verdict` and `note` of each row that has a verdict on a link of the sample."""
    headers = ("number", "verdict", "place", "note")
    table = read_table(source, "The audit's sheet", expect=headers, encoding=encoding)
    columns = {name: table.require((name,)) for name in headers[:3]}
    rows = pl.DataFrame(
        {
            "number": table.numbers(columns["number"]).cast(pl.Int64, strict=False),
            "verdict": _verdicts(table, columns["verdict"]),
            "note": cell_text(table, table.find(("note",))),
            "place": cell_text(table, columns["place"]),
            "name": cell_text(table, table.find(("geo name",))),
            "lat": _degrees(table, "geo lat"),
            "lon": _degrees(table, "geo lon"),
        }
    )
    # A row without its point may be from any sample that had this place under this number.
    links = pl.struct("geo_name", "geo_lat", "geo_lon").n_unique()
    versions = ever_drawn.group_by("number", "path").agg(versions=links)
    drawn = sample.join(versions, ["number", "path"]).select(
        "number", written(), "geo_name", "geo_lat", "geo_lon", "versions"
    )
    rows = rows.join(drawn, on="number", how="left", maintain_order="left")
    same_place = (words(pl.col("place")) == words(pl.col("path"))).fill_null(False)
    km = pl.lit(apart_km(rows, ("lat", "lon"), ("geo_lat", "geo_lon")))
    is_renamed = (words(pl.col("name")) != words(pl.col("geo_name"))) & pl.col("name").is_not_null()
    is_other_link = (km > SAME_POINT_KM).fill_null(pl.col("versions") > 1) | is_renamed
    faults = [
        (
            "verdict",
            ~pl.col("verdict").is_in(VERDICTS),
            f"is not a verdict. Write one of {', '.join(VERDICTS)}.",
        ),
        (
            "place",
            ~same_place,
            "does not have this number in the store's sample. Fill in the sheet that "
            "`audit -o` now writes, and leave its numbers and places as they are.",
        ),
        (
            "place",
            is_other_link.fill_null(False),
            "has another link in the store's sample, so this sheet is from an earlier one. Fill in "
            "the sheet that `audit -o` now writes, and leave its geo_ columns as they are.",
        ),
        (
            "number",
            pl.col("verdict").drop_nulls().n_unique().over("number") > 1,
            "has two different verdicts. Delete one of them.",
        ),
    ]
    for name, wrong, problem in faults:
        checked = pl.col("verdict").is_not_null()
        table.refuse(rows.select(checked & wrong).to_series(), columns[name], problem)
    return rows.drop_nulls("verdict").select("number", "verdict", "note")
