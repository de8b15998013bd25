"""What a PLAC says: the name to link, and any point that it already has."""

import re

from hiski_linker.files.gedcom.document import Line
from hiski_linker.files.headers import header_key, words
from hiski_linker.linking.tables import MAX_NAME_LETTERS

SIGNATURE = "hiski-linker:"  # starts each note of ours

# What PLAC.FORM calls the parts of a place, finest first. Geneanet puts the finest last.
_FORM_LEVELS = (
    "subdivision, lieudit, hamlet, hameau, address, adresse, street, detail, farm, talo, gård",
    "village, kylä, by, town, city, ville, commune, locality, place, ort, stadt, plaats, lieu",
    "parish, paroisse, township, municipality, kunta, pitäjä, socken, församling, gemeinde",
    "county, département, kreis, landkreis, district",
    "state, region, province, provincie, bundesland, län, lääni, maakunta",
    "country, pays, land, maa",
)
_RANKS = {header_key(w): rank for rank, level in enumerate(_FORM_LEVELS) for w in words(level)}
_CODE = re.compile(r"code|zip|plz|insee|postal|postnum|postinum|postleit")
# What people type for a place, or before one, when their program has no other field for it.
# Pedigrees write "d.s.p." for "died without issue", and "v.p." for "in the father's lifetime".
_REMARKS = (
    r"(?:un|never |not )married|(?:died|d\.) (?:young|unm\w*|in \w*(?:birth|bed|fancy))"
    r"|(?:died )?(?:in infancy|(?:as an? )?(?:infant|child))|stillborn|living|private|deceased"
    r"|dead|divorced|no issue|d?\.? ?[sv]\.? ?p(?:\.? ?[ms])?|prob(?:ably)?|(?:lost )?at sea"
    r"|cremated|will (?:dated|proved|probated|processed)|battle of"
)
_REMARK = re.compile(rf"\s*\{{.*\}}\s*|\W*(?:(?:{_REMARKS})\b\W*){{1,3}}", re.IGNORECASE)
_DEGREES = re.compile(r"([NSEW+-]?)\s*(\d+(?:[.,]\d*)?|[.,]\d+)\s*°?\s*([NSEW]?)")

Point = tuple[float, float]


def name_to_link(text: str, form: str) -> str | None:
    """A place less its codes and remarks, finest part first. None if no name is left."""
    parts, slots = text.split(","), [header_key(slot) for slot in form.split(",")]
    if form and len(parts) == len(slots):
        named = [pair for pair in zip(slots, parts, strict=True) if not _CODE.search(pair[0])]
        if all(slot in _RANKS for slot, _ in named):
            named.sort(key=lambda pair: _RANKS[pair[0]])
        text = ", ".join(part.strip() for _, part in named)
    first, comma, wider = text.partition(",")
    if _REMARK.fullmatch(first):
        text = comma + wider
    # "Y" is what GEDCOM writes for an event of which nothing more is known.
    return text if text.strip(", ") not in ("", "Y") and len(text) <= MAX_NAME_LETTERS else None


def map_lines(point: Point, level: int) -> list[str]:
    """A MAP of ours. Its longitude has one more decimal than its latitude, always 0, which no other
    program writes. So a later run can tell it from the user's, without a note on every place."""
    lat, lon = point
    return [
        f"{level} MAP",
        f"{level + 1} LATI {'NS'[lat < 0]}{abs(lat):.5f}",
        f"{level + 1} LONG {'EW'[lon < 0]}{abs(lon):.5f}0",
    ]


def has_our_map(place: Line) -> bool:
    point = point_of(place)
    written = [place.text("MAP", tag) for tag in ("LATI", "LONG")]
    return point is not None and written == [line.split()[-1] for line in map_lines(point, 0)[1:]]


def is_located_by_us(place: Line) -> bool:
    """A program that imports the tree keeps our notes, but writes the numbers in its own way."""
    notes = (line.value for line in place.children if line.tag == "NOTE")
    return any(note.startswith(SIGNATURE) for note in notes) or has_our_map(place)


def point_of(owner: Line) -> Point | None:
    """The point in a line's MAP, if that can be read. Some programs write 0, 0 for none."""
    lat = _degrees(owner.text("MAP", "LATI"), "NS", 90)
    lon = _degrees(owner.text("MAP", "LONG"), "EW", 180)
    return None if lat is None or lon is None or lat == lon == 0 else (lat, lon)


def _degrees(text: str, hemispheres: str, limit: int) -> float | None:
    found = _DEGREES.fullmatch(text.upper())
    if not found:
        return None
    sign = {"": 1, "+": 1, "-": -1, hemispheres[0]: 1, hemispheres[1]: -1}.get(found[1] + found[3])
    size = float(found[2].replace(",", "."))
    return sign * size if sign and size <= limit else None
