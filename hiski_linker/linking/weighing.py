"""One stage's candidates, with each piece of evidence on them that needs no solving."""

from math import prod

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.linking import evidence as modules
from hiski_linker.linking.candidates.anywhere import is_sought_anywhere
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.candidates.prune import have_a_chance
from hiski_linker.linking.candidates.spelling import Matches, Scores
from hiski_linker.linking.factor import Evidence, Factor
from hiski_linker.linking.geography.given import Given
from hiski_linker.linking.geography.prominence import AS_FARM, FAR, NEAR, renown
from hiski_linker.linking.schedule import ANSWER
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import FARM
from hiski_linker.solver.arrays import (
    Bools,
    Floats,
    Ints,
    frozen,
    group_argmax,
    group_max,
    group_sum,
    marked,
)
from hiski_linker.solver.geometry import to_space
from hiski_linker.solver.numbering import number, sum_alike

LEAST_ODDS = 0.02  # a match below this could not be likely even at its parent's centre
NO_ODDS = 1e-200  # zero would have no logarithm
DECIDED = 1e80  # times the odds of a node's likeliest candidate
OWN_NAME_ODDS = 0.02  # times the gazetteer's weight
DOUBT = 0.1  # a spelling with odds below this share of the gazetteer's weight names no entry
FAINT_OVERLAP = 0.05  # below this, a name hardly repeats others however little else it says


@frozen
class Weighed:
    evidence: Evidence
    factors: dict[str, Factor]  # by name
    odds: Floats  # their product: each candidate's odds against a lost place, geography aside
    decided_odds: Floats  # the same, but as people decided
    is_accepted: Bools
    share: Floats  # for each node: 1/n for each of n siblings that repeat one another
    own_share: Floats  # and the same for its own name, as a witness to its position

    @property
    def candidates(self) -> Candidates:
        return self.evidence.candidates

    @property
    def given(self) -> Given:
        return self.evidence.given


def weigh(state: State, scores: Scores, live: Matches) -> Weighed:
    evidence, is_pinned = _evidence(state, scores, live)
    candidates, decided = evidence.candidates, state.task.decided
    factors = modules.weigh(evidence)
    odds = prod(factor.odds for factor in factors.values())
    odds = odds * ~decided.rejects(candidates, state.task.gazetteer) + NO_ODDS
    decided_odds, settled = odds, marked(decided.settled.node, len(state.tree))[candidates.node]
    settled &= ~evidence.given.is_decided[candidates.node]
    if settled.any():
        most = DECIDED * (1 + group_max(candidates.node, odds, len(state.tree))[candidates.node])
        is_absent = settled & ~marked(candidates.node[is_pinned], len(state.tree))[candidates.node]
        decided_odds = np.select([is_pinned & settled, is_absent], [most, odds / most], odds)
    counted = state.written.is_named & (is_sought_anywhere(state.tree) | (not state.stage.is_early))
    counted[decided.settled.node] = True
    shares = _shares(state, candidates, np.where(settled, decided_odds, evidence.odds), counted)
    return Weighed(evidence, factors, odds, decided_odds, is_pinned, *shares)


def _evidence(state: State, scores: Scores, live: Matches) -> tuple[Evidence, Bools]:
    """Sum the matches into candidates, and add those that people gave."""
    tree, gazetteer, matcher = state.tree, state.task.gazetteer, scores.matcher
    pins = state.task.decided.placed
    node, entry = matcher.node_of(live), matcher.entry_of(live)
    fame = np.maximum(state.prominence.by_class[FAR, gazetteer.entry_class[entry]], 1)
    likely = scores.of_texts(live.written, live.pair) * fame > LEAST_ODDS
    kept = likely | marked(pins.node, len(tree))[node]
    matches, pinned = live.take(kept), pins.node << 32 | pins.entry + 1
    keys, candidate = number(np.append(node[kept] << 32 | entry[kept] + 1, pinned))
    candidate, pin = candidate[: kept.sum()], candidate[kept.sum() :]
    node, entry = keys >> 32, (keys & 0xFFFFFFFF) - 1
    is_entry = entry >= 0
    space, weight = gazetteer.space(entry), state.prominence.of_entries(entry * is_entry)
    space[pin] = np.where(is_entry[pin, None], space[pin], to_space(pins.points))
    weight[~is_entry] = 1
    is_farm = tree.level[node] == FARM
    total = state.prominence.total
    weight[is_farm] = weight[is_farm, AS_FARM, None] * [1, total[FAR] / total[AS_FARM], 1]
    rank = np.where(is_entry, gazetteer.within.rank[entry], ENTRY)
    radius_km = gazetteer.within.radius_km[entry] * is_entry
    candidates = Candidates(node, entry, space, rank, radius_km, weight, renown(gazetteer, entry))
    parts, classes = scores.odds(matches)
    odds = group_sum(candidate, parts, len(keys)) + NO_ODDS
    # An area's name in thirty languages is still one name.
    counted = np.where(rank > ENTRY, group_max(candidate, parts, len(keys)).clip(NO_ODDS) / odds, 1)
    parts, odds = parts * counted[candidate], odds * counted
    is_pinned = marked(pin, len(keys))
    if state.stage is not ANSWER:  # which brings some back for people to see
        kept = have_a_chance(state, candidates, odds)
        kept |= marked(state.task.decided.nodes, len(tree))[node]
        candidates, odds = candidates.take(kept), odds[kept]
        is_pinned, rows = is_pinned[kept], kept[candidate]
        matches, parts, classes = matches.take(rows), parts[rows], classes[rows]
        candidate = (np.cumsum(kept) - 1)[candidate[rows]]
    of_matches = matches, candidate, parts / odds[candidate], classes
    best = group_argmax(candidate, parts, len(odds))
    return Evidence(state, scores, Given.of(state), candidates, odds, *of_matches, best), is_pinned


def _shares(
    state: State, candidates: Candidates, odds: Floats, counted: Bools
) -> tuple[Floats, Floats]:
    """Names that sound the same, or point at the same entries, are one witness between them."""
    tree, nodes, total = state.tree, len(state.tree), state.prominence.total[NEAR]
    odds = odds * candidates.weight[:, NEAR]
    named = group_sum(candidates.node, odds, nodes)
    # A parish's name often is no entry's, so its absence says nothing of the gazetteer.
    has_own = tree.may_have_position & (named > OWN_NAME_ODDS * total) & counted
    speaks = np.append(counted & tree.is_settlement, has_own)
    about = np.append(tree.parent, np.arange(nodes)) + 1
    witness = candidates.node + nodes * ~tree.is_settlement[candidates.node]
    pointing = odds / (named + DOUBT * total)[candidates.node] * speaks[witness]
    loud = pointing > 1e-3
    witness, pointing = witness[loud], pointing[loud]
    # Points that people gave are no entries, and each is its own.
    target: Ints = np.where(candidates.entry >= 0, candidates.entry, 0xFFFFFFFF - candidates.node)[
        loud
    ]
    together = sum_alike(pointing, about[witness] << 32 | target)
    others = group_sum(witness, pointing * (together - pointing), 2 * nodes)
    alone = np.maximum(group_sum(witness, pointing * pointing, 2 * nodes), FAINT_OVERLAP)
    same_sound = sum_alike(1.0 * speaks, about << 32 | np.tile(state.written.node_sound, 2))
    share = speaks / np.maximum(1 + others / alone, same_sound)
    share[:nodes] /= 1 + (tree.repeats >= 0)  # its parent's own name has said as much
    return np.where(tree.is_settlement & (counted | ~tree.holds), share[:nodes], 1), share[nodes:]
