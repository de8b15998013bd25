"""Answer queries that must not influence one another, with nothing learnt from them."""

from typing import Any

import numpy as np

from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.answers.calibrate import read_findings
from hiski_linker.linking.answers.choose import choose
from hiski_linker.linking.answers.rank import MOST_LISTED
from hiski_linker.linking.candidates.spelling import Matcher
from hiski_linker.linking.fit import fit
from hiski_linker.linking.model import Model
from hiski_linker.linking.reading.whole_names import WholeNames
from hiski_linker.linking.state import Task
from hiski_linker.linking.tables import SURE, Settings
from hiski_linker.linking.tree.grow import Unread, grow_tree
from hiski_linker.solver.arrays import group_order, group_rank, marked


def look_up(
    queries: list[list[str]], gazetteer: Prepared, model: Model
) -> list[list[dict[str, Any]]]:
    """For each path of names, finest first: the `id` and `probability` of its likeliest entries.

    The entry that would be linked comes first, with its place's probability, and may be `sure`.
    """
    if not queries:
        return []
    names, parent = [path[0] if path else None for path in queries], [-1] * len(queries)
    for child, path in enumerate(queries):
        for name in path[1:]:
            parent[child], child = len(names), len(names)
            names.append(name)
            parent.append(-1)
    tree, sought = grow_tree(Unread.named(names, np.array(parent)), WholeNames(gazetteer))
    task = Task(gazetteer, Matcher(sought, len(tree), gazetteer), alone=True)
    found = read_findings(fit(task, tree, model), explained=False)
    candidates, probability = found.candidates, found.belief.copy()
    chosen = choose(candidates, found.belief, found.by_name, gazetteer, found.prefers)
    is_linked = chosen.is_linked(Settings.threshold)
    is_chosen = marked(chosen.candidate[is_linked], len(probability))
    probability[is_chosen] = chosen.probability[is_linked].round(4)
    merit = np.log(probability + 1e-300) + 1e3 * is_chosen
    rows = group_order(candidates.node, merit)
    rows = rows[
        ((group_rank(candidates.node, merit) < MOST_LISTED) & (candidates.node < len(queries)))[
            rows
        ]
    ]
    listed: list[list[dict[str, Any]]] = [[] for _ in queries]
    for row, entry_id in zip(rows, gazetteer.id.gather(candidates.entry[rows]), strict=True):
        is_sure = bool(is_chosen[row] and probability[row] >= SURE)
        listed[candidates.node[row]].append(
            {"id": entry_id, "probability": float(probability[row]), "sure": is_sure}
        )
    return listed
