"""Matches of names, summed into each mention's candidate entries."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import is_rejected
from hiski_linker.adapters.villages.graph import Options
from hiski_linker.adapters.villages.matching import Matcher, Matches
from hiski_linker.names.smoothing import number
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_argmax, group_sum


@dataclass(frozen=True)
class Evidence:
    matches: Matches
    option: Ints  # of each match
    part: Floats  # each match's share of its option's odds
    options: Options
    strongest: Ints  # each option's likeliest match

    @classmethod
    def of(cls, matcher: Matcher, matches: Matches, ratios: Floats) -> "Evidence":
        owner = matcher.written.owner[matches.written]
        keys, option = number(owner << 32 | matcher.modern.owner[matches.modern])
        odds, entry = group_sum(option, ratios, len(keys)) + 1e-200, keys & 0xFFFFFFFF
        options = Options(keys >> 32, entry, matcher.places.atlas.points[entry], odds)
        strongest = group_argmax(option, ratios, len(keys))
        return cls(matches, option, ratios / odds[option], options, strongest)


def merged(first: Matches, *others: Matches) -> Matches:
    matches = first.plus(*others)
    return matches.take(np.unique(matches.written << 32 | matches.modern, return_index=True)[1])


def rejections(options: Options, entries: pl.DataFrame, rejected: pl.DataFrame) -> Bools:
    """Which options a person has ruled out."""
    concerned = np.flatnonzero(np.isin(options.owner, rejected["owner"].to_numpy()))
    refused = np.zeros(len(options.owner), bool)
    if len(concerned):
        candidates = entries[options.entry[concerned]].with_columns(owner=options.owner[concerned])
        refused[concerned] = is_rejected(candidates, rejected)
    return refused
