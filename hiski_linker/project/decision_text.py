"""Decisions and their effects in words."""

import polars as pl

from hiski_linker.linking.paths import node_of
from hiski_linker.project.naming import NAMES_SHOWN, Row, label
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
    signed = ", ".join(filter(None, (decision["author"], decision["decided_at"])))
    note = f": {decision['note']}" if decision["note"] else ""
    return (
        f"Decision {decision['decision_id']}: {label(decision)} {verdict_text(decision)}. "
        f"{signed}{note}"
    )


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


def unused_notes(in_force: pl.DataFrame, nodes: pl.DataFrame) -> list[str]:
    """Remarks on the decisions that did not reach a run's table."""
    ids = node_of(in_force, nodes)
    waiting = in_force.filter(ids.is_null())
    return [
        f"Decisions kept but not used, as these records lack their places: {waiting.height:,}, "
        f"such as {label(first)}. If a name has changed, use `export decisions`, change the sheet "
        "alike, and `decide --import` it."
        for first in waiting.head(1).iter_rows(named=True)
    ]
