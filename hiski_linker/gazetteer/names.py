"""The names that entries bear, in all their forms, and the indexes that find them."""

import numpy as np
import polars as pl

from hiski_linker.gazetteer.areas import area_codes
from hiski_linker.gazetteer.sites import cell_keys
from hiski_linker.names.background import UsualNames
from hiski_linker.names.deletions import DeletionIndex
from hiski_linker.names.forms import MOST_DROPPED_WORDS
from hiski_linker.names.index import ALL, Forms, index_many_forms, release
from hiski_linker.names.normalise import words
from hiski_linker.names.scripts import is_latin, romanised
from hiski_linker.names.texts import Keep, in_batches
from hiski_linker.solver.arrays import Bools, Floats, Ints, expand, frozen, offsets_of

MAX_NAME_LETTERS = 200  # the longest real place names have under 100
SAMPLE = 60_000  # names; more would cost time and teach little of what names look like
WORLD_SAMPLE = 20_000  # of a larger gazetteer, whose names are of many lands
SHORTEST_ABBREVIATION = 3
ABBREVIATED = 30_000  # only the names of this many well-known places are ever shortened
PATCH_KM = 8.0
LONGEST_CLASS = 9  # in pairs of letters
USUAL_AGAIN, PRIOR_NAMES = 0.4, 20.0
NO_YEAR = 9999


@frozen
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
    well_known: Ints  # the texts that may be abbreviated, by their `starts` and then by fame
    well_known_start: Ints
    usual: UsualNames
    mostly_latin: bool

    def bearers(self, texts: Ints) -> Ints:
        return self.bearer_offsets[texts + 1] - self.bearer_offsets[texts]

    def of_texts(self, texts: Ints, most: int | Ints) -> tuple[Ints, Ints]:
        """The `most` best-known forms with each text: positions in `texts`, and rows."""
        which, row = expand(self.bearer_offsets[texts], np.minimum(self.bearers(texts), most))
        return which, self.bearer[row].astype(np.int64)


def entry_names(entries: pl.DataFrame) -> pl.DataFrame:
    """Each entry's distinct names, the main ones first: owner, words, alternate and share."""
    batches = in_batches(lambda rows: _batch_names(entries[rows], rows.start), len(entries))
    return pl.concat(part for alike in zip(*batches, strict=True) for part in alike)


def _batch_names(entries: pl.DataFrame, start: int) -> list[pl.DataFrame]:
    """A table each of the main names, the listed ones, areas' codes and romanised names."""
    numbered = entries.select("name", "alt_names", owner=pl.int_range(pl.len()))
    name = words(pl.col("name").str.head(MAX_NAME_LETTERS))
    main = numbered.select("owner", words=name, source=0, alternate=False, share=1.0)
    listed = numbered.filter(pl.col("alt_names").list.len() > 0).select("owner", name="alt_names")
    others = [listed.explode("name").select("owner", words=name, source=1)]
    if "within" in entries:
        others.append(area_codes(entries).select("owner", words=name, source=2))
    others.append(romanised(main).select("owner", "words", source=3))
    alternate = (
        pl.concat(others)
        .filter(pl.col("words") != pl.lit(main["words"]).gather(pl.col("owner")))
        .unique(["owner", "words"], keep="first", maintain_order=True)
        .with_columns(alternate=True, share=1 / pl.len().over("owner").sqrt())
    )
    names = pl.concat([main, alternate]).filter(pl.col("words").str.contains(r"\w"))
    names = names.with_columns(pl.col("owner") + start)
    return [names.filter(source=source).drop("source") for source in range(4)]


