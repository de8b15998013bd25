"""How likely a record is to name each entry, wherever it lies: by its type and its prominence."""

from dataclasses import field

import numpy as np

from hiski_linker.gazetteer.areas import COUNTRY, ENTRY
from hiski_linker.gazetteer.prepared import Prepared
from hiski_linker.gazetteer.prominence import HAMLET
from hiski_linker.linking.model import Model
from hiski_linker.solver.arrays import Floats, Ints, frozen
from hiski_linker.solver.numbering import number

NEAR, FAR, AS_FARM = range(3)
"""Weights differ near a parent, in a wide area or the file's field, and for farms."""

RADIUS_SCALES = 2.28  # nine tenths of a bell lie within this many scales
# A country weighs at least this share of the gazetteer, times the root of its size, however few
# of its places are there: a hundredth for 60 million people.
LEAST_COUNTRY = 2.2e-5
WELL_KNOWN, LEAST_RENOWN = 100_000, 0.02  # people, and what is left to the smallest place
UNLISTED_NAMES = 1000.0  # a name or an entry is not common just because the gazetteer is short
UNSEEN_ENTRIES, UNSEEN_SCALE_KM = 0.3, 6.0  # far fewer than any gazetteer has at that scale


@frozen
class Prominence:
    """A typical village weighs about 1."""

    gazetteer: Prepared
    types: Floats  # (3, types)
    power: Floats  # (3,) of an entry's size
    by_class: Floats  # (3, classes)
    total: Floats  # (3,)
    _densities: dict[bytes, float] = field(default_factory=dict)

    @classmethod
    def of(cls, gazetteer: Prepared, model: Model) -> "Prominence":
        classes = gazetteer.classes
        place, farm = classes.priors.T
        place = np.array(
            [model.types.get(*known) for known in zip(classes.types.all(), place, strict=True)]
        )
        types, power = np.array([place, place, farm]), np.array([*model.size_powers, 0])
        plain = types[:, classes.type]
        typical = (plain**2 @ classes.count + 1e-9) / (plain @ classes.count + 1e-9)
        types /= typical[:, None]
        by_class = types[:, classes.type] * classes.size ** power[:, None]
        return cls(gazetteer, types, power, by_class, by_class @ classes.count + UNSEEN_ENTRIES)

    def density(self, channel: int, centres: Floats, scales_km: Floats) -> Floats:
        """Z of each bell. Many are asked for again, in the same stage or the next."""
        bells = np.column_stack([centres, scales_km, np.full(len(centres), channel)])
        keys, known = bells.view("V40").ravel().tolist(), self._densities
        if new := {key: row for row, key in enumerate(keys) if key not in known}:
            rows = list(new.values())
            found = self.gazetteer.density.at(
                self.by_class[channel], centres[rows], scales_km[rows]
            )
            known.update(zip(new, found.tolist(), strict=True))
        return np.array([known[key] for key in keys])

    def of_entries(self, entry: Ints) -> Floats:
        """(entries, 3). An area weighs as much as its members, so each rank sums to `total`."""
        gazetteer, (entry, position) = self.gazetteer, number(entry)
        weight = self.types.T[gazetteer.classes.type[gazetteer.entry_class[entry]]]
        weight = weight * gazetteer.size[entry, None] ** self.power
        areas = np.flatnonzero(gazetteer.within.rank[entry] > ENTRY)
        weight[areas] = self._of_areas(entry[areas])
        return weight.take(position, 0)

    def of_members(self, entry: Ints, channel: int) -> Floats:
        """The weight of each area's members, which is 0 where none are known."""
        area, members = self.gazetteer.within.own_area[entry], np.zeros(len(entry))
        counts = self.gazetteer.areas.members
        members[area >= 0] = counts.weigh(area[area >= 0], self.by_class[channel])
        return members

    def _of_areas(self, entry: Ints) -> Floats:
        gazetteer = self.gazetteer
        weight = np.column_stack(
            [self.of_members(entry, channel) for channel in (NEAR, FAR, AS_FARM)]
        )
        if len(empty := np.flatnonzero(weight[:, NEAR] == 0)):
            scale_km = gazetteer.within.radius_km[entry[empty]] / RADIUS_SCALES
            bells = gazetteer.space(entry[empty]), scale_km
            for channel in (NEAR, FAR):
                weight[empty, channel] = self.density(channel, *bells)
        is_country = (gazetteer.within.rank[entry] == COUNTRY) | gazetteer.is_added[entry]
        least = LEAST_COUNTRY * np.sqrt(gazetteer.size[entry]) * is_country
        return np.maximum(weight, np.outer(least, self.total)) + UNSEEN_ENTRIES


def renown(gazetteer: Prepared, entry: Ints) -> Floats:
    """Nothing is held against an entry that the gazetteer puts in no area, or a person's point."""
    by_size = (gazetteer.size[entry] * HAMLET / WELL_KNOWN).clip(LEAST_RENOWN, 1)
    return np.where(gazetteer.lies_in(entry) >= 0, by_size, 1.0)


def unseen(scale_km: Floats) -> Floats:
    """Added to Z for the places that the gazetteer lacks, so that empty land is not free."""
    return UNSEEN_ENTRIES * np.maximum(scale_km / UNSEEN_SCALE_KM, 1) ** 2
