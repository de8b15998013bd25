"""Which nodes a decision bears on."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hiski_linker.linking.state import Ties
from hiski_linker.linking.tables import SURE
from hiski_linker.linking.tree.arrays import ancestors_of
from hiski_linker.linking.tree.decisions import Decided
from hiski_linker.solver.arrays import Bools, Ints

SMALL_TREE = 60  # nodes: a wider place this small is solved again whole
LARGEST_FAMILY = 600  # one decision hardly moves a parent that has more nodes under it


def scope_of(
    parent: Ints, nodes: pl.DataFrame, decided: Decided, changed: Sequence[int], ties: Ties
) -> tuple[Ints, Ints]:
    """The nodes to solve, and those that hold them or are tied to them."""
    count, main = len(parent), nodes["same_as"].fill_null(nodes["node_id"]).to_numpy()
    above, ancestors = np.append(parent, -1), ancestors_of(parent)
    size = np.bincount(np.concatenate(ancestors) + 1, minlength=count + 1)[1:]
    is_top = np.zeros(count + 1, bool)
    is_top[main[list(changed)]] = True
    news = np.setdiff1d(changed, _confirmed(nodes, decided))
    # A place that is now the same as another has left its own parent.
    left = nodes["parent_id"].fill_null(-1).to_numpy()[news[main[news] != news]]
    tops = main[np.append(news, left[left >= 0])]
    is_top[tops] = True
    # A parish that is itself placed by its villages passes the news on only if it is in doubt.
    rests_on_children = nodes["level"].is_in(["village", "parish"]).fill_null(False).to_numpy()
    rests_on_children = rests_on_children | nodes["geo_id"].is_null().to_numpy()
    is_firm = (nodes["geo_probability"].fill_null(0).to_numpy() >= SURE) & ~is_top[:-1]
    is_firm &= nodes["level"].eq_missing("parish").to_numpy()
    for _ in ancestors:
        up = above[tops[~is_firm[tops]]]
        tops = up[
            (up >= 0) & (size[up] <= np.where(rests_on_children[up], LARGEST_FAMILY, SMALL_TREE))
        ]
        is_top[tops] = True

    def tied_to(chosen: Bools) -> Ints:
        return np.append(ties.other[chosen[ties.one]], ties.one[chosen[ties.other]])

    # News reaches the places that it is tied to, where they are few.
    tied = tied_to(np.isin(ancestors, news).sum(axis=0) > 0)
    is_top[tied[size[tied] == 1][:SMALL_TREE]] = True
    inside = np.any([is_top[wider] for wider in ancestors], axis=0)[main]
    near = np.zeros(count + 1, bool)
    near[tied_to(inside)] = True
    for wider in ancestors:
        near[wider[inside]] = True
    return np.flatnonzero(inside), np.flatnonzero(near[:-1] & ~inside)


def _confirmed(nodes: pl.DataFrame, decided: Decided) -> Ints:
    """Those whose sure link a person has accepted, which tells the others nothing."""
    placed = decided.placed
    was = nodes.select("geo_status", "geo_id", "geo_probability")[placed.node]
    is_sure = (was["geo_status"] == "linked") & (was["geo_probability"] >= SURE)
    is_same = was["geo_id"] == pl.Series(placed.entry_id.tolist(), dtype=pl.String)
    return placed.node[(is_sure & is_same).fill_null(False).to_numpy()]
