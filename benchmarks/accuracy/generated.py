"""What no real set here can measure: farms, very old spellings and other scripts."""

from collections.abc import Iterator

import polars as pl

import hiski_linker
from benchmarks.accuracy.scoring import LINKED, against_truth, percent
from fixtures.countries import LANGUAGES, Recipe, generate

AGES = (0.25, 0.5, 1.0)


def old_spellings(villages: int) -> Iterator[dict[str, object]]:
    for language in LANGUAGES:
        for age in AGES:
            country = generate(Recipe(villages=villages, language=language, age=age))
            for method in ("joint", "paper"):
                table = hiski_linker.link(country.records, country.gazetteer, method=method).table
                yield {
                    "language": language,
                    "age": age,
                    "method": method,
                    "in gazetteer": percent(country.truth, pl.col("entry_id").is_not_null()),
                    **against_truth(table, country.truth),
                }


def farms(villages: int) -> Iterator[dict[str, object]]:
    """The same rows without and with their farm column, scored against the village's point."""
    country = generate(Recipe(villages=villages, farms=3, age=0.5))
    for column, records in (("no", country.records.drop("farm")), ("yes", country.records)):
        table = hiski_linker.link(records, country.gazetteer).table
        both = table.join(country.truth.select("id", "farm_entry_id"), on="id")
        as_farm = LINKED & (pl.col("geo_level") == "farm")
        right = as_farm & (pl.col("geo_id") == pl.col("farm_entry_id"))
        yield {
            "farm column": column,
            **against_truth(table, country.truth),
            "farms found": percent(both.drop_nulls("farm_entry_id"), right),
            "farm precision": percent(both.filter(as_farm), right),
        }
