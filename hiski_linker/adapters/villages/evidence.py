"""Matches of names, summed into each mention's candidate entries."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import is_rejected
from hiski_linker.adapters.villages.graph import Options
from hiski_linker.adapters.villages.matching import Matches, Scores
from hiski_linker.names.smoothing import number
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_argmax, group_sum


@dataclass(frozen=True)
class Evidence:
    matches: Matches
    option: Ints  # of each match
    part: Floats  # each match's share of its option's odds
    options: Options
    strongest: Matches  # each option's likeliest

    @classmethod
    def of(cls, scores: Scores, matches: Matches, points: Floats) -> "Evidence":
        written, modern = scores.matcher.written, scores.matcher.modern
        keys, option = number(written.owner[matches.written] << 32 | modern.owner[matches.modern])
        parts = scores.odds(matches)
        odds, entry = group_sum(option, parts, len(keys)) + 1e-200, keys & 0xFFFFFFFF
        options = Options(keys >> 32, entry, points[entry], odds)
        strongest = matches.take(group_argmax(option, parts, len(keys)))
        return cls(matches, option, parts / odds[option], options, strongest)

    def by_match(self, belief: Floats) -> Floats:
        """Each option's belief, divided among its matches."""
        return belief[self.option] * self.part


def rejections(options: Options, entries: pl.DataFrame, rejected: pl.DataFrame) -> Bools:
    """Which options a person has ruled out."""
    concerned = np.flatnonzero(np.isin(options.owner, rejected["owner"].to_numpy()))
    refused = np.zeros(len(options.owner), bool)
    if len(concerned):
        candidates = entries[options.entry[concerned]].with_columns(owner=options.owner[concerned])
        refused[concerned] = is_rejected(candidates, rejected)
    return refused
