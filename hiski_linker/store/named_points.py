"""A point that a person named is an entry for other decisions, and they follow its corrections.

A correction is a later point for the same place that keeps the name, or keeps the point.
"""

from collections import defaultdict
from typing import Any

import polars as pl

from hiski_linker.linking.tables import NAMED_POINT

ENTRY = ("entry_id", "entry_name", "lat", "lon")

_Point = dict[str, Any]


def with_corrections(log: pl.DataFrame) -> pl.DataFrame:
    """The history, where each decision on a named point has that point as it now stands.

    `point_revision` is when that point last changed. `as_made` takes this back.
    """
    names_it = pl.col("verdict") == "place"
    on_points = log.filter(pl.col("entry_id").str.starts_with(NAMED_POINT))
    is_used = pl.col("entry_id").is_in(on_points.filter(~names_it)["entry_id"].implode())
    latest: dict[str, _Point] = {}
    revisions: dict[str, int] = defaultdict(int)
    for versions in _versions(on_points.filter(names_it).filter(is_used.any().over("identity"))):
        standing = [point for point in versions if point["undone_at"] is None]
        revision = max(point["revision"] for point in versions)
        for entry_id in {point["entry_id"] for point in versions}:
            revisions[entry_id] = max(revisions[entry_id], revision)
            if standing:
                latest.setdefault(entry_id, standing[-1])

    def of_point(values: dict[str, Any], kind: Any) -> pl.Expr:
        used = pl.when(~names_it).then("entry_id")
        return used.replace_strict(values, default=None, return_dtype=kind)

    return log.with_columns(
        *(
            of_point({old: point[name] for old, point in latest.items()}, log.schema[name])
            .fill_null(pl.col(name))
            .alias(name)
            for name in ENTRY
        ),
        point_revision=of_point(dict(revisions), pl.Int64),
        entry_as_made=pl.struct(*ENTRY),
    )


def as_made(log: pl.DataFrame) -> pl.DataFrame:
    made = log.with_columns(pl.col("entry_as_made").struct.unnest())
    return made.drop("entry_as_made", "point_revision")


def _versions(points: pl.DataFrame) -> list[list[_Point]]:
    """Each named point with its corrections, oldest first."""
    by_place: dict[str, list[list[_Point]]] = defaultdict(list)
    for point in points.select("identity", "undone_at", "revision", *ENTRY).iter_rows(named=True):
        earlier = by_place[point["identity"]]
        for versions in reversed(earlier):
            if any(_corrects(point, version) for version in versions):
                versions.append(point)
                break
        else:
            earlier.append([point])
    return [versions for of_place in by_place.values() for versions in of_place]


def _corrects(new: _Point, old: _Point) -> bool:
    keeps_point = all(round(new[axis], 5) == round(old[axis], 5) for axis in ("lat", "lon"))
    return keeps_point or new["entry_name"].casefold() == old["entry_name"].casefold()
