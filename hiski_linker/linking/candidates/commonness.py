"""How common each of the gazetteer's names is among lost places."""

import numpy as np

from hiski_linker.linking.candidates.anywhere import MOST_NAMESAKES
from hiski_linker.linking.candidates.spelling import Commonness, Matcher
from hiski_linker.linking.geography.placements import IN_AREA
from hiski_linker.linking.geography.prominence import NEAR, UNLISTED_NAMES, Prominence
from hiski_linker.linking.model import Model
from hiski_linker.linking.state import State
from hiski_linker.solver.arrays import Floats, group_sum
from hiski_linker.solver.numbering import number

COMMONEST_NAME = 0.01  # of lost places, however many bear the name in the gazetteer
PRIOR_LINKS = 20.0  # as how many the whole gazetteer counts among the file's lands


def commonness(
    matcher: Matcher, model: Model, prominence: Prominence, state: State | None = None
) -> Commonness:
    """In the whole gazetteer, until a `state` shows in which lands the file lies."""
    gazetteer, pairs = matcher.gazetteer, matcher.pairs
    texts, text = number(pairs.modern)
    which, rows = gazetteer.names.of_texts(texts, MOST_NAMESAKES)
    entry = matcher.modern.owner[rows]
    which, rows, entry = (each[~gazetteer.is_added[entry]] for each in (which, rows, entry))
    of_class = prominence.types[NEAR][gazetteer.classes.type]
    usage = matcher.modern_weights(rows, model) * of_class[gazetteer.entry_class[entry]]
    usage /= (total := of_class @ gazetteer.classes.count + UNLISTED_NAMES)
    by_land = _share_by_land(state, of_class, total)[gazetteer.widest_areas(entry)] if state else 1
    frequency = np.array(
        [group_sum(which, usage * each, len(texts))[text] for each in (1, by_land)]
    )
    frequency = np.minimum(frequency, COMMONEST_NAME)
    recurrence = gazetteer.names.recurrence[pairs.modern]
    bearers = np.maximum(np.bincount(which, minlength=len(texts)), 1)[text]
    forms = matcher.written.forms
    local = _how_local(state)[forms.owner] if state else np.zeros(len(forms.owner))
    return Commonness(
        frequency * recurrence,
        frequency * recurrence / np.maximum(bearers * recurrence, 1),
        np.array([1 - local, local]),
    )


def _how_local(state: State) -> Floats:
    """For each node: how far it is judged by the names of the file's own lands.

    Where the gazetteer lacks most of a parish, it lacks the small places, whose names recur there.
    """
    is_area = state.is_placed & (state.spread.spread == IN_AREA)  # which binds by itself
    return np.where(is_area, 0, state.spread.miss)[state.tree.parent] * state.tree.is_settlement


def _share_by_land(state: State, weight: Floats, total: float) -> Floats:
    """For each country, and last for none: its share of the links over that of the entries."""
    gazetteer, links, others = state.task.gazetteer, state.links, state.task.others
    links = links.take((links.entry >= 0) & state.tree.is_settlement[links.node])
    land = gazetteer.widest_areas(np.append(links.entry, others.entry))
    belief = np.append(links.belief, others.belief)
    count = group_sum(land[land >= 0], belief[land >= 0], len(gazetteer.areas.widest))
    lands, share = np.flatnonzero(count), count / (belief.sum() + PRIOR_LINKS)
    found = np.full(len(share), 1 - share.sum())
    found[lands] += (
        share[lands] * total / (gazetteer.areas.members.weigh(lands, weight) + UNLISTED_NAMES)
    )
    return found
