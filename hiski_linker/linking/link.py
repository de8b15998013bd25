"""Link places to a gazetteer by any method."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from hiski_linker.columns import filled
from hiski_linker.errors import InputError
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking import baselines
from hiski_linker.linking.answers import rank
from hiski_linker.linking.answers.calibrate import Findings, read_findings
from hiski_linker.linking.answers.rows import geo_of_places, with_borrowed_answers, with_same_places
from hiski_linker.linking.answers.status import answer
from hiski_linker.linking.candidates.spelling import Matcher
from hiski_linker.linking.fit import Outcome, fit
from hiski_linker.linking.geography.ties import labelled, says_nothing, ties_between_nodes
from hiski_linker.linking.geography.within import Within
from hiski_linker.linking.model import Model, from_json, to_json
from hiski_linker.linking.reading.whole_names import WholeNames
from hiski_linker.linking.state import Task
from hiski_linker.linking.tables import NODES, Linkage, Settings
from hiski_linker.linking.tree.arrays import Tree
from hiski_linker.linking.tree.decisions import match_decisions
from hiski_linker.linking.tree.following import solve_heeding
from hiski_linker.linking.tree.grow import Unread, grow_tree
from hiski_linker.linking.tree.neighbours import add_neighbours
from hiski_linker.linking.tree.nodes import build_nodes
from hiski_linker.linking.tree.visits import (
    MOST_APART,
    fewest_visited,
    parted_visits,
    visits_to_part,
    with_visits_apart,
)
from hiski_linker.linking.update.snapshots import snapshots
from hiski_linker.names.changes import commonest_changes
from hiski_linker.progress import Progress, silent

MOST_VILLAGES = 50_000  # of a parish: more can only come from a wrong column
SHOWN_BELIEF = 0.9  # links this sure illustrate the spellings learnt


def link_places(
    places: pl.DataFrame,
    gazetteer: Prepared,
    settings: Settings = Settings(),  # noqa: B008 (it is frozen)
    *,
    ties: pl.DataFrame | None = None,
    listed: pl.DataFrame | None = None,
    neighbours: pl.DataFrame | None = None,
    decisions: pl.DataFrame | None = None,
    model: dict[str, Any] | None = None,
    keeps_state: bool = False,
    progress: Progress = silent,
) -> tuple[pl.DataFrame, Linkage]:
    """The GEO columns and `node_id` for each row of `places`, and all that was found.

    A run that `keeps_state` can be solved again in part.
    """
    known = WholeNames(gazetteer)

    def run(places: pl.DataFrame, decisions: pl.DataFrame | None) -> tuple[pl.DataFrame, Linkage]:
        progress("Searching the gazetteer", 0, 0)
        nodes, ends = build_nodes(places, listed, known)
        _check_sizes(nodes, settings.method)
        decided = match_decisions(decisions, nodes, gazetteer)
        joined = with_same_places(nodes, decided)
        rows, pairs, unknown = add_neighbours(
            Unread.of(joined, known), joined, neighbours, listed, gazetteer
        )
        tree, names = grow_tree(rows, known)
        tied = ties_between_nodes(ties, places, ends, tree)
        task = Task(
            *(gazetteer, Matcher(names, len(tree), gazetteer), decided, settings),
            ties=labelled(tied),
            neighbours=pairs,
            # One place could teach only what its link says of itself, true or false.
            learns=not model and (~tree.holds).sum() > 1,
            alone=tree.is_one_path,
        )
        prior = from_json(model) if model else Model()
        found, state, learnt = find(task, tree, names, prior, len(nodes), keeps_state, progress)
        learnt = model.copy if model else learnt
        del task  # its alignments are most of a large run's memory
        answers = answer(found, gazetteer, decided, settings.threshold)
        candidates = partial(rank.candidate_table, found, answers, gazetteer, len(nodes))
        answers = with_borrowed_answers(answers, found.tree, joined["same_as"], decided)
        nodes = nodes.hstack([*answers, state])[list(NODES)]
        linkage = Linkage(nodes, candidates, learnt, settings, tied, unknown)
        return geo_of_places(nodes, ends, places), linkage

    visits = visits_to_part(places)
    if visits.max() and settings.method == "joint":
        if (visits > 0).sum() > MOST_APART:  # first see whether the order says anything at all
            whole = run(places, None)
            if says_nothing(from_json(whole[1].model), "order"):
                visits = visits * 0
                if decisions is None or decisions.is_empty():
                    return whole
            del whole
        if (is_apart := fewest_visited(visits)).any():
            places = parted_visits(
                places, is_apart, run(with_visits_apart(places, is_apart), None)[0]
            )
    if decisions is None or decisions.is_empty():
        return run(places, None)
    nodes, _ = build_nodes(places, listed, known)
    return solve_heeding(decisions, nodes, gazetteer, partial(run, places))


def find(
    task: Task,
    tree: Tree,
    names: pl.DataFrame,
    model: Model,
    nodes: int,
    keeps_state: bool = True,
    progress: Progress = silent,
) -> tuple[Findings, pl.Series, Callable[[], dict[str, Any]]]:
    """By the task's method. Also the `state` of the first so many nodes, and what was learnt."""
    stateless = filled(None, nodes, "state", pl.Binary)
    if task.settings.method != "joint":
        return baselines.link_by_clique(task, tree, names), stateless, dict
    within = Within.of(task.gazetteer, task.settings.within).entry
    outcome = fit(replace(task, within=within), tree, model, progress)
    state = snapshots(outcome, nodes) if keeps_state else stateless
    return read_findings(outcome), state, _saved_model(outcome)


def _saved_model(outcome: Outcome) -> Callable[[], dict[str, Any]]:
    """With the commonest spellings, for people to read."""
    evidence, matcher = outcome.weighed.evidence, outcome.state.task.matcher
    sure = evidence.strongest[(outcome.solved.candidate > SHOWN_BELIEF) & (evidence.strongest >= 0)]
    matches, pairs = evidence.matches.take(sure), matcher.pairs
    pair = np.unique(matches.pair[~matcher.written.forms.is_kind(matches.written, "translated")])
    pair = pair[~pairs.same[pair] & ~np.isin(pair, list(matcher.abbreviations))]
    modern, written = pairs.modern[pair], pairs.written[pair]
    texts = matcher.modern.texts.at(modern), matcher.written.forms.texts.at(written)
    model = outcome.state.model
    return lambda: to_json(model, commonest_changes(*texts))


def _check_sizes(nodes: pl.DataFrame, method: str) -> None:
    limit, remedy = MOST_VILLAGES, "Check the parish column."
    if method != "joint":
        limit, remedy = baselines.MOST_VILLAGES, "Use --method joint."
    sizes = np.bincount(nodes["parent_id"].drop_nulls().to_numpy())
    for node in np.flatnonzero(sizes > limit).tolist():
        if method != "joint" or nodes["level"][node] == "parish":
            raise InputError(
                f"The parish {nodes['name'][node]!r} has {sizes[node]:,} villages, and the limit "
                f"is {limit:,}. {remedy}"
            )
