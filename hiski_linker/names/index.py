"""Many names with their forms, as arrays."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.names.forms import KINDS, forms
from hiski_linker.names.normalise import sound_key
from hiski_linker.names.texts import Texts
from hiski_linker.names.vocabulary import contrasts
from hiski_linker.solver.arrays import Bools, Ints, expand, offsets_of
from hiski_linker.solver.numbering import number

ALL = slice(None)
SHORTENED = ("first", "last", "ending")


@dataclass(frozen=True)
class Forms:
    """One row for each form of each name, sorted by the place that bears it."""

    owner: Ints
    name: Ints  # the row of the names that it is a form of
    kind: Ints  # positions in KINDS
    affix: Ints  # positions in `affixes`
    text: Ints  # positions in `texts`
    contrast: Ints  # the sides that its whole name takes: see `vocabulary.contrasts`
    affixes: Texts  # distinct "kind:affix" labels
    texts: Texts  # distinct
    sound_keys: Texts  # of each text
    offsets: Ints  # of each owner's rows

    def is_kind(self, rows: Ints | slice, *kinds: str) -> Bools:
        return _kinds_among(kinds)[self.kind[rows]]

    def of_owners(self, owners: Ints) -> tuple[Ints, Ints]:
        """All forms of these owners: the position in `owners` of each, and its row."""
        return expand(self.offsets[owners], self.offsets[owners + 1] - self.offsets[owners])


def index_forms(names: pl.DataFrame, owners: int, written: bool) -> tuple[Forms, pl.Series]:
    """The forms of `names` (owner, words, most_dropped), and the words of each."""
    numbered = names.select(
        *("owner", "words", "most_dropped"),
        name=pl.int_range(pl.len()),
        contrast=contrasts(pl.col("words")),
    )
    table = forms(numbered, written).sort("owner", maintain_order=True)
    texts, text = distinct(table["text"])
    affixes, affix = distinct(table["affix"])
    owner, name, kind, contrast = (
        table[column].to_numpy() for column in ("owner", "name", "kind", "contrast")
    )
    keys = texts.to_frame().select(sound_key(pl.col("text"))).to_series()
    indexed = Forms(
        *(owner, name, kind, affix, text, contrast),
        *(Texts.of(affixes), Texts.of(texts), Texts.of(keys)),
        offsets_of(owner, owners),
    )
    return indexed, table["words"]


def _kinds_among(kinds: tuple[str, ...]) -> Bools:
    return np.array([kind in kinds for kind in KINDS])


def positions(wanted: pl.Series, among: pl.Series) -> Ints:
    """Where each wanted value is among distinct ones, or -1."""
    known = among.to_frame("value").with_row_index("row")
    found = wanted.to_frame("value").join(known, on="value", how="left", maintain_order="left")
    return found["row"].cast(pl.Int64).fill_null(-1).to_numpy()


def distinct(values: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct values, in an order that does not depend on theirs, and each value's place."""
    position = number(values.hash().to_numpy().view(np.int64))[1]
    example = np.empty(position.max(initial=-1) + 1, np.int64)
    example[position] = np.arange(len(position))
    return values.gather(example), position
