"""The readings of a name that is a phrase: its other names, and the wider places that it adds."""

import re
from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from hiski_linker.names.normalise import identity, unspaced, words
from hiski_linker.names.vocabulary import (
    AREA_WORDS,
    ARTICLES,
    CONTRAST_BITS,
    LEADING_WORDS,
    OTHER_NAME_WORDS,
    RIVER_WORDS,
    TOWN_WORDS,
    any_of,
)
from hiski_linker.solver.arrays import Ints

_OTHER_NAME = rf"[;/=,]| [-–—] |(?:^| ){any_of(OTHER_NAME_WORDS)}\.? "
_BRACKET = re.compile(r"[(\[]([^()\[\]]*)(?:[)\]]|$)")
_LEADING = re.compile(rf"^{any_of(LEADING_WORDS)}\.? +(?=\S)")
_LETTER = re.compile(r"[^\W\d_]")

FEWEST_JOINED = 4  # phrases in which a word must stand between two names, to be learnt
LEAST_TWO_NAMES, MOST_ONE_NAME = 0.3, 0.1  # shares of them that are two names, or just one
MOST_WIDER = 3  # places that one phrase may add


class Phrase(NamedTuple):
    names: list[str]  # rival names of the place itself
    whole: list[str]  # and the same with their wider places, which may be one name
    wider: list[str]  # narrowest first
    bracketed: bool  # the first wider place may as well be another name


def read_phrases(
    cells: pl.Series, joining_words: tuple[str, ...], rank_of: Callable[[pl.Series], Ints]
) -> pl.DataFrame:
    """The fields of `Phrase` for each cell. One that is a gazetteer's name is left whole."""
    joining = rf" {any_of(joining_words)}\.? |-{any_of([w for w in joining_words if w[2:]])}-"
    cell = identity(pl.col("cell").str.replace(r"(?s)\\K.*", ""))
    table = cells.to_frame("cell").select(cell, row=pl.int_range(pl.len()))
    is_phrase = pl.col("cell").str.contains(rf"[()\[\]]|{_OTHER_NAME}|{joining}")
    is_phrase |= pl.col("cell").str.contains(rf"^{any_of(LEADING_WORDS)}\.? ")
    joined = table.filter(is_phrase, ~pl.col("cell").str.contains("[;=,]"))
    if len(joined):
        known = rank_of(joined.select(unspaced(words(pl.col("cell")))).to_series()) >= 0
        is_phrase &= ~pl.col("row").is_in(joined["row"].filter(known).implode())
    phrases, between = table.filter(is_phrase), re.compile(joining)
    texts = pl.List(pl.String)
    schema = pl.Schema({"names": texts, "whole": texts, "wider": texts, "bracketed": pl.Boolean()})
    read = pl.DataFrame([_read(text, between) for text in phrases["cell"]], schema, orient="row")
    none = pl.lit([], texts)
    plain = table.filter(~is_phrase).select(
        names=pl.concat_list("cell"), whole=none, wider=none, bracketed=False, row="row"
    )
    return pl.concat([read.with_columns(phrases["row"]), plain]).sort("row").drop("row")


def _read(cell: str, joining: re.Pattern[str]) -> Phrase:
    brackets = [text.strip() for text in _BRACKET.findall(cell) if _LETTER.search(text)]
    outside = _BRACKET.sub(" ", cell).strip()
    if not _LETTER.search(outside) and brackets:
        outside = brackets.pop(0)
    others = [text for text in brackets if re.match(_OTHER_NAME, text)]
    remarks = [text for text in brackets if text not in others]
    names, whole, wider = [], [], list[str]()
    for name in re.split(_OTHER_NAME, ";".join([outside, *others])):
        bare = _LEADING.sub("", name.strip())
        own, *above = joining.split(bare)
        names.append(own)
        whole += [name] if own != name.strip() else []
        wider = wider or above
    bracketed = bool(remarks) and not wider and not _LEADING.match(remarks[0])
    for remark in remarks[:1]:
        wider += joining.split(_LEADING.sub("", remark))
    return Phrase(names, whole, wider[:MOST_WIDER], bracketed)


