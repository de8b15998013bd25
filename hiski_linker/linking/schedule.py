"""The stages of a run. Each weighs the candidates and solves the tree once."""

from dataclasses import dataclass
from typing import Literal

# The belief below which a match is dropped after a stage. A search brings back those near a parent.
# One that the spelling which is yet to be learnt may help must be far less likely.
UNPLACED, UNLEARNT, HALF_LEARNT, UNLIKELY = 1e-4, 1e-6, 1e-5, 3e-4
SETTLED = 0.05  # the belief that a last round may move, for each node


@dataclass(frozen=True)
class Stage:
    name: str
    seeds: Literal["parishes", "untried", "doubtful"] | None = None  # get new positions to try
    search: Literal["first", "later"] | None = None  # see `search_nearby`
    learns: bool = True  # the model, from its beliefs
    drops_below: float = UNLIKELY
    is_early: bool = False  # no search has yet looked around the parents
    rounds: int = 1  # with a fixed model
    most_rounds: int = 1  # a run that learns repeats it until the links have SETTLED


ANSWER = Stage("Answer", learns=False)

SCHEDULE = (
    Stage("Try the parishes", "parishes", learns=False, drops_below=UNPLACED, is_early=True),
    Stage("Place the wider places", "untried", is_early=True),
    Stage("Search nearby", "doubtful", "first", drops_below=UNLEARNT),
    Stage("Search again", "doubtful", "later", drops_below=HALF_LEARNT, rounds=2, most_rounds=3),
    ANSWER,
)
