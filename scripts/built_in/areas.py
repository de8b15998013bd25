"""The countries, today's areas and the old lands, as entries."""

import math
import tomllib
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from scripts.built_in.points import Land
from scripts.built_in.sources import Sources

FACTS = Path(__file__).with_name("facts")
# Those of Europe's archives, and the world's largest. Each further one adds chance matches.
LANGUAGES = (
    "en fi sv de nl fr es pt it da nb nn is et lv lt pl cs sk hu sl hr sr ro bg el ru uk be tr "
    "ca cy ga sq af he ar fa hi id zh ja ko"
)
# Where people write an area's ISO 3166-2 code, by the depth of the area.
CUSTOMARY_CODES = {1: "AU BR CA CH DE MX NL SE US", 2: "ES FR IT"}
BRITISH = ("GB.ENG", "GB.SCT", "GB.WLS", "GB.NIR")  # people name these as they name countries
LEAST_RADIUS_KM = 10.0  # of a country
UNNAMED = r"^FI\..*\."  # Finland's sub-regions are statistical, and would be taken for their towns
MOST_PEOPLE = 0.75
_OLD_TYPES = {"county": "A.ADM2H", "state": "A.ADM1H", "country": "A.PCLH"}


def depth_of(code: pl.Expr) -> pl.Expr:
    return code.str.count_matches(".", literal=True)


def within_of(code: pl.Expr) -> pl.Expr:
    """GB.ENG as admin1:#ENG|country:#GB."""
    parts = code.str.splitn(".", 3).struct
    coded = (f"{kind}:#" + parts[at] for at, kind in ((2, "admin2"), (1, "admin1"), (0, "country")))
    return pl.concat_str(coded, separator="|", ignore_nulls=True).replace("", None)


def read_countries(sources: Sources) -> pl.DataFrame:
    """`id`, `names`, `code`, `people` and `km2`."""
    from babel import Locale

    languages = [Locale.parse(language).territories for language in LANGUAGES.split()]
    official = dict(
        sources.localis("countries", "name", "iso", "iso3", "number", "official")[
            "iso", "official"
        ].rows()
    )
    rows = []
    for country in sources.geonames("countries"):
        code = country["iso"]
        names = [
            country["name"].strip(),
            official.get(code),
            *(each.get(code) for each in languages),
        ]
        names += [code, country["iso3"]]
        size = country["population"], float(country["areakm2"])
        rows.append((f"gn:{country['geonameid']}", names, code, *size))
    return pl.DataFrame(rows, ["id", "names", "code", "people", "km2"], orient="row")


@dataclass(frozen=True)
class Facts:
    """Our own table. An area is referred to by its name or code, after "CC:" if it is abroad."""

    names: pl.DataFrame  # `code` and `more`
    old: pl.DataFrame  # `id`, `names`, `type`, the `codes` that it is made of, `town`, `radius_km`

    @classmethod
    def read(cls, sources: Sources, areas: pl.DataFrame, towns: pl.DataFrame) -> "Facts":
        listed = sources.localis("subdivisions", "name", "iso", "code").drop_nulls("code")
        held = {".".join(code.split(".")[:n]) for code in towns["code"].unique() for n in (2, 3)}
        by_name: dict[str, list[str]] = {}
        for name, code in listed.filter(pl.col("code").is_in(held))["name", "code"].rows():
            by_name.setdefault(f"{code[:2]}:{name}", []).append(code)
        largest = towns.sort("population", "id", descending=True, nulls_last=True)
        by_town = dict(largest.reverse().select(pl.format("{}:{}", "country", "name"), "id").rows())
        codes = set(areas["code"])

        def qualified(reference: str, country: str) -> str:
            return reference if reference[2:3] == ":" else f"{country}:{reference}"

        def code_of(reference: str, country: str) -> str:
            if reference.removesuffix(":") in codes and (reference[2:3] in (".", ":")):
                return reference.removesuffix(":")
            [code] = by_name[qualified(reference, country)]
            return code

        names, old = [], []
        for path in sorted(FACTS.glob("*.toml")):
            facts = tomllib.loads(path.read_text("utf-8"))
            country = facts["country"]
            names += [(code_of(key, country), more) for key, more in facts.get("names", {}).items()]
            for land in facts.get("old", []):
                parts = sorted({code_of(part, country) for part in land.get("of", [])})
                town = by_town[qualified(land["around"], country)] if "around" in land else None
                own = f"old:{country}-{land['names'][0]}"
                old.append(
                    (
                        own,
                        land["names"],
                        _OLD_TYPES[land["rank"]],
                        parts,
                        town,
                        land.get("radius_km"),
                    )
                )
        columns = ["id", "names", "type", "codes", "town", "radius_km"]
        more = pl.DataFrame(names, ["code", "more"], orient="row").explode("more")
        return cls(
            more.group_by("code", maintain_order=True).agg("more"),
            pl.DataFrame(old, columns, orient="row", infer_schema_length=None),
        )


