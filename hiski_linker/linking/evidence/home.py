"""A file's home: a bare name leaves the countries of the file's other links only for a place that
is well known and spelt just so. A world of villages has a look-alike for any name."""

import numpy as np

from hiski_linker.gazetteer.areas import COUNTY
from hiski_linker.linking.factor import Evidence, Factor
from hiski_linker.solver.arrays import group_sum
from hiski_linker.solver.numbering import sum_alike

HOME_SHARE = 0.03  # of the links: a country with so many is a home, as is each of a mixed file's
NEW_COUNTRY = 0.3  # as how many links of a country of their own the prior counts
OBVIOUS = 4.0  # what a well-known place gains where all other places have a wider one
LEAST = 0.003  # even the largest file may name a new country


def weigh(evidence: Evidence) -> Factor | None:
    state, candidates = evidence.state, evidence.candidates
    tree, gazetteer, others = state.tree, state.task.gazetteer, state.task.others
    is_bare = (tree.parent[candidates.node] < 0) & (candidates.rank < COUNTY)
    if state.task.alone or not is_bare.any():
        return None
    rows, found = np.flatnonzero(is_bare), np.ones(len(is_bare))
    candidates, is_whole = candidates.take(rows), evidence.is_whole[rows]
    links = state.links.take((state.links.belief > 0.5) & (state.links.entry >= 0))
    links = links.take(tree.is_settlement[links.node])
    if not len(links.node) + len(others.entry):
        return None
    entry, belief = np.append(links.entry, others.entry), np.append(links.belief, others.belief)
    belief = belief / np.maximum(sum_alike(belief, entry), 1)  # many spellings are one place
    country, own_country = (gazetteer.widest_areas(each) + 1 for each in (entry, candidates.entry))
    count = group_sum(country, belief, own_country.max(initial=0) + 1)
    # Each place is judged by the other places alone.
    root = np.append(tree.root[links.node], others.root)
    keys = np.append(root << 32 | country, tree.root[candidates.node] << 32 | own_country)
    own = sum_alike(np.append(belief, np.zeros(len(candidates.node))), keys)[len(belief) :]
    total = belief.sum() - group_sum(root, belief, len(tree))[tree.root[candidates.node]]
    # The chance of a country that has not been seen is that of one seen once (Good and Turing).
    is_single = (count > 0) & (count <= 1)
    new = (count @ is_single - own * is_single[own_country] + NEW_COUNTRY) / (total + NEW_COUNTRY)
    odds = new.clip(LEAST) + (count[own_country] - own).clip(0) / (HOME_SHARE * total + 1)
    odds = np.maximum(odds, candidates.renown * is_whole).clip(max=1)
    # Who writes most places with their wider ones leaves those out where all would know them.
    with_wider = np.append(tree.parent[links.node] >= 0, others.has_parent).mean()
    odds *= 1 + OBVIOUS * (candidates.renown == 1) * is_whole * with_wider
    found[rows] = np.where(own_country > 0, odds, 1)
    return Factor(found)


def in_words(log10: float) -> str:
    if log10 > 0:
        return "It is well known, and this file seldom writes a lesser place with no wider one."
    return "It lies in a country where the file has few other places, and is not well known."
