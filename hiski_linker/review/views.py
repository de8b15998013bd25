"""The library's answers as the JSON that the page draws."""

from typing import Any

import polars as pl

from hiski_linker.adapters.villages.linkage import PARISHES
from hiski_linker.project.decision_text import verdict_text
from hiski_linker.project.doubts import parishes_by_doubt
from hiski_linker.project.explanation import Explanation
from hiski_linker.project.explanation_text import WITNESSES_SHOWN, name_text, pooled
from hiski_linker.project.type_codes import with_types_in_words

Json = dict[str, Any]

_PARISH = {name: kind for name, kind in PARISHES.items() if name != "state"}
_OUTCOME = ("records", "^geo_.*$")


def villages(rows: pl.DataFrame) -> list[Json]:
    names = pl.col("village", "parish", "region", "key").fill_null("")
    return rows.select(names, *_OUTCOME, "witness").to_dicts()


def entries(rows: pl.DataFrame) -> list[Json]:
    return with_types_in_words(rows).to_dicts()


def parishes(rows: pl.DataFrame) -> list[Json]:
    names = pl.col("parish", "region").fill_null("")
    return parishes_by_doubt(rows).select(names, *_OUTCOME, "doubt").to_dicts()


def explanation(explained: Explanation) -> Json:
    evidence = pl.col("spelling", "geography")
    candidates = explained.candidates.with_columns(pl.when(evidence.is_finite()).then(evidence))
    ranked, village = entries(candidates), explained.village
    if village:
        ranked = [e | {"title": name_text(e, village), "alt_names": None} for e in ranked]
    return {
        "village": village,
        "parish": parishes_by_doubt(pl.DataFrame([explained.parish], _PARISH)).row(0, named=True),
        "candidates": ranked,
        "pooled": bool(village and pooled(ranked, village)),
        "parish_villages": villages(explained.parish_villages),
        "witnesses": villages(explained.witnesses.head(WITNESSES_SHOWN)),
        "decisions": [
            {**decision, "text": verdict_text(decision)}
            for decision in explained.decisions.iter_rows(named=True)
        ],
    }
