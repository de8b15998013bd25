"""The words that stand beside place names, from the files in `languages`. They name no
place but the continents.

These are only what is known before a file is read: a file and its gazetteer teach more.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

_LANGUAGES = [
    tomllib.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("languages").glob("*.toml"))
]


def _words(*keys: str) -> tuple[str, ...]:
    """Those of every language. Several keys lead into a table."""
    found: list[Any] = _LANGUAGES
    for key in keys:
        found = [table[key] for table in found if key in table]
    return tuple(dict.fromkeys(word for words in found for word in words))


JOINING_WORDS = _words("joining")
"""What follows one may be a wider or a nearby place: Wing near Uppingham."""

LEADING_WORDS = (*JOINING_WORDS, *_words("leading"))
"""Before a name, these are no part of it."""

STRAY_WORDS = _words("stray")
"""Those that people leave alone between commas. The others may be towns, as Van is."""

RIVER_WORDS = _words("river")
"""What follows one tells namesakes apart, and is seldom a place: Newcastle under Lyme."""

ARTICLES, OTHER_NAME_WORDS = _words("articles"), _words("other_name")

AREA_FIRST_WORDS = _words("area_first")
"""What follows one is an area: Piaseczno parafia Kiczki."""

AREA_WORDS, TOWN_WORDS = (*_words("area"), *AREA_FIRST_WORDS), _words("town")
"""A name with one of these means the area, or the town."""

GENERIC_WORDS = _words("generic")
"""These start many names, and are none by themselves."""

SEAT_WORDS = _words("seat")
"""Such a building is often named after its village: Kimbolton Castle."""

BUILDING_WORDS, BUILDING_ENDINGS = (*_words("building"), *SEAT_WORDS), _words("building_endings")
STREET_FIRST_WORDS, DEDICATIONS = _words("street_first"), _words("dedication")
"""A part that has, ends in, starts with or is one of these is a building or a street."""

REMARK_WORDS, CAPITAL_REMARKS = _words("remark"), _words("capital_remark")
"""With a number, or in capitals, these are no part of a name: Ward 5, and RD."""

UNKNOWN_WORDS, MONTHS = _words("unknown"), _words("months")
"""These name no place."""

CONTINENTS = _words("continents")
"""No gazetteer has these as areas, and their namesakes are hamlets."""

ENDINGS = _words("endings")
"""Generic elements that names take and lose without a space."""

DITTO_PATTERNS, CHURCH_VILLAGE_PATTERNS = _words("ditto"), _words("church_village")

SHORT_WORDS = {short: _words("short", short) for short in _words("short")}
"""Before a name, each of these is written out or shortened at will."""

IN_FINNISH = {old: new for each in _LANGUAGES for old, new in each.get("finnish", {}).items()}
"""The Finnish for patterns in Swedish clerks' names."""

# Neighbouring places often differ in just one side of one of these scales.
_SCALES = (
    ("north", "south", "east", "west"),
    *(("great", "little"), ("upper", "lower"), ("old", "new")),
    *(("front", "back"), ("inner", "outer")),
)
_BITS = {side: 1 << bit for bit, side in enumerate(side for sides in _SCALES for side in sides)}
CONTRAST_BITS = {word: bit for side, bit in _BITS.items() for word in _words("sides", side)}
CONTRAST_SCALES = [sum(_BITS[side] for side in sides) for sides in _SCALES]
"""The bits of each scale's sides."""

COMPASS_WORDS = tuple(word for word, bit in CONTRAST_BITS.items() if bit & CONTRAST_SCALES[0])


def any_of(words: tuple[str, ...] | list[str]) -> str:
    """A pattern for any one of these words."""
    return _any_of(tuple(words))


@cache
def _any_of(words: tuple[str, ...]) -> str:
    return "(?:" + "|".join(pl.escape_regex(word) for word in words) + ")"


_STEMS = any_of(sorted((word for word in CONTRAST_BITS if len(word) > 2), key=len, reverse=True))
_COMPOUND = re.compile(rf"^({_STEMS})\w{{4,}}$")
_TAKES_SIDE = rf"{_COMPOUND.pattern}|(^| ){any_of([*CONTRAST_BITS])}( |$)"


def contrasts(name_words: pl.Series) -> pl.Series:
    """A bit for each side that a name takes, by a whole word or the start of a long compound."""
    bits, rows = np.zeros(len(name_words), np.uint16), name_words.str.contains(_TAKES_SIDE)
    bits[rows.to_numpy()] = [
        sum({CONTRAST_BITS.get(word, 0) for word in _COMPOUND.findall(name) or name.split(" ")})
        for name in name_words.filter(rows).to_list()
    ]
    return pl.Series("contrast", bits)
