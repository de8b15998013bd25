"""The first pass: names within a few edits, anywhere in the gazetteer."""

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.joint.matching import Matcher, Matches, Scores
from hiski_linker.adapters.villages.linkage import USUAL_EDITS
from hiski_linker.names.search import near_names
from hiski_linker.names.similar import most_alike
from hiski_linker.solver.arrays import Ints, expand, group_rank, offsets_of
from hiski_linker.solver.numbering import number

NAMES_KEPT = 6  # the nearest spellings of each name
MATCHES_PER_GROUP, MATCHES_PER_NAME = 300, 8  # enough to place a parish; the second pass adds more
UNLIKE_SOUND = 2.2  # as edits, for a pair whose sound keys are more than one apart
MOST_NAMESAKES = 600  # a name borne by more says nothing of where its parish is: a sample will do
MOST_COMPARED = 50_000  # gazetteer names, the commonest first


def add_near_names(matcher: Matcher, max_edits: int | None) -> Ints:
    """Give the matcher the pairs of texts that are near in letters or in sound. Returns them."""
    written, modern = matcher.written, matcher.modern
    asked, known = (
        np.flatnonzero(np.bincount(forms.text[~forms.is_kind("ending")]))
        for forms in (written, modern)
    )
    limit = USUAL_EDITS if max_edits is None else max_edits
    a, b, edits = _nearest(written.texts[asked], modern.texts[known], limit)
    cost = edits.astype(float)
    if max_edits is None:
        c, d, sound_edits = near_names(written.sound_keys[asked], modern.sound_keys[known], 1)
        keys, pair = number(np.concatenate([a << 32 | b, c << 32 | d]))
        costs = np.full((2, len(keys)), [[limit + 1.0], [UNLIKE_SOUND]])  # where a search missed it
        costs[0, pair[: len(a)]], costs[1, pair[len(a) :]] = edits, sound_edits
        a, b, cost = keys >> 32, keys & 0xFFFFFFFF, costs.sum(axis=0)
    # Of equally near names, the commoner.
    kept = group_rank(a, -cost - 0.1 / modern.bearers[known[b]]) < NAMES_KEPT
    return matcher.pairs.add(asked[a[kept]], known[b[kept]])


def _nearest(queries: pl.Series, names: pl.Series, max_edits: int) -> tuple[Ints, Ints, Ints]:
    """As `near_names`, but a short name with enough close neighbours is spared its thousands."""
    if max_edits < 2:
        return near_names(queries, names, max_edits)
    close = near_names(queries, names, 1)
    enough = np.bincount(close[0], minlength=len(queries)) >= NAMES_KEPT
    rest = np.flatnonzero(~enough)
    query, name, edits = near_names(queries[rest], names, max_edits)
    parts = zip(close, (rest[query], name, edits), strict=True)
    query, name, edits = (np.append(near[enough[close[0]]], far) for near, far in parts)
    return query, name, edits


def add_alike_names(matcher: Matcher, texts: Ints) -> None:
    """Add the names most like these written texts, however far: a lost place may bear one."""
    written, modern = matcher.written, matcher.modern
    count = np.bincount(modern.text[~modern.shortened])
    common = np.argsort(-count, kind="stable")[: min(np.count_nonzero(count), MOST_COMPARED)]
    a, b = most_alike(written.sound_keys[texts], modern.sound_keys[common], NAMES_KEPT)
    matcher.pairs.add(texts[a], common[b])


def namesakes(scores: Scores, pair: Ints, group: Ints) -> Matches:
    """The matches that these pairs stand for, the most telling first, up to each group's budget."""
    matcher = scores.matcher
    written, modern, pairs = matcher.written, matcher.modern, matcher.pairs
    pair = pair[scores.pair_ratio[pair] > 1]
    pair = pair[np.argsort(pairs.written[pair], kind="stable")]
    offsets = offsets_of(pairs.written[pair], len(written.texts))
    row, position = expand(offsets[written.text], np.diff(offsets)[written.text])
    pair, of_group = pair[position], group[written.owner[row]]
    starts = offsets_of(of_group, 0)
    odds = scores.pair_ratio[pair] * scores.form_ratio[row]
    order = np.argsort(starts[of_group] + group_rank(of_group, odds))
    order = order[odds[order] > 1]
    row, text, of_group = row[order], pairs.modern[pair[order]], of_group[order]
    size = np.minimum(modern.bearers[text], MOST_NAMESAKES)
    before = np.cumsum(size) - size
    before -= before[offsets_of(of_group, 0)[of_group]]
    kept = before < (MATCHES_PER_GROUP + MATCHES_PER_NAME * np.bincount(group))[of_group]
    which, forms = modern.of_texts(text[kept], MOST_NAMESAKES)
    return matcher.matches(row[kept][which], forms)
