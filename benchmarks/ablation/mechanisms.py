"""Each mechanism of the model, and how to switch it off. The product has no such switches."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from unittest import mock

import numpy as np

from hiski_linker.linking import evidence
from hiski_linker.linking.candidates.spelling import NO_MATCHES
from hiski_linker.linking.schedule import SCHEDULE


def _first(first, *_):
    return first


def _nothing(*_):
    return None


def _without(*names: str) -> tuple:
    return tuple(stage for stage in SCHEDULE if stage.name not in names)


# Each replaces one name in a module of `hiski_linker.linking`.
MECHANISMS: dict[str, tuple[str, object]] = {
    **{
        name.replace("_", " "): (f"evidence.{name}.weigh", _nothing)
        for name, module in evidence.modules().items()
        if hasattr(module, "weigh") and name not in ("spelling", "kinds")
    },
    "territory": ("evidence.rivals.NEAREST_LINKS", 10**9),
    "known without a wider place": ("evidence.home.OBVIOUS", 0),
    "areas named after towns": ("evidence.twins._is_named_after", lambda _, area, __: area >= 0),
    "names in brackets": ("answers.calibrate._with_bracketed_names", _first),
    "tempering": ("answers.calibrate.TEMPERED", 1.0),
    "same place": ("answers.choose.are_one_place", lambda _, one, other, __: one == other),
    "near a city": ("geography.placements.CITY_WEIGHT", np.inf),
    "two places of one name": ("geography.splits.with_splits", _first),
    "coarse field first": ("inference.layout.SETTLING_KM", 0),
    "plain paths": ("candidates.plain.plain_paths", lambda _, tree: (tree.parent < -1, NO_MATCHES)),
    "abbreviations": ("candidates.anywhere.MOST_EXPANSIONS", 0),
    "search in the field": ("candidates.search._in_field", lambda *_: []),
    "search around ties": ("candidates.search._around_ties", lambda *_: NO_MATCHES),
    "local letters": ("candidates.search.FEWEST_FOR_LOCAL", np.inf),
    "local namesakes": ("candidates.commonness.PRIOR_LINKS", np.inf),
    "second search": ("schedule.SCHEDULE", _without("Search again")),
    "learning forms": ("learning.names._modern_forms", lambda *_: {}),
    "learning trust": ("learning.decoys.learn_trust", _first),
    "learning positions": ("learning.places.learn_positions", _first),
    "learning spreads": ("learning.places.learn_spreads", _first),
    "learning prominence": ("learning.places.learn_weights", _first),
    "learning kinds": ("evidence.kinds.PRIOR_NODES", 1e9),
}


@contextmanager
def switched_off(name: str) -> Iterator[None]:
    """Also in each module that has imported the name."""
    import_module("hiski_linker.runs.link")
    path, value = MECHANISMS[name]
    module, _, attribute = path.rpartition(".")
    usual = getattr(import_module(f"hiski_linker.linking.{module}"), attribute)
    ours = [each for key, each in sys.modules.items() if key.startswith("hiski_linker.linking")]
    with ExitStack() as stack:
        for each in ours:
            if getattr(each, attribute, None) is usual:
                stack.enter_context(mock.patch.object(each, attribute, value))
        yield