def index_names(
    entries: pl.DataFrame, fame: Floats, ordinary: Bools, patch: Ints, keep: Keep
) -> Names:
    """This empties `entries`. The `ordinary` ones show what a lost place may be called.

    Those with one `patch` lie together: see `patches`.
    """
    names = entry_names(entries)
    is_qualified = entries["name"].str.ends_with(")")  # as Kleve (Dithmarschen) is
    years = keep(_years(entries, names))
    release(entries)
    names = names.select(pl.col("owner").cast(pl.Int32), "words", "alternate", "share")
    share = keep(names.drop_in_place("share").cast(pl.Float32).to_numpy())
    names = names.rechunk().with_columns(latin=is_latin(pl.col("words")))
    alternate, latin = names["alternate"].to_numpy(), names["latin"].to_numpy()
    is_taught = ordinary[names["owner"].to_numpy()]
    is_main, taught = is_taught & ~alternate, np.flatnonzero(is_taught)
    most = SAMPLE if len(fame) < SAMPLE else WORLD_SAMPLE
    sample = keep(UsualNames.of(names["words"].gather(taught[:: 1 + len(taught) // most])))
    mostly_latin = bool(latin[is_main].mean() > 0.5) if len(taught) else True
    del taught
    dropped = pl.when("alternate").then(pl.col("latin").cast(int)).otherwise(MOST_DROPPED_WORDS)
    keeps_start = pl.lit(is_qualified).gather(pl.col("owner"))
    names = names.select(
        "owner", "words", most_dropped=dropped.cast(pl.Int8), keeps_start=keeps_start
    )

    forms = index_many_forms(names, len(fame), keep)
    whole = forms.is_kind(ALL, "whole", "phrase")
    recurrence = keep(_recurrence(forms, whole & is_main[forms.name], patch))
    offsets, text_fame, bearer = _bearers(forms, fame, whole, keep)
    is_usual = (latin | ~alternate)[forms.name] & (fame > 30)[forms.owner]
    usual = np.flatnonzero(_texts_of(forms, is_usual))
    well_known = usual[np.argsort(-text_fame[usual], kind="stable")[:ABBREVIATED]]
    start = starts(forms.sound_keys.gather(well_known))
    order = np.argsort(start, kind="stable")
    sought = _texts_of(forms, ~forms.is_kind(ALL, "ending"))
    forms, text_fame = forms.widened(keep), keep(text_fame)
    return Names(
        *(forms, alternate, latin, share, years, offsets, text_fame, recurrence, bearer),
        keep(DeletionIndex.of(forms.sound_keys, sought)),
        *(well_known[order], start[order], sample, mostly_latin),
    )


def starts(sound_keys: pl.Series) -> Ints:
    """A number for the letters that an abbreviation keeps."""
    return sound_keys.str.head(SHORTEST_ABBREVIATION).hash().to_numpy()


def patches(space: Floats) -> Ints:
    """A number that points share if they lie together, and seldom otherwise."""
    return (cell_keys(space, PATCH_KM) * 0x9E3779B1 >> 20 & 0xFFFFFFFF).astype(np.uint32)


def _texts_of(forms: Forms, chosen: Bools) -> Bools:
    found = np.zeros(len(forms.texts), bool)
    found[forms.text[chosen]] = True
    return found


def _by_text(forms: Forms, low_bits: Ints) -> Ints:
    keys = forms.text.astype(np.int64)
    keys <<= 32
    keys |= low_bits
    return keys


def _bearers(forms: Forms, fame: Floats, whole: Bools, keep: Keep) -> tuple[Ints, Floats, Ints]:
    """`bearer_offsets`, `fame` and `bearer`."""
    of_form = (fame * 0.1).astype(np.float32)[forms.owner]
    of_form[whole] = fame.astype(np.float32)[forms.owner[whole]]
    order = np.argsort(_by_text(forms, ~of_form.view(np.uint32)), kind="stable").astype(np.int32)
    offsets = offsets_of(forms.text, len(forms.texts))
    return keep(offsets), of_form[order[offsets[:-1]]], keep(order)


def _recurrence(forms: Forms, is_main: Bools, patch: Ints) -> Floats:
    """For each text, the share of its bearers that vouch for a lost place of that name.

    Entries that lie together are one place. And a name's first bearer counts only as much as names
    of its length are found twice (Good and Turing): a long name is seldom given again.
    """
    texts = len(forms.texts)
    keys = _by_text(forms, patch[forms.owner])
    keys.sort()
    repeated = keys[1:][keys[1:] == keys[:-1]] >> 32
    del keys
    bearers = np.bincount(forms.text, minlength=texts).astype(np.int32)
    places = bearers - np.bincount(repeated, minlength=texts).astype(np.int32)
    length = (np.diff(forms.texts.offsets) // 2).clip(max=LONGEST_CLASS).astype(np.int8)
    counted = _texts_of(forms, is_main)
    once, twice = (
        np.bincount(length[counted & (places == n)], minlength=LONGEST_CLASS + 1) for n in (1, 2)
    )
    again = ((2 * twice + PRIOR_NAMES * USUAL_AGAIN) / (once + PRIOR_NAMES)).clip(0.02, USUAL_AGAIN)
    return ((places - 1 + again[length]) / bearers).astype("f")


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
