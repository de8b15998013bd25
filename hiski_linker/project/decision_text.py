"""Decisions in words."""

import polars as pl

from hiski_linker.project.decisions import Row
from hiski_linker.project.stored_run import label
from hiski_linker.store.decisions import place_key


def verdict_text(decision: Row) -> str:
    entry = decision["entry_name"]
    if decision["entry_id"]:
        entry = f"{entry} ({decision['entry_id']})"
    if decision["verdict"] == "place":
        return f"is placed by hand at {decision['lat']:.5f}, {decision['lon']:.5f}"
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


def unused_notes(in_force: pl.DataFrame, villages: pl.DataFrame) -> list[str]:
    """Remarks on the decisions that did not reach a run's table."""
    parishes = villages.with_columns(village=pl.lit(""), key=pl.lit(""))
    places = pl.concat(
        frame.select(place_key(pl.lit(level)))
        for level, frame in (("village", villages), ("parish", parishes))
    )
    keyed = in_force.with_columns(place_key(pl.col("level")))
    waiting = keyed.join(places, on="place", how="anti", maintain_order="left")
    known = villages.drop_nulls("known_lat").select(place_key(pl.lit("village")))
    outranked = keyed.join(known, on="place", how="semi", maintain_order="left")
    return [
        f"Decisions on villages whose rows came with a point: {outranked.height:,}, such as "
        f"{label(first)}. Those rows keep their own points, unless you blank them."
        for first in outranked.head(1).iter_rows(named=True)
    ] + [
        f"Decisions kept but not used, as these records lack their places: {waiting.height:,}, "
        f"such as {label(first)}. If a name or a column has changed, use `export decisions`, "
        "change the sheet alike, and `decide --import` it."
        for first in waiting.head(1).iter_rows(named=True)
    ]