def with_former_borders(today: pl.DataFrame, old: pl.DataFrame) -> list[pl.DataFrame]:
    """Settle each name that an old land shares with an area that it overlaps.

    It is the area's, whose borders have moved, if that is a country, is mainly called so, or has
    most of the old land's people. An old land whose first name goes so is no entry of its own.
    """
    names, depth = pl.col("names"), depth_of(pl.col("code"))
    own, part = "|" + within_of(pl.col("code")), "|" + pl.col("part")
    lands = old.select("id", "type", "made_of", "names", "population", name=names).explode("name")
    areas = today.select("code", main=names.list.first(), people="population", name=names)
    pairs = (
        lands.join(areas.explode("name").unique(), "name")
        .with_columns(part="made_of")
        .explode("part")
        .filter(own.str.ends_with(part) | part.str.ends_with(own))
        .filter((pl.col("type") == _OLD_TYPES["country"]) == (depth == 0))
        .unique(["id", "code", "name"])
        .sort("id", "code", "name")
    )
    is_heir = (depth == 0) | (pl.col("main") == pl.col("name"))
    is_heir |= (pl.col("people") >= MOST_PEOPLE * pl.col("population")).fill_null(False)
    pairs = pairs.with_columns(is_heir=is_heir.any().over("id", "code"))
    heirs = pairs.filter("is_heir").with_columns(is_same=pl.col("name") == names.list.first())
    former = heirs.group_by("code").agg(
        pl.col("made_of").list.explode().unique().sort(),
        more=names.filter("is_same").list.explode(),
    )
    yielded = pairs.filter(~pl.col("is_heir")).group_by("code").agg(less="name")
    taken = heirs.group_by("id").agg(pl.any("is_same"), less="name")
    kept = names.list.set_difference(pl.col("less").fill_null([]))
    today = today.join(former, "code", "left").join(yielded, "code", "left")
    old = old.join(taken, "id", "left").filter(~pl.col("is_same").fill_null(False))
    return [
        today.with_columns(_in_order(kept).list.concat(pl.col("more").fill_null([]))),
        old.with_columns(_in_order(kept)),
    ]


def _in_order(kept: pl.Expr) -> pl.Expr:
    """A set's order is not to be relied on."""
    return pl.concat_list(pl.col("names").list.first(), kept.list.sort())


def members_of(places: pl.DataFrame) -> pl.DataFrame:
    """`area` and `place`, for every area that holds each place."""
    parts = pl.col("code").str.split(".")
    held = (parts.list.head(n).list.join(".") for n in (1, 2, 3))
    numbered = places.select(area=pl.concat_list(held).list.unique(), place=pl.int_range(pl.len()))
    return numbered.explode("area")


