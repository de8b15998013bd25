"""Photos as arrays, in the order in which each user took them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hiski_linker.solver.arrays import Bools, Floats, Ints

DAY_SECONDS = 86_400
LEAST_USERS = 3  # the paper drops the tags of fewer


@dataclass(frozen=True)
class Album:
    row: Ints  # (photos,) in the table that they came from
    user: Ints  # (photos,) ascending. A photo without a user has one of its own.
    seconds: Floats  # (photos,) or NaN
    points: Floats  # (photos, 2) or NaN
    tags: csr_array  # (photos, tags) of ones, for the tags that enough users have
    bulk: Bools  # (photos,) an earlier photo has the same user, date and tags
    tag_names: pl.Series

    @classmethod
    def of(cls, photos: pl.DataFrame) -> "Album":
        """From the columns id, user, taken, lat, lon and tags."""
        photos = photos.with_row_index("row").sort(
            "user", "taken", pl.col("id").str.len_bytes(), "id"
        )
        user = np.cumsum((photos["user"] != photos["user"].shift()).fill_null(True).to_numpy()) - 1
        seconds = photos["taken"].dt.epoch("s").cast(pl.Float64).to_numpy()
        tags, names = _tag_matrix(photos["tags"])
        # A sum of random numbers stands for a set of tags.
        signature = tags.astype(np.int64) @ np.random.default_rng(0).integers(
            1 << 52, size=len(names)
        )
        uploads = pl.DataFrame({"user": user, "day": seconds // DAY_SECONDS, "tags": signature})
        first = uploads.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()
        points = photos.select("lat", "lon").to_numpy(order="c")
        users = np.bincount((grouping(user, len(user)) @ tags).indices, minlength=len(names))
        common = np.flatnonzero(users >= LEAST_USERS)
        row = photos["row"].to_numpy()
        return cls(row, user, seconds, points, tags[:, common], ~first, names.gather(common))

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, chosen: Bools | Ints) -> "Album":
        return Album(
            self.row[chosen],
            self.user[chosen],
            self.seconds[chosen],
            self.points[chosen],
            self.tags[chosen],
            self.bulk[chosen],
            self.tag_names,
        )

    def hidden(self) -> "Album":
        return replace(self, points=np.full_like(self.points, np.nan))

    @cached_property
    def gap(self) -> Floats:
        """The seconds since the same user's previous photo, or infinity."""
        gap = np.diff(self.seconds, prepend=np.nan)
        return np.where((np.diff(self.user, prepend=-1) == 0) & ~np.isnan(gap), gap, np.inf)


def grouping(group: Ints, groups: int, counted: Bools | bool = True) -> csr_array:
    """The matrix that sums the `counted` rows by `group`."""
    values = np.ones(len(group), np.float32) * counted
    return csr_array((values, (group, np.arange(len(group)))), (groups, len(group)))


def _tag_matrix(written: pl.Series) -> tuple[csr_array, pl.Series]:
    lists = written.fill_null("").str.normalize().str.to_lowercase().str.extract_all(r"[^\s,;|]+")
    words = lists.explode().drop_nulls()
    names = words.unique().sort()
    column = words.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32)
    starts = np.append(0, np.cumsum(lists.list.len().to_numpy())).astype(np.int32)
    tags = csr_array((np.ones(len(column), np.float32), column, starts), (len(written), len(names)))
    tags.sum_duplicates()
    tags.data[:] = 1
    return tags, names
