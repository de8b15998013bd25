"""Each reader and each export. A ratio is against CSV."""

import gzip
import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl
import pyogrio
import shapely

import hiski_linker
from benchmarks.speed.bench import Bench, Row, Timing
from fixtures.countries import Recipe, generate
from hiski_linker.files.exports import WRITERS, write_table

ROWS = 200_000


def records(bench: Bench) -> Iterator[Row]:
    """Reading records"""
    table = generate(Recipe(rows=bench.scaled(ROWS))).records
    files = _record_files(table, bench.scratch)
    return _against_first((path.name, bench.job("read_records", path)) for path in files)


def gazetteers(bench: Bench) -> Iterator[Row]:
    """Reading a gazetteer"""
    table = generate(Recipe(villages=100, entries=bench.scaled(ROWS))).gazetteer
    files = _gazetteer_files(table, bench.scratch)
    return _against_first((path.name, bench.job("read_gazetteer", path)) for path in files)


def exports(bench: Bench) -> Iterator[Row]:
    """Writing geocoded records"""
    country, geocoded = generate(Recipe(rows=bench.scaled(ROWS))), bench.scratch / "in.parquet"
    hiski_linker.link(country.records, country.gazetteer).table.write_parquet(geocoded)
    return _against_first(
        (ending, bench.job("export", geocoded, bench.scratch / f"out{ending}"))
        for ending in WRITERS
    )


def _against_first(timings: Iterable[tuple[str, Timing]]) -> Iterator[Row]:
    first = None
    for name, timing in timings:
        yield timing.row(name, first) | {"rows": f"{int(timing.output):,}"}
        first = first or timing


def _record_files(table: pl.DataFrame, folder: Path) -> Iterator[Path]:
    for name, content in {
        "utf-8.csv": table.write_csv().encode(),
        "windows-1252.csv": table.write_csv(separator=";").encode("cp1252"),
        "utf-16.tsv": table.write_csv(separator="\t").encode("utf-16"),
        "utf-8.csv.gz": gzip.compress(table.write_csv().encode(), 6),
    }.items():
        (folder / name).write_bytes(content)
        yield folder / name
    yield from _exported(table, folder, "records.xlsx", "records.parquet")


def _gazetteer_files(table: pl.DataFrame, folder: Path) -> Iterator[Path]:
    endings = (".csv", ".xlsx", ".parquet", ".geojson", ".gpkg", ".lp.json", ".lp.tsv")
    yield from _exported(table, folder, *(f"places{ending}" for ending in endings))
    yield from _geonames(table, folder)
    yield _land_survey(table, folder / "land-survey.json")
    points = pl.Series("geometry", shapely.to_wkb(shapely.points(table["lon", "lat"].to_numpy())))
    layer = table.drop("lat", "lon").with_columns(points).to_arrow()
    for path in (folder / "places.shp", folder / "places.gml"):
        pyogrio.write_arrow(
            layer, path, geometry_name="geometry", geometry_type="Point", crs="EPSG:4326"
        )
        yield path


def _exported(table: pl.DataFrame, folder: Path, *names: str) -> Iterator[Path]:
    for name in names:
        write_table(table, folder / name, source_title="Made-up places", source_year=2000)
        yield folder / name


def _geonames(table: pl.DataFrame, folder: Path) -> Iterator[Path]:
    dump, archive = folder / "geonames.txt", folder / "geonames.zip"
    rest = ("P", "PPL", "XX", "", "01", "", "", "", "0", "", "100", "UTC", "2020-01-01")
    columns = (
        pl.int_range(pl.len()),
        "name",
        pl.col("name").alias("ascii"),
        "alt_names",
        "lat",
        "lon",
    )
    fixed = (pl.lit(value).alias(str(number)) for number, value in enumerate(rest))
    table.select(*columns, *fixed).write_csv(
        dump, separator="\t", include_header=False, quote_style="never"
    )
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.write(dump, dump.name)
    yield from (dump, archive)


def _land_survey(table: pl.DataFrame, path: Path) -> Path:
    features = [
        {
            "type": "Feature",
            "properties": {
                "placeId": number,
                "placeType": 3010110,
                "name": [{"spelling": name, "language": "fin"}],
            },
            "geometry": {"type": "Point", "coordinates": point},
        }
        for number, (name, *point) in enumerate(table["name", "lon", "lat"].rows())
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path
