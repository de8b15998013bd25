"""Add a sheet's decisions to a store. Importing twice adds nothing, and newer decisions stand."""

from dataclasses import dataclass

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.linking.tree.following import waits
from hiski_linker.project import comments
from hiski_linker.project import decisions as verdicts
from hiski_linker.project.decision_rows import completed_rows
from hiski_linker.project.decision_sheets import Sheet
from hiski_linker.project.naming import NAMES_SHOWN, Place, label
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import decisions
from hiski_linker.wording import counted


@dataclass(frozen=True)
class Imported:
    added: int
    already_there: int
    outdated: int
    """Left out, because the store has a later decision on the same matter."""
    unknown: tuple[str, ...]
    """Places that the stored run lacks. Their decisions are kept for a later run."""
    comments: int
    """New comments, and new notes on decisions that the store already had."""

    def __str__(self) -> str:
        lines = [f"Imported {counted(self.added, 'decision')}."]
        if self.comments:
            lines.append(f"New notes and comments: {self.comments:,}.")
        if self.already_there:
            lines.append(f"Already in the store: {self.already_there:,}.")
        if self.outdated:
            lines.append(
                f"Left out, as older than the store's own: {self.outdated:,}. "
                "Clear a row's decided_at to import it all the same."
            )
        if self.unknown:
            lines.append(
                f"The stored run lacks {counted(len(self.unknown), 'place')} of the sheet, such as "
                f"{'; '.join(self.unknown[:NAMES_SHOWN])}. Such decisions wait for a run that has "
                "the place: check the spelling."
            )
        return "\n".join(lines)


def import_sheet(
    db: sa.Connection, stored: StoredRun, sheet: Sheet, author: str | None, anyway: bool
) -> Imported:
    author = verdicts.signer(author)
    rows = completed_rows(db, stored, sheet, author, anyway)
    matter = ["identity", "verdict", "entry_id", "lat", "lon", "same_path"]
    is_comment = pl.col("verdict") == "comment"
    made = rows.filter(~is_comment).unique(matter, maintain_order=True)
    _refuse_contradictions(sheet.name, made)
    meetings = _meetings(made, stored.history.filter("in_force"))
    there = pl.col("row").is_in(meetings.filter(_agree())["row"].implode())
    older = meetings.filter(pl.col("decided_at") < pl.col("decided_at_other"))["row"]
    outdated = ~there & pl.col("row").is_in(older.implode())
    new = _signed_by_editor(made.filter(~there & ~outdated), stored, author)
    verdicts.add(db, new, author)
    noted = rows.join(made.filter(~there), "row", "anti")
    written = _write_notes(db, stored.refreshed(db), noted, author)
    unknown = [
        label(Place.of(row, "" if row["node_id"] is None else "same_")._asdict())
        for row in rows.filter(waits()).iter_rows(named=True)
    ]
    counts = (new.height, len(made.filter(there)), len(made.filter(outdated)))
    return Imported(*counts, (*dict.fromkeys(unknown),), written)


def unimported(db: sa.Connection, stored: StoredRun, sheet: Sheet) -> str | None:
    """What to say of a sheet's first row that the store has never had, in force or undone."""
    rows = completed_rows(db, stored, sheet, None, True)
    made = rows.filter(pl.col("verdict") != "comment")
    new = made.join(_meetings(made, stored.history).filter(_agree()), "row", "anti")
    for number in pl.concat([new, _with_new_texts(rows, stored)])["row"].sort().head(1):
        return (
            f"{sheet.name}, row {number}: the store lacks this decision or its note. "
            "Bring it in with `hiski-linker decide --import`."
        )
    return None


def _signed_by_editor(new: pl.DataFrame, stored: StoredRun, author: str | None) -> pl.DataFrame:
    """An exported row whose verdict was changed still bears the name of who said otherwise."""
    signed = new.join(stored.history, ["identity", "author", "decided_at"], suffix="_other")
    edited = signed.filter(~_agree().any().over("row"), ~pl.col("author").eq_missing(author))
    is_edited = pl.col("row").is_in(edited["row"].implode())
    is_theirs = pl.col("row").is_in(edited.filter(_same("note"))["row"].implode())
    return new.with_columns(
        pl.when(~is_theirs).then("note"),
        author=pl.when(is_edited).then(pl.lit(author, pl.String)).otherwise("author"),
        decided_at=pl.when(is_edited).then(pl.lit(decisions.now())).otherwise("decided_at"),
    )


def _write_notes(
    db: sa.Connection, stored: StoredRun, rows: pl.DataFrame, author: str | None
) -> int:
    """Keep the texts that the store has never had on their places, and count them.

    They are comments, and the notes of rows that add no decision.
    """
    rows = _with_new_texts(rows, stored).unique(["identity", "note", "author"], maintain_order=True)
    agreeing = _meetings(rows, stored.history.filter("in_force")).filter(_agree(), _same("author"))
    decision_of = dict(agreeing.select("row", "decision_id").rows())
    written = []
    for row in rows.iter_rows(named=True):
        if row["row"] in decision_of:  # its author's note was otherwise, so the importer wrote it
            [decision] = stored.history.filter(decision_id=decision_of[row["row"]]).to_dicts()
            written.append(comments.on_decision(stored, decision, row["note"], author))
            continue
        written.append(comments.on_place(row, row["note"], row["author"], row["decided_at"]))
    return comments.save(db, written).height


def _with_new_texts(rows: pl.DataFrame, stored: StoredRun) -> pl.DataFrame:
    notes = stored.written.select("decision_id", "text").join(stored.decided, "decision_id")
    on_places = stored.written.drop_nulls("path").with_columns(decisions.place_key())
    text = pl.col("text").str.strip_chars()
    known = pl.concat(part.select("identity", note=text) for part in (notes, on_places))
    return rows.drop_nulls("note").join(known, ["identity", "note"], "anti", maintain_order="left")


def _same(column: str) -> pl.Expr:
    return pl.col(column).eq_missing(pl.col(f"{column}_other"))


def _agree() -> pl.Expr:
    # Spreadsheets keep 15 digits, and five decimals is a metre.
    near = ((pl.col(axis) - pl.col(f"{axis}_other")).abs() < 1e-5 for axis in ("lat", "lon"))
    same = _same("verdict") & _same("entry_id") & _same("same_path") & _same("same_key")
    return same & pl.all_horizontal(near).fill_null(True)


def _meetings(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The pairs of decisions on the same matter, of which only one can be in force."""
    no_rejection = (pl.col("verdict") != "reject") & (pl.col("verdict_other") != "reject")
    pairs = rows.join(others, on="identity", suffix="_other")
    return pairs.filter(no_rejection | (_same("entry_id") & _same("entry_name")))


def _refuse_contradictions(name: str, rows: pl.DataFrame) -> None:
    clashes = _meetings(rows, rows).filter(~_agree()).sort("row", "row_other")
    for clash in clashes.head(1).iter_rows(named=True):
        raise InputError(
            f"{name}, rows {clash['row']} and {clash['row_other']}: the decisions on "
            f"{label(clash)} contradict each other. Delete one of them."
        )
