"""What position alone would link: the yardstick against which other weights are learnt."""

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.linking.candidates.nearby import BATCH_CIRCLES, surroundings
from hiski_linker.linking.geography.prominence import NEAR
from hiski_linker.linking.state import State
from hiski_linker.linking.tree.arrays import VILLAGE
from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Ints, group_sum, marked

DRAWS = 48  # entries drawn around each parent to stand for all of them


def draw_entries(state: State) -> tuple[Ints, Ints]:
    """DRAWS entries around each node that is surely placed, by node: the nodes, and the entries."""
    tree, (drawn_for, drawn) = state.tree, state.draws
    is_wanted = marked(tree.parent[tree.is_settlement], len(tree) + 1)[:-1]
    is_wanted &= state.is_placed[:-1] & (tree.level > VILLAGE)
    is_wanted[drawn_for] = False
    placed = state.likeliest.take(np.flatnonzero(is_wanted))

    def draw(start: int) -> Ints:
        part = placed.take(np.arange(start, min(start + BATCH_CIRCLES, len(placed.node))))
        near = surroundings(
            state.prominence, part.space, part.scale_km, np.full(len(part.node), NEAR)
        )
        near = near.take(state.task.gazetteer.within.rank[near.entry] == ENTRY)
        # In order of chance, so that evenly spaced draws take some of every distance.
        near = near.take(np.argsort(near.search + 0.5 * near.chance / (1 + near.chance)))
        total = group_sum(near.search, near.chance, len(part.node))
        before = np.cumsum(near.chance / total[near.search])
        quantiles = np.arange((total > 0).sum())[:, None] + (np.arange(DRAWS) + 0.5) / DRAWS
        row = np.searchsorted(before, quantiles.ravel())
        return np.stack([part.node[near.search[row]], near.entry[row]])

    found = run_all(draw, range(0, len(placed.node), BATCH_CIRCLES))
    node, entry = np.concatenate([np.stack([drawn_for, drawn]), *found], axis=1)
    return node, entry
