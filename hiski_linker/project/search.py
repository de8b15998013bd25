"""Look entries up in a gazetteer by hand: by a name roughly typed, or by a view of the map."""

from functools import cached_property

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from hiski_linker.names.normalise import identity
from hiski_linker.solver.geometry import great_circle_km

# Similarity runs from 0 to 100. Below this, names share too little to be worth showing.
LEAST_SIMILARITY = 60
# A name that holds all the typed letters in a row ranks like one with a slip or two.
PART_SIMILARITY = 85
# Each tenfold distance beyond a parish's usual reach costs about as much as one wrong letter.
DISTANCE_PENALTY = 14
NEAR_KM = 15


def _plain(name: pl.Expr) -> pl.Expr:
    """Accents are left out too, since the keyboard at hand may lack them."""
    return identity(name).str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "")


class EntrySearch:
    def __init__(self, entries: pl.DataFrame) -> None:
        self.entries = entries

    @cached_property
    def _names(self) -> pl.DataFrame:
        numbered = self.entries.with_row_index("row")
        alternates = numbered.select("row", name="alt_names").explode("name").drop_nulls()
        names = pl.concat([numbered.select("row", "name"), alternates])
        return names.select("row", _plain(pl.col("name")))

    @cached_property
    def _texts(self) -> list[str]:
        return self._names["name"].to_list()

    def by_name(self, text: str, near: tuple[float, float] | None, limit: int) -> pl.DataFrame:
        """The entries most like `text`, or with it as their id, favouring those by `near`."""
        typed = pl.select(_plain(pl.lit(text))).item()
        similarity = process.cdist(
            [typed], self._texts, scorer=fuzz.ratio, score_cutoff=LEAST_SIMILARITY
        )[0]
        holds_it = pl.col("name").str.contains(typed, literal=True) & pl.lit(bool(typed))
        by_name = self._names.select(
            "row", score=pl.max_horizontal(pl.Series(similarity), holds_it * PART_SIMILARITY)
        )
        by_id = (self.entries["id"] == text.strip()).arg_true().to_frame("row")
        scores = pl.concat([by_name, by_id.with_columns(score=np.inf)], how="vertical_relaxed")
        best = scores.filter(pl.col("score") > 0).group_by("row").max()
        found = self.entries[best["row"]].with_columns(best["score"])
        km = great_circle_km(found.select("lat", "lon").to_numpy(), np.array(near or (np.nan,) * 2))
        found = found.with_columns(distance_km=pl.Series(km, nan_to_null=True))
        far = (1 + pl.col("distance_km").fill_null(0) / NEAR_KM).log10()
        return found.sort(DISTANCE_PENALTY * far - pl.col("score"), "id").head(limit).drop("score")

    def in_view(
        self, south: float, west: float, north: float, east: float, limit: int
    ) -> pl.DataFrame:
        """The entries in a box, thinned evenly to `limit`. The box may cross the 180th meridian."""
        inside = self.entries.filter(
            pl.col("lat").is_between(south, north), (pl.col("lon") - west) % 360 <= east - west
        )
        return inside.gather_every(max(1, -(-inside.height // limit)))
