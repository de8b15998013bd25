"""The names that the records give their places, in all their forms."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from hiski_linker.names.index import Forms, distinct, index_forms
from hiski_linker.names.scripts import is_latin, romanised
from hiski_linker.solver.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Written:
    forms: Forms
    # For each form.
    words: pl.Series
    share: Floats  # of its node's names, how much this one counts
    dotted: Bools  # it ends as an abbreviation does
    latin: Bools

    @classmethod
    def of(cls, names: pl.DataFrame, nodes: int, to_latin: bool) -> "Written":
        """With `to_latin`, names in another script are also sought in Latin letters."""
        if to_latin:
            names = pl.concat([names, romanised(names)])
        forms, words = index_forms(names, nodes, written=True)
        own = names.select("share", "dotted", latin=is_latin(pl.col("words")))
        return cls(forms, words, *(column.to_numpy()[forms.name] for column in own))

    def for_nodes(self, nodes: int) -> "Written":
        """The same, for a tree that has gained nameless nodes."""
        offsets = np.pad(self.forms.offsets, (0, nodes + 1 - len(self.forms.offsets)), "edge")
        return replace(self, forms=replace(self.forms, offsets=offsets))

    @cached_property
    def texts(self) -> pl.Series:
        return self.forms.texts.all()

    @cached_property
    def sound_keys(self) -> pl.Series:
        return self.forms.sound_keys.all()

    @cached_property
    def sound(self) -> Ints:
        """For each form, a number that it shares with those of the same sound key."""
        return distinct(self.sound_keys)[1][self.forms.text]

    @cached_property
    def is_named(self) -> Bools:
        """For each node."""
        return np.diff(self.forms.offsets) > 0

    @cached_property
    def node_sound(self) -> Ints:
        """The sound of each node's first form, or a number of its own."""
        own = len(self.texts) + np.arange(len(self.is_named))
        return np.where(self.is_named, np.append(self.sound, 0)[self.forms.offsets[:-1]], own)
