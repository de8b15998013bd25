"""What a person saw of a place, so that their decision is never applied to something else."""

import hashlib
from typing import NamedTuple

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.linking.tree.views import has_own_point
from hiski_linker.project.decision_text import decision_text
from hiski_linker.project.decisions import shown
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store.decisions import place_key
from hiski_linker.store.schema import ANSWER


class StaleView(InputError):
    """The place is no longer as the person saw it. Passing `stamp` as `seen` overrules.

    `decisions` are those on it, if it has been decided since.
    """

    def __init__(self, message: str, decisions: pl.DataFrame, stamp: str) -> None:
        super().__init__("\n".join([message, *map(decision_text, decisions.iter_rows(named=True))]))
        self.decisions, self.stamp = decisions, stamp


class _Seen(NamedTuple):
    run: str
    subject: str  # the place, and the gazetteers that gave the entries their ids
    decided: str  # the revision in which a decision on it was last made, undone or redone
    answer: str  # less a point that it only borrows, which shifts with every run


def stamp(stored: StoredRun, node_id: int) -> str:
    return ".".join(_seen(stored, node_id))


def check_seen(stored: StoredRun, node_id: int, seen: str, *, confirms: bool, same: bool) -> None:
    """A later run is no hindrance if the place, its answer and the gazetteers are the same.

    Nothing shows that of the other place, if it is called the `same` as one.
    """
    parts, now = str(seen).split("."), _seen(stored, node_id)
    if len(parts) != len(now):
        raise InputError("`seen` takes the `stamp` of an explanation.")
    then, in_force = _Seen(*parts), shown(stored.in_force.filter(node_id=node_id))
    is_rerun, has_new_answer = then.run != now.run, then.answer != now.answer
    if then.subject != now.subject or (is_rerun and (same or has_new_answer)):
        what = "The records have been linked again" if is_rerun else "This is another place"
    elif then.decided != now.decided and in_force.height:
        raise StaleView("This place has been decided since you saw it.", in_force, ".".join(now))
    elif confirms and has_new_answer:
        what = "Its answer has changed"
    else:
        return
    raise StaleView(f"{what}, so nothing was saved. Look again.", in_force.clear(), ".".join(now))


def _seen(stored: StoredRun, node_id: int) -> _Seen:
    node = stored.nodes[node_id]
    return _Seen(
        stored.run.run_id,
        _digest(node.select(place_key()).item(), stored.checksums),
        str(max(stored.history.filter(node_id=node_id)["revision"], default=0)),
        _digest(node["geo_status"].item(), node.filter(has_own_point()).select(*ANSWER).rows()),
    )


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
