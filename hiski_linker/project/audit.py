"""An audit: a person checks a random sample of the model's links, which gives their precision.

A link is judged as it was when drawn. Correcting it afterwards changes nothing here.
"""

from collections.abc import Callable

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.files.atomic import PathLike, check_distinct
from hiski_linker.files.exports.formats import check_sheet, write_table
from hiski_linker.files.sources import Source
from hiski_linker.linking.tree.paths import node_of
from hiski_linker.project.audit_figures import Precision, is_link, precision_of
from hiski_linker.project.audit_sheets import VERDICTS, as_sheet, read_checks, unimported
from hiski_linker.project.decisions import signature
from hiski_linker.project.naming import Place, Row, label, written
from hiski_linker.project.precision import draw
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import Store, audits, decisions
from hiski_linker.store.schema import SAMPLE

USUAL_SIZE = 100  # gives about ±5 points at a precision of 95%, in an afternoon's checking
MAX_SIZE = 10_000
MAX_SEED = 2**63 - 1
LINK = ("path", "geo_id", "geo_name", "geo_lat", "geo_lon")
"""What a checker judges."""


class Audit:
    def __init__(
        self,
        store: Store,
        run: Callable[[sa.Connection], StoredRun],
        protected: Callable[[], list[Source]],
    ) -> None:
        self._store, self._run, self._protected = store, run, protected

    def draw(self, size: int = USUAL_SIZE, seed: int = 0) -> pl.DataFrame:
        """Start a new audit of `size` places and `size` rows. Links checked before stay checked."""
        if not (1 <= size <= MAX_SIZE and 0 <= seed <= MAX_SEED):
            raise InputError(f"Give a --size from 1 to {MAX_SIZE:,}, and a --seed of 0 or more.")
        with self._store.writing() as db:
            stored, earlier = self._run(db), audits.latest(db)
            # A larger sample of the same links must not lose those that were corrected meanwhile.
            about = {"run_id": stored.run.run_id, "seed": seed, "size": size}
            if earlier and (earlier["run_id"], earlier["seed"]) == (stored.run.run_id, seed):
                links, about["drawn_at"] = audits.population(db), earlier["drawn_at"]
            else:
                links = _links(stored.nodes)
            if links.is_empty():
                raise InputError("The store has no undecided links to audit.")
            audits.add(db, about, links, _with_checks(_drawn(links, size, seed), audits.checks(db)))
        return self.sample()

    def sample(self) -> pl.DataFrame:
        """The latest audit's links as they were drawn, with any verdicts. Check them in order."""
        with self._store.reading() as db:
            sample = audits.sample(db).drop("place_draw", "row_draws")
        return sample.insert_column(1, written().alias("place"))

    def check(
        self,
        link: Place | int,
        verdict: str | None,
        *,
        note: str | None = None,
        author: str | None = None,
        seen: Row | None = None,
    ) -> None:
        """Give one of VERDICTS, or None to clear it, for a place or a number of the sample.

        Its note stays unless another is given, and "" clears it. `seen` is the row of the sample
        that the person saw: the link, and any verdict on it, must still be the same.
        """
        if verdict not in (None, *VERDICTS):
            raise InputError(f"{verdict!r} is not a verdict. Give one of {', '.join(VERDICTS)}.")
        with self._store.writing() as db:
            stored, sample = self._run(db), audits.sample(db)
            if isinstance(link, Place):
                found = sample.filter(node_of(sample, stored.nodes) == stored.finder.find(link))
            else:
                found = sample.filter(number=link)
            if found.is_empty():
                what = label(link._asdict()) if isinstance(link, Place) else f"Number {link}"
                raise InputError(f"{what} is not in the audit's sample.")
            held = found.row(0, named=True)
            if seen is not None:
                _check_seen(held, seen)
            audits.check(db, [_checked(held, verdict, note, author)])

    def check_export(self, path: PathLike) -> None:
        """Raise if `export` would. Ask before a new draw: after it, the old sheet is not taken."""
        check_distinct(path, self._protected())
        sample = self.sample()
        with self._store.reading() as db:
            checks = pl.concat([audits.checks(db), audits.sample(db)])
        check_sheet(path, as_sheet(sample).columns, lambda: unimported(path, checks))

    def export(self, path: PathLike) -> int:
        """Write the sample as a sheet to fill in, and count its rows."""
        self.check_export(path)
        sheet = as_sheet(self.sample())
        write_table(sheet, path)
        return sheet.height

    def import_checks(
        self, sheet: Source, *, author: str | None = None, encoding: str | None = None
    ) -> int:
        """Take a sheet's verdicts, all or none, and count them. A blank one changes nothing."""
        with self._store.writing() as db:
            sample = audits.sample(db)
            read = read_checks(sheet, encoding, sample, audits.ever_drawn(db))
            held = {row["number"]: row for row in sample.iter_rows(named=True)}
            checks = [_checked(held[n], verdict, note, author) for n, verdict, note in read.rows()]
            # A verdict that the sheet only repeats keeps the time at which it was given.
            audits.check(db, [new for new in checks if _says(new) != _says(held[new["link"]])])
        return read.height

    def precision(self) -> Precision:
        with self._store.reading() as db:
            stored, audit, sample = self._run(db), audits.latest(db), audits.sample(db)
        return precision_of(stored, audit, sample)


