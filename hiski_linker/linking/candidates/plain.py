"""Plain paths, such as "Dayton, Ohio, USA", whose whole names hold one another.

Each of their names has a bearer inside a bearer of the next, up to a state or a country. No
look-alike could win against those, so none is sought. The bearers are weighed like any candidates.
"""

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import ENTRY, REACH_RADII, STATE
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.candidates.anywhere import MOST_NAMESAKES
from hiski_linker.linking.candidates.spelling import NO_MATCHES, Matcher, Matches
from hiski_linker.linking.reading.whole_names import NEARBY_KM
from hiski_linker.linking.state import Task
from hiski_linker.linking.tree.arrays import FREE, Tree
from hiski_linker.names.forms import SHORTENED
from hiski_linker.names.index import ALL
from hiski_linker.names.normalise import unaccented
from hiski_linker.solver.arrays import Bools, offsets_of, runs_of


def plain_paths(task: Task, tree: Tree) -> tuple[Bools, Matches]:
    """Which nodes are plain, and their matches."""
    gazetteer, matcher, within = task.gazetteer, task.matcher, task.gazetteer.within
    is_asked = (tree.level == FREE) & ~tree.bracketed
    is_asked[task.decided.nodes] = False
    if not is_asked.any():
        return is_asked, NO_MATCHES
    matches = _same_letters(matcher, is_asked)
    node, entry = matcher.written.forms.owner[matches.written], matcher.modern.owner[matches.modern]
    space, rank = gazetteer.space(entry), within.rank[entry]
    is_cut = matcher.modern.is_kind(matches.modern, *SHORTENED) & (rank == ENTRY)
    is_cut |= matcher.modern.lose_words(matches.modern)
    is_plain, is_kept = np.zeros(len(tree), bool), tree.parent[node] < 0
    is_held = is_kept & (rank >= STATE)
    for depth in range(1, len(tree.ancestors) + 1):
        is_plain[node[is_held & ~is_cut]] = True
        holders = np.flatnonzero(
            is_held & ~is_cut & is_plain[node] & (tree.depth[node] == depth - 1)
        )
        rows, offsets = (
            np.flatnonzero(tree.depth[node] == depth),
            offsets_of(node[holders], len(tree)),
        )
        parent = tree.parent[node[rows]]
        inner, outer = runs_of(offsets, parent)
        inner, outer = rows[inner], holders[outer]
        km, is_other = apart_km(space[inner], space[outer]), entry[inner] != entry[outer]
        is_member = gazetteer.held_once(entry[outer], within.lies_in[entry[inner]])
        is_member |= (rank[outer] == ENTRY) & (km <= NEARBY_KM)
        is_held[inner[is_member & is_other & (rank[inner] <= rank[outer])]] = True
        # Borders move, so a namesake just outside stays a rival.
        is_kept[inner[is_member | (km <= REACH_RADII * within.radius_km[entry[outer]])]] = True
    return is_plain, matches.take(is_plain[node] & is_kept)


def _same_letters(matcher: Matcher, is_asked: Bools) -> Matches:
    """By node: its matches with any form of a name, but for accents and kind words."""
    written, names = matcher.written, matcher.gazetteer.names
    rows = np.flatnonzero(is_asked[written.forms.owner] & ~written.forms.lose_words(ALL))
    which, text = names.index.near(written.sound_keys[written.forms.text[rows]], 0)
    rows = rows[which]
    sides = written.texts[written.forms.text[rows]], names.forms.texts.gather(text)
    one, other = (unaccented(pl.lit(side)) for side in sides)
    same = pl.select(one == other).to_series().to_numpy()
    which, modern = names.of_texts(text[same], MOST_NAMESAKES)
    return matcher.matches(rows[same][which], modern)
