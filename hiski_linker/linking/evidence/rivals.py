"""What the other villages' links say about a village's candidate.

An entry is less likely if another village already has it, and more likely the more of the
linked villages nearest to it belong to this parish. The second lets a parish take any shape.
"""

import numpy as np

from hiski_linker.linking.factor import Beliefs, Evidence, Factor
from hiski_linker.linking.learning.draws import DRAWS
from hiski_linker.linking.model import Parameters
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import FARM, VILLAGE
from hiski_linker.solver.arrays import Floats, Ints, Rows, frozen, group_sum, offsets_of
from hiski_linker.solver.numbering import number, sum_alike

SUREST_ODDS, FAINTEST_ODDS, SURE_ODDS = 1e4, 0.01, 2.0  # only sure links show a territory
NEAREST_LINKS = 7  # about one ring of neighbours
OWN_SITE_KM = 1.0  # a link this near is the candidate itself, and no neighbour
# The shares of the nearest links that are the parish's, at which each row of PRIOR holds.
TERRITORIES = (0.0, 0.1, 0.375, 0.625, 0.9)
# An entry's weight when it is free, taken in this parish, or taken in another.
PRIOR: Parameters = {
    f"territory {row}": (weight, 0.3 * weight, 0.15 * weight)
    for row, weight in enumerate((0.4, 0.8, 1.0, 1.2, 1.4))
}
PRIOR_LINKS = 5.0  # as how many each of those counts
_NOBODY = (1 << 31) - 1


@frozen
class _VillageLinks(Rows):
    """Villages' links to entries, with the odds of each."""

    village: Ints
    parish: Ints
    entry: Ints
    space: Floats
    sound: Ints  # of the name that matched: within a parish, those alike are no rivals
    odds: Floats


def weigh(evidence: Evidence) -> Factor | None:
    state, candidates = evidence.state, evidence.candidates
    rows = np.flatnonzero(_is_village(state)[candidates.node] & (candidates.entry >= 0))
    if not len(rows) or state.task.alone or not len((earlier := _earlier_links(state)).odds):
        return None
    node = candidates.node[rows]
    rates = np.array(list(state.model.of_factor(__name__, PRIOR).values()))
    sound = evidence.of_strongest(state.written.sound[evidence.matches.written], _NOBODY)[rows]
    parent = state.tree.parent[node]
    asked = _VillageLinks(
        node, parent, candidates.entry[rows], candidates.space[rows], sound, np.zeros(len(rows))
    )
    if not len(state.draws[0]):
        return Factor(_at(rows, _contest(_taken(earlier, asked), rates), len(candidates.node)))
    sure = earlier.take(earlier.odds > SURE_ODDS)
    # Twenty spellings of one village count once.
    sure = sure.take(np.unique(sure.entry << 32 | sure.parish, return_index=True)[1])
    links = group_sum(earlier.parish, earlier.odds / (1 + earlier.odds), len(state.tree))
    draws = _draws(state, sure)
    both = asked.plus(draws)
    taken, territory = _taken(earlier, both), _territory(sure, both)
    # A village finds its own entry free.
    own = taken[len(rows) :, 1] / np.maximum(links[draws.parish], 1)
    taken[len(rows) :, :2] += own[:, None] * [1, -1]
    factor = np.einsum("ij,ij->i", territory @ rates, taken)
    usual = group_sum(draws.parish, factor[len(rows) :] / DRAWS, len(state.tree))
    placed = usual[parent] > 0
    against_usual = factor[: len(rows)] / np.where(placed, usual[parent], 1)
    odds = np.where(placed, against_usual, _contest(taken[: len(rows)], rates))

    def learn(beliefs: Beliefs) -> Parameters:
        """Weigh each case by its links, against how often a parish's land offers it."""
        weight = beliefs.candidate[rows] * placed / factor[: len(rows)]
        weight = (
            np.append(weight, links[draws.parish] / DRAWS / usual[draws.parish])[:, None] * taken
        )
        seen = territory[: len(rows)].T @ weight[: len(rows)] * rates
        chances = territory[len(rows) :].T @ weight[len(rows) :]
        chances *= (seen.sum() + 1e-9) / ((chances * rates).sum() + 1e-9)
        learnt = (seen + PRIOR_LINKS) / (chances + PRIOR_LINKS / np.array(list(PRIOR.values())))
        return dict(zip(PRIOR, map(tuple, learnt.tolist()), strict=True))

    return Factor(_at(rows, odds, len(candidates.node)), learn)


