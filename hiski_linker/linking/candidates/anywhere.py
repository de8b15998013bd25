"""The search of the whole gazetteer: names within a few edits, and abbreviations."""

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.names import Names, starts
from hiski_linker.linking.candidates.spelling import Matcher, Matches, Scores
from hiski_linker.linking.tables import USUAL_EDITS
from hiski_linker.linking.tree.arrays import FARM, FREE, PARISH, REGION, VILLAGE, Tree
from hiski_linker.names.index import ALL
from hiski_linker.names.search import near_names
from hiski_linker.names.texts import Strings, Texts
from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import (
    Bools,
    Ints,
    expand,
    group_order,
    group_rank,
    group_sum,
    marked,
    offsets_of,
)
from hiski_linker.solver.numbering import number

NAMES_KEPT = 6  # the nearest spellings of each name, and as many again by their bearers' fame
FAME_EDITS = 0.4  # what a place e times larger is worth
MATCHES_PER_GROUP, MATCHES_PER_NAME = 300, 3  # enough to place a parish; more are found near it
MOST_NAMESAKES = 600  # of a name borne by more, the best-known will do
SHORTEST_FOR_TWO = 6  # a shorter key has hundreds of names two edits away
# log P(written | modern) of "Oldenb." and, were it an area's name, of "Oldenb".
LOG_ABBREVIATED, LOG_CLIPPED = np.log(0.05), np.log(0.005)
BATCH_TEXTS = 4000  # the names near so many fit the processor's cache
MOST_EXPANSIONS = 8  # the best known: nobody cuts short the name of a lesser place


def is_sought_anywhere(tree: Tree) -> Bools:
    """A village's farms are too many and too alike, and are sought only around it."""
    return (tree.level != FARM) | (tree.of_parent(tree.level, -1) != VILLAGE)


