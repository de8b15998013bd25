"""The gazetteer as the model sees it: entries with a point, a type and the forms of their names."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hiski_linker.adapters.villages.joint.atlas import Atlas
from hiski_linker.adapters.villages.model import Model
from hiski_linker.adapters.villages.readings import entry_names
from hiski_linker.gazetteer.entry_types import prior_weights
from hiski_linker.names.index import Forms, distinct, positions
from hiski_linker.solver.arrays import Floats, Ints, group_sum

# How often records use each kind of form of a gazetteer name, against a one-word main name.
MODERN_FORMS = {
    "whole": 1.0,
    "phrase": 0.6,
    "first": 0.12,
    "last": 0.08,
    "ending": 0.03,
    "alternate": 0.4,
}


@dataclass(frozen=True)
class Weights:
    """How likely a record is to name each form and each entry, wherever it lies."""

    form: Floats
    entry: Floats

    @property
    def total(self) -> float:
        return float(self.entry.sum())


class Places:
    def __init__(self, entries: pl.DataFrame) -> None:
        self.entries = entries
        self.atlas = Atlas(entries.select("lat", "lon").to_numpy())
        self.types, self.type = distinct(entries["type"].fill_null(""))
        self.type_priors = np.array([prior_weights(name) for name in self.types])
        self.forms = Forms.of(entry_names(entries), len(entries), written=False)

    def village_types(self, model: Model) -> Floats:
        priors = zip(self.types, self.type_priors[:, 0].tolist(), strict=True)
        return np.array([model.types.get(name, prior) for name, prior in priors])

    def weights(self, model: Model, types: Floats) -> Weights:
        forms, usage = self.forms, MODERN_FORMS | model.modern_forms
        form = affix_weights(forms, usage)[forms.affix] * types[self.type][forms.owner]
        form *= np.where(forms.alternate, usage["alternate"] * forms.share, 1)
        entry = group_sum(forms.owner, form, len(self.type)) + 1e-9
        typical = entry @ entry / entry.sum()
        return Weights(form / typical, entry / typical)

    def rows_of(self, ids: pl.Series) -> Ints:
        """The position of each id, or -1."""
        return positions(ids, self.entries["id"])


def affix_weights(forms: Forms, usage: dict[str, float]) -> Floats:
    """The weight of each affix, or else of its kind."""
    kinds = forms.affixes.str.split(":").list.first().replace_strict(usage, return_dtype=pl.Float64)
    return forms.affixes.replace_strict(usage, default=kinds, return_dtype=pl.Float64).to_numpy()
