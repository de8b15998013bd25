"""Everything that is learnt from a file, and its form as JSON."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from hiski_linker.errors import InputError
from hiski_linker.names.spelling import Spelling

FORMAT = "hiski-linker model 1"

# Matches are classed by whether none, one or both names lost a word, and then by spelling: the
# same, or rewritten with a surprise, −log P(written | modern), between two of these.
SURPRISES = (4.5, 8.0, 11.5, 16.0)
SPELLING_CLASSES = len(SURPRISES) + 2
CLASSES = 3 * SPELLING_CLASSES
_REWRITTEN_DOUBT = (0.02, 0.02, 0.05, 0.08, 0.1)


@dataclass(frozen=True)
class HubPrior:
    """How hubs vary: the scale is log-normal, and the miss rate logit-normal."""

    scale_km: float
    scale_deviation: float
    miss_odds: float
    miss_deviation: float


@dataclass(frozen=True)
class Model:
    """The defaults are the prior. A weight that is not listed has its prior value."""

    spelling: Spelling = field(default_factory=Spelling)
    parish: HubPrior = HubPrior(6.0, 0.7, 0.4, 0.8)
    region: HubPrior = HubPrior(25.0, 0.8, 0.05, 1.0)  # a region makes no use of its miss rate
    reach: float = 2.28  # nine tenths of a parish's villages lie within this many scales
    uncovered: float = 0.05  # the share of parishes that the gazetteer does not reach
    # An entry's weight by territory (rows), when it is free, taken in this parish, or in another.
    standing: tuple[tuple[float, ...], ...] = tuple(
        (territory, 0.3 * territory, 0.15 * territory) for territory in (0.4, 0.8, 1.0, 1.2, 1.4)
    )
    # For each class of match: a factor on its odds, and its share of look-alikes.
    trust: tuple[float, ...] = (1.0, 0.8, 0.7, 0.4, 0.2, 0.1) * 3
    doubt: tuple[float, ...] = (0.005, *_REWRITTEN_DOUBT) + (0.02, *_REWRITTEN_DOUBT) * 2
    types: dict[str, float] = field(default_factory=dict)
    modern_forms: dict[str, float] = field(default_factory=dict)
    written_forms: dict[str, float] = field(default_factory=dict)
    affix_pairs: dict[str, float] = field(default_factory=dict)  # words that stand for each other


def to_json(model: Model, spellings: list[dict[str, Any]]) -> dict[str, Any]:
    data = asdict(model)
    # Steps are text because they exceed the integers that every JSON reader keeps exact.
    steps = zip(model.spelling.steps.tolist(), model.spelling.counts.tolist(), strict=True)
    data["spelling"] = {
        "unchanged": model.spelling.unchanged,
        "steps": {f"{step:x}": round(count, 3) for step, count in steps},
    }
    return {"format": FORMAT, "spellings": spellings, **data}


def from_json(data: Any) -> Model:
    try:
        if data["format"] != FORMAT:
            raise ValueError(f"its format is {data['format']!r}")
        steps = data["spelling"]["steps"]
        counts = np.array(list(steps.values()), float)
        if not (counts >= 0).all():
            raise ValueError("a count is negative")
        keys = np.array([int(step, 16) for step in steps], np.int64)
        return Model(
            Spelling(_positive(data["spelling"]["unchanged"], below=1), keys, counts),
            _hub_prior(data["parish"]),
            _hub_prior(data["region"]),
            reach=_positive(data["reach"]),
            uncovered=_positive(data["uncovered"], below=1),
            standing=tuple(
                tuple(map(_positive, row))
                for row in np.reshape(data["standing"], np.shape(Model.standing)).tolist()
            ),
            trust=tuple(map(_positive, np.reshape(data["trust"], CLASSES).tolist())),
            doubt=tuple(_positive(x, below=1) for x in np.reshape(data["doubt"], CLASSES).tolist()),
            types=_weights(data["types"]),
            modern_forms=_weights(data["modern_forms"]),
            written_forms=_weights(data["written_forms"]),
            affix_pairs=_weights(data["affix_pairs"]),
        )
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"This is not a model that hiski-linker saved ({cause}). Make one with --save-model."
        ) from error


def check_model(data: Any) -> None:
    """Raise InputError unless `data` is a saved model."""
    from_json(data)


def _hub_prior(data: dict[str, float]) -> HubPrior:
    return HubPrior(*(_positive(data[f.name]) for f in fields(HubPrior)))


def _weights(data: dict[str, float]) -> dict[str, float]:
    return {name: _positive(weight) for name, weight in data.items()}


def _positive(value: float, below: float = np.inf) -> float:
    if not 0 < value < below:
        raise ValueError(f"{value} is out of range")
    return float(value)