def add_near_names(matcher: Matcher, tree: Tree, sought: Bools, max_edits: int | None) -> Ints:
    """Give the matcher the pairs of texts that are near in letters or in sound. Returns them."""
    written, names = matcher.written, matcher.gazetteer.names
    forms = written.forms
    is_free = tree.level[forms.owner] != FARM
    is_free &= (tree.level[forms.owner] != VILLAGE) | (tree.parent[forms.owner] < 0)
    is_asked = sought[forms.owner] & (~forms.is_kind(ALL, "ending") | is_free)
    asked = np.flatnonzero(np.bincount(forms.text[is_asked]))
    if not len(asked):
        return asked
    is_free = marked(forms.text[is_free], len(forms.texts))

    def nearest(asked: Ints) -> Ints:
        if max_edits is None:
            a, b, cost = _near_in_sound(forms.texts.at(asked), written.sound_keys[asked], names)
        else:
            a, b, cost = near_names(forms.texts.gather(asked), names.forms.texts.all(), max_edits)
        # Of equally near names, the commoner.
        kept = group_rank(a, -cost - 0.1 / names.bearers(b)) < NAMES_KEPT
        if is_free[asked].any():
            by_fame = group_rank(a, FAME_EDITS * np.log(names.fame[b]) - cost) < NAMES_KEPT
            kept |= by_fame & is_free[asked[a]]
        return np.stack([asked[a[kept]], b[kept]])

    batches = np.array_split(asked, 1 + len(asked) // BATCH_TEXTS * (max_edits is None))
    pairs = matcher.pairs.add(*np.hstack(run_all(nearest, batches)))
    if max_edits is not None:
        return pairs
    return number(np.append(pairs, _add_abbreviations(matcher, tree, sought)))[0]


def _near_in_sound(texts: Strings, keys: Strings, names: Names) -> tuple[Ints, Ints, Ints]:
    """Pairs, and their edits in letters plus those in sound."""
    a, b = names.index.near(keys, 1)
    is_rare = np.bincount(a, minlength=len(keys)) < 2 * NAMES_KEPT
    is_rare &= np.array([*map(len, keys)]) >= SHORTEST_FOR_TWO
    if len(rare := np.flatnonzero(is_rare)):
        c, d = names.index.near(keys[rare], 2)
        a, b = np.append(a[~is_rare[a]], rare[c]), np.append(b[~is_rare[a]], d)
    # By name, so that the texts are read in the order of memory, which is twice as quick.
    b, a = np.divmod(np.sort(b << 32 | a), 1 << 32)
    sounds = _edits(keys[a], names.forms.sound_keys, b)
    a, b, sounds = (each[sounds <= USUAL_EDITS] for each in (a, b, sounds))
    return a, b, sounds + _edits(texts[a], names.forms.texts, b)


def _edits(asked: Strings, known: Texts, rows: Ints) -> Ints:
    """Any more than the usual limit count as one more."""
    used, row = number(rows)
    pairs = asked.tolist(), known.at(used)[row].tolist()
    return cpdist(*pairs, scorer=OSA.distance, score_cutoff=USUAL_EDITS).astype(np.int64)


def _add_abbreviations(matcher: Matcher, tree: Tree, sought: Bools) -> Ints:
    """ "Engelt." and "H:fors" keep the start of a well-known name, and perhaps its end."""
    written, gazetteer = matcher.written, matcher.gazetteer
    names, forms = gazetteer.names, written.forms
    may_be_area = np.isin(tree.level, (FREE, REGION))[forms.owner] & forms.is_kind(ALL, "whole")
    rows = np.flatnonzero((written.dotted | may_be_area) & sought[forms.owner])
    if not len(rows):
        return rows
    texts, text = number(forms.text[rows])
    start = starts(forms.sound_keys.gather(texts))
    first, end = (
        np.searchsorted(names.well_known_start, start, side) for side in ("left", "right")
    )
    which, row = expand(first, end - first)
    a, b = texts[which], names.well_known[row]
    dot = (group_sum(text, written.dotted[rows], 0) > 0)[which]
    is_area = (
        gazetteer.within.rank[names.forms.owner[names.bearer[names.bearer_offsets[b]]]] > ENTRY
    )
    a, b, dot = a[dot | is_area], b[dot | is_area], dot[dot | is_area]
    keys = written.sound_keys[a], names.forms.sound_keys.at(b)
    rows = np.flatnonzero([*map(_abbreviates, *keys, dot)])
    rows = rows[group_rank(a[rows], np.zeros(len(rows))) < MOST_EXPANSIONS]
    pair, least = matcher.pairs.add(a[rows], b[rows]), np.where(dot, LOG_ABBREVIATED, LOG_CLIPPED)
    matcher.abbreviations.update(zip(pair.tolist(), least[rows].tolist(), strict=True))
    return pair


def _abbreviates(short: str, long: str, is_dotted: bool) -> bool:
    return len(long) > len(short) + 1 and (
        long.startswith(short)
        or (
            is_dotted
            and any(long.startswith(short[:-n]) and long.endswith(short[-n:]) for n in (1, 2, 3, 4))
        )
    )


def namesakes(scores: Scores, pair: Ints, tree: Tree, is_sought: Bools) -> Matches:
    """The matches that these pairs stand for, the most telling first, up to each group's budget."""
    matcher = scores.matcher
    written, names, pairs = matcher.written.forms, matcher.gazetteer.names, matcher.pairs
    pair = pair[np.argsort(pairs.written[pair], kind="stable")]
    offsets = offsets_of(pairs.written[pair], len(written.texts))
    sought = (is_sought & is_sought_anywhere(tree))[written.owner]
    row, position = expand(offsets[written.text], np.diff(offsets)[written.text] * sought)
    # A parish's villages and its own name share a budget. Any other name has one of its own.
    in_parish = (tree.level == VILLAGE) & (tree.of_parent(tree.level, -1) == PARISH)
    group = np.where(in_parish, tree.parent, np.arange(len(tree)))
    pair, of_group = pair[position], group[written.owner[row]]
    fame = np.where(in_parish[written.owner[row]], 1, np.sqrt(names.fame[pairs.modern[pair]]))
    odds = scores.of_texts(row, pair) * np.maximum(fame, 1)
    order = group_order(of_group, odds)
    order = order[odds[order] > 1]
    row, text, of_group = row[order], pairs.modern[pair[order]], of_group[order]
    size = np.minimum(names.bearers(text), MOST_NAMESAKES)
    before = np.cumsum(size) - size
    before -= before[offsets_of(of_group, 0)[of_group]]
    kept = before < (MATCHES_PER_GROUP + MATCHES_PER_NAME * np.bincount(group))[of_group]
    which, forms = names.of_texts(text[kept], MOST_NAMESAKES)
    return matcher.matches(row[kept][which], forms, pair[order][kept][which])
