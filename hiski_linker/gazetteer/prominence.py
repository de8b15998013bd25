"""How well known each entry is, and the classes of entries that are alike in type and size."""

import numpy as np
import polars as pl

from hiski_linker.gazetteer.entry_types import EntryType, entry_type
from hiski_linker.names.index import positions
from hiski_linker.names.texts import Texts
from hiski_linker.solver.arrays import Floats, Ints, frozen, group_sum
from hiski_linker.solver.numbering import number

HAMLET = 300  # people, added to every population so that an unknown one is a small one
MOST_NAMES = 30  # past this, more names only mean that more languages were collected
MOST_TYPES = 400  # rarer types are taken for a blank one, since nothing could be learnt of them


@frozen
class Classes:
    types: Texts
    priors: Floats  # (types, 2): the weight of each as a place, and as a farm
    type: Ints  # of each class
    size: Floats
    count: Floats  # of entries that are no areas

    def __len__(self) -> int:
        return len(self.type)


def sizes(entries: pl.DataFrame, people: Floats) -> Floats:
    """Population in hamlets. A place with many names is well known, whoever lives there now."""
    names = (entries["alt_names"].list.len().to_numpy() + 1.0).clip(2, MOST_NAMES)
    population = entries["population"].fill_null(0).to_numpy()
    return np.where(population > 0, population, people) / HAMLET + (names / 2) ** 2


def entry_types(entries: pl.DataFrame) -> tuple[pl.Series, Ints, list[EntryType]]:
    """The commonest types, each entry's position among them, and what each one says."""
    given = entries["type"].fill_null("")
    counted = given.value_counts(name="n").sort("n", "type", descending=[True, False])
    types = counted["type"].head(MOST_TYPES)
    if len(counted) > MOST_TYPES:
        types = types.append(pl.Series([""])).unique(maintain_order=True)
        given = given.zip_with(given.is_in(types.implode()), pl.Series([""]))
    return types, positions(given, types), [entry_type(name) for name in types]


def classify(
    types: pl.Series, known: list[EntryType], of_type: Ints, size: Floats, counted: Floats
) -> tuple[Classes, Ints]:
    """The classes, and each entry's. Sizes in one class differ by less than twice."""
    keys, entry_class = number(of_type << 8 | np.log2(size).round().astype(int))
    count = group_sum(entry_class, counted, len(keys))
    log_size = np.bincount(entry_class, np.log(size)) / np.bincount(entry_class)
    priors = np.array([(kind.place, kind.farm) for kind in known])
    return Classes(Texts.of(types), priors, keys >> 8, np.exp(log_size), count), entry_class
