"""The table of candidates: each node's likeliest entries, with the evidence for each."""

import numpy as np
import polars as pl

from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.linking.answers.calibrate import Findings
from hiski_linker.linking.tables import CANDIDATES
from hiski_linker.solver.arrays import group_rank
from hiski_linker.solver.geometry import great_circle_km
from hiski_linker.solver.numbering import number

MOST_LISTED = 10


def candidates(
    found: Findings, answers: pl.DataFrame, gazetteer: Prepared, nodes: int
) -> pl.DataFrame:
    """Of the first `nodes` nodes."""
    options = found.options
    rank = group_rank(options.node, np.log(found.belief + 1e-300) - 1e3 * (options.entry < 0)) + 1
    kept = (rank <= MOST_LISTED) & (options.node < nodes) & (options.entry >= 0)
    node, belief = options.node[kept], found.belief[kept]
    entries, entry = number(options.entry[kept])
    centres = np.vstack(
        [answers.select("geo_lat", "geo_lon").to_numpy().astype(float), [np.nan] * 2]
    )
    odds = np.log10(belief + 1e-300) - np.log10(found.absent[node] + 1e-300)
    evidence = pl.lit(None, pl.String)
    if found.evidence:
        parts = pl.DataFrame(
            {name: values[kept].round(3) for name, values in found.evidence.items()}
        )
        encoded = parts.fill_nan(None).to_struct().struct.json_encode()
        encoded = encoded.str.replace_all(r'"\w+":(null|-?0\.0)\b,?', "").str.replace(
            ",}", "}", literal=True
        )
        evidence = pl.when(pl.lit(pl.Series(belief > 1e-100))).then(pl.lit(encoded))
    table = gazetteer.rows(entries)[entry].with_columns(
        node_id=node,
        rank=rank[kept],
        distance_km=great_circle_km(
            gazetteer.points[entries][entry], centres[found.tree.parent[node]]
        ).round(2),
        probability=belief,
        spelling=found.spelling[kept],
        geography=np.where(belief > 1e-100, odds - found.spelling[kept], np.nan),
        evidence=evidence,
    )
    return (
        table.select(*CANDIDATES).cast(pl.Schema(CANDIDATES)).fill_nan(None).sort("node_id", "rank")
    )
