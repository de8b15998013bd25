"""An audit: a person checks a random sample of the model's links, which gives their precision.

A link is judged as it was when drawn. Correcting it afterwards changes nothing here.
"""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl
import sqlalchemy as sa

from hiski_linker.errors import InputError
from hiski_linker.files.atomic import PathLike, check_distinct
from hiski_linker.files.exports import check_sheet, write_table
from hiski_linker.files.sources import Source
from hiski_linker.linking.paths import node_of
from hiski_linker.project.audit_sheets import VERDICTS, as_sheet, read_checks, unimported
from hiski_linker.project.decisions import signature
from hiski_linker.project.naming import Place, Row, label, written
from hiski_linker.project.precision import CONFIDENCE, Estimate, draw, estimate
from hiski_linker.project.stored_run import StoredRun
from hiski_linker.store import Store, audits, decisions
from hiski_linker.store.schema import SAMPLE
from hiski_linker.wording import counted, percent

USUAL_SIZE = 100  # gives about ±5 points at a precision of 95%, in an afternoon's checking
MAX_SIZE = 10_000
MAX_SEED = 2**63 - 1


@dataclass(frozen=True)
class Precision:
    """Printing it gives a paragraph to publish."""

    model_by_place: float | None
    """The mean probability of the present links, which is no measurement."""
    model_by_row: float | None
    audit: Row | None = None
    """When it was drawn, its `seed` and `size`, and from how many `places` and `records`."""
    by_place: Estimate | None = None
    by_row: Estimate | None = None
    sampled: int = 0
    checked: int = 0
    since_relinked: int = 0
    """Sampled links that the model, and not a person, has changed since."""

    def __str__(self) -> str:
        progress = f"{self.checked:,} of the sample's {counted(self.sampled, 'link')} checked"
        if not (self.audit and (self.by_place or self.by_row)):
            return f"{self._model_text()} " + (
                f"Audit: {progress}." if self.audit else "No audit has checked this."
            )
        text = (
            f"Audit: {progress}, drawn at random on {self.audit['drawn_at'][:10]} (seed "
            f"{self.audit['seed']}) from the model's links for "
            f"{counted(self.audit['places'], 'place')} and "
            f"{counted(self.audit['records'], 'row')}. "
            f"{_text('place', self.by_place)}{_text('row', self.by_row)}"
            "These are the links as drawn, before any corrections."
        )
        if self.since_relinked:
            text += f" The model has since changed {self.since_relinked:,} of the sample's links."
        return text

    def _model_text(self) -> str:
        if self.model_by_place is None:
            return "The model has no undecided links to estimate."
        return (
            f"The model's own estimate is that {percent(self.model_by_place)} of its links are "
            f"right by place, and {percent(self.model_by_row)} by row."
        )


def _text(unit: str, found: Estimate | None) -> str:
    if found is None:
        return ""
    untold = f", with {found.untold:,} unsure or skipped" if found.untold else ""
    return (
        f"Precision by {unit}: {percent(found.value)} ({CONFIDENCE:.0%} interval "
        f"{percent(found.low)} to {percent(found.high)}; {found.right:,} of "
        f"{found.right + found.wrong:,} right{untold}). "
    )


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
    ) -> None:
        """Give one of VERDICTS, or None to clear it, for a place or a number of the sample."""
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
            audits.check(db, [_signed(found["number"][0], verdict, note, author)])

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
            read = read_checks(sheet, encoding, sample)
            # A row that adds nothing must not cost a check its note or its author.
            held = read.join(sample, on=["number", "verdict"], suffix="_held")
            known = held.filter(
                pl.col("note").fill_null(pl.col("note_held")).eq_missing(pl.col("note_held"))
            )
            rows = read.join(known, "number", "anti").rows()
            audits.check(db, [_signed(n, verdict, note, author) for n, verdict, note in rows])
        return read.height

    def precision(self) -> Precision:
        with self._store.reading() as db:
            nodes, audit, sample = self._run(db).nodes, audits.latest(db), audits.sample(db)
        sure, rows = pl.col("geo_probability"), pl.col("own_records")
        stated = nodes.filter(_is_link(), sure.is_not_null())
        means = stated.select(sure.mean(), by_row=(sure.dot(rows) / rows.sum()).fill_nan(None))
        model_by_place, model_by_row = means.row(0)
        if audit is None:
            return Precision(model_by_place, model_by_row)
        places, by_rows = _verdicts(sample, audit["drawn_at"])
        now = nodes.select(pl.col("geo_status", "geo_id").gather(node_of(sample, nodes)))
        changed = (now["geo_status"] != "manual") & now["geo_id"].ne_missing(sample["geo_id"])
        return Precision(
            model_by_place,
            model_by_row,
            audit,
            estimate(places, audit["places"]),
            estimate(by_rows, audit["records"]),
            sampled=sample.height,
            checked=sample["verdict"].count(),
            since_relinked=int(changed.sum()),
        )


def _is_link() -> pl.Expr:
    return (pl.col("geo_status") == "linked") & (pl.col("own_records") > 0)


def _links(nodes: pl.DataFrame) -> pl.DataFrame:
    """In an order that depends on nothing but the places."""
    links = nodes.filter(_is_link()).with_columns(records="own_records")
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


def _signed(number: int, verdict: str | None, note: str | None, author: str | None) -> Row:
    signed = signature(note, author)
    return {"link": number, "verdict": verdict, "checked_at": signed.pop("decided_at"), **signed}


def _verdicts(sample: pl.DataFrame, drawn_at: str) -> tuple[list[str | None], list[str | None]]:
    """On the places and on the rows drawn, as far as the checking has reached.

    A link skipped on the way counts as untold: leaving out the hard ones would flatter the rest.
    """
    turns = pl.col("row_draws").str.split(" ").cast(pl.List(pl.Int64))
    sample = sample.with_columns(turns)
    # A verdict kept from an earlier audit does not show that the checker got that far.
    is_checked = pl.col("verdict").is_not_null()
    passed = is_checked & ((pl.col("checked_at") >= drawn_at) | is_checked.cum_min())
    reached = sample.filter(passed)["number"].max() or 0
    ahead = sample.filter(pl.col("number") > reached)
    places, rows = (
        drawn.drop_nulls(turn).filter(pl.col(turn) < min(firsts.drop_nulls(), default=MAX_SIZE))
        for drawn, turn, firsts in (
            (sample, "place_draw", ahead["place_draw"]),
            (sample.explode("row_draws"), "row_draws", ahead["row_draws"].list.min()),
        )
    )
    return places["verdict"].to_list(), rows["verdict"].to_list()
