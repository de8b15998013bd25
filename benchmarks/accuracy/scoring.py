"""How good a geocoded table is. docs/accuracy.md defines each figure."""

import math
from pathlib import Path

import polars as pl

import hiski_linker

RIGHT_KM, COARSE_KM, NEAR_KM, ASTRAY_KM = 3, 10, 25, 50
SURE = 0.95

LINKED = pl.col("geo_status") == "linked"
PROBABILITY = pl.col("geo_probability")
KM = pl.col("km")

_NUMBERS = r"^(geo_)?(lat|lon|radius_km|probability)$"


def read(path: Path) -> pl.DataFrame:
    """A CSV file as text, but for its coordinates and measures."""
    return pl.read_csv(path, infer_schema=False).with_columns(pl.col(_NUMBERS).cast(pl.Float64))


def link(folder: Path, records: pl.DataFrame | None = None, **options: object) -> pl.DataFrame:
    """Geocode a set's records, or others, against its gazetteer."""
    records = read(folder / "records.csv") if records is None else records
    return hiski_linker.link(records, folder / "gazetteer.csv", **options).table


def with_error(table: pl.DataFrame, truth: pl.DataFrame, on: str = "id") -> pl.DataFrame:
    """The rows whose place is known, with `km` from it: infinite where no point was given."""
    lat, lon, geo_lat, geo_lon = (pl.col(c).radians() for c in ("lat", "lon", "geo_lat", "geo_lon"))
    haversine = ((geo_lat - lat) / 2).sin() ** 2
    haversine += lat.cos() * geo_lat.cos() * ((geo_lon - lon) / 2).sin() ** 2
    known = table.join(truth.select(on, "lat", "lon").drop_nulls(), on=on)
    return known.with_columns(km=(2 * 6371 * haversine.sqrt().arcsin()).fill_null(math.inf))


def percent(table: pl.DataFrame, hit: pl.Expr) -> float:
    return _rounded(table.select(100 * hit.fill_null(False).mean()).item())


def against_truth(table: pl.DataFrame, truth: pl.DataFrame) -> dict[str, float]:
    known = with_error(table, truth)
    links = known.filter(LINKED)
    centres = known.filter(~LINKED, pl.col("geo_lat").is_not_null())
    right = KM <= RIGHT_KM
    excess = links.group_by((PROBABILITY * 10).floor().clip(0, 9).alias("bin")).agg(
        (PROBABILITY - right.cast(pl.Float64)).sum().abs() / len(links)
    )
    return {
        "right": percent(known, LINKED & right),
        "precision": percent(links, right),
        "sure": percent(links.filter(PROBABILITY >= SURE), right),
        "gap": _rounded(100 * excess["geo_probability"].sum() if len(links) else None),
        "near": percent(known, KM <= NEAR_KM),
        "covered": percent(centres, KM.le(pl.col("geo_radius_km"))),
        "radius": _rounded(centres.select(pl.median("geo_radius_km")).item()),
    }


def score(table: pl.DataFrame, folder: Path) -> dict[str, float]:
    """Every figure that the set in `folder` has the truth for."""
    figures = against_truth(table, read(folder / "truth.csv"))
    if (folder / "truth_coarse.csv").exists():
        rough = with_error(table, read(folder / "truth_coarse.csv"))
        figures["coarse"] = percent(rough, LINKED & (KM <= COARSE_KM))
    if (folder / "parishes.csv").exists():
        links = with_error(table.filter(LINKED), parish_points(folder), on="parish")
        figures["astray"] = percent(links, KM > ASTRAY_KM)
    return figures


def parish_points(folder: Path) -> pl.DataFrame:
    located = read(folder / "parishes.csv").drop_nulls("lat")
    return located.select("lat", "lon", parish="name").unique("parish", keep="last")


def _rounded(value: float | None) -> float:
    return math.nan if value is None else round(value, 1)
