"""Words for the type codes that candidates most often bear, in GeoNames and the Land Survey."""

import re

import polars as pl

_WORDS = {
    "populated place": ("P", "PPL", "PPLS"),
    "administrative seat": ("PPLA", "PPLA2", "PPLA3", "PPLA4", "PPLA5", "PPLG"),
    "capital": ("PPLC",),
    "farm village": ("PPLF",),
    "locality": ("PPLL", "LCTY"),
    "former settlement": ("PPLH", "PPLQ", "PPLW"),
    "part of a town": ("PPLX", "3020105"),
    "urban area": ("3010105",),
    "village": ("3010110",),
    "other settlement": ("3999999",),
    "farm": ("FRM", "FRMS"),
    "house": ("HSE", "3030105"),
    "church": ("CH", "4030105"),
    "administrative area": ("A", "ADM1", "ADM2", "ADM3", "ADM4", "ADM5", "ADMD"),
    "former administrative area": ("ADM1H", "ADM2H", "ADM3H", "ADM4H", "ADMDH"),
    "country": ("PCL", "PCLI", "PCLD", "PCLF", "PCLS", "PCLIX"),
    "former country": ("PCLH",),
    "territory": ("TERR",),
    "region": ("RGN", "RGNH"),
    "parish": ("PRSH",),
    "estate": ("EST",),
    "castle": ("CSTL",),
    "cemetery": ("CMTY",),
    "municipality": ("4010125",),
    "island": ("ISL", "1010110"),
    "lake": ("LK",),
    "stream": ("STM",),
    "hill": ("HLL",),
}
_BY_CODE = {code: words for words, codes in _WORDS.items() for code in codes}


def type_in_words(code: str | None) -> str | None:
    """Any other type stays as its gazetteer gives it."""
    return code and _BY_CODE.get(re.sub(r"^[A-Z]\.", "", code), code)


def with_types_in_words(entries: pl.DataFrame) -> pl.DataFrame:
    return entries.with_columns(
        type=pl.Series(map(type_in_words, entries["type"]), dtype=pl.String)
    )
