"""The search of the whole gazetteer: names within a few edits, and abbreviations."""

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, DamerauLevenshtein
from rapidfuzz.process import cpdist

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.names import Names, starts
from hiski_linker.linking.candidates.spelling import Matcher, Matches, Scores
from hiski_linker.linking.tables import USUAL_EDITS
from hiski_linker.linking.tree.arrays import FARM, FREE, PARISH, REGION, VILLAGE, Tree
from hiski_linker.names.index import ALL
from hiski_linker.names.search import near_names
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
MATCHES_PER_GROUP, MATCHES_PER_NAME = 300, 8  # enough to place a parish; more are found near it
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
    is_free = marked(forms.text[is_free], len(written.texts))

    def nearest(asked: Ints) -> Ints:
        if max_edits is None:
            a, b, cost = _near_in_sound(written.texts[asked], written.sound_keys[asked], names)
        else:
            a, b, cost = near_names(written.texts[asked], names.forms.texts.all(), max_edits)
        # Of equally near names, the commoner.
        kept = group_rank(a, -cost - 0.1 / names.bearers(b)) < NAMES_KEPT
        if is_free[asked].any():
            by_fame = group_rank(a, FAME_EDITS * np.log(names.fame[b]) - cost) < NAMES_KEPT
            kept |= by_fame & is_free[asked[a]]
        return np.stack([asked[a[kept]], b[kept]])

    batches = np.array_split(asked, 1 + len(asked) // BATCH_TEXTS * (max_edits is None))
    pairs = matcher.pairs.add(*np.hstack(run_all(nearest, batches)))
    return (
        pairs
        if max_edits is not None
        else np.union1d(pairs, _add_abbreviations(matcher, tree, sought))
    )


def _near_in_sound(texts: pl.Series, keys: pl.Series, names: Names) -> tuple[Ints, Ints, Ints]:
    """Pairs, and their edits in letters plus those in sound."""
    spelt, heard = texts.to_numpy(), keys.to_numpy()

    def costed(a: Ints, b: Ints) -> tuple[Ints, Ints, Ints]:
        used, b_used = number(b)
        known = names.forms.sound_keys.gather(used).to_numpy()
        sounds = _edits(heard[a], known[b_used], USUAL_EDITS)
        near = np.flatnonzero(sounds <= USUAL_EDITS)
        a, (used, b_used) = a[near], number(b[near])
        letters = _edits(spelt[a], names.forms.texts.gather(used).to_numpy()[b_used], USUAL_EDITS)
        near_enough = (sounds[near] <= 1) | (letters <= USUAL_EDITS + 1)
        return a[near_enough], b[near][near_enough], (sounds[near] + letters)[near_enough]

    a, b = names.index.near(keys, 1)
    few = np.bincount(a, minlength=len(keys)) < 2 * NAMES_KEPT
    rest = np.flatnonzero(few & (keys.str.len_chars().to_numpy() >= SHORTEST_FOR_TWO))
    c, d = names.index.near(keys[rest], 2)
    enough = ~np.isin(a, rest)
    return costed(np.append(a[enough], rest[c]), np.append(b[enough], d))


def _edits(a: np.ndarray, b: np.ndarray, most: int) -> Ints:
    found = cpdist(a.tolist(), b.tolist(), scorer=OSA.distance, score_cutoff=most)
    return found.astype(np.int64)


def within_edits(matcher: Matcher, written: Ints, modern: Ints, max_edits: int) -> Bools:
    a = matcher.written.texts[matcher.written.forms.text[written]].to_list()
    b = matcher.modern.texts.gather(matcher.modern.text[modern]).to_list()
    return np.asarray(cpdist(a, b, scorer=DamerauLevenshtein.distance) <= max_edits)


def _add_abbreviations(matcher: Matcher, tree: Tree, sought: Bools) -> Ints:
    """ "Engelt." and "H:fors" keep the start of a well-known name, and perhaps its end."""
    written, gazetteer = matcher.written, matcher.gazetteer
    names, forms = gazetteer.names, written.forms
    may_be_area = np.isin(tree.level, (FREE, REGION))[forms.owner] & forms.is_kind(ALL, "whole")
    rows = np.flatnonzero((written.dotted | may_be_area) & sought[forms.owner])
    if not len(rows):
        return rows
    texts, text = number(forms.text[rows])
    start = starts(written.sound_keys[texts])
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
    keys = {"short": written.sound_keys[a], "long": names.forms.sound_keys.gather(b)}
    pairs, short, long = pl.DataFrame({"a": a, "b": b, "dot": dot, **keys}), *map(pl.col, keys)
    cut = [
        long.str.starts_with(short.str.head(-end)) & long.str.ends_with(short.str.tail(end))
        for end in (1, 2, 3, 4)
    ]
    pairs = pairs.filter(
        long.str.len_chars() > short.str.len_chars() + 1,
        long.str.starts_with(short) | pl.col("dot") & pl.any_horizontal(cut),
    )
    pairs = pairs.filter(group_rank(pairs["a"].to_numpy(), np.zeros(len(pairs))) < MOST_EXPANSIONS)
    pair = matcher.pairs.add(pairs["a"].to_numpy(), pairs["b"].to_numpy())
    least = [LOG_ABBREVIATED if dot else LOG_CLIPPED for dot in pairs["dot"]]
    matcher.abbreviations.update(zip(pair.tolist(), least, strict=True))
    return pair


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
