"""The requests that write. Each is refused if it rests on something that has changed since."""

import hashlib
from contextlib import suppress

import polars as pl
from flask import Flask, request

from hiski_linker.errors import InputError
from hiski_linker.linking.tables import PLACE
from hiski_linker.project.editor import Editor, Outcome
from hiski_linker.project.naming import Place, Row
from hiski_linker.review import asking, views
from hiski_linker.review.asking import Sent, body, field
from hiski_linker.review.views import Json
from hiski_linker.runs.project import Project
from hiski_linker.store.schema import ANSWER


def add_changes(app: Flask, project: Project, usual_author: str | None) -> None:
    def editor(sent: Sent) -> Editor:
        return project.editor((field(sent, "author", str) or "").strip() or usual_author)

    def told(outcome: Outcome, before: Row | None = None) -> Json:
        answer = views.outcome(outcome, project.nodes())
        with suppress(InputError):  # a decision outlives its place in the records
            now = project.explain(Place.of(answer["action"]))
            answer |= {"node": views.place(now.node), "stamp": now.stamp}
            answer["own"] = before and views.moved(before, now.node)
        return answer

    @app.post("/api/decide")
    def decide() -> Json:
        sent = body()
        same_as = field(sent, "same_as", dict)
        with project.reading() as (_, stored):
            before = stored.place(stored.finder.find(asking.place(sent)))
        outcome = editor(sent).decide(
            asking.place(sent),
            point=asking.point(sent),
            same_as=None if same_as is None else asking.place(same_as),
            seen=field(sent, "seen", str, required=True),
            accept=asking.entry(sent, "accept"),
            reject=asking.entry(sent, "reject"),
            **{name: field(sent, name, str) for name in ("name", "note")},
            **{
                name: field(sent, name, bool)
                for name in ("absent", "confirm", "anyway", "is_found")
            },
        )
        return told(outcome, before)

    @app.get("/api/links")
    def links() -> Json:
        rows = _links(project, request.args)
        return {
            "links": rows.height,
            "records": rows["own_records"].sum(),
            "expected_false": (1 - rows["geo_probability"]).sum(),
            "digest": _digest(rows),
        }

    @app.post("/api/accept-all")
    def accept_all() -> Json:
        sent = body()
        rows = _links(project, field(sent, "filters", dict, required=True))
        if _digest(rows) != sent.get("digest"):
            raise InputError("The list changed meanwhile, so nothing was accepted. Look again.")
        return told(editor(sent).confirm_all(rows, note=field(sent, "note", str)))

    @app.get("/api/<any(undo, redo):how>")
    def reversible(how: str) -> Json:
        mine = editor(request.args)
        made = mine.undoable() if how == "undo" else mine.redoable()
        return {"action": views.action(made) if made.height else None}

    @app.post("/api/<any(undo, redo):how>")
    def reverse(how: str) -> Json:
        sent = body()
        number = field(sent, "decision_id", int, required=True)
        if how == "redo":
            return told(editor(sent).redo(number))
        whole, anyones = not sent.get("alone"), bool(sent.get("anyones"))
        return told(editor(sent).undo(number, whole=whole, anyones=anyones))

    @app.post("/api/note")
    def note() -> Json:
        sent = body()
        number = field(sent, "decision_id", int, required=True)
        return told(editor(sent).edit_note(number, field(sent, "note", str)))

    @app.post("/api/comment")
    def comment() -> Json:
        sent = body()
        number, text = field(sent, "comment_id", int), field(sent, "note", str, required=True)
        if number is None:
            return editor(sent).comment(asking.place(sent), text)
        return editor(sent).edit_comment(number, text)

    @app.post("/api/check")
    def check() -> Json:
        sent = body()
        seen = field(sent, "seen", dict, required=True)
        project.audit.check(
            field(seen, "number", int, required=True),
            field(sent, "verdict", str),
            note=field(sent, "note", str) or None,
            author=editor(sent).author,
            seen=seen,
        )
        return {}


def _links(project: Project, sent: Sent) -> pl.DataFrame:
    return project.queue(**asking.filters(sent)).filter(geo_status="linked")


def _digest(links: pl.DataFrame) -> str:
    named = links.select(*PLACE, *ANSWER).sort(pl.all())
    return hashlib.sha256(named.write_csv().encode()).hexdigest()
