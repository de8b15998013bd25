"""Decisions and their effects in words."""

from collections.abc import Iterator

import polars as pl

from hiski_linker.linking.tree.following import waits
from hiski_linker.project.naming import NAMES_SHOWN, Place, Row, label
from hiski_linker.wording import counted


def verdict_text(decision: Row) -> str:
    entry = decision["entry_name"]
    if decision["entry_id"]:
        entry = f"{entry} ({decision['entry_id']})"
    if decision["verdict"] == "place":
        at = f"is placed by hand at {decision['lat']:.5f}, {decision['lon']:.5f}"
        return f"{at}, as {entry}" if entry else at
    if decision["verdict"] == "same":
        return f"is the same as {decision['same_as']}"
    texts = {"accept": f"is {entry}", "reject": f"is not {entry}"}
    return texts.get(decision["verdict"], "is not in the gazetteer")


def decision_text(decision: Row) -> str:
    """One line, such as "Decision 3: Niemi, Orimattila is Niemi (g12)", then who and when."""
    waiting = " (waits)" if decision.get("waits") else ""
    return (
        f"Decision {decision['decision_id']}{waiting}: {label(decision)} "
        f"{verdict_text(decision)}. {_signed_note(decision)}"
    )


def comment_text(comment: Row) -> str:
    return f"Comment {comment['comment_id']} on {label(comment)}. {_signed_note(comment)}"


def _signed_note(row: Row) -> str:
    signed = ", ".join(filter(None, (row["author"], row["decided_at"])))
    return f"{signed}: {row['note']}" if row["note"] else signed


def changes_text(changes: pl.DataFrame) -> str:
    if changes.is_empty():
        return "No other place changed."
    lines = [f"This also changed {counted(changes.height, 'place')}:"]
    for row in changes.head(NAMES_SHOWN).iter_rows(named=True):
        old, new = _answer_text(row, "old_"), _answer_text(row, "")
        lines.append(f"  {label(row)}: {'its point moved' if old == new else f'{old}, now {new}'}")
    more = changes.height - NAMES_SHOWN
    return "\n".join([*lines, f"  and {more:,} more"] if more > 0 else lines)


def _answer_text(row: Row, prefix: str) -> str:
    status, entry_id, name = (row[f"{prefix}geo_{part}"] for part in ("status", "id", "name"))
    placed = "placed" if status == "linked" else status.replace("_", " ")
    return f"{name} ({entry_id})" if entry_id else placed


def unused_notes(in_force: pl.DataFrame, nodes: pl.DataFrame) -> Iterator[str]:
    """Remarks on those of `Linkage.decisions` that did not reach a run's table."""
    waiting = in_force.filter(waits())
    unused, has_place = "Decisions kept but not used, as", pl.col("node_id").is_not_null()
    contradicted = waiting.drop_nulls("contradicted_at")
    lost = waiting.filter(~has_place, pl.col("contradicted_at").is_null())
    alone = waiting.filter(has_place)
    for first in contradicted.head(1).iter_rows(named=True):
        yield (
            f"{unused} their new wider places contradict them: {contradicted.height:,}, such as "
            f"{label(first)}, which is now {label(nodes.row(first['contradicted_at'], named=True))}"
            f". Check the place, and drop the old decision with `decide --undo "
            f"{first['decision_id']}`."
        )
    for first in lost.head(1).iter_rows(named=True):
        yield (
            f"{unused} these records lack their places: {lost.height:,}, such as {label(first)}. "
            "If a name has changed, use `export decisions`, change the sheet alike, and "
            "`decide --import` it."
        )
    for first in alone.head(1).iter_rows(named=True):
        yield (
            f"{unused} these records lack the places that they are the same as: {alone.height:,}, "
            f"such as {label(first)}, the same as {label(Place.of(first, 'same_')._asdict())}. "
            "Decide those places anew."
        )
