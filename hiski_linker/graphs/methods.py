"""The methods, and the result table that users, photos and graphs share."""

import numpy as np
import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.solver.arrays import Bools, Floats

RULE_OF = {"joint": "propagate", "paper": "paper", "backstrom": "backstrom", "jurgens": "jurgens"}
METHODS = tuple(RULE_OF)
BEST_ONLY = ("backstrom", "jurgens")  # these keep one point, whose probability is 1
LINKED = 0.5  # as likely right as wrong


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Use one of {', '.join(METHODS)}.")


def geo_table(ids: pl.Series, points: Floats, probability: Floats, given: Bools) -> pl.DataFrame:
    """One row for each item. NaN means that there is no point, or no probability."""
    status = np.select([given, np.isnan(points[:, 0]), probability >= LINKED], [0, 1, 2], 3)
    return pl.DataFrame(
        {
            "id": ids,
            "geo_status": pl.Series(["manual", "not_found", "linked", "ambiguous"]).gather(status),
            "geo_lat": np.where(given, points[:, 0], points[:, 0].round(6)),
            "geo_lon": np.where(given, points[:, 1], points[:, 1].round(6)),
            "geo_probability": np.where(given, 1, probability.astype(float).round(3)),
        },
        nan_to_null=True,
    )
