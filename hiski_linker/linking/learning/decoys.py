"""How far to trust each class of match, measured on villages whose true entry is hidden.

A lost village often has a look-alike nearby (Westcotts, Eastcotts), and spelling alone would link
it. Take a linked village and hide its entry: what it would link to instead is just such a false
link. A class's odds are lowered until the model expects as many false links as these decoys show.
What that leaves unexplained is `doubt`: look-alikes that no evidence tells from the real thing.
"""

from dataclasses import replace

import numpy as np

from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.answers.choose import are_one_place
from hiski_linker.linking.factor import Evidence
from hiski_linker.linking.model import LOST_WORDS_TRUST, Model
from hiski_linker.solver.arrays import Floats, Ints, Rows, frozen, group_argmax, group_sum

KIN_KM = 8.0  # entries this near that share the hidden one's name are parts of it (Little Sutton)
PRIOR_FALSE_LINKS, PRIOR_LINKS = 2.0, 50.0  # as how many the prior trust and the prior doubt count
# Decoys overstate the risk where a name's relatives lie close, so each figure has a bound.
LEAST_TRUST, MOST_DOUBT = (0.3, 0.1, 0.05, 0.03, 0.01, 0.003), 0.3  # by the class of spelling
LEAST_EXACT = 0.6  # for a whole name that is spelt exactly so
FAINTEST_ODDS = 1e-3  # below this a candidate adds nothing to the sums
STEPS = 8  # of the fixed-point iteration


@frozen
class _Trial(Rows):
    """Candidates, with their odds against "not in the gazetteer" under today's trust."""

    village: Ints
    match_class: Ints
    odds: Floats
    weight: Floats  # how much the village counts

    def beliefs(self, change: Floats, villages: int) -> tuple[Floats, Floats]:
        odds = self.odds * change[self.match_class]
        lost = 1 / (1 + group_sum(self.village, odds, villages))
        return odds * lost[self.village] * self.weight, lost


def learn_trust(model: Model, evidence: Evidence, odds: Floats, counted: Floats) -> Model:
    """`odds` are each candidate's against its village being lost, and `counted` weighs villages."""
    real, decoys, hidden = _trials(evidence, odds, counted)
    trust, classes = np.array(model.trust), len(model.trust)
    least = np.outer(LOST_WORDS_TRUST, LEAST_TRUST).ravel()
    least[0] = LEAST_EXACT
    for _ in range(STEPS):
        belief, lost = real.beliefs(trust / model.trust, len(counted))
        expected = group_sum(real.match_class, belief * lost[real.village], classes)
        false = decoys.beliefs(trust / model.trust, len(counted))[0]
        shown = group_sum(decoys.match_class, false, classes) * (lost @ counted) / (hidden + 1)
        # A short file says little of any one class, but something of them all.
        at_prior = shown * Model.trust / trust
        shared = (expected[1:].sum() + PRIOR_FALSE_LINKS) / (at_prior[1:].sum() + PRIOR_FALSE_LINKS)
        prior = np.array(Model.trust) * np.append(1, np.full(classes - 1, min(shared, 1)))
        step = (expected + PRIOR_FALSE_LINKS) / (shown + PRIOR_FALSE_LINKS * trust / prior)
        trust = (trust * step).clip(least, 1)
    unexplained = np.maximum(shown - expected, 0) + PRIOR_LINKS * np.array(Model.doubt)
    doubt = unexplained / (group_sum(real.match_class, belief, classes) + PRIOR_LINKS)
    return replace(
        model, trust=tuple(trust.tolist()), doubt=tuple(doubt.clip(max=MOST_DOUBT).tolist())
    )


def _trials(evidence: Evidence, odds: Floats, counted: Floats) -> tuple[_Trial, _Trial, float]:
    """The candidates, those left when each village's best is hidden, and how many were hidden."""
    candidates, matches, scores = evidence.candidates, evidence.matches, evidence.scores
    node, pairs = candidates.node, scores.matcher.pairs
    real = _Trial(node, evidence.of_strongest(evidence.match_class, 0), odds, counted[node])
    best = group_argmax(node, odds, len(counted))[node]
    written, modern = (
        evidence.of_strongest(t[matches.pair], -1) for t in (pairs.written, pairs.modern)
    )
    kin = (written != written[best]) | (modern == modern[best])
    same_place = kin & (apart_km(candidates.space, candidates.space[best]) <= KIN_KM)
    same_place |= are_one_place(candidates, np.arange(len(node)), best, scores.matcher.gazetteer)
    belief = real.beliefs(np.ones(len(Model.trust)), len(counted))[0]
    hidden = group_sum(node, belief * same_place, len(counted))
    growth = scores.if_hidden(matches.take(same_place[evidence.candidate_of_match]))
    left = odds * evidence.over_matches(growth[matches.written])
    decoys = replace(real, odds=left, weight=hidden[node]).take(
        ~same_place & (left > FAINTEST_ODDS)
    )
    return real.take(odds > FAINTEST_ODDS), decoys, hidden.sum()
