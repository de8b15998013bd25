"""The maximisation step: the model that best explains the links believed so far.

Every estimate leans on the prior as if it had been seen a few times, so that a file of one parish
changes little and a national archive is heard in full.
"""

from dataclasses import dataclass, replace

import numpy as np

from hiski_linker.adapters.villages.joint.atlas import Atlas
from hiski_linker.adapters.villages.joint.hubs import States
from hiski_linker.adapters.villages.joint.matching import WRITTEN_FORMS, Matcher, Matches
from hiski_linker.adapters.villages.joint.places import MODERN_FORMS, Places, Weights, affix_weights
from hiski_linker.adapters.villages.joint.rivals import Bids
from hiski_linker.adapters.villages.joint.scene import Scene, Solved
from hiski_linker.adapters.villages.model import HubPrior, Model
from hiski_linker.names.index import Forms
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_sum
from hiski_linker.solver.numbering import number

# As how many observations each prior counts.
PRIOR_HUBS = 3.0  # for the scale and the miss rate
PRIOR_PARISHES = 10.0  # for the share that is uncovered
PRIOR_VILLAGES = 200.0  # for the reach, which as a quantile needs many
PRIOR_LINKS = 2.0  # for each weight
PRIOR_PAIRS = 1.0  # for words that stand for each other

# This share of links stands for nine tenths of villages: the farthest are the least often linked.
REACH_QUANTILE = 0.94
MOST_PAIR_WEIGHT = 20.0  # a pair of words never counts for more than a whole name
LEAST_DEVIATION = 0.3  # hubs always differ somewhat


@dataclass(frozen=True)
class Links:
    """The expected links of a solve."""

    matches: Matches
    belief: Floats  # of each match
    certain: Floats  # the part of it that a person decided
    lost: Floats  # for each mention: that it is missing from a parish that has a place


def learn_hubs(model: Model, solved: Solved, named: Bools) -> Model:
    graph, beliefs, prior = solved.graph, solved.beliefs, Model()
    states = graph.parish_states
    uncovered = (beliefs.parishes.none * model.uncovered / graph.nowhere)[named].sum()
    return replace(
        model,
        parish=_hub_prior(prior.parish, states, beliefs.parishes.located * named[states.hub]),
        region=_hub_prior(prior.region, graph.region_states, beliefs.regions.located),
        uncovered=(uncovered + PRIOR_PARISHES * prior.uncovered) / (named.sum() + PRIOR_PARISHES),
    )


def _hub_prior(prior: HubPrior, states: States, belief: Floats) -> HubPrior:
    usual = np.log([prior.scale_km, prior.miss_odds])
    hubs = belief.sum() + PRIOR_HUBS
    mean = (belief @ states.shape + PRIOR_HUBS * usual) / hubs
    squares = belief @ np.square(states.shape - mean)
    squares += PRIOR_HUBS * np.square([prior.scale_deviation, prior.miss_deviation])
    deviation = np.maximum(np.sqrt(squares / hubs), LEAST_DEVIATION).tolist()
    return HubPrior(float(np.exp(mean[0])), deviation[0], float(np.exp(mean[1])), deviation[1])


def learn_reach(model: Model, scene: Scene, bids: Bids, belief: Floats, atlas: Atlas) -> Model:
    """The kernel fits the bulk of a parish. How far its outskirts lie is measured."""
    sure, modes = bids.take(belief > 0.5), scene.parish_modes
    modes = modes.take(modes.best(scene.count)[sure.parish])
    scales = np.linalg.norm(atlas.space[sure.entry] - modes.centre, axis=1) / modes.scale_km
    measured = np.quantile(np.append(scales, Model.reach), REACH_QUANTILE)
    weight = len(scales) / (len(scales) + PRIOR_VILLAGES)
    return replace(model, reach=float(weight * measured + (1 - weight) * Model.reach))


