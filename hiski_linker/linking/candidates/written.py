"""The names that the records give their places, in all their forms."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from hiski_linker.names.index import Forms, index_forms
from hiski_linker.names.scripts import is_latin, romanised
from hiski_linker.names.texts import Strings
from hiski_linker.solver.arrays import Bools, Floats, Ints, frozen

_IS_LATIN = is_latin(pl.col("words"))


@frozen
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
        latin = names.select_seq(_IS_LATIN).to_series().to_numpy()
        if to_latin and not latin.all():
            return cls.of(pl.concat([names, romanised(names)]), nodes, False)
        forms, words = index_forms(names, nodes, written=True)
        own = names["share"].to_numpy(), names["dotted"].to_numpy(), latin
        return cls(forms, words, *(column[forms.name] for column in own))

    def for_nodes(self, nodes: int) -> "Written":
        """The same, for a tree that has gained nameless nodes."""
        offsets = np.pad(self.forms.offsets, (0, nodes + 1 - len(self.forms.offsets)), "edge")
        return replace(self, forms=replace(self.forms, offsets=offsets))

    @cached_property
    def sound_keys(self) -> Strings:
        return self.forms.sound_keys.at(np.arange(len(self.forms.texts)))

    @cached_property
    def sound(self) -> Ints:
        """For each form, the number of some text with the same sound key."""
        number = {key: text for text, key in enumerate(self.sound_keys)}
        return np.array([number[key] for key in self.sound_keys], np.int64)[self.forms.text]

    @cached_property
    def is_named(self) -> Bools:
        """For each node."""
        return np.diff(self.forms.offsets) > 0

    @cached_property
    def node_sound(self) -> Ints:
        """The sound of each node's first form, or a number of its own."""
        own = len(self.sound_keys) + np.arange(len(self.is_named))
        return np.where(self.is_named, np.append(self.sound, 0)[self.forms.offsets[:-1]], own)
