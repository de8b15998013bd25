"""Which column of the records serves as which level, and the places that they name."""

from collections.abc import Sequence
from typing import TypedDict

import polars as pl

from hiski_linker.adapters.villages.linkage import MAX_NAME_LETTERS
from hiski_linker.errors import InputError
from hiski_linker.files import headers
from hiski_linker.files.coordinates import read_points
from hiski_linker.files.table import Table
from hiski_linker.names.marks import names_nothing
from hiski_linker.names.normalise import identity


class Columns(TypedDict, total=False):
    """Headers named by the user. None means the usual header, and "" means no column."""

    region: str | None
    parish: str | None
    village: str | None
    farm: str | None
    place: str | None  # several levels in one cell, parted by commas
    parish_code: str | None
    key: str | None
    lat: str | None
    lon: str | None


LEVELS = ("farm", "village", "parish", "region")
PLACE_LEVELS = ("village", "parish", "region")
USUAL = {
    "village": headers.VILLAGE,
    "parish": headers.PARISH,
    "region": headers.REGION,
    "farm": headers.FARM,
    "place": headers.PLACE,
    "parish_code": headers.PARISH_CODE,
}
# Family-tree programs end a place with its country, which is no level here.
COUNTRIES = headers.words(
    "finland, suomi, sweden, sverige, ruotsi, norway, norge, norja, denmark, danmark, tanska, "
    "estonia, eesti, viro, estland, russia, venäjä, ryssland, germany, deutschland, england, "
    "scotland, wales, ireland, united kingdom, uk, united states, usa"
)


def choose_columns(table: Table, named: Columns) -> dict[str, str]:
    """The header that serves in each role."""
    chosen = {role: table.find((), str(header)) for role, header in named.items() if header}
    for role, usual in USUAL.items():
        has_village = chosen.get("village") or named.get("village")
        if named.get(role) is None and not (role == "place" and has_village):
            if role == "village" and named.get("place"):
                continue
            found = table.find(usual, option=f"--{role.replace('_', '-')}")
            chosen[role] = None if found in chosen.values() else found
    if ("lat" in chosen) != ("lon" in chosen):
        raise InputError("Known points need two columns. Give both --lat and --lon.")
    columns = {role: header for role in Columns.__annotations__ if (header := chosen.get(role))}
    if not columns.keys() - {"region", "key", "lat", "lon"}:
        raise table.lacks(
            "village or parish column", "Head one 'village', or name it with --village or --parish."
        )
    return columns


def read_levels(
    table: Table, columns: dict[str, str], place_levels: Sequence[str], crs: str | None
) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
    """Each row's levels, key, parish code and known point; and remarks, each with its rows."""
    roles = (*LEVELS, "place", "parish_code", "key")
    names = pl.DataFrame({role: table.text(columns.get(role)) for role in roles})
    for role in (role for role in (*LEVELS, "place") if role in columns):
        _check_names(table, names[role], columns[role])
    remarks = {}
    if "place" in columns:
        parts = names.select(_parts(pl.col("place"))).to_series()
        names = names.with_columns(_split_place(pl.lit(parts), place_levels))
        surplus = parts.list.slice(len(place_levels)).list.join("").str.contains(r"\w")
        remarks["whose place has more parts than --place-levels names"] = surplus
    for level in ("parish", "region"):
        # Such rows have nothing in common, and must not be placed together.
        unnamed = names.select(names_nothing(pl.col(level))).to_series()
        names = names.with_columns(names[level].set(unnamed, None))
        remarks[f"whose {level} is a ditto mark or unknown, and was taken as blank"] = unnamed
    if "lat" not in columns:
        nowhere = pl.lit(None, pl.Float64)
        return names.with_columns(lat=nowhere, lon=nowhere), remarks
    points = read_points(table, columns["lat"], columns["lon"], crs)
    remarks["with no known point, which were linked by name"] = points["lat"].is_null()
    return names.hstack(points), remarks


def check_place_levels(levels: Sequence[str]) -> None:
    named = [level for level in levels if level]
    if not named or len(set(named)) < len(named) or not set(named) <= set(LEVELS):
        raise InputError(
            f"--place-levels takes some of {', '.join(LEVELS)}, each once, in the order that "
            "the cells have them: farm,village,parish."
        )


def _parts(place: pl.Expr) -> pl.Expr:
    """The parts of "Niemi, Orimattila, Finland", less the country."""
    country = identity(place.str.extract(r",([^,]*)$")).is_in(COUNTRIES)
    place = pl.when(country).then(place.str.replace(r",[^,]*$", "")).otherwise(place)
    return place.str.extract_all(r"(?:\([^()]*\)|[^,])*(?:,|$)")


def _split_place(parts: pl.Expr, levels: Sequence[str]) -> list[pl.Expr]:
    """A level's own column comes before its part."""
    return [
        pl.coalesce(
            level, parts.list.get(index, null_on_oob=True).str.strip_chars(", ").replace("", None)
        )
        for index, level in enumerate(levels)
        if level
    ]


def _check_names(table: Table, names: pl.Series, column: str) -> None:
    # Two lone quotation marks, typed for "the same", make one cell of the rows between them.
    swallowed = table.frame[column].cast(pl.String).str.contains(r"^[,;\t].*\n|^\r?\n.*[,;\t]")
    table.refuse(
        swallowed, column, "runs over several rows. Remove the stray quotation mark in that row."
    )
    table.refuse(
        names.str.len_chars() > MAX_NAME_LETTERS,
        column,
        f"is longer than the limit of {MAX_NAME_LETTERS} letters. Shorten it to the place's name.",
    )
