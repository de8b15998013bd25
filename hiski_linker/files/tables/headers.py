"""The usual column headers in Europe's main languages, and how a header row is found."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import median_high


def words(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(","))


# In each list, an earlier header is preferred to a later one.
COUNTRY = words(
    "country, country name, nation, maa, valtio, land, staat, pays, país, paese, nazione, kraj, "
    "riik, ország, země, страна, country code"
)
REGION = words(
    "region, county, province, shire, lääni, maakunta, län, landskap, region name, county name, "
    "state, state province, fylke, bundesland, provinz, kreis, landkreis, kanton, canton, "
    "provincie, département, provincia, regione, województwo, powiat, maakond, megye, губерния"
)
PARISH = words(
    "parish, parish name, seurakunta, srk, seurakunnan nimi, pitäjä, församling, socken, "
    "församlingsnamn, sockennamn, hundred, municipality, kunta, kommun, civil parish, sogn, sokn, "
    "prestegjeld, kommune, kirchspiel, pfarrei, pfarre, kirchengemeinde, gemeinde, parochie, "
    "gemeente, paroisse, commune, parroquia, municipio, parrocchia, comune, freguesia, paróquia, "
    "parafia, gmina, kihelkond, farnost, приход"
)
VILLAGE = words(
    "village, village name, kylä, kylän nimi, by, bynamn, byns namn, hamlet, township, settlement, "
    "townland, landsby, dorf, ortschaft, dorp, hameau, aldea, villaggio, aldeia, wieś, küla, "
    "деревня"
)
TOWN = words(
    "town, city, town name, city name, town city, city town, kaupunki, stad, stadt, ville, ciudad, "
    "città, cidade, miasto, linn, város, město, город"
)
FARM = words(
    "farm, farm name, talo, talon nimi, gård, gårdsnamn, hemman, farmstead, house, tila, gaard, "
    "hof, boerderij, ferme, talu"
)
PLACE = words(
    "place, place name, paikka, paikannimi, ort, ortnamn, plats, locality, location, paikkakunta, "
    "sted, stedsnavn, stednavn, ortsname, plaats, plaatsnaam, lieu, localité, lugar, localidad, "
    "luogo, località, localidade, miejscowość, miejsce, koht, hely, místo, место, event place"
)
STATE = words("state, state province, bundesland")  # for a table that has a county as well
YEAR = words(
    "year, event year, vuosi, år, årtal, jahr, jaar, année, anno, año, rok, aasta, év, год"
)
MONTH = words("month, kuukausi, kk, månad, måned, monat, maand, mois, mes, mese, miesiąc, месяц")
DAY = words("day, päivä, pv, dag, tag, jour, día, giorno, dzień, день")
DATE = (
    *words("date, event date, päivämäärä, pvm, päiväys, datum, dato, fecha, data, kuupäev, дата"),
    *YEAR,
)
PARISH_CODE = words(
    "parish code, parish id, seurakuntakoodi, seurakunnan koodi, srk koodi, srk id, srk nro, "
    "församlingskod, sockenkod"
)
ID = words("id, geonameid, place id, tunnus, tunniste, koodi, code, kod, identifier, uri")
NAME_IN_A_LANGUAGE = words(
    "name fi, name fin, nimi fi, nimi suomi, finnish name, nimi, name sv, name swe, nimi sv, "
    "nimi ruotsi, swedish name, namn, name en, name1, name2"
)
NAME = (
    *words("name, title, spelling"),
    *NAME_IN_A_LANGUAGE,
    *words("toponym, teksti, label, navn, naam, nom, nombre, nome, nazwa, název, név, название"),
    *words("toponyme, topónimo, toponimo, feature name"),
    *PLACE,
)
ALT_NAMES = words(
    "alt names, alt name, alternate names, alternate name, alternative names, other names, "
    "variants, aliases, muut nimet, rinnakkaisnimet, vaihtoehtoiset nimet, andra namn, "
    "alternativa namn, alternativnamn, name variants, andere namen, alternativnamen, varianten, "
    "autres noms, variantes, otros nombres, altri nomi, andre navn, inne nazwy"
)
TYPE = words(
    "feature code, place type, local type, type, types, feature type, kind, fclass, tyyppi, "
    "paikkatyyppi, laji, typ, kategori, category, art, ortstyp, objektart, soort, tipo, "
    "rodzaj, kategorie, catégorie"
)
LATITUDE = words(
    "lat, latitude, leveysaste, leveys, latitud, breddgrad, lat dd, decimal latitude, breite, "
    "breitengrad, geographische breite, breedte, breedtegraad, breddegrad, bredde, latitudine, "
    "szerokość, szerokość geograficzna, широта, lat wgs84, wgs84 lat"
)
LONGITUDE = words(
    "lon, longitude, lng, long, pituusaste, pituus, longitud, längdgrad, lon dd, "
    "decimal longitude, länge, längengrad, geographische länge, lengte, lengtegraad, lengdegrad, "
    "længdegrad, længde, longitudine, długość, długość geograficzna, долгота, lon wgs84, wgs84 lon"
)
NORTHING = words(
    "northing, y, n, north, pohjoinen, pohjoiskoordinaatti, nord, y coord, point y, "
    "geometry y, northings, hochwert, nordwert"
)
EASTING = words(
    "easting, x, e, east, itä, itäkoordinaatti, öst, x coord, point x, "
    "geometry x, eastings, rechtswert, ostwert"
)
WKT = words("wkt, geometry, geom, geowkt, wkt geom, the geom")
COORDINATES = (*LATITUDE, *LONGITUDE, *NORTHING, *EASTING, *WKT)

# A title block longer than this is not a title.
HEADER_ROWS = 50
_COORDINATE = re.compile(r"\s*-?(\d+[.,]\d+|\d{5,})\s*")  # two of them make a row data
TITLE_CELLS = 2  # a title block has any number of rows like "Parish:", "Orimattila"


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """A header less its case, accents, punctuation and any remark in brackets."""
    plain = unicodedata.normalize("NFKD", header).casefold()
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", plain)


def count_known(row: Iterable[str], known: Collection[str]) -> int:
    return len({header_key(cell) for cell in row if len(cell) < 100}.intersection(known))


def filled_width(row: Sequence[str]) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell.strip()), default=0)


def find_header(
    rows: Sequence[list[str]], known: Collection[str], names: Sequence[str] = ()
) -> tuple[int, list[str]]:
    """How many rows lie above the data, and the header: the row with most known headers.

    Failing that it is `names`, if there are any, and otherwise the first row of full width.
    """
    widths = [filled_width(row) for row in rows]
    usual = median_high([width for width in widths if width] or [0])
    top = _down_to_the_data(rows[:HEADER_ROWS], known, usual)
    at = max(
        range(len(top)),
        key=lambda at: (_merit(rows, at, known), min(widths[at], usual), -at),
    )
    if not names or count_known(rows[at], known):
        return at + 1, rows[at] or [""]
    first = next((at for at, row in enumerate(rows) if widths[at] and not _is_comment(row)), 0)
    first += _heads_numbers(rows[first], rows[first + 1 : first + 2])
    width = max([1, *map(len, rows[first:])])
    return first, [*names, *[""] * width][:width]


def _down_to_the_data(
    rows: Sequence[list[str]], known: Collection[str], width: int
) -> Sequence[list[str]]:
    """The rows that may be the header. A full row with a known word is it, or the last title."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    wide = [at for at, cells in enumerate(filled) if cells > TITLE_CELLS]
    ends = (
        below + 1
        for at, below in pairwise(wide)
        if filled[at] >= width and count_known(rows[at], known)
    )
    return rows[: next(ends, None)]