def learn_entries(
    model: Model, places: Places, links: Links, weights: Weights, exposure: Floats
) -> Model:
    """Weigh types and forms by their links, against what their nearness to parishes would give."""
    forms = places.forms
    seen = group_sum(links.matches.modern, links.belief, len(forms.owner))
    expected = exposure[forms.owner] * weights.form
    expected *= (seen.sum() + 1e-9) / (expected.sum() + 1e-9)

    def reweigh(group: Ints, now: Floats, prior: Floats) -> Floats:
        """A gamma-Poisson estimate for each group, after which `expected` is brought up to date."""
        chances = group_sum(group, expected, len(now)) / now
        new = (group_sum(group, seen, len(now)) + PRIOR_LINKS) / (chances + PRIOR_LINKS / prior)
        expected[:] *= (new / now)[group]
        return new

    usage = MODERN_FORMS | model.modern_forms
    types = reweigh(places.type[forms.owner], places.village_types(model), places.type_priors[:, 0])
    now, prior = (np.array([1, u["alternate"]]) for u in (usage, MODERN_FORMS))
    main, alternate = reweigh(forms.alternate.astype(int), now, prior)
    learnt = _by_affix(
        forms,
        MODERN_FORMS,
        group_sum(forms.affix, seen, len(forms.affixes)),
        group_sum(forms.affix, expected, len(forms.affixes)) / affix_weights(forms, usage),
    )
    return replace(
        model,
        types=dict(zip(places.types, types.tolist(), strict=True)),
        modern_forms=learnt | {"alternate": float(alternate / main)},
    )


def learn_names(model: Model, matcher: Matcher, links: Links) -> Model:
    pairs, pair = matcher.pairs, links.matches.pair
    counts = (group_sum(pair, x, len(pairs.same)) for x in (links.belief, links.certain))
    model = replace(model, spelling=pairs.fit(*counts))
    return _learn_affix_pairs(_learn_written_forms(model, matcher, links), matcher, links)


def _learn_written_forms(model: Model, matcher: Matcher, links: Links) -> Model:
    """Weigh each way of shortening a written name by its links, against its names that are lost."""
    forms = matcher.written
    seen = group_sum(links.matches.written, links.belief, len(forms.owner))
    lost = links.lost[forms.owner] * forms.share
    whole = forms.is_kind("whole")
    odds = (seen[whole].sum() + PRIOR_LINKS) / (lost[whole].sum() + PRIOR_LINKS)
    counts = (group_sum(forms.affix, x, len(forms.affixes)) for x in (seen, lost * odds))
    learnt = _by_affix(forms, WRITTEN_FORMS, *counts)
    return replace(model, written_forms=learnt | {"whole": 1.0, "phrase": 1.0})


def _learn_affix_pairs(model: Model, matcher: Matcher, links: Links) -> Model:
    """Find the written words that stand for a gazetteer's, as Magna does for Great."""
    both, left, right = matcher.affix_pairs(links.matches)
    keys, key = number(left << 32 | right)
    left, right, seen = keys >> 32, keys & 0xFFFFFFFF, group_sum(key, links.belief[both], len(keys))
    expected = group_sum(left, seen, 0)[left] * group_sum(right, seen, 0)[right] / (seen.sum() + 1)
    weight = ((seen - 1 + PRIOR_PAIRS) / (expected + PRIOR_PAIRS)).clip(max=MOST_PAIR_WEIGHT)
    kept = weight > 1
    labels = matcher.written.left_out[0][left[kept]] + "=" + matcher.modern.left_out[0][right[kept]]
    return replace(model, affix_pairs=dict(zip(labels, weight[kept].tolist(), strict=True)))


def _by_affix(
    forms: Forms, prior: dict[str, float], seen: Floats, chances: Floats
) -> dict[str, float]:
    """A weight for each kind of form, and for each affix that has had its chance to differ."""
    names = forms.affixes.str.split(":").list.first().to_numpy()
    kinds, kind = np.unique(names.astype(str), return_inverse=True)
    usual = np.array([prior[name] for name in kinds])
    by_kind = group_sum(kind, seen, len(kinds)) + PRIOR_LINKS
    by_kind /= group_sum(kind, chances, len(kinds)) + PRIOR_LINKS / usual
    own = (seen + PRIOR_LINKS) / (chances + PRIOR_LINKS / by_kind[kind])
    # One link, or less than one expected, says nothing and would only swell the saved model.
    tried = (chances * by_kind[kind] > 1) | (seen > 1.5)
    weights = dict(zip(forms.affixes.filter(tried), own[tried].tolist(), strict=True))
    return weights | dict(zip(kinds.tolist(), by_kind.tolist(), strict=True))
