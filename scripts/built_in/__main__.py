"""Build the built-in gazetteer from its pinned sources, into hiski_linker/gazetteer/data."""

import argparse
import hashlib
import json
from pathlib import Path

import polars as pl

from hiski_linker.gazetteer.sites import cell_keys
from hiski_linker.gazetteer.tables import as_entries
from hiski_linker.gazetteer.world import DATA
from hiski_linker.solver.geometry import to_space
from scripts.built_in import areas, towns
from scripts.built_in.points import Land
from scripts.built_in.shapes import read_shapes
from scripts.built_in.sources import Sources
from scripts.built_in.villages import read_villages

PATCH_KM = 10.0


def build(sources: Sources) -> dict[str, pl.DataFrame]:
    listed = towns.read_areas(sources)
    known = pl.concat([areas.read_countries(sources), listed], how="diagonal")
    larger = towns.without_areas_names(towns.read_towns(sources, listed), known)
    shapes = read_shapes(sources, larger, listed)
    places = pl.concat([larger, read_villages(sources, larger)], how="diagonal")
    large = [f"gn:{town['geonameid']}" for town in sources.geonames("cities15000")]
    places = places.with_columns(
        is_large=pl.col("id").is_in(large), type=pl.lit("P"), is_area=False
    )
    # One place stands for each patch of an area, so that a city's suburbs do not draw its point.
    patch = pl.lit(cell_keys(to_space(places.select("lat", "lon").to_numpy()), PATCH_KM))
    places = places.with_columns(is_first=pl.struct("code", patch).is_first_distinct())
    facts, land = areas.Facts.read(sources, known, larger), Land(shapes, places)
    wider = areas.with_former_borders(
        areas.todays_areas(known, facts, shapes, places, land), areas.old_lands(facts, places, land)
    )
    names = (
        pl.col("names")
        .list.drop_nulls()
        .list.filter(pl.element() != "")
        .list.unique(maintain_order=True)
    )
    named = pl.concat(wider, how="diagonal_relaxed").with_columns(
        name=names.list.first(), alt_names=names.list.slice(1)
    )
    everything = pl.concat([places, named], how="diagonal_relaxed").sort("id")
    everything = everything.with_columns(within=areas.within_of(pl.col("code")))
    assert everything["id"].is_unique().all(), everything.filter(pl.col("id").is_duplicated())
    ids = everything.filter("is_area").select("code", "id")
    return {
        "places": as_entries(everything),
        "countries": as_entries(everything.filter("is_country")),
        "shapes": shapes.join(ids, "code", "left", maintain_order="left").select(
            "kind", "id", "outline"
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.built_in", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the sources are fetched to, and kept")
    sources = Sources(parser.parse_args().folder.resolve())
    sources.fetch()
    tables = build(sources)
    for name, table in tables.items():
        path = DATA / f"{name}.parquet"
        table.rechunk().write_parquet(path, compression_level=19, statistics=False)
        print(f"{path.name}: {table.height:,} rows, {path.stat().st_size / 1e6:.1f} MB")
    sha256 = hashlib.sha256((DATA / "places.parquet").read_bytes()).hexdigest()
    about = {"size": tables["places"].height, "sha256": sha256}
    (DATA / "places.json").write_text(json.dumps(about) + "\n", "utf-8")


main()
