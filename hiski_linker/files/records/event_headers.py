"""Headers that say whose place a column holds, such as "Place of birth" and "Sterbeort"."""

from itertools import product

from hiski_linker.files.tables.headers import header_key, words

# For each language: how it joins an event to a role, its events, and its roles.
_LANGUAGES = (
    (
        "{event}{role}, {role} of {event}, {role}{event}",
        {
            "birth": "birth, born",
            "baptism": "baptism, christening",
            "marriage": "marriage, wedding",
            "death": "death",
            "burial": "burial",
            "residence": "residence, home",
            "origin": "origin",
            "destination": "destination",
            "groom": "groom, grooms, husband, husbands",
            "bride": "bride, brides, wife, wifes",
        },
        {
            "place": "place, location, residence, abode",
            "town": "town, city",
            "farm": "farm",
            "village": "village",
            "parish": "parish",
            "region": "county, province, region",
            "state": "state",
            "country": "country",
            "date": "date, year",
        },
    ),
    (
        "{event}{role}",
        {
            "birth": "syntymä, synnyin",
            "baptism": "kaste",
            "marriage": "vihki",
            "death": "kuolin",
            "burial": "hautaus",
            "residence": "asuin, koti",
            "origin": "lähtö",
            "destination": "tulo, kohde",
            "groom": "sulhasen, miehen",
            "bride": "morsiamen, vaimon",
        },
        {
            "place": "paikka, paikkakunta, kotipaikka",
            "farm": "talo",
            "village": "kylä",
            "parish": "seurakunta, srk, pitäjä, kunta",
            "country": "maa",
            "date": "aika, päivä, vuosi",
        },
    ),
    (  # Swedish, Danish and Norwegian
        "{event}{role}",
        {
            "birth": "födelse, føde, fødsels",
            "baptism": "dop, dåps, dåbs",
            "marriage": "vigsel, vielses",
            "death": "döds, døds",
            "burial": "begravnings, begravelses",
            "residence": "hem, bostads, hjem, bo",
        },
        {
            "place": "ort, plats, sted",
            "parish": "församling, socken, sogn",
            "region": "län",
            "country": "land",
            "date": "datum, dato, år",
        },
    ),
    (  # German and Dutch
        "{event}{role}",
        {
            "birth": "geburts, geboorte",
            "baptism": "tauf, doop",
            "marriage": "heirats, trau, trauungs, huwelijks, trouw",
            "death": "sterbe, todes, overlijdens, sterf",
            "burial": "begräbnis, begraaf",
            "residence": "wohn, woon",
            "origin": "herkunfts, heimat, herkomst",
        },
        {"place": "ort, plaats", "country": "land", "date": "datum, jahr, jaar"},
    ),
    (  # French, Spanish, Portuguese and Italian
        "{role} de {event}, {role} di {event}, {role}{event}",
        {
            "birth": "naissance, nacimiento, nascimento, nascita",
            "baptism": "baptême, bautismo, batismo, battesimo",
            "marriage": "mariage, matrimonio, casamento",
            "death": "décès, defunción, fallecimiento, falecimento, morte",
            "burial": "inhumation, sépulture, sepoltura",
            "residence": "résidence, residencia, residenza",
            "origin": "origine, origen, origem",
        },
        {
            "place": "lieu, lugar, local, luogo",
            "town": "ville, commune, comune",
            "country": "pays, país",
            "date": "date, année, fecha, data, anno",
        },
    ),
    (  # Polish and Russian
        "{role}{event}",
        {
            "birth": "urodzenia, рождения",
            "marriage": "ślubu",
            "death": "śmierci, zgonu, смерти",
            "residence": "zamieszkania, жительства",
        },
        {"place": "miejsce, место", "date": "data, rok, дата, год"},
    ),
)
_WHOLE_WORDS = {
    ("birth", "place"): "born in, born at, sünnikoht, születési hely, místo narození",
    ("death", "place"): "died in, died at, plaats van overlijden",
    ("burial", "place"): "buried in, buried at",
    ("residence", "place"): "residence, abode, domicile, domicilio, hemvist, bopæl, wohnsitz",
    ("origin", "place"): "origin, herkunft, herkomst, lieu d'origine, mistä",
    ("destination", "place"): "destination, minne",
    ("birth", "date"): "born, birth, dob, syntynyt, synt, född, født, geboren",
    ("baptism", "date"): "baptised, baptized, baptism, christened, kastettu, döpt, døpt, getauft",
    ("marriage", "date"): "married, marriage, vihitty, vigd, vigda, viet, getraut",
    ("death", "date"): "died, death, kuollut, död, død, gestorben, overleden",
    ("burial", "date"): "buried, burial, haudattu, begravd, begravet, begraben",
}


def _compose() -> dict[str, tuple[str, str]]:
    composed = {
        header_key(pattern.format(event=event_word, role=role_word)): (event, role)
        for patterns, events, roles in _LANGUAGES
        for event, role in product(events, roles)
        for pattern, event_word, role_word in product(
            words(patterns), words(events[event]), words(roles[role])
        )
    }
    whole = {header_key(word): at for at, text in _WHOLE_WORDS.items() for word in words(text)}
    return composed | whole


EVENT_HEADERS = _compose()
"""The event and the role of each such header, by its `header_key`."""

EVENTS = tuple(_LANGUAGES[0][1])
"""In the order of their sets, so that files with their columns in other orders agree."""
