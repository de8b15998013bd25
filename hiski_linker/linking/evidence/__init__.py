"""The evidence on a candidate: one module for each piece.

A module with `weigh(evidence)` gives a `Factor` on each candidate's odds, or None where it has
nothing to say. Its `in_words(log10)` is its sentence in an explanation. With `IS_OF_THE_NAME` it
counts as spelling, and else as geography. `WORDS` is only for the terms that `answers.terms` makes.
"""

import json
from collections.abc import Callable
from functools import cache
from importlib import import_module
from math import inf
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hiski_linker.linking.factor import Evidence, Factor

FAINTEST = 0.05  # a factor nearer 1 than this, in log10, is not worth a sentence


@cache
def modules() -> dict[str, ModuleType]:
    names = sorted(module.name for module in iter_modules(__path__))
    found = {name: import_module(f"{__name__}.{name}") for name in names}
    terms = [term for name, module in found.items() for term in _words(name, module)]
    if twice := {term for term in terms if terms.count(term) > 1}:
        raise ValueError(f"Two pieces of evidence are called {min(twice)}.")
    return found


def _words(name: str, module: ModuleType) -> dict[str, Callable[[float], str]]:
    return getattr(module, "WORDS", None) or {name: module.in_words}


def weigh(evidence: "Evidence") -> dict[str, "Factor"]:
    weighers = ((name, getattr(module, "weigh", None)) for name, module in modules().items())
    factors = {name: factor for name, each in weighers if each and (factor := each(evidence))}
    for name, factor in factors.items():
        if not 0 <= factor.odds.min(initial=0) <= factor.odds.max(initial=0) < inf:
            raise ValueError(f"The factor {name} gave negative or infinite odds, or no number.")
    return factors


def is_of_the_name(term: str) -> bool:
    declared = getattr(modules().get(term), "IS_OF_THE_NAME", False)
    return declared or term in ("spelling", "spelling_exact", "prominence", "look_alikes")


def in_words(terms: str | None) -> list[tuple[str, float]]:
    """A candidate's stored terms as sentences, each with its log10 odds, the strongest first."""
    words = {term: say for each in modules().items() for term, say in _words(*each).items()}
    parts = [
        (words[name](value), value)
        for name, value in json.loads(terms or "{}").items()
        if name in words
        and value is not None
        and (abs(value) >= FAINTEST or name.startswith("spelling"))
    ]
    return sorted(parts, key=lambda part: -abs(part[1]))
