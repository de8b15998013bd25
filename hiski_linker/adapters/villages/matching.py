"""Which gazetteer forms each written name may be, and how much its spelling says so."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import DamerauLevenshtein, LCSseq
from rapidfuzz.process import cdist, cpdist

from hiski_linker.adapters.villages.atlas import Atlas, closeness
from hiski_linker.adapters.villages.hubs import Rows
from hiski_linker.adapters.villages.model import SPELLING_CLASSES, SURPRISES, Model
from hiski_linker.adapters.villages.places import Places, Weights, affix_weights
from hiski_linker.names.background import Background
from hiski_linker.names.index import Forms, distinct
from hiski_linker.names.search import near_names
from hiski_linker.names.similar import most_alike
from hiski_linker.names.smoothing import number
from hiski_linker.names.spelling import Pairs
from hiski_linker.solver.arrays import Floats, Ints, expand, group_rank, group_sum, offsets_of

# How likely each kind of form of a written name is to be what the gazetteer calls the place.
WRITTEN_FORMS = {
    "whole": 1.0,
    "phrase": 1.0,
    "reordered": 0.3,
    "translated": 0.3,
    "first": 0.15,
    "last": 0.25,
    "ending": 0.03,
}
FIRST_PASS_EDITS = 2
NAMES_ANYWHERE = 12  # the nearest spellings kept from the first pass
NAMES_NEARBY = 10  # and from the second
SEARCH_SCALES, MOST_NEARBY = 6, 2500  # how far the second pass looks, and at how many entries
# The second pass ranks by a rough log-likelihood ratio, from letters shared and not shared.
SHARED_LETTER, UNSHARED_LETTER, SAME_START = 1.5, -1.6, 1.5
NAMESAKE_SHARE = 0.5  # of lost places, the share that bear a name which the gazetteer has elsewhere
NAMESAKE_DISCOUNT = 0.6  # a name that occurs once will seldom occur again
MOST_COMPARED, NAMES_ALIKE = 50_000, 12
BATCH_PAIRS = 1 << 22


@dataclass(frozen=True)
class Matches(Rows):
    written: Ints  # rows of the written forms
    modern: Ints  # rows of the gazetteer's forms
    pair: Ints  # their texts' number in `Pairs`


@dataclass(frozen=True)
class Scores:
    """For each pair of texts."""

    log_probability: Floats  # of the written, given the modern
    ratio: Floats  # that probability over P0, the written name's as a lost place's
    if_hidden: Floats  # how the written name's ratios would grow, were this entry not there


@dataclass(frozen=True)
class Area:
    """Where to look for some of the written names."""

    centre: Floats
    scale_km: float
    members: Ints


class Matcher:
    def __init__(self, written: Forms, places: Places, model: Model, max_edits: int | None) -> None:
        self.written, self.places, self.modern = written, places, places.forms
        self.max_edits = max_edits
        self.pairs = Pairs(written.texts, self.modern.texts, model.spelling.steps)
        self._background = Background(written, self.modern)
        self.lost = np.full(len(written.offsets) - 1, 0.3)

    def near_anywhere(self) -> tuple[Ints, Ints]:
        """The first pass: pairs of written and modern texts within a few edits."""
        written, modern = self.written, self.modern
        asked = np.unique(written.text[~written.is_kind("ending")])
        known = np.flatnonzero(np.bincount(modern.text[~modern.is_kind("ending")]))
        limit = FIRST_PASS_EDITS if self.max_edits is None else self.max_edits
        a, b, edits = near_names(written.texts.gather(asked), modern.texts.gather(known), limit)
        cost = edits + 0.5
        if self.max_edits is None:
            keys = written.sound_keys.gather(asked), modern.sound_keys.gather(known)
            c, d, sound_edits = near_names(*keys, 1)
            keys, pair = number(np.concatenate([a << 32 | b, c << 32 | d]))
            costs = np.full((2, len(keys)), [[limit + 1], [2.2]])
            costs[0, pair[: len(a)]], costs[1, pair[len(a) :]] = edits, sound_edits
            a, b, cost = keys >> 32, keys & 0xFFFFFFFF, costs.sum(axis=0)
        namesakes = np.bincount(modern.text)[known]
        kept = group_rank(a, -cost - 0.1 / namesakes[b]) < NAMES_ANYWHERE
        return asked[a[kept]], known[b[kept]]

    def near_areas(self, areas: list[Area], weights: Weights) -> Matches:
        """The second pass: for each member, the likeliest names of its area at any distance."""
        atlas = self.places.atlas
        keys = [forms.sound_keys.to_numpy() for forms in (self.written, self.modern)]
        lengths = [
            forms.sound_keys.str.len_chars().to_numpy().astype(np.float32)
            for forms in (self.written, self.modern)
        ]
        starts = [
            forms.sound_keys.str.head(1).hash().to_numpy().astype(np.uint16)
            for forms in (self.written, self.modern)
        ]
        found = [np.empty((2, 0), np.int64)]
        for area in areas:
            entries, nearness = nearby(atlas, area.centre, area.scale_km, weights)
            which, modern = self.modern.of_owners(entries)
            b = self.modern.text[modern]
            base = np.log(nearness[which] * weights.form[modern]).astype(np.float32)
            base += UNSHARED_LETTER * lengths[1][b]
            count, names = min(NAMES_NEARBY, len(b)), keys[1][b].tolist()
            rows = self.written.of_owners(area.members)[1]
            batches = -(-len(rows) * len(b) // BATCH_PAIRS)
            for written in np.array_split(rows, batches) if batches else ():
                a = self.written.text[written]
                score = cdist(keys[0][a].tolist(), names, scorer=LCSseq.similarity, dtype="float32")
                score *= SHARED_LETTER - 2 * UNSHARED_LETTER
                score += base
                score += (starts[0][a, None] == starts[1][b]) * np.float32(SAME_START)
                best = np.argpartition(score, -count, axis=1)[:, -count:]
                found.append(np.stack([np.repeat(written, count), modern[best.ravel()]]))
        return self.matches(*self._within_limit(*np.concatenate(found, axis=1)))

    def _within_limit(self, written: Ints, modern: Ints) -> tuple[Ints, Ints]:
        if self.max_edits is None:
            return written, modern
        a = self.written.texts.gather(self.written.text[written]).to_list()
        b = self.modern.texts.gather(self.modern.text[modern]).to_list()
        near = cpdist(a, b, scorer=DamerauLevenshtein.distance) <= self.max_edits
        return written[near], modern[near]

    def matches(self, written: Ints, modern: Ints) -> Matches:
        # Kivijärvi and Kiviniemi share a stem, and are not one name.
        kept = ~(self.written.is_kind("ending")[written] & self.modern.is_kind("ending")[modern])
        written, modern = written[kept], modern[kept]
        pair = self.pairs.add(self.written.text[written], self.modern.text[modern])
        return Matches(written, modern, pair)

    def namesakes(self, pair: Ints, ratios: Floats, group: Ints, budget: Ints) -> Matches:
        """The matches that these pairs stand for, the most telling first, up to each budget.

        `group` gives each owner's place in `budget`, which counts matches.
        """
        written, modern = self.written, self.modern
        pair = pair[np.argsort(self.pairs.written[pair], kind="stable")]
        offsets = offsets_of(self.pairs.written[pair], len(written.texts))
        row, position = expand(offsets[written.text], np.diff(offsets)[written.text])
        pair, owner = pair[position], written.owner[row]
        sizes = np.bincount(modern.text, minlength=len(modern.texts))
        size = sizes[self.pairs.modern[pair]]
        everywhere = group_sum(owner, ratios[pair] * size, len(group)) + len(modern.text)
        of_group = group[owner]
        order = np.argsort(
            offsets_of(of_group, 0)[of_group]
            + group_rank(of_group, ratios[pair] / everywhere[owner])
        )
        before = np.cumsum(size[order]) - size[order]
        before -= before[offsets_of(of_group, 0)[of_group[order]]]
        chosen = order[(before < budget[of_group[order]]) & (ratios[pair[order]] > 1)]
        by_text = np.argsort(modern.text, kind="stable")
        starts = (np.cumsum(sizes) - sizes)[self.pairs.modern[pair[chosen]]]
        which, position = expand(starts, size[chosen])
        return self.matches(row[chosen][which], by_text[position])

    def scores(self, model: Model, weights: Weights) -> Scores:
        log_probability = self.pairs.log_probability(model.spelling)
        log_novel = self._background.log_probability(self.lost)[self.pairs.written]
        ratio = np.exp((log_probability - log_novel).clip(-100, 100))
        count = np.bincount(self.modern.text)
        usage = group_sum(self.modern.text, weights.form, len(count)) / weights.total / count
        each = NAMESAKE_SHARE * ratio * usage[self.pairs.modern]
        count = count[self.pairs.modern]
        namesakes = each * (count - NAMESAKE_DISCOUNT)
        lost = group_sum(self.pairs.written, namesakes, len(self.written.texts))[self.pairs.written]
        lost_if_hidden = lost - each * np.minimum(count - NAMESAKE_DISCOUNT, 1)
        lost, lost_if_hidden = (1 - NAMESAKE_SHARE + x.clip(0) for x in (lost, lost_if_hidden))
        return Scores(log_probability, ratio / lost, lost / lost_if_hidden)

    def classes(self, matches: Matches, scores: Scores) -> Ints:
        shortened = (
            self.written.shortened[matches.written] * 1 + self.modern.shortened[matches.modern]
        )
        surprise = 1 + np.searchsorted(SURPRISES, -scores.log_probability[matches.pair])
        return shortened * SPELLING_CLASSES + surprise * ~self.pairs.same[matches.pair]

    def ratios(self, matches: Matches, scores: Scores, model: Model, weights: Weights) -> Floats:
        """Each match's pair ratio, times its two forms' weights and the trust in its class."""
        written = affix_weights(self.written, WRITTEN_FORMS | model.written_forms)
        written = written[self.written.affix] * self.written.share
        trust = np.array(model.trust)[self.classes(matches, scores)]
        forms = written[matches.written] * weights.form[matches.modern]
        both, keys, key = self.affix_pairs(matches)
        forms[both] *= np.array([model.affix_pairs.get(k, 1) for k in keys])[key]
        return scores.ratio[matches.pair] * forms * trust

    def affix_pairs(self, matches: Matches) -> tuple[Ints, list[str], Ints]:
        """The matches that leave words out of both names, the distinct "magna=great", and each's."""
        written, modern = self.written, self.modern
        both = np.flatnonzero(written.shortened[matches.written] & modern.shortened[matches.modern])
        keys, key = number(
            written.affix[matches.written[both]] << 32 | modern.affix[matches.modern[both]]
        )
        left, right = (
            affixes.str.split(":").list.last()
            for affixes in (written.affixes[keys >> 32], modern.affixes[keys & 0xFFFFFFFF])
        )
        labels, label = distinct(left + "=" + right)
        return both, labels.to_list(), label[key]

    def alike_anywhere(self, texts: Ints) -> None:
        """Add the names most like these written texts, however far: a lost place may bear one."""
        count = np.bincount(self.modern.text[~self.modern.shortened])
        common = np.argsort(-count, kind="stable")[: min(np.count_nonzero(count), MOST_COMPARED)]
        a, b = most_alike(
            self.written.sound_keys[texts], self.modern.sound_keys[common], NAMES_ALIKE
        )
        self.pairs.add(texts[a], common[b])


def nearby(atlas: Atlas, centre: Floats, scale_km: float, weights: Weights) -> tuple[Ints, Floats]:
    """The entries that the members of a hub are likeliest to be, and f of each one's distance."""
    entries = atlas.around(centre, SEARCH_SCALES * scale_km)
    offsets = atlas.space[entries] - centre
    nearness = closeness(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) / scale_km)
    if len(entries) <= MOST_NEARBY:
        return entries, nearness
    best = np.argpartition(nearness * weights.entry[entries], -MOST_NEARBY)[-MOST_NEARBY:]
    return entries[best], nearness[best]
