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
from hiski_linker.solver.arrays import Bools, Ints, offsets_of, runs_of
from hiski_linker.solver.numbering import sum_alike

_UNACCENTED = unaccented(pl.col("text"))


def plain_paths(task: Task, tree: Tree) -> tuple[Bools, Matches]:
    """Which nodes are plain, and their matches."""
    gazetteer, matcher, within = task.gazetteer, task.matcher, task.gazetteer.within
    is_asked = (tree.level == FREE) & ~tree.bracketed
    is_asked[task.decided.nodes] = False
    if not is_asked.any():
        return is_asked, NO_MATCHES
    written, modern = _same_letters(matcher, is_asked)
    node, entry = matcher.written.forms.owner[written], matcher.modern.owner[modern]
    space, rank = gazetteer.space(entry), within.rank[entry]
    is_cut = matcher.modern.is_kind(modern, *SHORTENED) & (rank == ENTRY)
    is_cut |= matcher.modern.lose_words(modern)
    is_plain, is_kept = np.zeros(len(tree), bool), tree.parent[node] < 0
    is_held = is_kept & (rank >= STATE)
    for depth in range(1, len(tree.ancestors) + 1):
        is_plain[node[is_held & ~is_cut]] = True
        holders = np.flatnonzero(is_held & ~is_cut & (tree.depth[node] == depth - 1))
        rows = np.flatnonzero(tree.depth[node] == depth)
        offsets = offsets_of(node[holders], len(tree))
        parent = tree.parent[node[rows]]
        inner, outer = runs_of(offsets, parent)
        inner, outer = rows[inner], holders[outer]
        km, is_other = apart_km(space[inner], space[outer]), entry[inner] != entry[outer]
        is_member = gazetteer.held_once(entry[outer], within.lies_in[entry[inner]])
        is_member |= (rank[outer] == ENTRY) & (km <= NEARBY_KM)
        is_held[inner[is_member & is_other & (rank[inner] <= rank[outer])]] = True
        # Borders move, so a namesake just outside stays a rival.
        is_kept[inner[is_member | (km <= REACH_RADII * within.radius_km[entry[outer]])]] = True
    is_kept &= is_plain[node]
    return is_plain, matcher.matches(written[is_kept], modern[is_kept])


def _same_letters(matcher: Matcher, is_asked: Bools) -> tuple[Ints, Ints]:
    """By node: the written and modern forms that are the same, but for accents and kind words."""
    forms, names = matcher.written.forms, matcher.gazetteer.names
    rows = np.flatnonzero(is_asked[forms.owner] & ~forms.lose_words(ALL))
    which, text = names.index.near(matcher.written.sound_keys[forms.text[rows]], 0)
    rows = rows[which]
    one, other = forms.texts.at(forms.text[rows]), names.forms.texts.at(text)
    both = pl.DataFrame({"text": [*one, *other]}, {"text": pl.String})
    plain = both.select_seq(_UNACCENTED).to_series().to_numpy()
    same = np.flatnonzero(plain[: len(one)] == plain[len(one) :])
    which, modern = names.of_texts(text[same], MOST_NAMESAKES)
    written, is_exact = rows[same][which], (one == other)[same][which]
    # Aligning takes time, and Ohío among its other names adds nothing to Ohio.
    has_exact = sum_alike(1.0 * is_exact, written << 32 | names.forms.owner[modern]) > 0
    is_kept = is_exact | ~(has_exact & names.alternate[names.forms.name[modern]])
    is_kept &= matcher.may_match(written, modern)
    return written[is_kept], modern[is_kept]