def in_words(log10: float) -> str:
    if log10 > 0:
        return "It lies among other linked villages of the same parish."
    return "Another village already has it, or it lies among another parish's villages."


def _contest(taken: Floats, rates: Floats) -> Floats:
    """All that counts in a parish with no place yet, and so no territory."""
    return np.asarray(taken @ (rates / rates[:, :1]).mean(axis=0))


def _at(rows: Ints, odds: Floats, candidates: int) -> Floats:
    found = np.ones(candidates)
    found[rows] = odds
    return found


def _is_village(state: State) -> np.ndarray:
    tree = state.tree
    in_parish = (tree.parent >= 0) & (tree.of_parent(tree.level, FARM) > VILLAGE)
    return (tree.level == VILLAGE) & in_parish


def _earlier_links(state: State) -> _VillageLinks:
    links, others = state.links, state.task.others
    links = links.take(_is_village(state)[links.node] & (links.entry >= 0))
    others = others.take(others.is_village)
    outside = len(state.tree) + np.arange(len(others.entry))
    parish = state.tree.parent[links.node]
    own = links.node, parish, links.entry, links.space, links.sound, links.belief
    theirs = outside, others.family, others.entry, others.space, _NOBODY - outside, others.belief
    earlier = _VillageLinks(*own).plus(_VillageLinks(*theirs))
    earlier.odds[:] = np.minimum(earlier.odds / (1 - earlier.odds + 1e-9), SUREST_ODDS)
    return earlier.take(earlier.odds > FAINTEST_ODDS)


def _draws(state: State, sure: _VillageLinks) -> _VillageLinks:
    """Entries that position alone would link, each seen by one of the parish's villages in turn."""
    parish, entry = state.draws
    sure = sure.take(np.argsort(sure.parish, kind="stable"))
    offsets = offsets_of(sure.parish, len(state.tree))
    turn = np.arange(len(parish)) % DRAWS % np.maximum(np.diff(offsets), 1)[parish]
    village = np.append(sure.village, -1)[offsets[parish] + turn]
    space, nobody = state.task.gazetteer.space(entry), np.full(len(entry), _NOBODY)
    return _VillageLinks(village, parish, entry, space, nobody, np.zeros(len(entry)))


def _taken(earlier: _VillageLinks, asked: _VillageLinks) -> Floats:
    """(asked, 3) the chances that its entry is free, taken in this parish, or taken in another."""
    contested = np.flatnonzero(np.isin(asked.entry, earlier.entry))
    earlier = earlier.take(np.isin(earlier.entry, asked.entry))
    both = earlier.plus(asked.take(contested))
    in_parish = number(both.entry << 32 | both.parish)[1]
    anywhere, here, alike = (
        sum_alike(both.odds, key)[len(earlier.odds) :]
        for key in (both.entry, in_parish, in_parish << 32 | both.sound)
    )
    here, elsewhere = (np.maximum(x, 0) / (1 + np.abs(x)) for x in (here - alike, anywhere - here))
    taken = np.zeros((len(asked.entry), 3))
    taken[contested, 1], taken[contested, 2] = here, (1 - here) * elsewhere
    taken[:, 0] = 1 - taken[:, 1] - taken[:, 2]
    return taken


def _territory(sure: _VillageLinks, asked: _VillageLinks) -> Floats:
    """(asked, TERRITORIES): how much of each row of PRIOR holds for it."""
    from scipy.spatial import KDTree

    share = np.ones(len(asked.entry))
    if len(sure.entry) > NEAREST_LINKS:
        entries, entry = number(asked.entry)
        space = np.empty((len(entries), 3))
        space[entry] = asked.space
        tree = KDTree(sure.space, balanced_tree=False)
        apart_km, nearest = map(np.asarray, tree.query(space, NEAREST_LINKS, workers=-1))
        weight = ((apart_km > OWN_SITE_KM) / (apart_km + OWN_SITE_KM) ** 2).astype("f")[entry]
        weight *= sure.village.astype(np.int32)[nearest][entry] != asked.village[:, None]
        own = sure.parish.astype(np.int32)[nearest][entry] == asked.parish[:, None]
        share = np.einsum("ij,ij->i", weight, own) / (np.einsum("ij->i", weight) + 1e-12)
    between = np.interp(share, TERRITORIES, np.arange(len(TERRITORIES)))
    return (1 - np.abs(between[:, None] - np.arange(len(TERRITORIES)))).clip(0)
