"""A random sample of links, and the share of right ones that checking it shows.

Two simple random samples are drawn, one of places and one of rows, so each has an exact interval.
They share their random numbers, and with them as many places as they can.
"""

import heapq
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hiski_linker.solver.arrays import Ints

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    value: float
    """The share that is right, of those that could be told."""
    low: float
    """The interval's lower end counts every untold one as wrong, and its upper end as right."""
    high: float
    right: int
    wrong: int
    untold: int


def draw(records: Ints, size: int, seed: int) -> tuple[list[int], list[int]]:
    """The indices of `size` places, and those of the places of `size` rows.

    Every place and row waits an exponential time, and the earliest are drawn. So the first few of
    either list are a random sample too, and a larger size with the same seed extends both.
    """
    wait = np.random.default_rng(seed).exponential(size=len(records))
    places = np.argsort(wait, kind="stable")[:size].tolist()
    first_row = wait / records  # the least of so many waits is one wait, that many times shorter
    waiting = [(first_row[i], int(i), 1) for i in np.argsort(first_row, kind="stable")[:size]]
    rows: list[int] = []
    while waiting and len(rows) < size:
        time, place, drawn = heapq.heappop(waiting)
        rows.append(place)
        if left := records[place] - drawn:
            more = np.random.default_rng([seed, place, drawn]).exponential() / left
            heapq.heappush(waiting, (time + more, place, drawn + 1))
    return places, rows


def estimate(verdicts: Sequence[str | None], population: int) -> Estimate | None:
    """From the verdicts on a simple random sample. None if none says right or wrong."""
    right, wrong, size = verdicts.count("right"), verdicts.count("wrong"), len(verdicts)
    if not right + wrong:
        return None
    low, high = _fewest(right, size, population), population - _fewest(wrong, size, population)
    share = right / (right + wrong)
    return Estimate(share, low / population, high / population, right, wrong, size - right - wrong)


def _fewest(seen: int, size: int, population: int) -> int:
    """The fewest of a kind in the population with which seeing so many is not too unlikely."""
    from scipy.stats import hypergeom

    def is_plausible(count: int) -> bool:
        return hypergeom.sf(seen - 1, population, count, size) > (1 - CONFIDENCE) / 2

    return bisect_left(range(population + 1), True, key=is_plausible)
