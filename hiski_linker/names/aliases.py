"""Which of a short list of names an old or abbreviated spelling means, if clearly one."""

import re
from collections import defaultdict

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from hiski_linker.names.background import letters_of, log_word_probability
from hiski_linker.names.normalise import sound_key
from hiski_linker.names.spelling import USUAL, Pairs
from hiski_linker.names.texts import Texts

COMPARED = 5  # the most similar names, which the spelling model then judges
LISTED_ODDS = 3.0  # that a spelling is of a listed name at all
FEWEST_NAMES = 300  # a short list does not make each of its names likelier
SURE = 0.95
SHORTEST_ABBREVIATION = 5
BATCH = 500


def respelt(
    written: pl.Series, names: pl.Series, owners: list[int], vocabulary: pl.Series
) -> list[int | None]:
    """For each written text, the owner of the names that it surely spells.

    `vocabulary` shows what other names look like, for a spelling may be of none of these.
    """
    count = min(COMPARED, len(names))
    asked, known = _keys(written), _keys(names)
    similar = [
        np.argsort(cdist(asked[at : at + BATCH], known, scorer=Indel.normalized_distance))[
            :, :count
        ]
        for at in range(0, len(asked), BATCH)
    ]
    nearest = np.concatenate(similar)
    pairs = Pairs(Texts.of(written), Texts.of(names))
    pair = pairs.add(np.repeat(np.arange(len(written)), count), nearest.ravel())
    log_odds = pairs.log_probability(USUAL)[pair].reshape(nearest.shape)
    log_odds -= log_word_probability(written, [letters_of(pl.concat([written, vocabulary]))])[
        :, None
    ]
    # Old spelling seldom changes a name's first sound, and two parishes often differ only there.
    starts = (np.array([key[:1] for key in keys]) for keys in (asked, known))
    log_odds[next(starts)[:, None] != next(starts)[nearest]] = -np.inf
    odds = np.exp(log_odds.clip(max=100)) * LISTED_ODDS / max(len(names), FEWEST_NAMES)
    found: list[int | None] = []
    for row, row_odds in zip(nearest.tolist(), odds.tolist(), strict=True):
        by_owner: dict[int, float] = defaultdict(float)
        for name, value in zip(row, row_odds, strict=True):
            by_owner[owners[name]] += value
        best = max(by_owner, key=by_owner.__getitem__)
        found.append(best if by_owner[best] >= SURE * (1 + sum(row_odds)) else None)
    return found


def abbreviated(written: list[str], names: pl.Series, owners: list[int]) -> list[set[int]]:
    """The owners of the names that each may shorten, as "Kalaj." and "H:fors" do."""
    keys = pl.Series(_keys(names), dtype=pl.String)
    found = []
    for name in written:
        parts = _keys(pl.Series([re.sub(r"\W", "", part) for part in re.split("[.:]", name)]))
        enough = len(parts) > 1 and parts[0] and len("".join(parts)) >= SHORTEST_ABBREVIATION
        hits = keys.str.contains("^" + ".+".join(parts) + "$").arg_true()
        found.append({owners[hit] for hit in hits if enough})
    return found


def _keys(texts: pl.Series) -> list[str]:
    return texts.to_frame("text").select(sound_key(pl.col("text"))).to_series().to_list()
