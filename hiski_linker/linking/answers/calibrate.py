"""What a method found, and how that is read from the joint method's last stage."""

from dataclasses import field, replace

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.answers.terms import terms
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.fit import Outcome
from hiski_linker.linking.geography import ties
from hiski_linker.linking.geography.placements import BORDER_SCALES, POSITION, Placements
from hiski_linker.linking.geography.positions import shape_class
from hiski_linker.linking.geography.prominence import FAR, NEAR, RADIUS_SCALES
from hiski_linker.linking.geography.within import Within
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import Tree
from hiski_linker.solver.arrays import (
    Floats,
    Ints,
    frozen,
    group_sum,
    group_sum_rows,
    marked,
    offsets_of,
    runs_of,
)

TEMPERED = 0.74  # the factors repeat one another a little, so their product says too much
UNIQUE_ODDS = 8.0  # times the gazetteer's weight: about those of a name that only one entry bears
OWN_NAME_PULL = 0.6  # of the way
ALIAS_SHARE = 0.65  # of the bracketed names that are found, those that name the place itself


@frozen
class Findings:
    tree: Tree
    candidates: Candidates
    belief: Floats  # of each candidate: the model's own, whatever people decided
    by_name: Floats  # its odds from its spelling and its weight alone
    absent: Floats  # for each node
    witness: Floats
    prefers: Ints  # see `choose`
    placements: Placements
    reach: Floats  # for each placement: nine in ten of its children lie within this many scales
    usual_extent_km: float
    tied: tuple[Floats, Floats]  # see `ties.tied_positions`
    terms: dict[str, Floats] = field(default_factory=dict)  # of an explanation
    within: Within | None = None


def read_findings(outcome: Outcome, explained: bool = True) -> Findings:
    state, weighed, solved = outcome.state, outcome.weighed, outcome.solved
    tree, model, candidates = state.tree, state.model, weighed.candidates
    node, nodes, evidence = candidates.node, len(tree), weighed.evidence
    is_settled = marked(node[weighed.decided_odds != weighed.odds], nodes)

    def undecided(belief: Floats, lost: Floats) -> tuple[Floats, Floats]:
        """The belief in each candidate and in each node's absence, whatever people decided."""
        rest = (1 - group_sum(node, belief, nodes)).clip(1e-12)
        belief = belief * weighed.odds / (weighed.decided_odds + 1e-300) * (candidates.entry >= 0)
        return belief, np.where(is_settled | tree.is_settlement, lost, rest)

    def log_odds(belief: Floats, absent: Floats) -> Floats:
        return np.log10(belief + 1e-300) - np.log10(absent[node] + 1e-300)

    belief, absent = undecided(solved.candidate, solved.lost)
    parts = {}
    if explained:
        untied = log_odds(*undecided(solved.untied, solved.untied_lost))
        parts = terms(outcome, untied - np.log10(weighed.odds), log_odds(belief, absent) - untied)
    # A name on its own has only its spelling and its entries' sizes, which do not overlap.
    is_lone = (tree.parent < 0) & state.task.alone
    power = np.where(tree.is_settlement & (tree.says_area <= 0) & ~is_lone, TEMPERED, 1)
    parts = {name: values * power[node] for name, values in parts.items()}
    belief, absent = belief ** power[node], absent**power
    total = absent + group_sum(node, belief, nodes) + 1e-300
    belief, absent = belief / total[node], absent / total
    doubt = np.array(model.doubt)[evidence.of_strongest(evidence.match_class, 0)]
    doubt *= tree.is_settlement[node]
    doubted = absent + group_sum(node, belief * doubt, nodes)
    parts["look_alikes"] = np.log10((1 - doubt) * ((absent + 1e-300) / (doubted + 1e-300))[node])
    belief, absent = belief * (1 - doubt), doubted
    by_name = evidence.odds * candidates.weight[:, NEAR]
    rarity = by_name / state.prominence.total[NEAR] / UNIQUE_ODDS
    witness = weighed.share * group_sum(node, belief * np.sqrt(np.minimum(rarity, 1)), nodes)
    witness[is_settled] = np.isin(np.flatnonzero(is_settled), node[weighed.is_accepted])
    placements = _toward_own_names(state, solved.candidate, candidates)
    prefers = np.where(tree.is_settlement | tree.holds_farms, -1, 0)
    reaches = np.append(np.array(model.reaches)[shape_class(tree)], RADIUS_SCALES)
    reach = np.where(placements.kind == POSITION, reaches[placements.node], RADIUS_SCALES)
    # An area's radius holds its members, and some of its children lie across today's border.
    is_area = (placements.entry >= 0) & (state.task.gazetteer.within.rank[placements.entry] > ENTRY)
    reach[is_area] *= BORDER_SCALES ** np.sqrt(1 - model.members)
    found = Findings(
        *(tree, candidates, belief, by_name, absent, witness * (tree.parent >= 0)),
        np.where(tree.says_area != 0, tree.says_area, prefers),
        placements,
        reach,
        model.reaches[0] * model.parish.scale_km * np.exp(model.parish.scale_deviation**2),
        ties.tied_positions(state),
        parts,
        Within(state.task.gazetteer, state.task.within) if len(state.task.within) else None,
    )
    return _with_bracketed_names(found)


