"""The second pass: the most similar names around a place, at any edit distance."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz.distance import DamerauLevenshtein, LCSseq
from rapidfuzz.process import cdist, cpdist

from hiski_linker.adapters.villages.joint.atlas import Atlas
from hiski_linker.adapters.villages.joint.matching import Matcher, Matches
from hiski_linker.adapters.villages.joint.places import Weights
from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Floats, Ints

NAMES_KEPT = 10
# Names are ranked by rough log odds, from their position and the letters shared and not shared.
SHARED_LETTER, UNSHARED_LETTER, SAME_START = 1.5, -1.6, 1.5
HOPELESS = -18.0  # low, because in the oldest sources a name shares few letters with its place
NO_PAIRS = np.empty((2, 0), np.int64)
BATCH_PAIRS = 1 << 22


@dataclass(frozen=True)
class Area:
    """Where to look for some of the written names."""

    centre: Floats
    scale_km: float
    members: Ints


class _Keys:
    def __init__(self, keys: pl.Series) -> None:
        self.text = keys.to_numpy()
        self.length = keys.str.len_chars().to_numpy().astype(np.float32)
        self.start = keys.str.head(1).hash().to_numpy().astype(np.uint16)


def search_areas(
    matcher: Matcher, atlas: Atlas, areas: list[Area], weights: Weights, max_edits: int | None
) -> Matches:
    asked, known = _Keys(matcher.written.sound_keys), _Keys(matcher.modern.sound_keys)

    def search(area: Area) -> Ints:
        found = [NO_PAIRS]
        entries, nearness = atlas.nearby(area.centre, area.scale_km, weights.entry)
        which, modern = matcher.modern.of_owners(entries)
        rows = matcher.written.of_owners(area.members)[1]
        if len(rows) and len(modern):
            chance = nearness[which] * weights.form[modern]
            prior, b = np.log(chance / chance.sum()), matcher.modern.text[modern]
            for written in np.array_split(rows, -(-len(rows) * len(b) // BATCH_PAIRS)):
                row, column = _likeliest(asked, known, matcher.written.text[written], b, prior)
                found.append(np.stack([written[row], modern[column]]))
        return np.concatenate(found, axis=1)

    written, modern = np.concatenate([NO_PAIRS, *run_all(search, areas)], axis=1)
    if max_edits is not None:
        a = matcher.written.texts[matcher.written.text[written]].to_list()
        b = matcher.modern.texts[matcher.modern.text[modern]].to_list()
        near = cpdist(a, b, scorer=DamerauLevenshtein.distance) <= max_edits
        written, modern = written[near], modern[near]
    return matcher.matches(written, modern).merged()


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
