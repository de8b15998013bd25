"""The place that a row's cells name, as the levels of PLACES."""

from collections.abc import Sequence

import polars as pl

from hiski_linker.columns import filled
from hiski_linker.errors import InputError
from hiski_linker.files.records.usual_columns import Roles
from hiski_linker.files.tables.coordinates import read_points
from hiski_linker.files.tables.table import Table
from hiski_linker.gazetteer.tables import POINT
from hiski_linker.linking.tables import LEVELS, MAX_NAME_LETTERS
from hiski_linker.names.marks import names_nothing, split_parts
from hiski_linker.names.normalise import identity

_NAMES = (*LEVELS, "state", "place")
_WIDER = ("parish", "region", "state", "country")
_CONTROLS = r"[\p{Cc}\u2028\u2029]+"


def read_levels(
    table: Table, roles: Roles, place_levels: Sequence[str], crs: str | None
) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
    """Each row's names, key, parish code and known point; and remarks, each with its rows."""
    names = pl.DataFrame(
        {
            role: _one_line(table.text(roles.get(role)))
            for role in (*_NAMES, "part_levels", "wider", "parish_code", "key")
        }
    )
    for role in (role for role in _NAMES if role in roles):
        _check_names(table, names[role], roles[role])
    if "place" in roles and place_levels:
        names = _split_place(names, place_levels)
    elif "place" in roles and len(roles.keys() & _NAMES) > 1:
        names = _place_among_levels(names)
    remarks = {}
    for level in (level for level in _WIDER if names[level].count()):
        # Such rows have nothing in common, and must not be placed together.
        is_code = pl.col(level).str.contains("^[A-Z]{2}$")
        unnamed = names.select(names_nothing(pl.col(level)) & ~is_code).to_series()
        names = names.with_columns(names[level].set(unnamed, None))
        remarks[f"whose {level} is given as unknown, and was taken as blank"] = unnamed
    names = _with_country(names)
    if "lat" not in roles:
        return names.hstack([filled(None, len(names), c, pl.Float64) for c in POINT]), remarks
    is_implied = roles["lat"] == table.roles.get("lat")
    points = read_points(table, roles["lat"], roles["lon"], None if is_implied else crs)
    if not is_implied:
        remarks["with no known point, which were linked by name"] = points["lat"].is_null()
    return names.hstack(points), remarks


def check_place_levels(levels: Sequence[str]) -> None:
    named = [level for level in levels if level]
    if levels and (not named or len(set(named)) < len(named) or not set(named) <= set(LEVELS)):
        raise InputError(
            f"--place-levels takes some of {', '.join(LEVELS)}, each once, in the order that "
            "the cells have them: farm,village,parish."
        )


def _one_line(text: pl.Series) -> pl.Series:
    if not text.count() or not text.str.contains(_CONTROLS).any():
        return text
    spaced = text.str.replace_all("\0", "").str.replace_all(_CONTROLS, " ")
    return spaced.str.strip_chars().replace("", None)


def _cell(*parts: pl.Expr | str) -> pl.Expr:
    return pl.concat_str(parts, separator=", ", ignore_nulls=True).replace("", None)


def _list_as_cell(parts: pl.Expr) -> pl.Expr:
    return parts.list.filter(pl.element() != "").list.join(", ").replace("", None)


def _split_place(names: pl.DataFrame, levels: Sequence[str]) -> pl.DataFrame:
    """A level's own column comes before its part. Further parts go on the way the levels run."""
    parts = pl.lit(names.select(split_parts(pl.col("place"))).to_series())
    ranks = [LEVELS.index(level) for level in levels if level]
    rest = parts.list.slice(len(levels))
    return names.with_columns(
        *(
            pl.coalesce(level, parts.list.get(index, null_on_oob=True).replace("", None))
            for index, level in enumerate(levels)
            if level
        ),
        **(
            {"place": _list_as_cell(rest.list.reverse())}
            if ranks[0] > ranks[-1]
            else {"place": pl.lit(None, pl.String), "wider": _list_as_cell(rest)}
        ),
    )


def _place_among_levels(names: pl.DataFrame) -> pl.DataFrame:
    """A place cell lies above a farm or village, and below the other levels' columns.

    A name that stands in both counts once. With the parish Orimattila, "Niemi, Orimattila, Finland"
    is Niemi below that parish and Finland above it.
    """
    part, position = identity(pl.col("part")), pl.int_range(pl.len()).over("row")

    def is_one_of(*levels: str) -> pl.Expr:
        return (part != "") & pl.any_horizontal(part == identity(pl.col(name)) for name in levels)

    is_finer = (position == 0) & is_one_of("farm", "village")
    is_wider = is_one_of("country") | ((position > 0) & is_one_of("parish", "region", "state"))
    kept, above = ~pl.col("repeated"), pl.col("above")
    cells = (
        names.with_row_index("row")
        .with_columns(part=split_parts(pl.col("place")).fill_null([""]))
        .explode("part")
        .with_columns(repeated=is_finer | is_wider, above=is_wider)
        .with_columns(above.cum_max().over("row"))
        .group_by("row", maintain_order=True)
        .agg(place=pl.col("part").filter(kept & ~above), wider=pl.col("part").filter(kept & above))
        .select(_list_as_cell(pl.col("place")), _list_as_cell(pl.col("wider")))
    )
    has_cell = pl.col("place").is_not_null()
    return names.with_columns(cells).with_columns(
        pl.when(~has_cell).then(pl.col("farm", "village")),
        place=pl.when(has_cell).then(_cell("farm", "village", "place")),
    )


def _with_country(names: pl.DataFrame) -> pl.DataFrame:
    """With no level between them, "Paris" and "France" are the same place as "Paris, France"."""
    if not any(names[column].count() for column in ("wider", "state", "country")):
        return names.drop("state", "country")
    has_level = pl.any_horizontal(pl.col(*LEVELS[:-1], "parish_code").is_not_null())
    widest = identity(pl.coalesce("country", "state"))
    repeats = identity(pl.col("wider")).str.ends_with(widest)
    wider = pl.when(repeats).then("wider").otherwise(_cell("wider", "state", "country"))
    return names.with_columns(
        place=pl.when(has_level).then("place").otherwise(_cell("place", wider)),
        wider=pl.when(has_level).then(wider),
    ).drop("state", "country")


def _check_names(table: Table, names: pl.Series, column: str) -> None:
    # Two lone quotation marks, typed for "the same", make one cell of the rows between them.
    swallowed = table.frame[column].cast(pl.String).str.contains(r"^[,;\t].*\n|^\r?\n.*[,;\t]")
    table.refuse(
        swallowed,
        column,
        "runs over several rows. Remove the stray quotation mark in that row, or write do. for it.",
    )
    table.refuse(
        names.str.len_chars() > MAX_NAME_LETTERS,
        column,
        f"is longer than the limit of {MAX_NAME_LETTERS} letters. Shorten it to the place's name.",
    )
