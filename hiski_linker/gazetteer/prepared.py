"""A gazetteer made ready once. Of however many entries, a run reads only what it needs."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hiski_linker.gazetteer import storage
from hiski_linker.gazetteer.areas import ENTRY, Areas, Membership, find_areas, with_unlisted_areas
from hiski_linker.gazetteer.countries import countries
from hiski_linker.gazetteer.density import Density
from hiski_linker.gazetteer.names import Names, index_names, patches
from hiski_linker.gazetteer.prominence import Classes, classify, entry_types, sizes
from hiski_linker.gazetteer.same_place import find_places
from hiski_linker.gazetteer.sites import Sites, apart_km
from hiski_linker.gazetteer.tables import ENTRIES, as_entries
from hiski_linker.names.index import distinct, release
from hiski_linker.names.texts import Keep, Texts, hashes, in_memory, slices
from hiski_linker.parallel import run_all
from hiski_linker.solver.arrays import Bools, Floats, Ints, frozen, group_argmax
from hiski_linker.solver.geometry import to_space

NEAREST_KM = 12.0
TIER_RATIO, SMALLEST_TIER = 4, 2000
MOST_SIDE_BY_SIDE = 2_000_000  # entries: past this, saving memory matters more than saving time


@frozen
class Prepared:
    """Entries are in the order of their ids, with the areas and countries that were added."""

    id: Texts
    id_keys: Ints  # their hashes, sorted
    id_entry: Ints  # of each hash
    name: Texts
    alt_names: Texts  # parted by |
    type: Texts
    points: Floats
    in_space: Floats  # the same
    size: Floats  # see `prominence.sizes`
    entry_class: Ints
    is_added: Bools  # a country that the gazetteer lacks
    place: Ints  # the entry that stands for it: see `same_place`
    within: Membership
    classes: Classes
    areas: Areas
    density: Density  # of the entries that are no areas
    sites: Sites  # a layer of all entries, and then of ever fewer of the best-known
    names: Names
    parquet: NDArray[np.uint8]  # of `entries`, once saved

    @cached_property
    def entries(self) -> pl.DataFrame:
        """All of them as ENTRIES. Linking seldom needs this."""
        return pl.read_parquet(self.parquet.tobytes())

    def space(self, entry: Ints) -> Floats:
        return self.in_space.take(entry, 0)

    def is_house(self, entry: Ints) -> Bools:
        """Whether its type is likelier a farm's than a village's."""
        as_place, as_farm = self.classes.priors[self.classes.type[self.entry_class[entry]]].T
        return np.asarray(as_farm > as_place)

    def rows(self, entry: Ints) -> pl.DataFrame:
        """What people are shown of some entries. `within` names the areas that hold each."""
        names = ("id", "name", "alt_names", "type")
        texts = {name: getattr(self, name).gather_some(entry) for name in names}
        lat, lon = self.points[entry].T
        within = self.labels(self.within.area[entry])
        return pl.DataFrame({**texts, "lat": lat, "lon": lon, "within": within})

    def rows_of_ids(self, ids: pl.Series) -> Ints:
        """The row of each id, or -1 for a null or an unknown one."""
        keys = hashes(ids.cast(pl.String))
        row = self.id_keys.searchsorted(keys).clip(max=len(self.id_keys) - 1)
        return np.where(self.id_keys[row] == keys, self.id_entry[row], -1).astype(np.int64)

    def areas_at(self, space: Floats) -> Ints:
        """The narrowest area of the entry nearest each point, or -1 if none is near."""
        entry = self.entries_at(space)
        return np.where(entry >= 0, self.within.area[entry], -1)

    def entries_at(self, space: Floats) -> Ints:
        """The nearest settlement that lies in an area, or -1 if none is near."""
        point, entry = self.sites.around(space, NEAREST_KM)
        held = (self.within.area[entry] >= 0) & (self.within.rank[entry] == ENTRY)
        point, entry = point[held], entry[held]
        nearest = group_argmax(point, -apart_km(space[point], self.space(entry)), len(space))
        return np.append(entry, -1)[nearest]

    def holds(self, entry: Ints, narrowest: Ints) -> Bools:
        """Whether the area that each entry stands for holds what lies in its `narrowest` area."""
        return self.areas.holds(np.where(entry >= 0, self.within.own_area[entry], -1), narrowest)

    def held_once(self, entry: Ints, narrowest: Ints) -> Bools:
        """As `holds`, but with any borders that it has had."""
        area = np.where(entry >= 0, self.within.own_area[entry], -1)
        return self.areas.held_once(area, narrowest)

    def lies_in(self, entry: Ints) -> Ints:
        """The narrowest area at each entry's point. Either may be -1 for none."""
        return np.where(entry >= 0, self.within.lies_in[entry], -1)

    def widest_areas(self, entry: Ints) -> Ints:
        """The country of each entry, or whatever else is the widest area that holds it, or -1."""
        return self.areas.widest[self.lies_in(entry)]

    def labels(self, area: Ints) -> pl.Series:
        return self.areas.label.gather_some(area)

    @classmethod
    def load(cls, folder: Path) -> "Prepared":
        loaded: Prepared = storage.load(cls, folder)
        return loaded


def prepare(entries: pl.DataFrame) -> Prepared:
    entries = _completed(entries.clone())
    kept = entries.select(*ENTRIES)
    prepared = _prepare(entries, in_memory)
    vars(prepared)["entries"] = kept
    return prepared


