"""What the links teach of names: spelling, and which words come and go."""

from dataclasses import replace

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.linking.candidates.spelling import Matches
from hiski_linker.linking.learning.draws import DRAWS
from hiski_linker.linking.model import Model
from hiski_linker.linking.state import State
from hiski_linker.names.affixes import MODERN_FORMS, Affixes
from hiski_linker.names.forms import KINDS
from hiski_linker.solver.arrays import Floats, Ints, group_sum
from hiski_linker.solver.numbering import number

PRIOR_LINKS = 2.0  # as how many the prior of each weight counts


def learn_names(
    model: Model, state: State, matches: Matches, belief: Floats, decided: Floats
) -> Model:
    """`belief` is that in each match, and `decided` the part of it that a person gave."""
    matcher = state.task.matcher
    counts = [group_sum(matches.pair, x, len(matcher.pairs.same)) for x in (belief, decided)]
    for count in counts:  # an abbreviation is no habit of spelling
        count[list(matcher.abbreviations)] = 0
    return replace(
        model,
        spelling=matcher.pairs.fit(*counts),
        modern_forms=_modern_forms(model, state, matches, belief),
    )


def _modern_forms(model: Model, state: State, matches: Matches, belief: Floats) -> dict[str, float]:
    """Weigh each form by its links, against how often the land around their parents offers it."""
    gazetteer, tree, usage = state.task.gazetteer, state.tree, MODERN_FORMS | model.modern_forms
    matcher, names, (drawn_for, entry) = state.task.matcher, gazetteer.names, state.draws
    node = state.written.forms.owner[matches.written]
    belief = belief * (np.isin(tree.parent[node], drawn_for) & tree.is_settlement[node])
    # No area is drawn, so the words of their names would seem never to be offered.
    belief *= gazetteer.within.rank[names.forms.owner[matches.modern]] == ENTRY
    links = group_sum(tree.parent[node] + 1, belief, len(tree) + 1)[1:]
    entries, entry = number(entry)
    offers = group_sum(entry, links[drawn_for] / DRAWS, len(entries))
    which, offered = names.forms.of_owners(entries[offers > 0])
    rows, row = number(np.append(offered, matches.modern))
    seen = group_sum(row[len(offered) :], belief, len(rows))
    expected = group_sum(row[: len(offered)], offers[offers > 0][which], len(rows))
    expected *= matcher.modern_weights(rows, model)
    expected *= names.latin[names.forms.name[rows]] | ~state.written.latin.all()
    expected *= (seen.sum() + 1e-9) / (expected.sum() + 1e-9)
    is_alternate = names.alternate[names.forms.name[rows]].astype(int)
    now, prior = (np.array([1, u["alternate"]]) for u in (usage, MODERN_FORMS))
    chances = group_sum(is_alternate, expected, 2) / now
    new = (group_sum(is_alternate, seen, 2) + PRIOR_LINKS) / (chances + PRIOR_LINKS / prior)
    expected *= (new / now)[is_alternate]
    affixes, (affix, position) = names.forms.affixes, number(names.forms.affix[rows])
    seen, expected = (group_sum(position, each, len(affix)) for each in (seen, expected))
    learnt = _by_affix(affixes, affix, seen, expected / affixes.weights(affix, usage))
    # Only the ratios are learnt, and a plain name is the measure of the others.
    plain = learnt.get("whole", 1.0)
    return {name: weight / plain for name, weight in learnt.items()} | {
        "alternate": float(new[1] / new[0])
    }


def _by_affix(affixes: Affixes, affix: Ints, seen: Floats, chances: Floats) -> dict[str, float]:
    """A weight for each kind of form, and for each affix that has had its chance to differ."""
    kind, usual = affixes.kind[affix], np.array([MODERN_FORMS.get(name, 1.0) for name in KINDS])
    ordinary = affixes.priors(affix, MODERN_FORMS) == usual[kind]
    by_kind = group_sum(kind, seen * ordinary, len(KINDS)) + PRIOR_LINKS
    by_kind /= group_sum(kind, chances * ordinary, len(KINDS)) + PRIOR_LINKS / usual
    learnt = {name: float(by_kind[n]) for n, name in enumerate(KINDS) if name in MODERN_FORMS}
    expected = affixes.priors(affix, learnt)
    own = (seen + PRIOR_LINKS) / (chances + PRIOR_LINKS / expected)
    # One link, or less than one expected, says nothing and would only swell the saved model.
    tried = (chances * expected > 1) | (seen > 1.5)
    return dict(zip(affixes.labels.gather(affix[tried]), own[tried].tolist(), strict=True)) | learnt
