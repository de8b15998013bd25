"""GeoNames' places of over 500 people, each with its areas and the names worth having."""

import polars as pl
from anyascii import anyascii

from hiski_linker.gazetteer.codes import without_airport_codes
from scripts.built_in.sources import Sources

# A smaller place is written in a foreign script only where that script was once official.
WELL_KNOWN = 50_000
_RUSSIAN = "AM AZ BA BG BY EE FI GE KG KZ LT LV MD ME MK MN PL RO RS RU TJ TM UA UZ XK"
_SCRIPTS = {
    r"\p{Cyrillic}": _RUSSIAN,
    r"\p{Greek}": "AL CY GR MK TR",
    r"\p{Hebrew}": "BY HU IL LT LV MD PL PS RO SK UA",
}
_LATIN = r"^[\p{Latin}\P{L}ʻʼʹ]+$"
_JUNK = r"://|^[\p{Latin}&&\p{Ll}][^\p{Lu}]*$|^\P{L}*$"  # "tu er ku" is made by a program


def read_areas(sources: Sources) -> pl.DataFrame:
    """GeoNames' first- and second-level areas: `id`, `names`, `code`, `iso` and `row`."""
    areas = sources.localis("subdivisions", "name", "iso", "code", "number", "type", "aliases")
    # Less the standard's remarks, as in Wales [Cymru GB-CYM] and Madrid, Comunidad de.
    plain = pl.element().str.replace(r" ?(\[|\(|, |; ).*|[*†]", "").str.strip_chars()
    names = pl.concat_list("name", pl.col("aliases").str.split("|").fill_null([]))
    # A Swedish area is called by the genitive of its name: Ljusnarsbergs kommun.
    stems = names.list.eval(pl.element().str.extract(r"(?i)^(.*[^äåö])s (?:kommun|län|stad)$"))
    names = pl.concat_list(names, stems.list.drop_nulls())
    return areas.drop_nulls(["code", "number"]).select(
        "code", "iso", "row", id="gn:" + pl.col("number"), names=names.list.eval(plain)
    )


def read_towns(sources: Sources, areas: pl.DataFrame) -> pl.DataFrame:
    """`id`, `name`, `alt_names`, `lat`, `lon`, `population`, and its narrowest area's `code`."""
    towns = pl.DataFrame(sources.geonames("cities500"), infer_schema_length=None).select(
        "name",
        pl.col("population").replace(0, None),
        id=pl.format("gn:{}", "geonameid"),
        lat="latitude",
        lon="longitude",
        country="countrycode",
        first=pl.format("{}.{}", "countrycode", "admin1code"),
        alt_names="alternatenames",
    )
    seconds = (
        sources.localis("cities", "name", "number", "areas")
        .select(id="gn:" + pl.col("number"), row=pl.col("areas").str.split("|"))
        .explode("row")
        .join(areas.select("row", second="code"), "row")
        .filter(pl.col("second").str.count_matches(".", literal=True) == 2)
        .unique("id", keep="first", maintain_order=True)
    )
    first, second = pl.col("first"), pl.col("second")
    code = pl.coalesce(
        pl.when(second.str.starts_with(first + ".")).then(second),
        pl.when(first.is_in(areas["code"].implode())).then(first),
        "country",
    )
    towns = towns.join(seconds, "id", "left", maintain_order="left").with_columns(code=code)
    return _with_useful_names(towns, sources).drop("first", "second", "row")


def _with_useful_names(towns: pl.DataFrame, sources: Sources) -> pl.DataFrame:
    in_asia_or_africa = [
        row["iso"] for row in sources.geonames("countries") if row["continentcode"] in ("AS", "AF")
    ]
    other, country = pl.col("other"), pl.col("country")
    is_own_script = country.is_in(in_asia_or_africa)
    for script, countries in _SCRIPTS.items():
        is_there = country.is_in(countries.split())
        is_own_script = pl.when(other.str.contains(script)).then(is_there).otherwise(is_own_script)
    is_foreign = ~other.str.contains(_LATIN) & ~is_own_script
    is_foreign &= pl.col("population").fill_null(0) < WELL_KNOWN
    names = (
        towns.select(
            "id", "name", "country", "population", other=without_airport_codes(pl.col("alt_names"))
        )
        .explode("other")
        .filter(other != pl.col("name"), ~other.str.contains(_JUNK))
        .with_columns(is_foreign=is_foreign)
    )
    # GeoNames also turns each such name back into Latin letters: Kanzas-Siti.
    echoes = names.filter("is_foreign").select(
        "id", other=other.map_elements(anyascii, pl.String).str.replace_all("y", "j")
    )
    kept = names.filter(~pl.col("is_foreign")).join(
        echoes, ["id", "other"], "anti", maintain_order="left"
    )
    lists = kept.group_by("id").agg(alt_names=other.unique(maintain_order=True))
    found = towns.drop("alt_names").join(lists, "id", "left", maintain_order="left")
    return found.with_columns(pl.col("alt_names").fill_null([]))


def without_areas_names(towns: pl.DataFrame, areas: pl.DataFrame) -> pl.DataFrame:
    """A town may go by the name of the state that it lies in, as New York does, but not by that
    of another in its country, or of another country."""
    wide = areas.filter(pl.col("code").str.count_matches(".", literal=True) < 2)
    wide = wide.select(area="code", other=pl.col("names").list.first())
    area = pl.col("area")
    is_inside = (pl.col("code") + ".").str.starts_with(area + ".")
    wrong = (
        towns.select("id", "code", "country", other="alt_names")
        .explode("other")
        .join(wide, "other")
        .filter(~is_inside.any().over("id", "other"))
        .filter((area.str.len_chars() == 2) | area.str.starts_with(pl.col("country")))
        .group_by("id")
        .agg(wrong="other")
    )
    names = pl.col("alt_names").list.set_difference(pl.col("wrong").fill_null([])).list.sort()
    return towns.join(wrong, "id", "left", maintain_order="left").with_columns(names).drop("wrong")
