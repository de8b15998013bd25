"""The data of section 4.2: villages, their parishes' recorded points, and their candidates."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from hiski_linker.errors import InputError
from hiski_linker.files.gazetteers.duplicates import merge_gazetteers
from hiski_linker.files.gazetteers.read import read_gazetteers
from hiski_linker.files.records.parishes import read_parishes
from hiski_linker.files.records.read import read_records
from hiski_linker.files.sources import Source
from hiski_linker.gazetteer.prepared import Prepared, prepare
from hiski_linker.linking.baselines import nearest_entries
from hiski_linker.linking.tables import PLACES, USUAL_EDITS
from hiski_linker.names.normalise import identity
from hiski_linker.solver.arrays import Floats, Ints


@dataclass(frozen=True)
class Register:
    places: pl.DataFrame  # PLACES without points: each village once, in order
    parishes: pl.DataFrame  # the name, lat and lon of those that have a point and villages
    parish: Ints  # (places,) rows of `parishes`
    entries: pl.DataFrame

    @classmethod
    def read(cls, records: Source, gazetteer: Source, parishes: Source) -> "Register":
        """Villages are kept if exactly one located parish has their parish's name."""
        _, written = read_records(records, {"date": ""}, ("village", "parish", "region"))
        listed, table = read_parishes(parishes)
        listed = listed.select("name", "lat", "lon", same=identity(pl.col("name"))).drop_nulls()
        places = (
            written.select("region", "village", same=identity(pl.col("parish")))
            .drop_nulls("village")
            .unique()
            .join(listed.filter(pl.col("same").is_unique()), on="same")
            .sort("name", "village", "region")
        )
        if places["name"].n_unique() < 2:
            raise InputError(
                f"Fewer than two parishes of the records have villages and a point in "
                f"{table.name}. Check that both files name the parishes alike."
            )
        names = places.select("region", "village", parish="name", records=1)
        return cls(
            pl.concat([pl.DataFrame(schema=PLACES), names], how="diagonal_relaxed"),
            places.select("name", "lat", "lon").unique(maintain_order=True),
            places["name"].rle_id().to_numpy().astype(int),
            merge_gazetteers(read_gazetteers(gazetteer)).sort("id"),
        )

    @cached_property
    def gazetteer(self) -> Prepared:
        return prepare(self.entries)

    @property
    def recorded(self) -> Floats:
        return self.parishes.select("lat", "lon").to_numpy()

    def candidates(self, names: pl.Series, max_edits: int = USUAL_EDITS) -> tuple[Ints, Floats]:
        """Each name's position, and the points of the entries whose main name is nearest."""

        def numbered(column: pl.Series) -> pl.DataFrame:
            return column.str.to_lowercase().to_frame("words").with_row_index("owner")

        owner, entry = nearest_entries(numbered(names), numbered(self.entries["name"]), max_edits)
        return owner.astype(int), self.entries.select("lat", "lon").to_numpy()[entry]
