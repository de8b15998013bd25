"""The joint method: search, solve and learn by turns (expectation-maximisation).

A run, its farms, and the solving again after a decision are all this one `run_stage`.
"""

from dataclasses import replace

import numpy as np

from hiski_linker.linking.candidates import pool
from hiski_linker.linking.candidates.entries import NO_LINKS, Links
from hiski_linker.linking.candidates.search import search_nearby
from hiski_linker.linking.geography import positions
from hiski_linker.linking.geography.field import Field
from hiski_linker.linking.geography.placements import POSITION, THE_FILE, at_modes
from hiski_linker.linking.geography.positions import NO_MODES, Modes
from hiski_linker.linking.geography.prominence import Prominence
from hiski_linker.linking.geography.seeds import is_surely_an_area, new_seeds
from hiski_linker.linking.geography.splits import with_splits
from hiski_linker.linking.geography.ties import by_label, learn_ties
from hiski_linker.linking.inference.potentials import Solved, solve_tree
from hiski_linker.linking.learning.draws import draw_entries
from hiski_linker.linking.learning.learn import learn
from hiski_linker.linking.model import Model
from hiski_linker.linking.schedule import ANSWER, SCHEDULE, SETTLED, Stage
from hiski_linker.linking.state import NO_OTHERS, State, Task
from hiski_linker.linking.tree.arrays import FREE, Tree
from hiski_linker.linking.weighing import Weighed, weigh
from hiski_linker.parallel import one_blas_thread
from hiski_linker.progress import Progress, silent
from hiski_linker.solver.arrays import frozen, group_sum, marked

RECORDED_CHILDREN = 2  # a recorded point says as much of a centre as this many children


@frozen
class Outcome:
    """A stage's new state, and what it weighed and solved on the way."""

    state: State
    weighed: Weighed
    solved: Solved


@one_blas_thread()
def fit(task: Task, tree: Tree, model: Model, progress: Progress = silent) -> Outcome:
    prominence, lost = Prominence.of(task.gazetteer, model), np.full(len(tree), pool.USUALLY_LOST)
    state = State(
        *(task, SCHEDULE[0], tree, task.matcher.written, model, prominence),
        pool.first_pool(task, tree, model, prominence, lost),
        *(NO_MODES, THE_FILE, NO_LINKS, lost, (NO_LINKS.node, NO_LINKS.node)),
    )
    for number, stage in enumerate(SCHEDULE[:-1]):
        progress("Linking places", number, len(SCHEDULE))
        for _ in range(_rounds(stage, state)):
            # A part that is solved again starts as the whole run did, with no other links known.
            known = task if number else replace(task, others=NO_OTHERS)
            before, state = state.links, run_stage(replace(state, task=known, stage=stage)).state
            if task.learns and stage.most_rounds > 1 and _has_settled(state, before):
                break
    progress("Linking places", len(SCHEDULE) - 1, len(SCHEDULE))
    return run_stage(replace(state, task=task, stage=SCHEDULE[-1]))


def run_stage(state: State) -> Outcome:
    stage, field = state.stage, Field.of(state)
    if stage.search:
        state = replace(state, pool=search_nearby(state, field))
    scores = pool.scores_of(state.task, state.pool, state.model, state.lost)
    if stage.search == "first":
        state = with_splits(state, scores)
    live = pool.with_namesakes_shown(state, scores) if stage is ANSWER else state.pool.live
    weighed = weigh(state, scores, live)
    modes = _with_seeds(state, weighed)
    solved = solve_tree(state, weighed, modes, field)
    after = _believing(state, weighed, modes, solved)
    if stage.learns and not state.task.alone:
        after = replace(after, draws=draw_entries(after))
    if stage is SCHEDULE[0] and state.task.learns:  # so that ties which say nothing cost nothing
        after = replace(after, model=learn_ties(after.model, after))
    if stage.learns and state.task.learns:
        model = learn(after, weighed, modes, solved)
        after = replace(after, model=model, prominence=Prominence.of(state.task.gazetteer, model))
    if stage is ANSWER:
        return Outcome(after, weighed, solved)
    return Outcome(_without_hopeless(after, weighed, solved), weighed, solved)


