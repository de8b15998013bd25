"""Natural Earth's land and lakes, and the outlines of the countries and areas that it draws."""

import numpy as np
import polars as pl
import shapely

from scripts.built_in.sources import Sources

TOLERANCE_DEGREES = 0.012  # about a kilometre, which is all that a map of 1:10 million holds
GRID_DEGREES = 2.0**-9  # such numbers end in zero bits, and pack well
AGREEING = 0.8  # of the towns: borders have moved since some outlines were drawn
_LANGUAGES = "en de fr es it nl pl pt sv hu tr el ru uk he ar fa hi id ja ko zh"


def read_shapes(sources: Sources, towns: pl.DataFrame, areas: pl.DataFrame) -> pl.DataFrame:
    """`kind` and `outline`; and for an area its `code` and its `names` in the main languages."""
    provinces = sources.natural_earth("admin_1_states_provinces_lakes")
    drawn = _simplified(provinces["outline"])
    town, province = shapely.STRtree(drawn).query(
        shapely.points(towns.select("lon", "lat").to_numpy()), "within"
    )
    held = towns[town].select("code", province=pl.Series(province))
    names = pl.concat_list("name", "abbrev", *(f"name_{each}" for each in _LANGUAGES.split()))
    provinces = provinces.select(
        "iso_a2", names=names, id=pl.format("gn:{}", "gn_id"), province=pl.int_range(pl.len())
    ).join(areas.select("id", own="code"), "id", "left")
    found = [_of_depth(held, provinces, drawn, depth) for depth in (1, 2)]
    countries = sources.natural_earth("admin_0_countries_lakes")
    found.append(_table("country", _simplified(countries["outline"]), code=countries["iso_a2_eh"]))
    found += [
        _table(kind, _simplified(sources.natural_earth(layer)["outline"], is_coverage=False))
        for kind, layer in (("land", "land"), ("lake", "lakes"))
    ]
    return pl.concat(found, how="diagonal").filter(pl.col("outline").is_not_null())


def _of_depth(
    held: pl.DataFrame, provinces: pl.DataFrame, drawn: np.ndarray, depth: int
) -> pl.DataFrame:
    """An area is the provinces that mostly hold its towns, if those hold nearly all of them. One
    with no towns is the province that has its id."""
    code = pl.col("code").str.extract(rf"^(\w+(?:\.[^.]+){{{depth}}})")
    counts = held.with_columns(code).drop_nulls().group_by("code", "province").len()
    counts = counts.with_columns(
        of_province=pl.sum("len").over("province"), of_area=pl.sum("len").over("code")
    )
    parts = counts.filter(pl.col("len") > pl.col("of_province") / 2).filter(
        pl.sum("len").over("code") >= AGREEING * pl.col("of_area"),
        pl.sum("len").over("code") >= AGREEING * pl.sum("of_province").over("code"),
    )
    empty = provinces.filter(pl.col("own").str.count_matches(".", literal=True) == depth)
    empty = empty.select("province", code="own").join(counts, "province", "anti")
    empty = empty.filter(
        ~pl.col("code").is_in(counts["code"].implode())
        | pl.col("code").is_in(parts["code"].implode())
    )
    parts = pl.concat([parts.select(empty.columns), empty]).join(provinces, "province")
    own_names = pl.col("names").filter(pl.col("own") == pl.col("code")).first()
    found = parts.sort("province").group_by("code").agg("province", own_names).sort("code")
    if depth == 2:  # else a province whose only town is in a district would be taken for it
        found = found.drop_nulls("names")
    outlines = [shapely.union_all(drawn[rows]) for rows in found["province"].to_list()]
    kind = "region" if depth == 1 else "district"
    return _table(kind, np.array(outlines), code=found["code"], names=found["names"])


def _simplified(outlines: pl.Series, is_coverage: bool = True) -> np.ndarray:
    """Neighbours in a coverage keep the very same border."""
    shapes = shapely.from_wkb(outlines.to_numpy())
    if is_coverage:
        shapes = shapely.coverage_simplify(shapes, 1.5 * TOLERANCE_DEGREES)
    else:
        shapes = shapely.simplify(shapes, TOLERANCE_DEGREES)
    valid = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
    return shapely.set_precision(valid, GRID_DEGREES)


def _table(kind: str, shapes: np.ndarray, **columns: pl.Series) -> pl.DataFrame:
    outline = pl.Series(shapely.to_wkb(np.where(shapely.is_empty(shapes), None, shapes)).tolist())
    return pl.DataFrame({"outline": outline, **columns}).with_columns(kind=pl.lit(kind))
