"""The World Historical Gazetteer's upload formats: Linked Places 1.3 and LP-TSV 0.5."""

import hashlib
import json
import re
from pathlib import Path
from urllib.parse import quote, unquote

import polars as pl

from hiski_linker.files.exports.export import CERTAIN, Export, as_json
from hiski_linker.files.exports.geojson import shape, write_collection
from hiski_linker.files.exports.tabular import defuse

CONTEXT = (
    "https://raw.githubusercontent.com/LinkedPasts/linked-places/master/"
    "linkedplaces-context-v1.1.jsonld"
)
# An id that means something outside its own gazetteer: a URI, or one with an authority's prefix.
_PUBLIC_ID = r"^(https?://|(bnf|cerl|dbp|gn|gnd|gov|loc|pl|tgn|viaf|wd|wp):)[^\s;#]+$"
# The World Historical Gazetteer's ids hold 100 characters. The scheme and the row take the rest.
_TITLE_IN_ID = 73
LP_TSV_COLUMNS = (
    *("id", "title", "title_source", "fclasses", "variants", "matches", "description"),
    *("attestation_year", "lon", "lat"),
)
_NUMBER = pl.int_range(1, pl.len() + 1)


def write_linked_places(export: Export, path: Path) -> None:
    title, year = _title(export), export.source_year
    citations = pl.concat_list(pl.struct(label=pl.lit(export.source_title), year=pl.lit(year)))
    link = pl.struct(type=pl.lit("closeMatch"), identifier=_match(export))
    # The specification allows a null geometry, but older validators do not. All take an empty one.
    geometry = shape(export, _certainty(export).alias("certainty"))
    members = {
        "@id": as_json(_id_prefix(str(export.source_title)) + _NUMBER.cast(str)),
        "type": pl.lit('"Feature"'),
        "properties": as_json(
            pl.struct(title=title, fclasses=pl.concat_list(_class(export)), record=pl.struct("*"))
        ),
        "when": pl.lit(json.dumps({"timespans": [{"start": {"in": f"{year:04}"}}]})),
        "names": as_json(pl.concat_list(pl.struct(toponym=title, citations=citations))),
        "geometry": pl.when(geometry.is_not_null())
        .then(as_json(geometry))
        .otherwise(pl.lit('{"type":"GeometryCollection","geometries":[]}')),
        "links": pl.when(_match(export).is_not_null())
        .then(as_json(pl.concat_list(link)))
        .otherwise(pl.lit("[]")),
    }
    body = pl.concat_str([f'"{key}":' + value for key, value in members.items()], separator=",")
    write_collection(export.flat(), "{" + body + "}", path, **{"@context": CONTEXT})


def write_lp_tsv(export: Export, path: Path) -> None:
    title, modern = _title(export), export.column("geo_name").cast(pl.String)
    level, radius = export.column("geo_level"), export.column("geo_radius_km")
    text = {
        "title": title,
        "title_source": pl.lit(export.source_title),
        "fclasses": _class(export),
        "variants": pl.when(modern != title).then(modern.str.replace_all("[;@]", "")),
        "matches": _match(export),
        "description": pl.format(
            "Point of the {} ({}), good to {} km", level, _certainty(export), radius
        ),
    }
    export.flat().select(
        id=_NUMBER,
        **{name: _unquoted(cell) for name, cell in text.items()},
        attestation_year=export.source_year,
        lon=export.lon,
        lat=export.lat,
    ).sink_csv(path, separator="\t", quote_style="never", float_scientific=False)


def _id_prefix(source_title: str) -> str:
    """A long title is cut, and a digest of the whole keeps two sources' ids apart."""
    name = quote(source_title)
    if len(name) > _TITLE_IN_ID:
        digest = hashlib.sha256(source_title.encode()).hexdigest()[:12]
        start = re.sub("%.?$", "", name[: _TITLE_IN_ID - len(digest) - 1])
        name = f"{quote(unquote(start, errors='ignore'))}-{digest}"
    return f"urn:hiski-linker:{name}:"


def _unquoted(cell: pl.Expr) -> pl.Expr:
    """LP-TSV has no quoting, yet its readers take a cell that starts with " for a quoted one."""
    line = cell.str.replace_all(r"[\t\r\n]+", " ")
    return defuse(line.str.replace(r'^(\s*)"([^"]*)"', "${1}“${2}”").str.replace(r'^\s*"', "“"))


def _title(export: Export) -> pl.Expr:
    """The finest name that a row has."""
    names = (export.column(name).cast(pl.String) for name in export.titles)
    tidy = (name.str.replace_all(r"\s+", " ").str.strip_chars().replace("", None) for name in names)
    return pl.coalesce(*tidy, pl.lit("Unnamed place"))


def _class(export: Export) -> pl.Expr:
    """GeoNames' feature class: A for an area, S for a farm and P for a village."""
    level = export.column("geo_level").cast(pl.String)
    placed = export.column("geo_status").cast(pl.String).is_in(["linked", "manual"])
    return (
        pl.when(level == "farm")
        .then(pl.lit("S"))
        .when(placed & level.is_in(["parish", "region", "country"]))
        .then(pl.lit("A"))
        .otherwise(pl.lit("P"))
    )


def _certainty(export: Export) -> pl.Expr:
    status = export.column("geo_status").cast(pl.String)
    likely = export.column("geo_probability", "probability").cast(pl.Float64) >= CERTAIN
    return (
        pl.when(status.is_in(["ambiguous", "not_found"]))
        .then(pl.lit("uncertain"))
        .when(likely | (status == "manual"))
        .then(pl.lit("certain"))
        .otherwise(pl.lit("less-certain"))
    )


def _match(export: Export) -> pl.Expr:
    entry = export.column("geo_id").cast(pl.String)
    return pl.when(entry.str.contains(_PUBLIC_ID)).then(entry)
