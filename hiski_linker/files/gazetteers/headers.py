"""The usual headers of gazetteers, beyond those that they share with other tables."""

import re

from hiski_linker.files.tables import headers
from hiski_linker.files.tables.headers import words

# In each list, an earlier header is preferred to a later one.
ID = (*words("id, osm id, full id"), *headers.ID, *words("item, qid, kennung, identifiant"))
NAME = (*headers.NAME, *headers.VILLAGE)
NAME_OR_AREA = (*headers.FARM, *headers.TOWN, *headers.PARISH)
TYPE = (*headers.TYPE, *words("place, instance of, instance, fclasses"))
POPULATION = words(
    "population, pop, inhabitants, pop total, pop max, väkiluku, asukasluku, asukkaita, folkmängd, "
    "invånare, befolkning, innbyggere, indbyggere, einwohner, einwohnerzahl, inwoners, habitants, "
    "población, habitantes, popolazione, abitanti, população, ludność, население"
)
START = words(
    "start, start year, start date, begin, valid from, from year, year from, inception, founded, "
    "alku, alkuvuosi, perustettu, startår, beginn, gültig von, beginjaar, début, inicio"
)
END = words(
    "end, end year, end date, valid to, valid until, to year, year to, dissolved, abolished, "
    "loppu, loppuvuosi, lakkautettu, slutår, ende, gültig bis, eindjaar"
)
PARENT_ID = words("parent id, enclosed by")
PARENT_NAME = words("parent name, parent, within, part of, located in, admin")
COUNTRY = (*headers.COUNTRY, "ccodes")
_MUNICIPALITY = words(
    "municipality, kunta, kommun, kommune, gemeinde, gemeente, commune, municipio, comune, gmina"
)
_DISTRICT = words("hundred, district, district borough, kihlakunta, härad, herred, amt, bezirk")
_COUNTY = words("county, county name, county unitary, shire, lääni, län, kreis, landkreis")
AREAS = {
    "parish": tuple(name for name in headers.PARISH if name not in _MUNICIPALITY + _DISTRICT),
    "municipality": _MUNICIPALITY,
    "district": _DISTRICT,
    "county": _COUNTY,
    "region": tuple(name for name in headers.REGION if name not in _COUNTY),
}
"""The kinds of area that a column may name, as a rule narrowest first."""

EXPECTED = (
    *ID,
    *NAME,
    *NAME_OR_AREA,
    *headers.ALT_NAMES,
    *headers.TYPE,
    *POPULATION,
    *headers.COORDINATES,
)

OTHER_NAME = re.compile(
    r"(?:name|nimi|namn|navn|naam|nom|nombre|nome|nazwa|label)"
    r"(?:[_ .][a-z]{2}|:[a-z]{2,3}(?:[-_][a-z]+)?|_(?:alt|old|fin|swe|eng|deu|ger|fra|rus|lat))"
    r"|(?:old|alt|loc|official|short|int|nat|reg|former|historic|historical)[_ ]?name"
    r"(?:_\d|:[a-z]{2,3})?(?::(?P<start>\d{4})?-+(?P<end>\d{4})?)?"
    r"|parallel[_ ]?names?(?:[._].*spelling)?|\w*altlabel",
    re.IGNORECASE,
)
"""Such as name_sv, OpenStreetMap's name:de and old_name:1900-1945, and Wikidata's itemAltLabel."""