def with_areas_parted(cells: pl.Series, rank_of: Callable[[pl.Series], Ints]) -> pl.Series:
    """ "Boveney Buckinghamshire UK" as "Boveney in Buckinghamshire in UK".

    `rank_of` texts is -1 for one that the gazetteer lacks, and above 1 for a county or wider.
    """
    own, above = pl.col("own"), pl.col("above")
    table = cells.to_frame("own").with_columns(above=pl.lit(""), row=pl.int_range(pl.len()))
    left = table.filter(own.str.contains(r"^[^()\[\],;/=]+ [^()\[\],;/=]+$"))
    for _ in range(MOST_WIDER):
        is_known = rank_of(left.select(unspaced(words(own))).to_series()) >= 0
        if is_known.all():
            break
        cuts = [_cut(left.filter(~is_known), count, rank_of) for count in (2, 1)]
        left = pl.concat(cuts).unique("row", keep="first", maintain_order=True)
        table = table.update(left, on="row")
    return table.sort("row").select(own + above).to_series().alias(cells.name)


def _cut(cells: pl.DataFrame, count: int, rank_of: Callable[[pl.Series], Ints]) -> pl.DataFrame:
    """The cells whose last `count` words name an area, and whose others may name a place."""
    parts = pl.col("own").str.extract_groups(
        rf"^(?<own>.*\S) +(?<area>\S+(?: \S+){{{count - 1}}})$"
    )
    cut = cells.select("row", "above", parts.struct.unnest()).drop_nulls()
    no_name = any_of((*LEADING_WORDS, *ARTICLES, *RIVER_WORDS))
    only = any_of((*AREA_WORDS, *TOWN_WORDS, *ARTICLES, *CONTRAST_BITS, "st"))
    own = words(pl.col("own"))
    cut = cut.filter(~own.str.contains(rf"\b{no_name}$|\b{any_of(AREA_WORDS)}$|^{only}( {only})*$"))
    cut = cut.filter(rank_of(cut.select(unspaced(words(pl.col("area")))).to_series()) > 1)
    return cut.select("own", above=" in " + pl.col("area") + pl.col("above"), row="row")


def learn_joining_words(cells: pl.Series, rank_of: Callable[[pl.Series], Ints]) -> list[str]:
    """The words that in these cells stand between two of the gazetteer's names, and not in one."""
    split = (
        cells.to_frame("cell")
        .select(words(pl.col("cell").str.replace_all(_BRACKET.pattern, "")))
        .unique()
        .with_columns(last=pl.col("cell").str.extract(r"(\w+)$"))
        .select(
            pl.col("cell").str.extract_groups(r"^(?<own>\w+) (?<word>\w{2,6}) (?<wider>\w+)$"),
            "last",
            whole=unspaced(pl.col("cell")),
        )
        .unnest("cell")
        .filter(~pl.col("word").is_in(pl.col("last").implode()))  # no name ends in a joining word
        .drop_nulls()
        .filter(
            ~pl.col("word").is_in([*ARTICLES, *RIVER_WORDS, *AREA_WORDS, *OTHER_NAME_WORDS, "st"])
        )
        .filter(pl.col("own").n_unique().over("word") >= FEWEST_JOINED)
    )
    if split.is_empty():
        return []
    own, wider, whole = (rank_of(split[part]) >= 0 for part in ("own", "wider", "whole"))
    shares = (
        split.with_columns(two=own & wider, one=whole).group_by("word").agg(pl.mean("two", "one"))
    )
    joins = shares.filter(pl.col("two") >= LEAST_TWO_NAMES, pl.col("one") <= MOST_ONE_NAME)
    return joins["word"].sort().to_list()
