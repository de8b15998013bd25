"""Many names with their forms, as arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from hiski_linker.names.forms import KINDS, forms
from hiski_linker.names.normalise import sound_key
from hiski_linker.solver.arrays import Bools, Floats, Ints, expand, offsets_of
from hiski_linker.solver.numbering import number


@dataclass(frozen=True)
class Forms:
    """One row for each form of each name, sorted by the place that bears it."""

    owner: Ints
    name: Ints  # which name it is a form of
    share: Floats  # of the owner's names, how much this one counts
    alternate: Bools
    kind: Ints  # positions in KINDS
    affix: Ints  # positions in `affixes`
    text: Ints  # positions in `texts`
    words: pl.Series
    affixes: pl.Series  # distinct "kind:affix" labels
    texts: pl.Series  # distinct
    offsets: Ints  # of each owner's rows

    @classmethod
    def of(cls, names: pl.DataFrame, owners: int, written: bool) -> "Forms":
        """`names` has the columns owner, words, share and alternate."""
        table = forms(names.with_columns(name=pl.int_range(pl.len())), written).sort(
            "owner", maintain_order=True
        )
        texts, text = distinct(table["text"])
        affixes, affix = distinct(table["affix"])
        owner, name, share, alternate, kind = (
            table[column].to_numpy() for column in ("owner", "name", "share", "alternate", "kind")
        )
        offsets = offsets_of(owner, owners)
        return cls(
            owner,
            name,
            share,
            alternate,
            kind,
            affix,
            text,
            table["words"],
            affixes,
            texts,
            offsets,
        )

    @cached_property
    def sound_keys(self) -> pl.Series:
        """Of each distinct text."""
        return self.texts.to_frame("text").select(sound_key(pl.col("text"))).to_series()

    @cached_property
    def sound(self) -> Ints:
        """For each form, a number that it shares with those of the same sound key."""
        return distinct(self.sound_keys)[1][self.text]

    @cached_property
    def owner_sounds(self) -> Ints:
        """The sound of each owner's first form, or a number of its own."""
        own = len(self.texts) + np.arange(len(self.offsets) - 1)
        return np.where(np.diff(self.offsets) > 0, np.append(self.sound, 0)[self.offsets[:-1]], own)

    @cached_property
    def shortened(self) -> Bools:
        return self.is_kind("first", "last", "ending")

    def is_kind(self, *kinds: str) -> Bools:
        return np.isin(KINDS, kinds)[self.kind]

    @cached_property
    def left_out(self) -> tuple[pl.Series, Ints]:
        """The distinct words that forms leave out, first or last alike, and each form's."""
        words, word = distinct(self.affixes.str.split(":").list.last())
        return words, word[self.affix]

    @cached_property
    def bearers(self) -> Ints:
        """How many forms have each text."""
        return np.bincount(self.text, minlength=len(self.texts))

    def of_texts(self, texts: Ints, most: int) -> tuple[Ints, Ints]:
        """Up to `most` forms with each text, evenly chosen: positions in `texts`, and rows."""
        rows = np.sort(self.text << 32 | np.arange(len(self.text))) & 0xFFFFFFFF
        starts = np.cumsum(self.bearers) - self.bearers
        bearers = self.bearers[texts]
        which, turn = expand(np.zeros_like(texts), np.minimum(bearers, most))
        return which, rows[starts[texts][which] + turn * np.maximum(bearers, most)[which] // most]

    def of_owners(self, owners: Ints) -> tuple[Ints, Ints]:
        """All forms of these owners: the position in `owners` of each, and its row."""
        return expand(self.offsets[owners], self.offsets[owners + 1] - self.offsets[owners])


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
