"""Which cells are written widest first, as "USA, Ohio, Dayton" is."""

from itertools import pairwise

from hiski_linker.gazetteer.areas import COUNTY, STATE
from hiski_linker.linking.reading.whole_names import WholeNames

Parts = tuple[str, ...]


def widest_first(cells: set[Parts], known: WholeNames) -> set[Parts]:
    """A cell is if more of its parts hold the next than the one before. Where the names cannot
    tell, one that starts with a country or state follows the file's other such cells."""
    known.look_up(part for parts in cells for part in parts)
    asked = [parts for parts in cells if known.rank(parts[0]) >= COUNTY]
    lead = {parts: _lead(parts, known) for parts in asked}
    habit = sum((each > 0) - (each < 0) for each in lead.values()) > 0

    def is_turned(parts: Parts) -> bool:
        if lead[parts]:
            return lead[parts] > 0
        return habit and known.rank(parts[0]) >= STATE and known.rank(parts[-1]) < COUNTY

    return set(filter(is_turned, asked))


def _lead(parts: Parts, known: WholeNames) -> int:
    if known.rank(parts[0]) < known.rank(parts[-1]):
        return -1
    names = filter(known.is_name, parts)
    return sum(known.holds(a, b) - known.holds(b, a) for a, b in pairwise(names))