def _merit(rows: Sequence[list[str]], at: int, known: Collection[str]) -> int:
    """A row's known headers. A word that recurs in its column is data, as a type "village" is."""
    if sum(map(bool, map(_COORDINATE.fullmatch, rows[at]))) >= 2:
        return 0
    others = [row for row in rows[at + 1 :] if row != rows[at]]
    once = (
        cell
        for column, cell in enumerate(rows[at])
        if count_known([cell], known) and not any(r[column : column + 1] == [cell] for r in others)
    )
    return count_known(once, known)


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith(("#", "%"))


def _heads_numbers(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether `row` is words above numbers, and so a header though none of the words is known."""
    number = re.compile(r"\s*-?[\d.,]+\s*").fullmatch
    return not any(map(number, row)) and any(number(cell) for row in below for cell in row)


def unique_headers(cells: Iterable[str]) -> dict[str, str]:
    """A column name for each header, and the header as written. Nearly always they are the same.

    They differ for a blank or repeated header, and for one that Polars would take for a pattern,
    such as the genealogist's * for "born".
    """
    headers: dict[str, str] = {}
    for position, cell in enumerate(cells, 1):
        name = cell if cell.strip() else f"column {position}"
        while name in headers or re.fullmatch(r"\*|\^.*\$", name, re.DOTALL):
            name += f" ({position})"
        headers[name] = cell
    return headers
