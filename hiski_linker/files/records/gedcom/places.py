"""What a PLAC says: the name to link, if it is one."""

import re

from hiski_linker.files.records.place_kinds import RANKS
from hiski_linker.files.tables.headers import header_key
from hiski_linker.linking.tables import MAX_NAME_LETTERS

_SPOT_IN_TOWN = {0: "farm", 1: "village"}  # by rank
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


def read_place(text: str, form: str) -> list[tuple[str, str]]:
    """A place's parts, finest first and less its codes and remarks, each with its level or "".

    People fill a form's slots loosely. Only a spot that has a slot of its own after the rest, as in
    Heredis and Geneanet, is taken at the form's word: it lies within the town.
    """
    parts = [(part, "") for part in text.split(",")]
    slots = [header_key(slot) for slot in form.split(",")]
    if form and len(parts) == len(slots):
        named = [
            (RANKS.get(slot, -1), part.strip())
            for slot, (part, _) in zip(slots, parts, strict=True)
            if not _CODE.search(slot)
        ]
        ranks = [rank for rank, _ in named]
        levels = _SPOT_IN_TOWN if ranks[:1] == [1] and ranks[-1] == 0 else {}
        if -1 not in ranks:
            named.sort(key=lambda pair: pair[0])
        parts = [(f" {part}", levels.get(rank, "")) for rank, part in named]
    if parts and _REMARK.fullmatch(parts[0][0]):
        parts[0] = ("", "")
    name = ",".join(part for part, _ in parts)
    # "Y" is what GEDCOM writes for an event of which nothing more is known.
    return parts if name.strip(", ") not in ("", "Y") and len(name) <= MAX_NAME_LETTERS else []
