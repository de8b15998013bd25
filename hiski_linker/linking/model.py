"""Everything that is learnt from a file, and its form as JSON."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import numpy as np

from hiski_linker.errors import InputError
from hiski_linker.names.spelling import USUAL, Spelling

FIRST_FORMAT, SECOND_FORMAT, FORMAT = (f"hiski-linker model {number}" for number in (1, 2, 3))

# Matches are classed by whether none, one or both names lost a word, and then by spelling: the
# same, or rewritten with a surprise, −log P(written | modern), between two of these.
SURPRISES = (4.5, 8.0, 11.5, 16.0)
SPELLING_CLASSES = len(SURPRISES) + 2
LOST_WORDS_TRUST = (1.0, 1.0, 0.3)  # London Grove is seldom New London
_REWRITTEN_DOUBT = (0.02, 0.02, 0.05, 0.08, 0.1)

Shares = tuple[float, ...]
Parameters = dict[str, Shares]  # of one factor: numbers that are not negative


@dataclass(frozen=True)
class Shape:
    """How the positions of one level vary: the scale is log-normal, the miss rate logit-normal."""

    scale_km: float
    scale_deviation: float
    miss_odds: float
    miss_deviation: float


@dataclass(frozen=True)
class Model:
    """The defaults are the prior. A weight that is not listed has its prior value."""

    spelling: Spelling = field(default_factory=lambda: USUAL)
    # For each class of match: a factor on its odds, and its share of look-alikes.
    trust: Shares = tuple(a * b for a in LOST_WORDS_TRUST for b in (1.0, 0.8, 0.7, 0.4, 0.2, 0.1))
    doubt: Shares = (0.005, *_REWRITTEN_DOUBT) + (0.02, *_REWRITTEN_DOUBT) * 2
    types: dict[str, float] = field(default_factory=dict)
    modern_forms: dict[str, float] = field(default_factory=dict)

    parish: Shape = Shape(6.0, 0.7, 0.4, 0.8)
    region: Shape = Shape(25.0, 0.8, 0.4, 0.8)
    part: Shape = Shape(15.0, 1.1, 0.3, 0.8)  # of a cell
    # By the same three: nine tenths of the children lie within this many scales, and how often
    # the position is named after an entry.
    reaches: Shares = (2.28, 2.28, 2.28)
    own_names: Shares = (0.6, 0.3, 0.3)
    farm_scale_km: float = 1.2
    # By what a parent is (see `placements.SPREADS`): the share of its children that the gazetteer
    # lacks, and the share of the others that lie anywhere in the file's field.
    missing: Shares = (0.3, 0.5, 0.2, 0.2)
    outsiders: Shares = (0.01, 0.001, 0.01)
    members: float = 0.85  # of an area's children; the rest lie in a bell around it
    # The power of an entry's size in its weight: near a parent, and in a wide area or the field.
    size_powers: Shares = (0.3, 0.85)
    field_shares: Shares = (0.05, 0.05, 0.1, 0.25, 0.25, 0.2, 0.1)  # see `field`
    ties: dict[str, Shares] = field(default_factory=dict)  # see `ties`
    factors: dict[str, Parameters] = field(default_factory=dict)  # by file in `evidence`

    def of_factor(self, module: str, prior: Parameters) -> Parameters:
        """What the factor in that module has learnt, and its `prior` where it has not."""
        learnt = self.factors.get(module.rpartition(".")[2], {})
        if any(len(learnt[key]) != len(prior[key]) for key in learnt.keys() & prior.keys()):
            raise _refusal("a list has the wrong length")
        return {key: learnt.get(key, usual) for key, usual in prior.items()}


_CHANCES = ("doubt", "own_names", "missing", "outsiders", "members", "field_shares")
_TIE_SHARES = 5


def to_json(model: Model, spellings: list[dict[str, Any]]) -> dict[str, Any]:
    data = {k: asdict(v) if isinstance(v, Shape) else v for k, v in vars(model).items()}
    # Steps are text because they exceed the integers that every JSON reader keeps exact.
    steps = zip(model.spelling.steps.tolist(), model.spelling.counts.tolist(), strict=True)
    data["spelling"] = {
        "unchanged": model.spelling.unchanged,
        "steps": {f"{step:x}": round(count, 3) for step, count in steps},
    }
    return {"format": FORMAT, "spellings": spellings, **data}


def from_json(data: Any) -> Model:
    try:
        if data["format"] == FIRST_FORMAT:
            data = _from_first_format(data)
        if data["format"] == SECOND_FORMAT:
            data = _from_second_format(data)
        if data["format"] != FORMAT:
            raise ValueError(f"its format is {data['format']!r}")
        return Model(**{f.name: _checked(f.name, data[f.name]) for f in fields(Model)})
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise _refusal(f"it lacks {error}" if isinstance(error, KeyError) else error) from error


def _refusal(cause: object) -> InputError:
    return InputError(
        f"This is not a model that hiski-linker saved ({cause}). Make one with --save-model."
    )


def check_model(data: Any) -> None:
    """Raise InputError unless `data` is a saved model."""
    from_json(data)


def _from_first_format(data: dict[str, Any]) -> dict[str, Any]:
    """What it did not learn has its prior value. Its regions had no miss rate of their own."""
    prior = replace(Model(), reaches=(data["reach"], *Model.reaches[1:]))
    region = data["region"] | {
        name: data["parish"][name] for name in ("miss_odds", "miss_deviation")
    }
    unlearnt = asdict(prior) | {"prominence": prior.size_powers, "kinds": {}, "standing": ()}
    return unlearnt | data | {"region": region, "format": SECOND_FORMAT}


def _from_second_format(data: dict[str, Any]) -> dict[str, Any]:
    """Its two factors that learnt kept their parameters at the top."""
    rivals = {f"territory {row}": odds for row, odds in enumerate(data["standing"])}
    factors = {"kinds": data["kinds"], "rivals": rivals}
    return data | {"format": FORMAT, "size_powers": data["prominence"], "factors": factors}


def _checked(name: str, value: Any) -> Any:
    prior = getattr(Model(), name)
    if name == "spelling":
        counts = np.array(list(value["steps"].values()), float)
        if not (counts >= 0).all():
            raise ValueError("a count is negative")
        keys = np.array([int(step, 16) for step in value["steps"]], np.int64)
        return Spelling(_numbers(value["unchanged"], (), below=1), keys, counts)
    if isinstance(prior, Shape):
        return Shape(*(_numbers(value[f.name], ()) for f in fields(Shape)))
    if name == "factors":
        return {factor: checked_parameters(learnt) for factor, learnt in value.items()}
    if isinstance(prior, dict):
        shape = (_TIE_SHARES,) if name == "ties" else ()
        return {key: _numbers(numbers, shape) for key, numbers in value.items()}
    return _numbers(value, np.shape(prior), below=1 if name in _CHANCES else np.inf)


def checked_parameters(learnt: dict[str, Any]) -> Parameters:
    found = {key: tuple(map(float, numbers)) for key, numbers in learnt.items()}
    if not all(0 <= number < np.inf for numbers in found.values() for number in numbers):
        raise ValueError("a factor's parameter is negative or no number")
    return found


def _numbers(value: Any, shape: tuple[int, ...], below: float = np.inf) -> Any:
    """Positive numbers, as a float or as tuples of that shape."""
    if shape:
        if len(value) != shape[0]:
            raise ValueError(f"a list has {len(value)} values in place of {shape[0]}")
        return tuple(_numbers(part, shape[1:], below) for part in value)
    if not 0 < value < below:
        raise ValueError(f"{value} is out of range")
    return float(value)
