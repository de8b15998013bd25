"""The search around a place: the most similar names there, at any edit distance."""

import numpy as np
from rapidfuzz.distance import DamerauLevenshtein, LCSseq
from rapidfuzz.process import cdist, cpdist

from hiski_linker.gazetteer.density import closeness
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.candidates.spelling import NO_MATCHES, Matches
from hiski_linker.linking.geography.prominence import Prominence
from hiski_linker.linking.state import State, Task
from hiski_linker.names.letters import Letters
from hiski_linker.names.texts import Strings, in_batches
from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Floats, Ints, Rows, frozen, group_sum, group_top, offsets_of
from hiski_linker.solver.numbering import number

NEARBY_SCALES, MOST_NEARBY = 5.0, 1000  # beyond these, an entry needs a near-exact name to count
LOOKED_AT = 3  # times as many entries as are kept
LEAST_READ = 0.25  # of the radius: a smaller middle would add few entries
MOST_FORMS, MOST_FIELD_FORMS = 1500, 10_000  # the likeliest, of all their names' forms
NAMES_KEPT, BEHIND = 14, 10.0  # and nats behind the best: fewer lose old spellings
# Names are ranked by rough log odds, from their position and the letters shared and not shared.
SHARED_LETTER, UNSHARED_LETTER, SAME_START = 1.5, -1.6, 1.5
HOPELESS = -18.0  # low, because in the oldest sources a name shares few letters with its place
NO_PAIRS = np.empty((2, 0), np.int64)
BATCH_PAIRS, BATCH_CIRCLES = 1 << 22, 128  # these bound the memory


@frozen
class Surroundings(Rows):
    """Entries by the number of the search that they belong to."""

    search: Ints
    entry: Ints
    chance: Floats  # in proportion to which a name of that search is the entry


def surroundings(
    prominence: Prominence,
    centres: Floats,
    scales_km: Floats,
    channels: Ints,
    most: int = MOST_NEARBY,
) -> Surroundings:
    """The `most` likeliest entries under each bell. A wide one sees only the better-known."""
    gazetteer, layers = prominence.gazetteer, len(prominence.gazetteer.sites.band_km)
    search, layer = np.divmod(np.arange(len(centres) * layers), layers)
    radius_km = NEARBY_SCALES * scales_km[search]
    count = gazetteer.sites.count(centres[search], radius_km, layer)
    # A layer that has too many is still read in the middle, where it is not far too many.
    share = np.where(layer < layers - 1, np.sqrt(LOOKED_AT * most / np.maximum(count, 1)), 1)
    is_finest = (share >= 1).reshape(-1, layers).argmax(axis=1)[search] >= layer
    read = np.flatnonzero(is_finest & (share > LEAST_READ))
    radius_km = (radius_km * np.minimum(share, 1))[read]
    which, entry = gazetteer.sites.around(centres[search[read]], radius_km, layer[read])
    keys = np.sort(search[read][which] << 32 | entry)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    search, (entries, entry) = keys >> 32, number(keys & 0xFFFFFFFF)
    scales = apart_km(gazetteer.space(entries).take(entry, 0), centres.take(search, 0))
    scales /= scales_km[search]
    weight = prominence.by_class[channels[search], gazetteer.entry_class[entries][entry]]
    found = Surroundings(search, entries[entry], closeness(scales) * weight)
    found = found.take(scales < NEARBY_SCALES)
    return found.take(group_top(found.search, found.chance, most))


class _Keys:
    def __init__(self, keys: Strings) -> None:
        self.text, letters = keys, Letters.of(keys)
        self.length, self.start = letters.lengths.astype(np.float32), letters.codes[letters.starts]


def search_circles(
    state: State, circles: tuple[Floats, Floats, Ints], members: list[Ints]
) -> Matches:
    """Look for each list of nodes under its bell: a centre, a scale and a channel of weights."""
    if not members:
        return NO_MATCHES
    asked, (centres, scales_km, channels) = _Keys(state.written.sound_keys), circles

    def search(part: slice) -> Ints:
        near = surroundings(state.prominence, centres[part], scales_km[part], channels[part])
        return _similar(state, asked, near, members[part], MOST_FORMS)

    return _as_matches(state.task, in_batches(search, len(members), BATCH_CIRCLES))


def search_among(state: State, near: Surroundings, nodes: Ints) -> Matches:
    """Look for many nodes among the same entries."""
    asked, halves = _Keys(state.written.sound_keys), np.array_split(nodes, 2)
    found = run_all(lambda half: _similar(state, asked, near, [half], MOST_FIELD_FORMS), halves)
    return _as_matches(state.task, found)


def _as_matches(task: Task, found: list[Ints]) -> Matches:
    matcher, (written, modern) = task.matcher, np.concatenate([NO_PAIRS, *found], axis=1)
    if task.settings.max_edits is not None:
        a = matcher.written.forms.texts.at(matcher.written.forms.text[written]).tolist()
        b = matcher.modern.texts.at(matcher.modern.text[modern]).tolist()
        near = cpdist(a, b, scorer=DamerauLevenshtein.distance) <= task.settings.max_edits
        written, modern = written[near], modern[near]
    return matcher.matches(written, modern).merged()


def _similar(
    state: State, asked: _Keys, near: Surroundings, members: list[Ints], most: int
) -> Ints:
    """(2, pairs) written and modern forms."""
    matcher, names, written = state.task.matcher, state.task.gazetteer.names, state.written
    which, modern = names.forms.of_owners(near.entry)
    if written.latin.all():
        latin = names.latin[names.forms.name[modern]]
        which, modern = which[latin], modern[latin]
    forms, form = number(modern)
    chance = near.chance[which] * matcher.modern_weights(forms, state.model)[form]
    search = near.search[which]
    chance /= group_sum(search, chance, len(members))[search]
    kept = group_top(search, chance, most)
    modern, prior = modern[kept], np.log(chance[kept])
    texts, text = number(names.forms.text[modern])
    known = _Keys(names.forms.sound_keys.at(texts))
    offsets, found = offsets_of(search[kept], len(members)), [NO_PAIRS]
    for nodes, start, stop in zip(members, offsets[:-1], offsets[1:], strict=True):
        rows = written.forms.of_owners(nodes)[1] if len(nodes) else nodes
        if len(rows) and stop > start:
            b = text[start:stop]
            for batch in np.array_split(rows, -(-len(rows) * len(b) // BATCH_PAIRS)):
                a = written.forms.text[batch]
                row, column = _likeliest(asked, known, a, b, prior[start:stop])
                found.append(np.stack([batch[row], modern[start + column]]))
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
    least = np.maximum(least, score.max(axis=1) - BEHIND)
    return np.divmod(np.flatnonzero(score >= least[:, None]), len(b))
