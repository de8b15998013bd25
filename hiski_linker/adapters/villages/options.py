"""The gazetteer entries that each village or farm may be."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.decisions import is_rejected
from hiski_linker.solver.arrays import Bools, Floats, Ints, Rows


@dataclass(frozen=True)
class Options(Rows):
    """Located candidates, sorted by their owner."""

    owner: Ints
    entry: Ints  # -1 for a point that is no entry
    points: Floats
    odds: Floats  # against "not in the gazetteer", before geography


def rejections(options: Options, entries: pl.DataFrame, rejected: pl.DataFrame) -> Bools:
    """Which options a person has ruled out."""
    concerned = np.flatnonzero(np.isin(options.owner, rejected["owner"].to_numpy()))
    refused = np.zeros(len(options.owner), bool)
    if len(concerned):
        candidates = entries[options.entry[concerned]].with_columns(owner=options.owner[concerned])
        refused[concerned] = is_rejected(candidates, rejected)
    return refused