def prepare_into(folder: Path, entries: pl.DataFrame) -> None:
    """For `Prepared.load`. This empties `entries`, and writes each part as soon as it is made."""
    entries, writer = _completed(entries), storage.Writer(folder)
    with io.BytesIO() as packed:
        entries.select(*ENTRIES).write_parquet(packed, compression="lz4", statistics=False)
        parquet = writer.keep(np.frombuffer(packed.getvalue(), np.uint8))
    writer.finish(replace(_prepare(entries, writer.keep), parquet=parquet))


def _completed(given: pl.DataFrame) -> pl.DataFrame:
    """With the countries and areas that they lack, in the order of their ids."""
    entries = as_entries(given)
    release(given)
    superseded, more = _countries_for(entries)
    entries = with_unlisted_areas(pl.concat([entries, more], how="diagonal", rechunk=False))
    order = entries["id"].arg_sort()
    order = order.filter(~order.is_in(superseded.implode()))
    # A column at a time, since there may be no room for two tables.
    columns = [entries.drop_in_place(name).gather(order).rechunk() for name in entries.columns]
    return pl.DataFrame(columns)


def _countries_for(entries: pl.DataFrame) -> tuple[pl.Series, pl.DataFrame]:
    """The rows that are countries; and those with the names that they lack, with all the others."""
    known = countries()
    own = pl.col("is_area").fill_null(False) & pl.col("within").is_in(known["within"].implode())
    own |= pl.col("id").is_in(known["id"].implode())
    rows = entries.select(own.arg_true()).to_series()
    more = known.select("within", "made_of", more=pl.concat_list("name", "alt_names"))
    held = entries.filter(own).drop("made_of").join(more, "within", "left")
    held = held.with_columns(
        pl.col("alt_names").list.set_union(pl.col("more").fill_null([])).list.sort()
    )
    added = known.join(held, "within", "anti").join(held, "id", "anti")
    return rows, pl.concat([held.drop("more"), added.with_columns(is_added=True)], how="diagonal")


def _prepare(entries: pl.DataFrame, keep: Keep) -> Prepared:
    """This empties `entries`."""
    types, of_type, known = entry_types(entries)
    weight, _, people, rank = np.array(known).T
    size, rank = sizes(entries, people[of_type]), rank.astype(np.int8)[of_type]
    is_area = (rank > 0) | entries["is_area"].fill_null(False).to_numpy()
    fame = np.where(is_area, np.maximum(size, 100), weight[of_type] * size)
    classes, entry_class = classify(types, known, of_type, size, 1.0 * ~is_area)
    size, entry_class = keep(size.astype(np.float32)), entry_class.astype(np.uint16)
    is_added = keep(entries["is_added"].fill_null(False).to_numpy())
    points = entries.select("lat", "lon").to_numpy(order="c")
    space, points = keep(to_space(points)), keep(points)
    patch, lists = patches(space), entries["alt_names"]
    alt_names = (Texts.of(lists[rows].list.join("|")) for rows in slices(len(lists)))
    texts = {"alt_names": keep(Texts.joined(alt_names))}
    texts |= {name: keep(Texts.of(entries[name])) for name in ("id", "name", "type")}
    id_keys = hashes(entries["id"])
    id_entry = keep(np.argsort(id_keys).astype(np.int32))
    id_keys = keep(id_keys[id_entry])
    placed = entries.select(
        "name", "within", "is_area", "population", "radius_km", "made_of", "start", "end"
    )
    named = entries.select("name", "within", "is_area", "alt_names", "start", "end", "dated_names")
    name = distinct(entries["name"].str.to_lowercase())[1]
    del of_type, lists
    release(entries)

    jobs: list[Callable[[], Any]] = [
        partial(_geography, placed, name, space, size, entry_class, rank, fame, keep),
        partial(index_names, named, fame, ~is_area, patch, keep),
    ]
    del name
    if len(fame) <= MOST_SIDE_BY_SIDE:
        geography, names = run_all(lambda job: job(), jobs)
    else:
        geography, names = jobs.pop(0)(), jobs.pop(0)()
    areas, within, density, sites, place = geography
    return Prepared(
        **texts,
        id_keys=id_keys,
        id_entry=id_entry,
        points=points,
        in_space=space,
        size=size,
        entry_class=entry_class,
        is_added=is_added,
        place=place,
        within=within,
        classes=classes,
        areas=areas,
        density=density,
        sites=sites,
        names=names,
        parquet=np.empty(0, np.uint8),
    )


def _geography(
    entries: pl.DataFrame,
    name: Ints,
    space: Floats,
    size: Floats,
    entry_class: Ints,
    rank: Ints,
    fame: Floats,
    keep: Keep,
) -> tuple[Areas, Membership, Density, Sites, Ints]:
    areas, within = keep(find_areas(entries, space, entry_class, rank))
    plain = within.rank == ENTRY
    density = Density.of(space[plain], entry_class[plain], keep)
    place = keep(find_places(name, space, size, ~plain, density))
    return areas, within, density, keep(_tiers(space, fame)), place


def _tiers(space: Floats, fame: Floats) -> Sites:
    # Of equals, a scattered choice: ids often run by region.
    scatter = np.arange(len(fame)) * 0.6180339887 % 1
    order, tiers = np.argsort(-fame * (1 + scatter / 100), kind="stable"), [Sites.of(space, 8.0)]
    while len(order) > TIER_RATIO * SMALLEST_TIER:
        order = order[: len(order) // TIER_RATIO]
        tiers.append(Sites.of(space, 8.0 * 2 ** len(tiers), order))
    return Sites.of_layers(tiers)
