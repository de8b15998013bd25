"""The names that entries bear, in all their forms, and the indexes that find them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import area_codes
from hiski_linker.gazetteer.sites import cell_keys
from hiski_linker.names.deletions import DeletionIndex
from hiski_linker.names.forms import MOST_DROPPED_WORDS
from hiski_linker.names.index import ALL, Forms, index_forms
from hiski_linker.names.normalise import words
from hiski_linker.names.scripts import is_latin, romanised
from hiski_linker.names.texts import Texts
from hiski_linker.solver.arrays import Bools, Floats, Ints, expand, group_sum, offsets_of

MAX_NAME_LETTERS = 200  # the longest real place names have under 100
SAMPLE = 60_000  # names; more would cost time and teach little of what names look like
ABBREVIATED = 30_000  # only the names of this many well-known places are ever shortened
SAME_PLACE_KM = 8.0
LONGEST_CLASS = 9  # in pairs of letters
USUAL_AGAIN, PRIOR_NAMES = 0.4, 20.0
NO_YEAR = 9999


@dataclass(frozen=True)
class Names:
    forms: Forms
    # For each name.
    alternate: Bools
    latin: Bools
    share: Floats  # a city with fifty foreign names is likelier than a hamlet, but not fifty times
    years: Ints  # (names, 2) when it was in use; or no rows, if nothing is dated
    # For each text.
    bearer_offsets: Ints
    fame: Floats  # the size of its best-known bearer
    recurrence: Floats  # see `_recurrence`
    bearer: Ints  # the forms by text, and of one text the best-known first
    index: DeletionIndex  # of the sound keys
    well_known: Ints  # the texts that may be abbreviated
    sample: Texts  # the words of some names
    mostly_latin: bool

    def bearers(self, texts: Ints) -> Ints:
        return self.bearer_offsets[texts + 1] - self.bearer_offsets[texts]

    def of_texts(self, texts: Ints, most: int | Ints) -> tuple[Ints, Ints]:
        """The `most` best-known forms with each text: positions in `texts`, and rows."""
        which, row = expand(self.bearer_offsets[texts], np.minimum(self.bearers(texts), most))
        return which, self.bearer[row]


def entry_names(entries: pl.DataFrame) -> pl.DataFrame:
    """Each entry's distinct names, the main ones first: owner, words, alternate and share."""
    numbered = entries.select("name", "alt_names", owner=pl.int_range(pl.len()))
    name = words(pl.col("name").str.head(MAX_NAME_LETTERS))
    main = numbered.select("owner", words=name, alternate=False, share=1.0)
    others = numbered.filter(pl.col("alt_names").list.len() > 0).select("owner", name="alt_names")
    others = others.explode("name")
    if "within" in entries:
        others = pl.concat([others, area_codes(entries)])
    others = (
        pl.concat([others.select("owner", words=name), romanised(main).select("owner", "words")])
        .unique(maintain_order=True)
        .filter(pl.col("words") != pl.lit(main["words"]).gather(pl.col("owner")))
        .with_columns(alternate=True, share=1 / pl.len().over("owner").sqrt())
    )
    return pl.concat([main, others]).filter(pl.col("words").str.contains(r"\w"))


def index_names(entries: pl.DataFrame, fame: Floats, ordinary: Bools, space: Floats) -> Names:
    """`ordinary` entries are those that show what a lost place may be called."""
    names = entry_names(entries).with_columns(latin=is_latin(pl.col("words")))
    dropped = pl.when("alternate").then(pl.col("latin").cast(int)).otherwise(MOST_DROPPED_WORDS)
    forms, _ = index_forms(names.with_columns(most_dropped=dropped), len(entries), written=False)
    alternate, latin, share, owner = (
        names[column].to_numpy() for column in ("alternate", "latin", "share", "owner")
    )
    texts = len(forms.texts)
    whole = forms.is_kind(ALL, "whole", "phrase")
    of_form = (fame[forms.owner] * np.where(whole, 1, 0.1)).astype(np.float32)
    order = np.argsort(forms.text << 32 | ~of_form.view(np.uint32), kind="stable")
    offsets = offsets_of(forms.text, texts)
    sought = np.flatnonzero(group_sum(forms.text, ~forms.is_kind(ALL, "ending"), texts))
    text_fame = of_form[order[offsets[:-1]]]
    usual = np.unique(forms.text[~(alternate & ~latin)[forms.name] & (fame[forms.owner] > 30)])
    taught = np.flatnonzero(ordinary[owner])
    return Names(
        forms,
        *(alternate, latin, share.astype(np.float32), _years(entries, names)),
        *(
            offsets,
            text_fame,
            _recurrence(forms, whole & (ordinary[owner] & ~alternate)[forms.name], space),
            order,
        ),
        DeletionIndex.of(forms.sound_keys.all().gather(sought), sought),
        usual[np.argsort(-text_fame[usual], kind="stable")[:ABBREVIATED]],
        Texts.of(names["words"].gather(taught[:: 1 + len(taught) // SAMPLE])),
        bool(latin[~alternate & ordinary[owner]].mean() > 0.5) if len(taught) else True,
    )


def _recurrence(forms: Forms, is_main: Bools, space: Floats) -> Floats:
    """For each text, the share of its bearers that vouch for a lost place of that name.

    Entries that lie together are one place. And a name's first bearer counts only as much as names
    of its length are found twice (Good and Turing): a long name is seldom given again.
    """
    texts = len(forms.texts)
    patch = cell_keys(space, SAME_PLACE_KM)[forms.owner] * 0x9E3779B1 >> 20 & 0xFFFFFFFF
    keys = np.sort(forms.text << 32 | patch)
    places = np.bincount(keys[np.diff(keys, prepend=-1) != 0] >> 32, minlength=texts)
    length = (np.diff(forms.texts.offsets) // 2).clip(max=LONGEST_CLASS)
    counted = np.bincount(forms.text[is_main], minlength=texts) > 0
    once, twice = (np.bincount(length, counted & (places == n), LONGEST_CLASS + 1) for n in (1, 2))
    again = ((2 * twice + PRIOR_NAMES * USUAL_AGAIN) / (once + PRIOR_NAMES)).clip(0.02, USUAL_AGAIN)
    return ((places - 1 + again[length]) / np.bincount(forms.text, minlength=texts)).astype("f")


def _years(entries: pl.DataFrame, names: pl.DataFrame) -> Ints:
    """A name's period is its own, within its entry's."""
    if not any(entries[column].count() for column in ("start", "end", "dated_names")):
        return np.empty((0, 2), np.int16)
    numbered = entries.select("start", "end", "dated_names", owner=pl.int_range(pl.len()))
    own = (
        numbered.select("owner", "dated_names")
        .explode("dated_names")
        .unnest("dated_names")
        .group_by("owner", words=words(pl.col("name")))
        .agg(
            first=pl.col("start").fill_null(-NO_YEAR).min(),
            last=pl.col("end").fill_null(NO_YEAR).max(),
        )
    )
    dated = names.join(own, ["owner", "words"], "left", maintain_order="left")
    dated = dated.hstack(numbered.select("start", "end")[names["owner"]])
    years = dated.select(
        pl.max_horizontal("first", "start", -NO_YEAR), pl.min_horizontal("last", "end", NO_YEAR)
    )
    return years.to_numpy().clip(-NO_YEAR, NO_YEAR).astype(np.int16)
