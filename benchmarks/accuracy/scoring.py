"""How good a geocoded table is. docs/accuracy.md defines each figure."""

import json
import math
from functools import lru_cache
from pathlib import Path

import polars as pl

import hiski_linker

RIGHT_KM, COARSE_KM, NEAR_KM, ASTRAY_KM = 3, 10, 25, 50
SURE = 0.95

LINKED = pl.col("geo_status") == "linked"
PROBABILITY = pl.col("geo_probability")
KM, RADIUS = pl.col("km"), pl.col("geo_radius_km").fill_null(0)

_NUMBERS = r"^(geo_)?(lat|lon|radius_km|probability)$"


def read(path: Path) -> pl.DataFrame:
    """A CSV file as text, but for its coordinates and measures."""
    return pl.read_csv(path, infer_schema=False).with_columns(pl.col(_NUMBERS).cast(pl.Float64))


def is_written(folder: Path) -> bool:
    """Whether a set's places are free text, as opposed to a list of villages by level."""
    return "place" in pl.read_csv(folder / "records.csv", n_rows=0).columns


def gazetteer_of(folder: Path) -> Path:
    """A set's own gazetteer, or else the world's, which lies beside the sets."""
    own = folder / "gazetteer.csv"
    return own if own.exists() else folder.parent / "world" / "geonames.zip"


@lru_cache(maxsize=2)
def prepared(gazetteer: Path | None) -> hiski_linker.Gazetteer:
    return hiski_linker.Gazetteer(gazetteer)


def link(
    folder: Path, records: pl.DataFrame | None = None, *, built_in: bool = False, **options: object
) -> pl.DataFrame:
    """Geocode a set's records, or others, against its gazetteer or the built-in one."""
    records = read(folder / "records.csv") if records is None else records
    gazetteer = prepared(None if built_in else gazetteer_of(folder))
    return hiski_linker.link(records, gazetteer, **options).table


def right_km(folder: Path) -> float:
    settings = folder / "set.json"
    return json.loads(settings.read_bytes())["right_km"] if settings.exists() else RIGHT_KM


def with_error(table: pl.DataFrame, truth: pl.DataFrame, on: str = "id") -> pl.DataFrame:
    """The rows whose place is known, with `km` from it: infinite where no point was given."""
    lat, lon, geo_lat, geo_lon = (pl.col(c).radians() for c in ("lat", "lon", "geo_lat", "geo_lon"))
    haversine = ((geo_lat - lat) / 2).sin() ** 2
    haversine += lat.cos() * geo_lat.cos() * ((geo_lon - lon) / 2).sin() ** 2
    known = table.join(truth.select(on, "lat", "lon").drop_nulls(), on=on)
    return known.with_columns(km=(2 * 6371 * haversine.sqrt().arcsin()).fill_null(math.inf))


def percent(table: pl.DataFrame, hit: pl.Expr) -> float:
    return _rounded(table.select(100 * hit.fill_null(False).mean()).item())


def against_truth(
    table: pl.DataFrame, truth: pl.DataFrame, right_km: float = RIGHT_KM
) -> dict[str, float]:
    known = with_error(table, truth)
    links = known.filter(LINKED)
    centres = known.filter(~LINKED, pl.col("geo_lat").is_not_null())
    right = KM.le(right_km)
    excess = links.group_by((PROBABILITY * 10).floor().clip(0, 9).alias("bin")).agg(
        (PROBABILITY - right.cast(pl.Float64)).sum().abs() / len(links)
    )
    return {
        "right": percent(known, LINKED & right),
        "precision": percent(links, right),
        "sure": percent(links.filter(PROBABILITY >= SURE), right),
        "gap": _rounded(100 * excess["geo_probability"].sum() if len(links) else None),
        "near": percent(known, KM <= NEAR_KM),
        "covered": percent(centres, KM.le(RADIUS)),
        "radius": _rounded(centres.select(pl.median("geo_radius_km")).item()),
        "wild": percent(known, KM.is_finite() & KM.gt(2 * RADIUS + NEAR_KM)),
    }


def score(table: pl.DataFrame, folder: Path) -> dict[str, float]:
    """Every figure that the set in `folder` has the truth for."""
    figures = against_truth(table, read(folder / "truth.csv"), right_km(folder))
    if (folder / "truth_areas.csv").exists():
        is_area = ~pl.col("geo_level").is_in(["farm", "village"])
        areas = with_error(table, read(folder / "truth_areas.csv"))
        figures["areas"] = percent(areas, LINKED & is_area & KM.le(RADIUS))
    if (folder / "truth_coarse.csv").exists():
        rough = with_error(table, read(folder / "truth_coarse.csv"))
        figures["coarse"] = percent(rough, LINKED & (KM <= COARSE_KM))
    if (folder / "parishes.csv").exists() and "parish" in table.columns:
        links = with_error(table.filter(LINKED), parish_points(folder), on="parish")
        figures["astray"] = percent(links, KM > ASTRAY_KM)
    return figures


def stated(table: pl.DataFrame, folder: Path) -> float:
    """The mean probability of the links that `precision` counts."""
    links = with_error(table.filter(LINKED), read(folder / "truth.csv"))
    return _rounded(links.select(100 * PROBABILITY.mean()).item())


def parish_points(folder: Path) -> pl.DataFrame:
    located = read(folder / "parishes.csv").drop_nulls("lat")
    return located.select("lat", "lon", parish="name").unique("parish", keep="last")


def _rounded(value: float | None) -> float:
    return math.nan if value is None else round(value, 1)
