"""Names for GeoNames' first-level areas, of which the installed towns have only the codes."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import polars as pl
import pycountry
from anyascii import anyascii

from hiski_linker.gazetteer import world

# An area is named after one of its largest towns. A small namesake is chance.
LARGEST_TOWNS = 3
# Russia's Tver gives Tverskaya. A shorter stem would begin many names.
LEAST_STEM = 4
LONGEST_ENDING = 6


def regions() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "regions.toml").read_text("utf-8"))


def first_level_areas(towns: pl.DataFrame) -> pl.DataFrame:
    """`id`, `names`, `country` and `admin1` for each area that is surely one of ISO 3166-2's."""
    largest = towns.drop_nulls("admin1").sort("population", "id", descending=True, nulls_last=True)
    seats, rows = regions()["seats"], []
    is_large = pl.int_range(pl.len()).over("country", "admin1") < LARGEST_TOWNS
    largest = largest.select("name", "alt_names", "population", "country", "admin1", large=is_large)
    for (country,), own in largest.group_by("country", maintain_order=True):
        listed = {
            area.code[3:]: area for area in pycountry.subdivisions.get(country_code=country) or ()
        }
        given = {code: text.split("|") for code, text in seats.get(country, {}).items()}
        known = {code: named(own, town).get("admin1", "") for code, (town, *_) in given.items()}
        for code, admin1 in _match(listed, own, known).items():
            if code in listed:
                names = [*map(_plain, world.translations([listed[code].name], "iso3166-2"))]
                names += [*given.get(code, ())[1:], *filter(str.isalpha, [code] * (len(code) > 1))]
                rows.append((f"iso:{country}-{code}", names, country, admin1))
    return pl.DataFrame(rows, ["id", "names", "country", "admin1"], orient="row")


def named(towns: pl.DataFrame, name: str) -> dict[str, Any]:
    """The most populous town so called. GeoNames may change which of its names is the main one."""
    found = towns.filter(name=name)
    if found.is_empty():
        found = towns.filter(pl.col("alt_names").list.contains(name))
    if found.is_empty():
        return {}
    return found.sort("population", descending=True, nulls_last=True).row(0, named=True)


def _match(listed: dict[str, Any], towns: pl.DataFrame, known: dict[str, str]) -> dict[str, str]:
    """The admin1 code of each ISO code: as `known`, as the code itself, or by namesake towns."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    stems = _stems(towns)
    # A city with rights of its own would lend its name to the county around it.
    for area in (area for area in listed.values() if "city" not in area.type.lower()):
        top = area
        while top.parent:
            top = top.parent
        if admin1 := next((stems[stem] for stem in _beginnings(area.name) if stem in stems), None):
            votes[top.code[3:]][admin1] += 1
    found = {
        code: admin1
        for code, counts in votes.items()
        for admin1, count in counts.items()
        if count > counts.total() * 2 / 3
    }
    # Letters agree by design, and numbers often by chance, unless the namesakes bear them out.
    codes = set(towns["admin1"])
    same = {code for code, area in listed.items() if code in codes and not area.parent}
    borne_out = len(found) > 2 and all(code == admin1 for code, admin1 in found.items())
    known = {
        code: code
        for code in same
        if borne_out or (code.isalpha() and found.get(code, code) == code)
    } | known
    taken = Counter([*found.values()])
    return {
        code: admin1
        for code, admin1 in found.items()
        if taken[admin1] == 1 and admin1 not in known.values()
    } | known


def _stems(towns: pl.DataFrame) -> dict[str, str]:
    """The admin1 code that each name of a large town stands for, the most populous counting."""
    stems: dict[str, str] = {}
    for name, others, admin1 in towns.filter("large")["name", "alt_names", "admin1"].rows():
        for each in (name, *others):
            stems.setdefault(_letters(each), admin1)
    return stems


def _beginnings(name: str) -> Iterator[str]:
    """The whole name, and then what may be left of its first word without an ending."""
    name = _plain(name)
    yield _letters(name)
    first, *rest = map(_letters, name.split())
    if len(rest) == 1 and name.split()[1].islower():  # as län and oblast' are
        for length in range(len(first), max(LEAST_STEM, len(first) - LONGEST_ENDING) - 1, -1):
            yield from (first[:length], first[:length] + "a")


def _plain(name: str) -> str:
    """Less the standard's remarks, as in Wales [Cymru GB-CYM] and Madrid, Comunidad de."""
    return re.split(r" \[| \(|, |; ", name)[0].rstrip("*† ")


def _letters(name: str) -> str:
    return "".join(map(_plain_letter, name))


@cache
def _plain_letter(letter: str) -> str:
    return re.sub("[^a-z]", "", anyascii(letter).lower())
