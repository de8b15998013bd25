"""One person's changes to the decisions. Each is one action, and says what else it changed."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.linking.tables import PLACE
from hiski_linker.progress import Progress, silent
from hiski_linker.project import comments
from hiski_linker.project import decisions as verdicts
from hiski_linker.project.catch_up import change_decisions
from hiski_linker.project.changes import relinked
from hiski_linker.project.decision_text import changes_text, decision_text
from hiski_linker.project.decisions import NOTED, PLACED, shown, signature
from hiski_linker.project.naming import Names, Place, Row, label, written
from hiski_linker.project.points import Point, check_plausible, on_earth
from hiski_linker.project.stamps import check_seen
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import Store, decisions
from hiski_linker.store.schema import ANSWER
from hiski_linker.summaries.names import real_places

Named = Place | int | Names
Action = Callable[[sa.Connection, StoredRun], pl.DataFrame]


class NotYours(InputError):
    """Someone else made the decision. Passing `anyones` undoes it all the same."""

    def __init__(self, theirs: pl.DataFrame) -> None:
        line = decision_text(theirs.row(0, named=True))
        super().__init__(f"This decision is someone else's, so it was not undone.\n{line}")
        self.decisions = theirs


@dataclass(frozen=True)
class Outcome:
    decisions: pl.DataFrame
    """Those that the action made, undid or redid."""
    changes: pl.DataFrame
    """The other places whose answer changed, with the former one as `old_geo_status` and so on."""

    def __str__(self) -> str:
        return changes_text(self.changes)


class Editor:
    def __init__(
        self, store: Store, run: Callable[[sa.Connection], StoredRun], author: str | None
    ) -> None:
        self._store, self._run, self.author = store, run, verdicts.signer(author)

    def decide(
        self,
        place: Named,
        *,
        accept: str | Row | None = None,
        reject: str | Row | None = None,
        absent: bool = False,
        point: Point | str | None = None,
        same_as: Named | str | None = None,
        confirm: bool = False,
        name: str | None = None,
        note: str | None = None,
        seen: str | None = None,
        anyway: bool = False,
        all_spellings: bool = False,
        is_found: bool = False,
    ) -> Outcome:
        """Record one decision, and solve again what it bears on.

        Give one of: the entry to `accept` or to `reject`, as its id or as the row that the person
        saw; `absent` for "not in the gazetteer"; its `point`, maybe with a `name`; the place that
        it is the `same_as`; or `confirm`, to keep its present answer. `seen` is the `stamp` of the
        explanation that the person saw, and `anyway` insists on an implausible point. With
        `all_spellings`, it is made for every spelling in the place's row of `names`. An entry that
        `is_found` by a search, and so was never weighed, must be as plausible as a point.
        """
        given = [accept, reject, absent or None, point, same_as, confirm or None]
        if sum(choice is not None for choice in given) != 1:
            raise InputError(
                "Give exactly one of --accept ID, --reject ID, --absent, --point, --same-as and "
                "--confirm."
            )
        if name is not None and point is None:
            raise InputError("--name names a place that you set by hand. Give its --point too.")

        def verdict(db: sa.Connection, stored: StoredRun, node_id: int) -> Row:
            if point is not None:
                at = on_earth(point)
                if not anyway:
                    check_plausible(at, stored, node_id, stored.sources.entries(db))
                return {
                    "verdict": "place",
                    **verdicts.own_place(at, name or _name(stored, node_id)),
                }
            if same_as is not None:
                return _same(stored, node_id, same_as)
            if confirm or absent:
                return _confirmed(stored, node_id) if confirm else {"verdict": "absent"}
            entry = verdicts.entry_seen(db, stored, accept or reject or "")
            if accept and is_found and not anyway:
                at = entry["lat"], entry["lon"]
                check_plausible(at, stored, node_id, stored.sources.entries(db))
            return {"verdict": "reject" if accept is None else "accept", **entry}

        def record(db: sa.Connection, stored: StoredRun) -> pl.DataFrame:
            node_id = stored.finder.find(place)
            if seen is not None:
                check_seen(stored, node_id, seen, confirms=confirm, same=same_as is not None)
            made, signed = verdict(db, stored, node_id), signature(note, self.author)
            places = {node_id: made}
            if all_spellings:
                is_named = made["verdict"] == "place" and made["entry_id"]
                others = made | {"verdict": "accept"} if is_named else made
                # What one of them is to be the same as, the others are too.
                places |= dict.fromkeys(
                    _other_spellings(stored, node_id) - {made.get("same_id")}, others
                )
            rows = [
                each | {column: stored.place(at)[column] for column in PLACED} | signed
                for at, each in sorted(
                    places.items(), key=lambda pair: (pair[0] != node_id, pair[0])
                )
            ]
            return verdicts.add(db, pl.DataFrame(rows, NOTED), self.author)

        return self._act(record)

    def confirm_all(
        self, places: pl.DataFrame, *, note: str | None = None, progress: Progress = silent
    ) -> Outcome:
        """Keep the links of these rows of the queue, less any that have changed since."""

        def record(db: sa.Connection, stored: StoredRun) -> pl.DataFrame:
            seen = (*PLACE, *ANSWER)
            same = stored.places.join(places, on=seen, how="semi", nulls_equal=True)
            made = verdicts.confirmations(same.filter(geo_status="linked").sort("node_id"))
            if made.is_empty():
                raise InputError("None of these places is linked and undecided.")
            blank = pl.DataFrame([signature(note, self.author)], NOTED).drop(made.columns)
            return verdicts.add(
                db, made.join(blank, how="cross", maintain_order="left"), self.author
            )

        return self._act(record, progress)

    def edit_note(self, decision_id: int, note: str | None) -> Outcome:
        """Reword the note of my decision. On another's, it is my comment on the place."""
        with self._store.writing() as db:
            stored = self._run(db)
            made = stored.history.filter("in_force", decision_id=decision_id)
            if made.is_empty():
                raise InputError(f"Decision {decision_id} is not in force, so its note stays.")
            comments.save(db, [comments.on_decision(stored, made.to_dicts()[0], note, self.author)])
            edited = stored.refreshed(db).history.filter(decision_id=decision_id)
        return Outcome(shown(edited), other_changes(stored, stored.nodes.clear(), edited))

    def comment(self, place: Named, text: str) -> Row:
        """Write on a place. A comment decides nothing, and no undo takes it back."""
        with self._store.writing() as db:
            stored = self._run(db)
            written = comments.on_place(stored.place(stored.finder.find(place)), text, self.author)
            return comments.save(db, [written]).row(0, named=True)

    def edit_comment(self, comment_id: int, text: str | None) -> Row:
        """Reword a comment of mine or, with no text, withdraw it."""
        with self._store.writing() as db:
            written = comments.reworded(self._run(db), comment_id, text, self.author)
            return comments.save(db, [written]).row(0, named=True)

    def undo(
        self, decision_id: int | None = None, *, whole: bool = True, anyones: bool = False
    ) -> Outcome:
        """Undo my latest action, or one decision with the `whole` of its action; or `anyones`."""

        def retire(db: sa.Connection, stored: StoredRun) -> pl.DataFrame:
            standing = stored.history.filter(pl.col("undone_at").is_null())
            if decision_id is not None:
                chosen = _numbered(standing, decision_id, "is undone already")
                chosen = standing.join(chosen, "made_in", "semi") if whole else chosen
                is_mine = pl.any_horizontal(pl.col("made_by", "author").eq_missing(self.author))
                if not anyones and (theirs := chosen.filter(~is_mine)).height:
                    raise NotYours(shown(theirs))
            else:
                chosen = _latest(standing if anyones else self._mine(standing), "made_in")
            if chosen.is_empty():
                whose = "" if anyones else f" by {self.author}"
                raise InputError(f"There is no decision{whose} to undo.")
            decisions.undo(db, chosen["decision_id"].to_list(), self.author)
            return chosen

        return self._act(retire)

    def redo(self, decision_id: int | None = None) -> Outcome:
        """Bring back what I last undid, or all that was undone along with that decision."""

        def revive(db: sa.Connection, stored: StoredRun) -> pl.DataFrame:
            chosen = self._undone(stored.history)
            if decision_id is not None:
                undone = stored.history.drop_nulls("undone_at")
                one = _numbered(undone, decision_id, "is not undone")
                chosen = undone.join(one, "revision", "semi")
            if chosen.is_empty():
                raise InputError(f"There is nothing undone by {self.author} to redo.")
            # A colleague's redo counts too, but my own redos come one after another.
            is_mine = pl.col("made_by").eq_missing(self.author)
            since = pl.when(is_mine).then("made_in").otherwise("revision")
            later = stored.history.filter("in_force", since > chosen["revision"].max())
            if (rivals := later.join(chosen, "identity", "semi")).height:
                lines = "\n".join(map(decision_text, shown(rivals).head(1).to_dicts()))
                raise InputError(
                    f"The place has been decided since, so nothing is redone.\n{lines}"
                )
            decisions.redo(db, chosen["decision_id"].to_list())
            return chosen

        return self._act(revive)

    def undoable(self) -> pl.DataFrame:
        """The decisions that `undo` would take back."""
        standing = self._history().filter(pl.col("undone_at").is_null())
        return shown(_latest(self._mine(standing), "made_in"))

    def redoable(self) -> pl.DataFrame:
        """The decisions that `redo` would bring back."""
        return shown(self._undone(self._history()))

    def _history(self) -> pl.DataFrame:
        with self._store.reading() as db:
            return self._run(db).history

    def _mine(self, log: pl.DataFrame, column: str = "made_by") -> pl.DataFrame:
        return log.filter(pl.col(column).eq_missing(self.author))

    def _undone(self, log: pl.DataFrame) -> pl.DataFrame:
        """As in any editor, a new action of mine ends the chance to redo."""
        last_made = self._mine(log)["made_in"].max() or 0
        undone = self._mine(log.drop_nulls("undone_at"), "undone_by")
        return _latest(undone.filter(pl.col("revision") > last_made), "revision")

    def _act(self, action: Action, progress: Progress = silent) -> Outcome:
        acted, before, solved = change_decisions(self._store, self._run, action, progress)
        return Outcome(shown(acted.sort("decision_id")), other_changes(before, solved, acted))


