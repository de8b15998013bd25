"""Why a village or a parish came out as it did. Every number is the model's own, as stored."""

from dataclasses import dataclass
from typing import Any

import polars as pl
import sqlalchemy as sa

from hiski_linker.project.stored_run import Place, StoredRun
from hiski_linker.store import decisions, results

# A village that is probably absent still leans a little on some namesake, but places nothing.
LEAST_WITNESS = 0.1


@dataclass(frozen=True)
class Explanation:
    """Printing it gives the text of `hiski-linker explain`."""

    place: Place
    village: dict[str, Any] | None
    """Its row of the village table, with `absent_probability`. None when a parish is explained."""
    parish: dict[str, Any]
    candidates: pl.DataFrame
    """Likeliest first. `spelling` + `geography` = log10(probability / absent_probability)."""
    parish_villages: pl.DataFrame
    """Villages that have no parish share a row of the parish table, but are not neighbours."""
    decisions: pl.DataFrame
    """Those in force on this place."""

    @property
    def witnesses(self) -> pl.DataFrame:
        """The villages that placed the parish, the weightiest first."""
        placing = self.parish_villages.filter(
            pl.col("witness") >= LEAST_WITNESS,
            pl.all_horizontal(pl.col("village", "parish").is_not_null()),
        )
        return placing.sort("witness", "village_id", descending=[True, False])

    def __str__(self) -> str:
        from hiski_linker.project.explanation_text import explanation_text

        return explanation_text(self)


def explain(db: sa.Connection, stored: StoredRun, place: Place) -> Explanation:
    linkage = results.load_parish(db, stored.run, place.parish_id)
    this = pl.col("village_id").eq_missing(place.village_id)
    on_it = pl.col("place").is_in(stored.keys_of(place).implode())
    return Explanation(
        place,
        next(linkage.villages.filter(this).iter_rows(named=True), None),
        linkage.parishes.drop("state").row(0, named=True),
        linkage.candidates.filter(this).drop("village_id"),
        linkage.villages if linkage.parishes["parish"].item() else linkage.villages.filter(this),
        decisions.shown(decisions.history(db).filter("in_force", on_it)),
    )