def _links(nodes: pl.DataFrame) -> pl.DataFrame:
    """In an order that depends on nothing but the places."""
    links = nodes.filter(is_link()).with_columns(records="own_records")
    return links.sort(decisions.place_key()).select(name for name in SAMPLE if name in links)


def _drawn(links: pl.DataFrame, size: int, seed: int) -> pl.DataFrame:
    """Numbered by their first turn in either sample, so that checking can stop anywhere."""
    places, rows = (
        pl.DataFrame({"link": drawn, "turn": range(len(drawn))})
        for drawn in draw(links["records"].to_numpy(), size, seed)
    )
    rows = rows.group_by("link").agg(
        first=pl.min("turn"), row_draws=pl.col("turn").cast(pl.String).str.join(" ")
    )
    both = places.join(rows, on="link", how="full", coalesce=True)
    both = both.sort(pl.min_horizontal("turn", "first"), "link")
    return links[both["link"]].with_columns(
        both["row_draws"], place_draw=both["turn"], number=pl.int_range(1, pl.len() + 1)
    )


def _with_checks(sample: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    link = ("identity", "geo_id", "geo_lat", "geo_lon")
    checked = earlier.with_columns(decisions.place_key()).unique(link, keep="last")
    return sample.with_columns(decisions.place_key()).join(
        checked.select(*link, *audits.CHECK), link, "left", nulls_equal=True, maintain_order="left"
    )


def _checked(held: Row, verdict: str | None, note: str | None, author: str | None) -> Row:
    """The verdict and the note each keep their author unless they change."""
    signed, check = signature(note, author), {name: held[name] for name in audits.CHECK}
    if verdict != held["verdict"]:
        check |= {"verdict": verdict, "author": signed["author"]}
    if note is not None and signed["note"] != held["note"]:
        check |= {"note": signed["note"], "note_author": signed["note"] and signed["author"]}
    return check | {"link": held["number"], "checked_at": signed["decided_at"]}


def _says(check: Row) -> tuple[str | None, str | None]:
    return check["verdict"], check["note"]


def _check_seen(held: Row, seen: Row) -> None:
    if any(held[name] != seen.get(name) for name in LINK):
        raise InputError("A new sample has been drawn, so this was not saved. Look again.")
    if held["verdict"] not in (None, seen.get("verdict")):
        raise InputError(
            f"{held['author']} has meanwhile marked this link {held['verdict']}, so yours was not "
            "saved. Choose again to overrule."
        )
