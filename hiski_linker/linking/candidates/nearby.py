"""The search around a place: the most similar names there, at any edit distance."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from hiski_linker.gazetteer.density import closeness
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.candidates.anywhere import within_edits
from hiski_linker.linking.candidates.spelling import Matcher, Matches
from hiski_linker.linking.geography.prominence import Weights
from hiski_linker.linking.model import Model
from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Floats, Ints, Rows, group_rank, offsets_of
from hiski_linker.solver.numbering import number

NEARBY_SCALES, MOST_NEARBY = 5.0, 2000  # beyond these, an entry needs a near-exact name to count
LOOKED_AT = 4  # times as many entries as are kept
MOST_FORMS, MOST_FIELD_FORMS = 4000, 10_000  # the likeliest, of all their names' forms
NAMES_KEPT = 14
# Names are ranked by rough log odds, from their position and the letters shared and not shared.
SHARED_LETTER, UNSHARED_LETTER, SAME_START = 1.5, -1.6, 1.5
HOPELESS = -18.0  # low, because in the oldest sources a name shares few letters with its place
NO_PAIRS = np.empty((2, 0), np.int64)
BATCH_PAIRS, BATCH_CIRCLES = 1 << 22, 128


@dataclass(frozen=True)
class Surroundings(Rows):
    """Entries by the number of the search that they belong to."""

    search: Ints
    entry: Ints
    chance: Floats  # in proportion to which a name of that search is the entry


def surroundings(
    weights: Weights, centres: Floats, scales_km: Floats, channels: Ints, most: int = MOST_NEARBY
) -> Surroundings:
    """The `most` likeliest entries under each bell. A wide one sees only the better-known."""
    gazetteer, left = weights.gazetteer, np.arange(len(centres))
    parts = [NO_PAIRS]
    for tier in gazetteer.tiers:
        radius_km = NEARBY_SCALES * scales_km[left]
        fits = tier.count(centres[left], radius_km) <= LOOKED_AT * most
        fits |= tier is gazetteer.tiers[-1]
        search, entry = tier.around(centres[left[fits]], radius_km[fits])
        parts.append(np.stack([left[fits][search], entry]))
        left = left[~fits]
    search, entry = np.concatenate(parts, axis=1)
    order = np.argsort(search, kind="stable")
    search, (entries, entry) = search[order], number(entry[order])
    scales = apart_km(gazetteer.space(entries).take(entry, 0), centres.take(search, 0))
    scales /= scales_km[search]
    weight = weights.by_class[channels[search], gazetteer.entry_class[entries][entry]]
    found = Surroundings(search, entries[entry], closeness(scales) * weight)
    found = found.take(scales < NEARBY_SCALES)
    kept = (np.bincount(found.search) <= most)[found.search]
    kept[~kept] = group_rank(found.search[~kept], found.chance[~kept]) < most
    return found.take(kept)


class _Keys:
    def __init__(self, keys: pl.Series) -> None:
        self.text = keys.to_numpy()
        self.length = keys.str.len_chars().to_numpy().astype(np.float32)
        self.start = keys.str.head(1).hash().to_numpy().astype(np.uint16)


def search_circles(
    matcher: Matcher,
    weights: Weights,
    model: Model,
    circles: tuple[Floats, Floats, Ints],
    members: list[Ints],
    max_edits: int | None,
) -> Matches:
    """Look for each list of nodes under its bell: a centre, a scale and a channel of weights."""
    asked, (centres, scales_km, channels) = _Keys(matcher.written.sound_keys), circles

    def search(start: int) -> Ints:
        part = slice(start, start + BATCH_CIRCLES)
        near = surroundings(weights, centres[part], scales_km[part], channels[part])
        return _similar(matcher, model, asked, near, members[part], MOST_FORMS)

    found = run_all(search, range(0, len(members), BATCH_CIRCLES))
    return _as_matches(matcher, found, max_edits)


def search_among(
    matcher: Matcher, model: Model, near: Surroundings, nodes: Ints, max_edits: int | None
) -> Matches:
    """Look for many nodes among the same entries."""
    asked = _Keys(matcher.written.sound_keys)
    halves = np.array_split(nodes, 2)
    found = run_all(
        lambda half: _similar(matcher, model, asked, near, [half], MOST_FIELD_FORMS), halves
    )
    return _as_matches(matcher, found, max_edits)


def _as_matches(matcher: Matcher, found: list[Ints], max_edits: int | None) -> Matches:
    written, modern = np.concatenate([NO_PAIRS, *found], axis=1)
    if max_edits is not None:
        near = within_edits(matcher, written, modern, max_edits)
        written, modern = written[near], modern[near]
    return matcher.matches(written, modern).merged()


def _similar(
    matcher: Matcher, model: Model, asked: _Keys, near: Surroundings, members: list[Ints], most: int
) -> Ints:
    """(2, pairs) written and modern forms."""
    names, written = matcher.gazetteer.names, matcher.written
    which, modern = names.forms.of_owners(near.entry)
    if written.latin.all():
        latin = names.latin[names.forms.name[modern]]
        which, modern = which[latin], modern[latin]
    forms, form = number(modern)
    chance = near.chance[which] * matcher.modern_weights(forms, model)[form]
    texts, text = number(names.forms.text[modern])
    known = _Keys(names.forms.sound_keys.gather(texts))
    offsets, found = offsets_of(near.search[which], len(members)), [NO_PAIRS]
    for nodes, start, stop in zip(members, offsets[:-1], offsets[1:], strict=True):
        rows = written.forms.of_owners(nodes)[1] if len(nodes) else nodes
        if len(rows) and stop > start:
            best = start + np.arange(stop - start)
            if len(best) > most:
                best = np.sort(best[np.argpartition(-chance[best], most)[:most]])
            prior, b = np.log(chance[best] / chance[start:stop].sum()), text[best]
            for batch in np.array_split(rows, -(-len(rows) * len(b) // BATCH_PAIRS)):
                row, column = _likeliest(asked, known, written.forms.text[batch], b, prior)
                found.append(np.stack([batch[row], modern[best[column]]]))
    return np.concatenate(found, axis=1)


def _likeliest(asked: _Keys, known: _Keys, a: Ints, b: Ints, prior: Floats) -> tuple[Ints, Ints]:
    score = cdist(
        asked.text[a].tolist(), known.text[b].tolist(), scorer=LCSseq.similarity, dtype="f"
    )
    score *= SHARED_LETTER - 2 * UNSHARED_LETTER
    score += (prior + UNSHARED_LETTER * known.length[b]).astype(np.float32)
    score += (asked.start[a, None] == known.start[b]) * np.float32(SAME_START)
    count = min(NAMES_KEPT, len(b))
    least = np.maximum(
        np.partition(score, -count)[:, -count], HOPELESS - UNSHARED_LETTER * asked.length[a]
    )
    return np.divmod(np.flatnonzero(score >= least[:, None]), len(b))