def _toward_own_names(state: State, belief: Floats, candidates: Candidates) -> Placements:
    """People know a parish by the place it is named for, so its point moves toward that."""
    placed = state.placements.take(state.placements.node >= 0)
    rows = np.flatnonzero(placed.kind == POSITION)
    offsets = offsets_of(candidates.node, len(state.tree))
    which, candidate = runs_of(offsets, placed.node[rows])
    step = candidates.space[candidate] - placed.space[rows[which]]
    near = apart_km(step, np.zeros(3)) < state.model.reaches[0] * placed.scale_km[rows[which]]
    pull = belief[candidate] * near * (candidates.entry[candidate] >= 0)
    space = placed.space.copy()
    space[rows] += OWN_NAME_PULL * group_sum_rows(which, pull[:, None] * step, len(rows))
    return replace(placed, space=space)


def _with_bracketed_names(found: Findings) -> Findings:
    """In "Outo (Niemi)", where Outo is lost and Niemi found, Niemi is likely the place itself."""
    tree, candidates = found.tree, found.candidates
    nodes = np.flatnonzero(tree.bracketed)
    if not len(nodes):
        return found
    offsets = offsets_of(candidates.node, len(tree))
    which, row = runs_of(offsets, tree.parent[nodes])
    node = nodes[which]
    moved = ALIAS_SHARE * found.absent[node] * found.belief[row] * (candidates.rank[row] == ENTRY)
    # A town is more often named as the place nearby.
    moved /= np.sqrt(np.maximum(candidates.weight[row, FAR] / 10, 1))
    row, node, moved = row[moved > 0.01], node[moved > 0.01], moved[moved > 0.01]
    absent = found.absent - group_sum(node, moved, len(tree))
    both = candidates.plus(replace(candidates.take(row), node=node))
    rows = np.append(np.arange(len(candidates.node)), row)
    order = np.argsort(both.keys, kind="stable")
    rows, belief = rows[order], np.append(found.belief, moved)[order]
    evidence = {name: values[rows] for name, values in found.terms.items()}
    odds = np.log10(belief + 1e-300) - np.log10(absent[both.node[order]] + 1e-300)
    rest = odds - np.nansum(list(evidence.values()), axis=0)
    evidence["bracket"] = np.where(np.abs(rest) > 1e-6, rest, np.nan)
    return replace(
        found,
        candidates=both.take(order),
        belief=belief,
        by_name=found.by_name[rows],
        absent=absent,
        terms=evidence,
    )