def todays_areas(
    areas: pl.DataFrame, facts: Facts, shapes: pl.DataFrame, places: pl.DataFrame, land: Land
) -> pl.DataFrame:
    """Those that have a place or an outline, which gives them a point."""
    members = members_of(places)
    is_country = (depth_of(pl.col("area")) == 0) | pl.col("area").is_in(BRITISH)
    # A country's point is amid its large towns, since lists of smaller ones are uneven.
    is_large, is_first = (pl.lit(places[name]).gather("place") for name in ("is_large", "is_first"))
    middles = land.middles(
        members.with_columns(counted=pl.when(is_country).then(is_large).otherwise(is_first))
    )
    empty = [
        (code, *reversed(outline.point_on_surface().coords[0]))
        for code, outline in land.outlines.items()
        if code not in middles["area"]
    ]
    empty = pl.DataFrame(empty, ["area", "lat", "lon"], orient="row").with_columns(
        pl.col("lat", "lon").round(4)
    )
    code, depth = pl.col("code"), depth_of(pl.col("code"))
    is_customary = pl.any_horizontal(
        (depth == n) & code.str.head(2).is_in(countries.split())
        for n, countries in CUSTOMARY_CODES.items()
    )
    names = pl.concat_list(
        "names",
        pl.col("drawn").fill_null([]),
        pl.col("more").fill_null([]),
        pl.when(is_customary).then(pl.col("iso").str.slice(3)),
    )
    # A country of one town still has some breadth: at least half that of a disc of its area.
    least_km = ((pl.col("km2").fill_null(0) / math.pi).sqrt() / 2).round(1).clip(LEAST_RADIUS_KM)
    is_country = (depth == 0) | code.is_in(BRITISH)
    return (
        areas.join(pl.concat([middles, empty], how="diagonal"), left_on="code", right_on="area")
        .join(shapes.drop_nulls("names").select("code", drawn="names"), "code", "left")
        .join(facts.names, "code", "left")
        .filter(~code.str.contains(UNNAMED))
        .select(
            *("id", "code", "lat", "lon"),
            names=names,
            population=pl.max_horizontal("people", "population").replace(0, None),
            type=pl.when(depth == 0).then(pl.lit("A.PCLI")).otherwise(pl.format("A.ADM{}", depth)),
            is_area=True,
            radius_km=pl.when(is_country).then(pl.max_horizontal("radius_km", least_km)),
            is_country=is_country,
        )
    )


def old_lands(facts: Facts, places: pl.DataFrame, land: Land) -> pl.DataFrame:
    """Each lies within the narrowest area that holds all of its parts, or its town."""
    parts = facts.old.select(area="id", part="codes").explode("part")
    members = parts.join(members_of(places).rename({"area": "part"}), "part")
    members = members.unique(["area", "place"]).with_columns(
        counted=pl.lit(places["is_first"]).gather("place")
    )
    middles = land.middles(members).drop("radius_km")
    towns = places.select("lat", "lon", "code", town="id")
    found = facts.old.join(towns, "town", "left").join(
        middles, left_on="id", right_on="area", how="left"
    )
    holders = [_common_area(codes or [code]) for codes, code in found["codes", "code"].rows()]
    return found.select(
        *("id", "names", "type", "population"),
        pl.col("radius_km").cast(pl.Float64),
        *(pl.coalesce(axis, f"{axis}_right") for axis in ("lat", "lon")),
        code=pl.Series(holders, dtype=pl.String),
        is_area=False,
        made_of=pl.when(pl.col("codes").list.len() > 0).then(
            pl.col("codes").list.eval(within_of(pl.element()))
        ),
    )


def _common_area(codes: list[str]) -> str | None:
    """Above the parts themselves: a land that was most of one county is not within that county."""
    paths = [code.split(".")[:-1] for code in codes]
    shared = [step[0] for step in zip(*paths, strict=False) if len(set(step)) == 1]
    return (
        ".".join(shared)
        if len({path[0] if path else "" for path in paths}) == 1 and shared
        else None
    )
