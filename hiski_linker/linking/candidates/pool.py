"""The matches in play. They are first found anywhere, and `search` adds those nearby."""

from dataclasses import replace

import numpy as np

from hiski_linker.gazetteer.sites import apart_km
from hiski_linker.linking.candidates.anywhere import add_near_names, namesakes
from hiski_linker.linking.candidates.commonness import commonness
from hiski_linker.linking.candidates.plain import plain_paths
from hiski_linker.linking.candidates.spelling import Matches, Scores
from hiski_linker.linking.geography.prominence import Prominence
from hiski_linker.linking.model import Model
from hiski_linker.linking.state import NO_CIRCLES, Pool, State, Task
from hiski_linker.linking.tree.arrays import Tree
from hiski_linker.names.background import Background
from hiski_linker.solver.arrays import Floats, group_rank

USUALLY_LOST = 0.3  # what is believed of each name before the first solve
SHOWN_NAMESAKES = 5  # kept to the end however unlikely, for people to see
SHOWN_ODDS = 10.0  # a name less alike than this is no namesake
NEAR_KM = 10.0  # within this, the nearer of two namesakes is hardly more worth showing


def first_pool(task: Task, tree: Tree, model: Model, prominence: Prominence, lost: Floats) -> Pool:
    matcher, written = task.matcher, task.matcher.written
    is_plain, plain = plain_paths(task, tree)
    is_sought = written.is_named & ~is_plain
    pairs = add_near_names(matcher, tree, is_sought, task.settings.max_edits)
    background = None
    if task.log_novel is None or np.isnan(task.log_novel).any():
        usual = [task.gazetteer.names.usual]
        background = Background(written.forms, written.words, usual, task.alone)
    common = commonness(matcher, model, prominence)
    pool = Pool(plain, plain, is_sought, 1.0 * is_sought, NO_CIRCLES, common, background)
    anywhere = plain
    if len(pairs):
        anywhere = plain.plus(namesakes(scores_of(task, pool, model, lost), pairs, tree, is_sought))
    # An entry that a person accepted teaches spelling, however unlike its name is.
    accepted = task.decided.settled.take(task.decided.settled.entry >= 0)
    which, forms = written.forms.of_owners(accepted.node)
    row, modern = matcher.modern.of_owners(accepted.entry[which])
    return replace(
        pool, live=anywhere.merged(matcher.matches(forms[row], modern)), anywhere=anywhere
    )


def scores_of(task: Task, pool: Pool, model: Model, lost: Floats) -> Scores:
    log_novel = np.nan if task.log_novel is None else task.log_novel
    if pool.background:
        # Among queries that are each alone, none makes another's words common.
        own = pool.background.log_probability(lost * (not task.alone))
        log_novel = np.where(np.isnan(log_novel), own, log_novel)
    return Scores.of(task.matcher, model, np.asarray(log_novel), pool.commonness)


def with_namesakes_shown(state: State, scores: Scores) -> Matches:
    """Bring back each name's best-spelt entries anywhere, and of equals the nearest."""
    matcher, placed = state.task.matcher, state.placements
    matches = state.pool.anywhere
    odds = scores.of_texts(matches.written, matches.pair)
    matches, odds = matches.take(odds > SHOWN_ODDS), odds[odds > SHOWN_ODDS]
    node = matcher.node_of(matches)
    centre = placed.space[placed.best(len(state.tree))[state.tree.parent[node]]]
    space = state.task.gazetteer.space(matcher.entry_of(matches))
    merit = odds / (NEAR_KM**2 + apart_km(space, centre) ** 2)
    return state.pool.live.merged(matches.take(group_rank(node, merit) < SHOWN_NAMESAKES))
