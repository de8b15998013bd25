"""Answer queries that must not influence one another, with nothing learnt from them."""

import numpy as np
import polars as pl

from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.answers import rank
from hiski_linker.linking.answers.calibrate import read_findings
from hiski_linker.linking.answers.status import answer
from hiski_linker.linking.candidates.spelling import Matcher
from hiski_linker.linking.fit import fit
from hiski_linker.linking.model import Model
from hiski_linker.linking.reading.whole_names import WholeNames
from hiski_linker.linking.state import Task
from hiski_linker.linking.tables import SURE, Settings
from hiski_linker.linking.tree.decisions import NOTHING_DECIDED
from hiski_linker.linking.tree.grow import Unread, grow_tree


def look_up(queries: list[list[str]], gazetteer: Prepared, model: Model) -> pl.DataFrame:
    """CANDIDATES for each path of names, finest first, with its position as `node_id`.

    The entry that would be linked comes first, with its place's probability, and may be `sure`.
    """
    names, parent = [path[0] if path else None for path in queries], [-1] * len(queries)
    for child, path in enumerate(queries):
        for name in path[1:]:
            parent[child], child = len(names), len(names)
            names.append(name)
            parent.append(-1)
    tree, sought = grow_tree(Unread.named(names, np.array(parent)), WholeNames(gazetteer))
    task = Task(gazetteer, Matcher(sought, len(tree), gazetteer), alone=True)
    found = read_findings(fit(task, tree, model))
    answers = answer(found, gazetteer, NOTHING_DECIDED, Settings.threshold)
    chosen = answers.select("geo_id", "geo_probability", node_id=pl.int_range(pl.len()))
    is_chosen = pl.col("id").eq_missing(pl.col("geo_id"))
    return (
        rank.candidate_table(found, answers, gazetteer, len(queries))
        .join(chosen, "node_id")
        .with_columns(
            probability=pl.when(is_chosen).then("geo_probability").otherwise("probability")
        )
        .sort("node_id", ~is_chosen, "rank")
        .with_columns(
            rank=pl.int_range(1, pl.len() + 1).over("node_id"),
            sure=is_chosen & (pl.col("probability") >= SURE),
        )
        .drop("geo_id", "geo_probability")
    )
