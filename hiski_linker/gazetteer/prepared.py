"""A gazetteer made ready once. A run reads only the entries that it needs, however many there are."""

import io
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hiski_linker.gazetteer import storage
from hiski_linker.gazetteer.areas import ENTRY, Areas, Membership, find_areas, with_unlisted_areas
from hiski_linker.gazetteer.countries import countries
from hiski_linker.gazetteer.density import Density
from hiski_linker.gazetteer.names import Names, index_names
from hiski_linker.gazetteer.prominence import Classes, classify, entry_types, sizes
from hiski_linker.gazetteer.sites import Sites, apart_km
from hiski_linker.gazetteer.tables import ENTRIES, as_entries
from hiski_linker.names.texts import Texts
from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Bools, Floats, Ints, group_argmax
from hiski_linker.solver.geometry import to_space

FORMAT = 2  # raise it whenever the same entries would be prepared otherwise
NEAREST_KM = 12.0
TIER_RATIO, SMALLEST_TIER = 4, 2000


@dataclass(frozen=True)
class Prepared:
    """Entries are in the order of their ids, with the areas and countries that were added."""

    id: Texts
    name: Texts
    alt_names: Texts  # parted by |
    type: Texts
    points: Floats
    size: Floats  # see `prominence.sizes`
    entry_class: Ints
    is_added: Bools  # a country that the gazetteer lacks
    within: Membership
    classes: Classes
    areas: Areas
    density: Density  # of the entries that are no areas
    tiers: tuple[Sites, ...]  # all entries, and then ever fewer of the best-known
    names: Names
    parquet: NDArray[np.uint8]  # of `entries`, once saved

    @cached_property
    def entries(self) -> pl.DataFrame:
        """All of them as ENTRIES. Linking seldom needs this."""
        return pl.read_parquet(self.parquet.tobytes())

    def space(self, entry: Ints) -> Floats:
        return to_space(self.points[entry])

    def rows(self, entry: Ints) -> pl.DataFrame:
        """What people are shown of some entries. `within` names the areas that hold each."""
        texts = {name: getattr(self, name).gather(entry) for name in ("id", "name", "alt_names")}
        lat, lon = self.points[entry].T
        table = pl.DataFrame({**texts, "type": self.type.gather(entry), "lat": lat, "lon": lon})
        return table.with_columns(within=self.labels(self.within.area[entry])).with_columns(
            pl.col(pl.String).replace("", None)
        )

    def areas_at(self, space: Floats) -> Ints:
        """The narrowest area of the entry nearest each point, or -1 if none is near."""
        point, entry = self.tiers[0].around(space, np.full(len(space), NEAREST_KM))
        held = (self.within.area[entry] >= 0) & (self.within.rank[entry] == ENTRY)
        point, entry = point[held], entry[held]
        nearest = group_argmax(point, -apart_km(space[point], self.space(entry)), len(space))
        return np.append(self.within.area[entry], -1)[nearest]

    def labels(self, area: Ints) -> pl.Series:
        found = pl.repeat("", len(area), eager=True)
        held = np.flatnonzero(area >= 0)
        return found.scatter(held, self.areas.label.gather(area[held])).replace("", None)

    def save(self, folder: Path) -> None:
        packed = io.BytesIO()
        self.entries.write_parquet(packed, compression="lz4", statistics=False)
        storage.save(replace(self, parquet=np.frombuffer(packed.getbuffer(), np.uint8)), folder)

    @classmethod
    def load(cls, folder: Path) -> "Prepared":
        loaded: Prepared = storage.load(cls, folder)
        return loaded


def prepare(entries: pl.DataFrame) -> Prepared:
    entries = with_unlisted_areas(_with_countries(as_entries(entries))).sort("id").rechunk()
    points = entries.select("lat", "lon").to_numpy(order="c")
    space = to_space(points)
    types, of_type, known = entry_types(entries)
    weight, _, people, rank = np.array(known)[of_type].T
    size = sizes(entries, people)
    is_area = (rank > 0) | entries["is_area"].fill_null(False).to_numpy()
    fame = np.where(is_area, np.maximum(size, 100), weight * size)
    classes, entry_class = classify(types, known, of_type, size, 1.0 * ~is_area)

    def geography() -> tuple[Areas, Membership, Density, tuple[Sites, ...]]:
        areas, within = find_areas(entries, space, entry_class, rank.astype(int))
        plain = within.rank == ENTRY
        return areas, within, Density.of(space[plain], entry_class[plain]), _tiers(space, fame)

    jobs = [geography, lambda: index_names(entries, fame, ~is_area, space)]
    (areas, within, density, tiers), names = run_all(lambda job: job(), jobs)
    texts = entries.select("id", "name", pl.col("alt_names").list.join("|"), "type")
    prepared = Prepared(
        *map(Texts.of, texts),
        *(points, size.astype(np.float32), entry_class.astype(np.uint16)),
        entries["radius_km"].is_not_null().to_numpy(),
        *(within, classes, areas, density, tiers, names),
        np.empty(0, np.uint8),
    )
    vars(prepared)["entries"] = entries.select(*ENTRIES)
    return prepared


def _with_countries(entries: pl.DataFrame) -> pl.DataFrame:
    """A country that the gazetteer has gains the names that it lacks, and any other is added."""
    known = countries()
    own = pl.col("is_area").fill_null(False) & pl.col("within").is_in(known["within"].implode())
    own |= pl.col("id").is_in(known["id"].implode())
    held = entries.filter(own)
    more = known.select("within", more=pl.concat_list("name", "alt_names"))
    held = held.join(more, "within", "left").with_columns(
        pl.col("alt_names").list.set_union(pl.col("more").fill_null([])).list.sort()
    )
    added = known.join(held, "within", "anti").join(held, "id", "anti")
    return pl.concat([entries.filter(~own), held.drop("more"), added], how="diagonal")


def _tiers(space: Floats, fame: Floats) -> tuple[Sites, ...]:
    # Of equals, a scattered choice: ids often run by region.
    scatter = np.arange(len(fame)) * 0.6180339887 % 1
    order, tiers = np.argsort(-fame * (1 + scatter / 100), kind="stable"), [Sites.of(space, 8.0)]
    while len(order) > TIER_RATIO * SMALLEST_TIER:
        order = order[: len(order) // TIER_RATIO]
        tiers.append(Sites.of(space, 2 * tiers[-1].band_km, order))
    return tuple(tiers)