def _rounds(stage: Stage, state: State) -> int:
    """With a fixed model the beliefs have no say, or a decision could change how far others are
    solved."""
    if stage is SCHEDULE[0] or state.task.learns:
        return stage.most_rounds
    if not state.pool.is_sought.any():
        return 0
    # A path on its own has no positions to follow, and no other places to hear.
    is_short = state.task.alone and not state.tree.may_have_position.any()
    return stage.rounds if stage.search == "first" or not is_short else 0


def _has_settled(state: State, before: Links) -> bool:
    """With ties, small moves go on adding up, and stopping early leaves the links too sure."""
    is_tied = any(by_label(state))
    return not is_tied and state.links.moved_from(before) < SETTLED * len(state.tree)


def _with_seeds(state: State, weighed: Weighed) -> Modes:
    tree, seeds = state.tree, state.stage.seeds
    if not tree.may_have_position.any():
        return state.modes
    wanted = np.full(len(tree), bool(seeds))
    if seeds == "parishes":  # a wider place's children are not placed yet, or may prove it an area
        wanted &= tree.level != FREE
        wanted &= tree.over_children(tree.may_have_position) == 0
    if seeds == "untried":
        wanted = ~marked(state.modes.node, len(tree))
    if seeds == "doubtful":
        wanted = ~state.is_placed[:-1]
    # A part of a cell that names an area with members needs no position of its own.
    wanted &= tree.may_have_position & ~(is_area := is_surely_an_area(state))
    modes = state.modes.take(~is_area[state.modes.node])
    if not wanted.any():
        return modes
    new = new_seeds(state, weighed, positions.shape_priors(tree, state.model), wanted)
    return positions.with_seeds(modes, new)


def _believing(state: State, weighed: Weighed, modes: Modes, solved: Solved) -> State:
    tree, candidates, evidence = state.tree, weighed.candidates, weighed.evidence
    if len(modes.node):
        members = tree.over_children(weighed.share) + weighed.own_share
        members += RECORDED_CHILDREN * weighed.given.is_covered
        prior = positions.shape_priors(tree, state.model)
        modes = positions.follow(modes, solved.samples, solved.sample_belief, prior, members)
    is_fixed = np.append(tree.is_fixed, True)[solved.placements.node]
    is_own = (solved.placements.kind != POSITION) | is_fixed
    placements = solved.placements.take(is_own).plus(at_modes(modes))
    covered = group_sum(
        placements.node + 1, placements.mass * ~np.isnan(placements.scale_km), len(tree) + 1
    )
    sound = evidence.of_strongest(state.written.sound[evidence.matches.written], 0)
    is_exact = evidence.of_strongest(evidence.match_class, 1) == 0
    where = candidates.node, candidates.entry, candidates.space, candidates.rank
    links = Links(*where, solved.candidate, sound, is_exact)
    lost = np.maximum(solved.lost - 1 + covered[tree.parent + 1], 0) * tree.is_settlement
    return replace(
        state, modes=modes, placements=placements, links=links, lost=lost * (weighed.share > 0)
    )


def _without_hopeless(state: State, weighed: Weighed, solved: Solved) -> State:
    """A search brings back what is dropped here."""
    evidence, tree, node = weighed.evidence, state.tree, weighed.candidates.node
    # People want to see what the model made of a place that they have decided.
    is_kept = marked(state.task.decided.nodes, len(tree))[node]
    if not state.stage.learns:  # it has only tried the seeds
        is_kept |= (state.placed_mass[tree.parent[node]] < 0.5) | tree.holds[node]
    belief = evidence.by_match(np.where(is_kept, np.inf, solved.candidate))
    live = evidence.matches.take(belief > state.stage.drops_below)
    return replace(state, pool=replace(state.pool, live=live))
