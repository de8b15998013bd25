"""Why a place came out as it did. Every number is the model's own, as stored."""

from dataclasses import dataclass

import polars as pl
import sqlalchemy as sa

from hiski_linker.project.comments import shown_comments
from hiski_linker.project.decisions import shown
from hiski_linker.project.explanation_text import explanation_text
from hiski_linker.project.naming import Row
from hiski_linker.project.stamps import stamp
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import results

# A place that is probably absent still leans a little on some namesake, but places nothing.
LEAST_WITNESS = 0.1


@dataclass(frozen=True)
class Explanation:
    """Printing it gives the text of `hiski-linker explain`."""

    node: Row
    """Its row of `Project.places`."""
    wider: list[Row]
    """The places that hold it, the nearest first."""
    candidates: pl.DataFrame
    """Likeliest first. `spelling` + `geography` = log10(probability / absent_probability)."""
    children: pl.DataFrame
    siblings: pl.DataFrame
    """All the children of its wider place, itself among them, those with most records first."""
    decisions: pl.DataFrame
    """Those in force on this place."""
    comments: pl.DataFrame
    stamp: str
    """Pass it as `seen`, and a decision is refused if the place is no longer as it is here."""

    @property
    def witnesses(self) -> pl.DataFrame:
        """The places that placed it or, if it has none in it, its wider place. Weightiest first."""
        members = self.children if self.children.height else self.siblings
        placing = members.filter(pl.col("witness") >= LEAST_WITNESS)
        return placing.sort("witness", "node_id", descending=[True, False])

    def evidence(self, rank: int) -> list[tuple[str, float]]:
        """What speaks for and against a candidate: sentences, each with its power of ten."""
        for stated in self.candidates.filter(rank=rank)["evidence"].drop_nulls():
            from hiski_linker.linking.evidence import in_words

            return in_words(stated)
        return []

    def __str__(self) -> str:
        return explanation_text(self)


def explain(db: sa.Connection, stored: StoredRun, node_id: int) -> Explanation:
    node = stored.place(node_id)

    def members(parent_id: int | None) -> pl.DataFrame:
        rows = stored.places.filter(pl.col("parent_id") == pl.lit(parent_id, pl.Int64))
        return rows.sort(-pl.col("records"), "node_id")

    return Explanation(
        node,
        stored.wider(node_id),
        results.load_candidates(db, node_id).drop("node_id"),
        members(node_id),
        members(node["parent_id"]),
        shown(stored.in_force.filter(node_id=node_id)),
        shown_comments(stored.comments.filter(node_id=node_id)),
        stamp(stored, node_id),
    )
