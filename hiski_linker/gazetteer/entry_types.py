"""What an entry's type says of it, before any learning."""

import re
from typing import NamedTuple


class EntryType(NamedTuple):
    place: float  # how likely it is to be named as a place, against 1 for a village
    farm: float  # and as a farm, against 1 for a house
    people: int = 0  # taken for its population, where it has none
    rank: int = 0  # of an area: see `areas.RANKS`


_HOUSE = EntryType(0.08, 1.0)
_PART = EntryType(0.5, 0.2)
_VILLAGE = EntryType(1.0, 0.05)
_AREA = EntryType(0.2, 0.02, rank=1)
_NATURE = EntryType(0.005, 0.005)

# The codes are those of GeoNames and of the National Land Survey of Finland. The first pattern
# that matches the whole type counts.
_TYPES = (
    (r"s\.(frm|frms|frmq|hse|hsec|est|hmsd|rnch|cstl)|frm|hse|3030105|1999905", _HOUSE),
    (r".*\b(farm|farmstead|house|manor|estate|dwelling|talo|tila|gård)s?\b.*", _HOUSE),
    (r"(p\.)?ppl[xlfhqw]|3020105|3999999", _PART),
    (r"(p\.)?ppl[ac]|.*\b(city|capital)\b.*", _VILLAGE._replace(people=50_000)),
    (r"(p\.)?ppla\d|3010105|.*\b(town|stadt?|kaupunki)\b.*", _VILLAGE._replace(people=5000)),
    (r"p|p\..*|ppl.*|3010110", _VILLAGE),
    (r".*\b(hamlet|suburb\w*|neighbou?rhood|locality|quarter)\b.*", _PART),
    (r".*\b(village|settlement|populated|inhabited|kylä|by)\b.*", _VILLAGE),
    (r"(a\.)?(pcl\w*|terr)|.*\bcountry\b.*", _AREA._replace(rank=4)),
    (r"(a\.)?adm1h?|.*\b(province|state)\b.*", _AREA._replace(rank=3)),
    (r"(a\.)?adm2h?|(l\.)?rgn[eh]?|.*\b(county|region)\b.*", _AREA._replace(rank=2)),
    (r"a|a\..*|adm.*|4010125|.*\b(municipality|parish|district)\b.*", _AREA),
    (r"(s\.)?ch|4030105|.*\bchurch\b.*", EntryType(0.2, 0.02)),
    (r"(t\.)?isls?|1010110|1010105|.*\b(island|isle|islet|saari)s?\b.*", EntryType(0.05, 0.03)),
    (r"[sl]|[sl]\..*", EntryType(0.03, 0.2)),
    (r"[hrtuv]|[hrtuv]\..*|[1-9]\d{6}", _NATURE),
    (
        r".*\b(lake|pond|river|stream|bay|sea|water|rapids|hill|mountain|elevation|rock|cape"
        r"|marsh|bog|forest|wood|field|meadow|road|järvi|lampi|joki|mäki|suo)s?\b.*",
        _NATURE,
    ),
)


def entry_type(name: str) -> EntryType:
    for pattern, known in _TYPES:
        if re.fullmatch(pattern, name.strip().lower()):
            return known
    return _PART


def is_unknown(name: str) -> bool:
    return not any(re.fullmatch(pattern, name.strip().lower()) for pattern, _ in _TYPES)
