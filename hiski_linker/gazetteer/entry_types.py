"""How likely each type of gazetteer entry is to be a village or a farm, before any learning."""

import re

# (as a village, as a farm), against 1 for the likeliest. The codes are those of GeoNames and of
# the National Land Survey of Finland. The first pattern that matches the whole type counts.
_CLASSES = (
    (r"s\.(frm|frms|frmq|hse|hsec|est|hmsd|rnch|cstl)|frm|hse|3030105|1999905", 0.08, 1.0),
    (r".*\b(farm|farmstead|house|manor|estate|dwelling|talo|tila|gård)s?\b.*", 0.08, 1.0),
    (r"(p\.)?ppl[xlfhqw]|3020105|3999999", 0.5, 0.2),
    (r"p|p\..*|ppl.*|30101(05|10)", 1.0, 0.05),
    (r".*\b(hamlet|suburb\w*|neighbou?rhood|locality|quarter)\b.*", 0.5, 0.2),
    (r".*\b(village|town|city|settlement|populated|inhabited|kylä|by)\b.*", 1.0, 0.05),
    (r"a|a\..*|adm.*|(s\.)?ch|4010125|4030105|.*\b(municipality|parish|church)\b.*", 0.2, 0.02),
    (r"(t\.)?isls?|1010110|1010105|.*\b(island|isle|islet|saari)s?\b.*", 0.05, 0.03),
    (r"[sl]|[sl]\..*", 0.03, 0.2),
    (r"[hrtuv]|[hrtuv]\..*|[1-9]\d{6}", 0.005, 0.005),
    (
        r".*\b(lake|pond|river|stream|bay|sea|water|rapids|hill|mountain|elevation|rock|cape"
        r"|marsh|bog|forest|wood|field|meadow|road|järvi|lampi|joki|mäki|suo)s?\b.*",
        0.005,
        0.005,
    ),
)
_UNKNOWN = (0.5, 0.2)


def prior_weights(entry_type: str) -> tuple[float, float]:
    """The weight of an entry of this type as a village, and as a farm."""
    for pattern, village, farm in _CLASSES:
        if re.fullmatch(pattern, entry_type.strip().lower()):
            return village, farm
    return _UNKNOWN
