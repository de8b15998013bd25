"""The forms of a name: whole, reordered, translated, or with words or an ending left out.

A form has `text` (no spaces), `words`, a `kind`, and an `affix`: the kind with what was left out,
as in "last:hall".
"""

from functools import cache

import numpy as np
import polars as pl

from hiski_linker.names.normalise import unspaced
from hiski_linker.names.vocabulary import (
    AREA_WORDS,
    ARTICLES,
    BUILDING_WORDS,
    CONTRAST_BITS,
    ENDINGS,
    IN_FINNISH,
    JOINING_WORDS,
    RIVER_WORDS,
    SHORT_WORDS,
    TOWN_WORDS,
    any_of,
)
from hiski_linker.solver.arrays import Bools

KINDS = ("whole", "phrase", "reordered", "translated", "first", "last", "ending")
"""One word; several; the last word first; in Finnish; less its first words, last words, ending."""

SHORTENED = ("first", "last", "ending")

SHORTEST_CORE = 3  # what is left of a name must still be able to name a place
MOST_DROPPED_WORDS = 3  # "in the Marsh"

_ENDING = f"n?({any_of(ENDINGS)})$"
_JOINS = rf"\b{any_of((*JOINING_WORDS, *RIVER_WORDS))}\b"
# Great Brington and Great Bedwyn share no name.
_NO_NAME = any_of((*AREA_WORDS, *TOWN_WORDS, *BUILDING_WORDS, *ARTICLES, *CONTRAST_BITS))


@cache
def kinds_among(kinds: tuple[str, ...]) -> Bools:
    return np.array([kind in kinds for kind in KINDS])


def shortened_words(name_words: pl.Expr) -> pl.Expr:
    """Saint Denis as St Denis."""
    for short, long in SHORT_WORDS.items():
        name_words = name_words.str.replace(rf"\b{any_of(long)} ", f"{short} ")
    return name_words


def forms(names: pl.DataFrame, written: bool) -> pl.DataFrame:
    """The forms of each row's `words`, with its other columns. Records' names are `written`.

    `most_dropped` limits the words that a row may lose at either end, and one that `keeps_start`
    loses none there.
    """
    name = pl.col("words")
    names = names.with_columns(shortened_words(name))
    keeps_start = pl.col("keeps_start") if "keeps_start" in names else pl.lit(False)
    is_phrase = name.str.contains(" ", literal=True)
    phrases, single = names.filter(is_phrase), names.filter(~is_phrase)
    stem = name.str.replace(_ENDING, "")
    shortened = [
        _form(single.filter(name.str.contains(_ENDING)), "ending", stem, name.str.extract(_ENDING))
    ]
    parts, longer = pl.col("parts"), phrases.with_columns(parts=name.str.split(" "))
    for count in range(1, MOST_DROPPED_WORDS + 1):
        longer = longer.filter(parts.list.len() > count, pl.col("most_dropped") >= count)
        if longer.is_empty():
            break
        kept = parts.list.len() - count
        for kind, core, affix in (
            ("first", parts.list.tail(kept), parts.list.head(count)),
            ("last", parts.list.head(kept), parts.list.tail(count)),
        ):
            rows = longer
            if kind == "first" and not written:  # Neustadt in Holstein is never called Holstein
                rows = longer.filter(
                    ~keeps_start, ~parts.list.slice(1, count).list.join(" ").str.contains(_JOINS)
                )
            form = _form(rows, kind, core.list.join(" "), affix.list.join(" "))
            shortened.append(form.drop("parts").filter(~name.str.contains(f"^{_NO_NAME}$")))
    found = [_form(single, "whole", name), _form(phrases, "phrase", name)]
    found.append(pl.concat(shortened).filter(name.str.len_chars() >= SHORTEST_CORE))
    if written:
        reordered = name.str.replace(r"^(.+) (\S+)$", "${2} ${1}")
        found.append(_form(phrases, "reordered", reordered))
        translated = name
        for pattern, finnish in IN_FINNISH.items():
            translated = translated.str.replace(pattern, finnish)
        swedish = names.filter(name.str.contains("|".join(IN_FINNISH)))
        if len(swedish):
            found.append(_form(swedish.filter(translated != name), "translated", translated))
    return pl.concat(found).with_columns(text=unspaced(name))


def _form(
    names: pl.DataFrame, kind: str, words: pl.Expr, affix: pl.Expr | None = None
) -> pl.DataFrame:
    return names.with_columns(
        words=words,
        kind=pl.lit(KINDS.index(kind), pl.Int8),
        affix=pl.lit(kind) if affix is None else f"{kind}:" + affix,
    )