def other_changes(before: StoredRun, solved: pl.DataFrame, acted: pl.DataFrame) -> pl.DataFrame:
    others = solved.join(acted, "node_id", "anti").sort(-pl.col("records"), "node_id")
    answers = others.select("node_id", *PLACE, written().alias("place"), "records", *ANSWER)
    return relinked(before.nodes, answers)


def _other_spellings(stored: StoredRun, node_id: int) -> set[int]:
    """Those that follow another spelling or their town need no decision of their own."""
    nodes, place = stored.nodes, real_places(stored.nodes)
    is_alike = (place == place[node_id]) & (place.gather(nodes["parent_id"]) != place).fill_null(
        True
    )
    return set(nodes.filter(is_alike, pl.col("same_as").is_null())["node_id"]) - {node_id}


def _latest(log: pl.DataFrame, column: str) -> pl.DataFrame:
    return log.filter(pl.col(column) == pl.col(column).max())


def _numbered(log: pl.DataFrame, decision_id: int, otherwise: str) -> pl.DataFrame:
    if decision_id not in log["decision_id"].to_list():
        raise InputError(
            f"Decision {decision_id} does not exist, or {otherwise}. "
            "`decide --list` shows the decisions in force."
        )
    return log.filter(decision_id=decision_id)


def _same(stored: StoredRun, node_id: int, same_as: Named | str) -> Row:
    other = stored.finder.find({"village": same_as} if isinstance(same_as, str) else same_as)
    if other == node_id:
        raise InputError("That is the place itself. Name another place of the records.")
    if any(wider["node_id"] == node_id for wider in stored.wider(other)):
        raise InputError("That place lies inside this one. Accept its entry, or give a point.")
    named = {f"same_{name}": stored.place(other)[name] for name in PLACE}
    return {"verdict": "same", "same_id": other, **named}


def _name(stored: StoredRun, node_id: int) -> str | None:
    """That of the point which was named for this place, and which it still has."""
    ids = stored.history.filter(node_id=node_id, verdict="place")["entry_id"].implode()
    has_it = pl.col("entry_id").is_in(ids) & (pl.col("verdict") != "reject")
    return max(stored.in_force.filter(has_it, node_id=node_id)["entry_name"], default=None)


def _confirmed(stored: StoredRun, node_id: int) -> Row:
    for row in verdicts.confirmations(stored.places[node_id]).iter_rows(named=True):
        return row
    raise InputError(
        f"{label(stored.place(node_id))} has no position of its own to confirm. "
        "Accept an entry, or give its point."
    )
