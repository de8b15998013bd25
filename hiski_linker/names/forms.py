"""The forms of a name: whole, reordered, translated, or with words or an ending left out.

A form has `text` (no spaces), `words`, and an `affix`: its kind with what was left out,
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
_WORDS = pl.col("words")
_IS_LONG = _WORDS.str.len_chars() >= SHORTEST_CORE
_LESS_ENDING = {
    "words": _WORDS.str.replace(_ENDING, ""),
    "affix": "ending:" + _WORDS.str.extract(_ENDING),
}
_REORDERED = {
    "words": _WORDS.str.replace(r"^(.+) (\S+)$", "${2} ${1}"),
    "affix": pl.lit("reordered"),
}


@cache
def kinds_among(kinds: tuple[str, ...]) -> Bools:
    return np.array([kind in kinds for kind in KINDS])


def shortened_words(name_words: pl.Expr) -> pl.Expr:
    """Saint Denis as St Denis."""
    for short, long in SHORT_WORDS.items():
        name_words = name_words.str.replace(rf"\b{any_of(long)} ", f"{short} ")
    return name_words


_SHORTENED, _IS_PHRASE = shortened_words(_WORDS), _WORDS.str.contains(" ", literal=True)
_CASES = {
    "affix": pl.when(_IS_PHRASE).then(pl.lit("phrase")).otherwise(pl.lit("whole")),
    "is_phrase": _IS_PHRASE,
    "is_ended": ~_IS_PHRASE & _WORDS.str.contains(_ENDING),
}
_IS_SWEDISH = _WORDS.str.contains("|".join(IN_FINNISH))


def forms(names: pl.DataFrame, written: bool) -> pl.DataFrame:
    """The forms of each row's `words`, with its other columns. Records' names are `written`.

    `most_dropped` limits the words that a row may lose at either end. A gazetteer's row that
    `keeps_start` loses none there.
    """
    names = names.with_columns_seq(_SHORTENED)
    names = names.with_columns_seq(**_CASES, is_swedish=written and _IS_SWEDISH)
    is_phrase, is_ended, is_swedish = map(
        names.drop_in_place, ("is_phrase", "is_ended", "is_swedish")
    )
    found = [names]
    if is_ended.any():
        found.append(names.filter(is_ended).with_columns(**_LESS_ENDING).filter(_IS_LONG))
    if is_phrase.any():
        found.append(_less_words(phrases := names.filter(is_phrase), written))
        found += [phrases.with_columns_seq(**_REORDERED)] if written else []
    if is_swedish.any():
        translated = _WORDS
        for pattern, finnish in IN_FINNISH.items():
            translated = translated.str.replace(pattern, finnish)
        swedish = names.filter(translated != _WORDS)
        found.append(swedish.with_columns(words=translated, affix=pl.lit("translated")))
    return pl.concat(found).with_columns_seq(text=unspaced(_WORDS))


def _less_words(phrases: pl.DataFrame, written: bool) -> pl.DataFrame:
    parts, count = pl.col("parts"), pl.col("count")
    kept = parts.list.len() - count
    most = pl.min_horizontal("most_dropped", parts.list.len() - 1)
    rows = phrases.with_columns(parts=_WORDS.str.split(" "))
    rows = rows.with_columns(count=pl.int_ranges(1, most + 1)).explode("count").drop_nulls("count")
    # Neustadt in Holstein is never called Holstein.
    may_lose_start = ~parts.list.slice(1, count).list.join(" ").str.contains(_JOINS)
    if "keeps_start" in phrases:
        may_lose_start &= ~pl.col("keeps_start")
    return (
        pl.concat(
            own.with_columns(words=core.list.join(" "), affix=f"{kind}:" + affix.list.join(" "))
            for kind, own, core, affix in (
                (
                    "first",
                    rows if written else rows.filter(may_lose_start),
                    parts.list.tail(kept),
                    parts.list.head(count),
                ),
                ("last", rows, parts.list.head(kept), parts.list.tail(count)),
            )
        )
        .drop("parts", "count")
        .filter(_IS_LONG, ~_WORDS.str.contains(f"^{_NO_NAME}$"))
    )
