"""The names to look for: one for each village, and then each parish's own."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.hierarchy import Hierarchy
from hiski_linker.adapters.villages.readings import own_names, village_readings
from hiski_linker.names.index import Forms
from hiski_linker.solver.arrays import Ints


@dataclass(frozen=True)
class Mentions:
    villages: int
    parish: Ints  # -1 for one that no parish, region or file ties to others
    forms: Forms


def gather_mentions(hierarchy: Hierarchy) -> Mentions:
    villages, parishes = len(hierarchy.villages), len(hierarchy.parishes)
    names = village_readings(hierarchy).select("owner", "words", share=_even_share())
    parish = hierarchy.villages["parish_id"].to_numpy()
    parish = np.where(hierarchy.parishes["tied"].to_numpy()[parish], parish, -1)
    if not hierarchy.parishes_only:
        own = own_names(hierarchy).select("words", owner=pl.col("parish_id") + villages)
        names = pl.concat([names, own.select("owner", "words", share=_even_share())])
        named = hierarchy.parishes["parish"].is_not_null().to_numpy()
        parish = np.append(parish, np.where(named, np.arange(parishes), -1))
    forms = Forms.of(names.with_columns(alternate=False), len(parish), written=True)
    return Mentions(villages, parish, forms)


def _even_share() -> pl.Expr:
    return 1 / pl.len().over("owner")
